/* An NVIDIA GPU, through the driver API. It works in the device's primary context, which the CUDA
 * runtime and its libraries share. Every call enters that context and leaves it, so any thread may
 * make one. */
#ifndef WEFT_BACKENDS_CUDA_DEVICE_H
#define WEFT_BACKENDS_CUDA_DEVICE_H

#include "backends/cuda/compiler.h"
#include "backends/cuda/driver.h"
#include "runtime/pool.h"

struct backend_device {
    struct driver driver;
    struct nvrtc nvrtc;
    struct target target;
    struct pool *pool;
    _Atomic bool has_stream;
};

/* As in struct backend. */
weft_status cuda_count_devices(int *count);
weft_status cuda_open(int index, struct backend_device **out, struct device_info *info);
void cuda_close(struct backend_device *device);

#endif
