/* A launch: from arguments to an instance, a binding, a variant and the stream. Emitting takes the
 * same first steps, and stops at the source. */
#include "emit/emit.h"
#include "passes/pipeline.h"
#include "runtime/bind.h"
#include "runtime/buffer.h"
#include "runtime/variant.h"

#include <string.h>

weft_status weft_launch_args(weft_kernel *kernel, const weft_shape *range, const weft_arg *args,
                             int count)
{
    struct instance *instance = instance_for(kernel, args, count);
    if (!instance)
        return error_status();
    weft_device *device = kernel->module->device;
    if (!device)
        return error_set(WEFT_ERROR_ARGUMENT,
                         "%s is from a module with no device; use weft_compile or weft_load",
                         instance->info->name);
    struct binding binding;
    weft_status status = bind_launch(instance, device, range, args, &binding);
    if (status || binding.is_empty)
        return status;
    struct dispatch dispatch;
    const struct variant *variant = variant_for(instance, device, &binding, &dispatch);
    if (!variant)
        return error_status();
    struct address buffers[MAX_KERNEL_PARAMS + 1];
    for (int i = 0; i < variant->plan->buffer_count; i++)
        buffers[i] = buffer_address(args[variant->plan->buffer_params[i]].as.buffer);
    return stream_launch(&device->stream, variant, buffers, &dispatch);
}

struct emission {
    const struct instance *instance;
    const weft_device *device;
    const struct backend *backend;
    const weft_shape *range;
    const weft_arg *args;
    char *source;
};

/* The arguments, with a buffer that has no storage for each array that is only described. */
static const weft_arg *with_buffers(struct arena *arena, const struct instance *instance,
                                    const weft_arg *given)
{
    int count = instance->info->param_count;
    weft_arg *args = arena_copy(arena, given, (size_t)count * sizeof *args);
    for (int i = 0; i < count; i++) {
        if (args[i].kind != WEFT_ARG_ARRAY)
            continue;
        bool has_type = args[i].type && !args[i].is_literal;
        weft_type type = has_type ? args[i].type : instance->params[i].element;
        weft_buffer *buffer = NEW(arena, weft_buffer);
        if (buffer_describe(NULL, type, args[i].as.shape, buffer))
            arena_leave(arena);
        args[i] = WEFT_ARG(buffer);
    }
    return args;
}

static void emit(struct arena *arena, void *context)
{
    struct emission *emission = context;
    const struct instance *instance = emission->instance;
    const weft_device *device = emission->device;
    const weft_arg *args = with_buffers(arena, instance, emission->args);
    struct binding *binding = NEW(arena, struct binding);
    if (bind_launch(instance, NULL, emission->range, args, binding))
        arena_leave(arena);
    struct variant_request request = {
        .signature = instance->signature,
        .facts = binding->facts,
        .frame = binding->is_empty ? NULL : binding->frame,
        .target = device && device->backend == emission->backend
                      ? device->info.target
                      : emission->backend->default_target(),
        .optimization = device ? device->optimization : environment_optimization(),
    };
    const char *source = emit_source(arena, pipeline_run(arena, &request));
    emission->source = strdup(source);
    if (!emission->source)
        out_of_host_memory(strlen(source));
}

char *weft_emit(weft_kernel *kernel, const char *backend, const weft_shape *range,
                const weft_arg *args, int count)
{
    const struct instance *instance = instance_for(kernel, args, count);
    const struct backend_row *row = instance ? backend_find(backend) : NULL;
    if (!row)
        return NULL;
    struct emission emission = {instance, kernel->module->device, row->backend, range, args};
    struct arena arena = {0};
    compiler_try(&arena, emit, &emission);
    arena_free(&arena);
    return emission.source;
}
