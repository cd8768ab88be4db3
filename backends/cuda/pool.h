/* Device memory, allocated and freed in a stream's order. The context must be current. */
#ifndef WEFT_BACKENDS_CUDA_POOL_H
#define WEFT_BACKENDS_CUDA_POOL_H

#include "backends/cuda/driver.h"

struct pool {
    const struct driver *driver;
    CUmemoryPool handle; /* NULL if the device has no pools */
    int64_t device_bytes;
    _Atomic int64_t used;
};

void pool_start(struct pool *pool, const struct driver *driver, int64_t device_bytes);
void pool_end(struct pool *pool);

weft_status pool_allocate(struct pool *pool, CUstream stream, int64_t bytes, CUdeviceptr *out);
void pool_release(struct pool *pool, CUstream stream, int64_t bytes, CUdeviceptr pointer);

/* Waits for the stream, and gives all freed memory back to the device. */
CUresult pool_reclaim(struct pool *pool, CUstream stream);

#endif
