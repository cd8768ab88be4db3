/* A launch: from arguments to an instance, a binding, a variant and a command. */
#include "runtime/launch.h"

#include "runtime/buffer.h"
#include "runtime/command.h"
#include "runtime/handles.h"
#include "runtime/steps.h"
#include "runtime/value.h"
#include "runtime/variant.h"

struct launch {
    const struct variant *variant; /* NULL if the range is empty, and for an @einsum function */
    struct binding binding;
    struct dispatch dispatch;
};

static inline weft_status prepare(weft_device *device, struct instance *instance,
                                  const weft_shape *range, const weft_arg *args, struct launch *out)
{
    out->variant = NULL;
    if (!device)
        return error_set(WEFT_ERROR_ARGUMENT,
                         "%s is from a module with no device; use weft_compile or weft_load",
                         instance->info->name);
    weft_status status = bind_launch(instance, device, range, args, &out->binding);
    if (status || out->binding.is_empty || instance->program)
        return status;
    out->variant = variant_for(instance, device, &out->binding, &out->dispatch);
    return out->variant ? WEFT_OK : error_status();
}

static weft_status launch_stage(void *module, struct instance *stage, const weft_arg *args)
{
    return launch_instance(module, stage, NULL, args, NULL);
}

/* Children may use the buffers that their parent does not. Gives the count. */
static int reach_all(const struct instance *instance, const weft_arg *args, struct reach *out)
{
    int count = 0;
    for (int i = 0; i < instance->info->param_count; i++)
        if (arg_is_buffer(&args[i]))
            out[count++] = buffer_reach(args[i].as.buffer, !instance->params[i].type->read_only);
    return count;
}

weft_status launch_instance(weft_module *module, struct instance *instance, const weft_shape *range,
                            const weft_arg *args, weft_buffer **result)
{
    weft_device *device = module->device;
    struct launch launch;
    weft_status status = prepare(device, instance, range, args, &launch);
    if (!status && instance->program) {
        struct stepper stepper = {device,
                                  device->info.target,
                                  device_capacity(device),
                                  device->optimization,
                                  launch_stage,
                                  module};
        return steps_take(&stepper, instance, args, &launch.binding, result);
    }
    if (!launch.variant)
        return status;
    const struct plan *plan = launch.variant->plan;
    struct address buffers[MAX_KERNEL_PARAMS + 1];
    struct reach reaches[MAX_KERNEL_PARAMS];
    for (int i = 0; i < plan->buffer_count; i++) {
        int param = plan->buffer_params[i];
        buffers[i] = buffer_address(args[param].as.buffer);
        reaches[i] = buffer_reach(args[param].as.buffer, !instance->params[param].type->read_only);
    }
    struct command command = {COMMAND_LAUNCH,   reaches,        plan->buffer_count, buffers,
                              .module = module, launch.variant, &launch.dispatch};
    if (plan->launches) {
        command.args = args;
        command.reach_count = reach_all(instance, args, reaches);
    }
    return command_submit(device, &command);
}

weft_status weft_launch_args(weft_kernel *kernel, const weft_shape *range, const weft_arg *args,
                             int count)
{
    struct instance *instance = instance_for(kernel, args, count);
    return instance ? launch_instance(kernel->module, instance, range, args, NULL) : error_status();
}

weft_status weft_kernel_native(weft_kernel *kernel, const weft_shape *range, const weft_arg *args,
                               int count, const char *type, void *out)
{
    struct instance *instance = instance_for(kernel, args, count);
    struct launch launch;
    if (!instance || prepare(kernel->module->device, instance, range, args, &launch))
        return error_status();
    if (!launch.variant)
        return error_set(WEFT_ERROR_ARGUMENT, "weft_kernel_native: %s",
                         instance->program ? "an @einsum function is not one piece of code"
                                           : "the range is empty, so no code would run");
    return handle_get(kernel->module->device, HOLDER_PROGRAM, launch.variant->program, type, out,
                      NULL);
}
