/* Kernels as modules. The functions are as in struct backend. */
#ifndef WEFT_BACKENDS_CUDA_PROGRAM_H
#define WEFT_BACKENDS_CUDA_PROGRAM_H

#include "backends/cuda/device.h"

struct backend_program {
    CUmodule module;
    CUfunction function;
};

weft_status cuda_identify_build(struct backend_device *device, const struct plan *plan,
                                struct text *out);
weft_status cuda_build(struct backend_device *device, const struct plan *plan, const char *source,
                       struct binary *out);
weft_status cuda_load(struct backend_device *device, const struct plan *plan,
                      const struct ir_kernel *kernel, const struct binary *binary,
                      struct backend_program **out);
void cuda_unload(struct backend_device *device, struct backend_program *program);

#endif
