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

static void emit(struct arena *arena, void *context)
{
    struct emission *emission = context;
    const struct instance *instance = emission->instance;
    const weft_device *device = emission->device;
    const weft_arg *args = bind_describe(arena, instance, emission->args);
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
