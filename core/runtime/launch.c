/* A launch: from arguments to an instance, a binding, a variant and the stream. */
#include "runtime/bind.h"
#include "runtime/buffer.h"
#include "runtime/variant.h"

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
