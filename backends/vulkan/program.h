/* Kernels as compute pipelines. The functions are as in struct backend. */
#ifndef WEFT_BACKENDS_VULKAN_PROGRAM_H
#define WEFT_BACKENDS_VULKAN_PROGRAM_H

#include "backends/vulkan/device.h"

struct backend_program {
    VkPipeline pipeline;
};

weft_status vulkan_identify_build(struct backend_device *device, const struct plan *plan,
                                  struct text *out);
weft_status vulkan_build(struct backend_device *device, const struct plan *plan, const char *source,
                         struct binary *out);
weft_status vulkan_load(struct backend_device *device, const struct plan *plan,
                        const struct ir_kernel *kernel, const struct binary *binary,
                        struct backend_program **out);
void vulkan_unload(struct backend_device *device, struct backend_program *program);

#endif
