/* Memory on the device, the user's included, and pinned memory on the host. */
#ifndef WEFT_BACKENDS_CUDA_MEMORY_H
#define WEFT_BACKENDS_CUDA_MEMORY_H

#include "backends/cuda/device.h"

struct pool *cuda_pool_new(struct backend_device *device, int64_t memory_bytes);

static inline CUdeviceptr pointer_to(struct address address)
{
    const struct backend_memory *memory = address.memory;
    return memory ? memory->block.number + (CUdeviceptr)(memory->offset + address.offset) : 0;
}

/* As in struct backend. */
weft_status cuda_allocate(struct backend_device *device, int64_t bytes, bool zeroed,
                          struct backend_memory **out);
void cuda_release(struct backend_device *device, struct backend_memory *memory);
weft_status cuda_wrap(struct backend_device *device, const struct loan *loan,
                      struct backend_memory **out);
struct locus cuda_locate(const struct backend_memory *memory);
void cuda_wait_for_others(struct backend_device *device);
weft_status cuda_pinned_new(struct backend_device *device, int64_t bytes, struct pinned *out);
void cuda_pinned_free(struct backend_device *device, struct pinned pinned);

#endif
