/* A launch: from arguments to an instance, a binding, a variant and a command. */
#include "runtime/bind.h"
#include "runtime/buffer.h"
#include "runtime/command.h"
#include "runtime/handles.h"
#include "runtime/variant.h"

struct launch {
    struct instance *instance;
    const struct variant *variant; /* NULL if the range is empty */
    struct binding binding;
    struct dispatch dispatch;
};

static inline weft_status prepare(weft_kernel *kernel, const weft_shape *range,
                                  const weft_arg *args, int count, struct launch *out)
{
    out->variant = NULL;
    out->instance = instance_for(kernel, args, count);
    if (!out->instance)
        return error_status();
    weft_device *device = kernel->module->device;
    if (!device)
        return error_set(WEFT_ERROR_ARGUMENT,
                         "%s is from a module with no device; use weft_compile or weft_load",
                         out->instance->info->name);
    weft_status status = bind_launch(out->instance, device, range, args, &out->binding);
    if (status || out->binding.is_empty)
        return status;
    out->variant = variant_for(out->instance, device, &out->binding, &out->dispatch);
    return out->variant ? WEFT_OK : error_status();
}

weft_status weft_launch_args(weft_kernel *kernel, const weft_shape *range, const weft_arg *args,
                             int count)
{
    struct launch launch;
    weft_status status = prepare(kernel, range, args, count, &launch);
    if (!launch.variant)
        return status;
    const struct plan *plan = launch.variant->plan;
    struct address buffers[MAX_KERNEL_PARAMS + 1];
    struct reach reaches[MAX_KERNEL_PARAMS];
    for (int i = 0; i < plan->buffer_count; i++) {
        int param = plan->buffer_params[i];
        buffers[i] = buffer_address(args[param].as.buffer);
        reaches[i] =
            buffer_reach(args[param].as.buffer, !launch.instance->params[param].type->read_only);
    }
    struct command command = {COMMAND_LAUNCH,           reaches,        plan->buffer_count, buffers,
                              .module = kernel->module, launch.variant, &launch.dispatch};
    return command_submit(kernel->module->device, &command);
}

weft_status weft_kernel_native(weft_kernel *kernel, const weft_shape *range, const weft_arg *args,
                               int count, const char *type, void *out)
{
    struct launch launch;
    if (prepare(kernel, range, args, count, &launch))
        return error_status();
    if (!launch.variant)
        return error_set(WEFT_ERROR_ARGUMENT,
                         "weft_kernel_native: the range is empty, so no code would run");
    return handle_get(kernel->module->device, HOLDER_PROGRAM, launch.variant->program, type, out,
                      NULL);
}
