/* Emitting and explaining take a launch's first steps, and stop at text. */
#include "emit/emit.h"
#include "passes/remarks.h"
#include "runtime/bind.h"
#include "runtime/buffer.h"
#include "runtime/variant.h"

#include <string.h>

struct emission {
    const struct instance *instance;
    const weft_device *device;
    const struct backend *backend;
    const weft_shape *range;
    const weft_arg *args;
    bool explains;
    char *text;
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
    request.capacity = device && device->backend == emission->backend
                           ? device_capacity(device)
                           : usual_capacity(request.target);
    request.wants_remarks = emission->explains;
    const struct ir_kernel *kernel = pipeline_run(arena, &request);
    const char *text = (emission->explains ? remarks_text : emit_source)(arena, kernel);
    emission->text = strdup(text);
    if (!emission->text)
        out_of_host_memory(strlen(text));
}

static char *compile_to_text(weft_kernel *kernel, bool explains, const char *backend,
                             const weft_shape *range, const weft_arg *args, int count)
{
    const struct instance *instance = instance_for(kernel, args, count);
    const struct backend_row *row = instance ? backend_find(backend) : NULL;
    if (!row)
        return NULL;
    struct emission emission = {instance, kernel->module->device, row->backend, range, args,
                                explains};
    struct arena arena = {0};
    compiler_try(&arena, emit, &emission);
    arena_free(&arena);
    return emission.text;
}

char *weft_emit(weft_kernel *kernel, const char *backend, const weft_shape *range,
                const weft_arg *args, int count)
{
    return compile_to_text(kernel, false, backend, range, args, count);
}

char *weft_explain(weft_kernel *kernel, const char *backend, const weft_shape *range,
                   const weft_arg *args, int count)
{
    return compile_to_text(kernel, true, backend, range, args, count);
}
