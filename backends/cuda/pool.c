/* Weft has a memory pool of its own, so that the settings of the device's default pool stay the
 * user's. The pool keeps some freed memory for reuse, and returns the rest at the next wait, where
 * other libraries can have it. Some virtual GPUs have no pools, and allocate directly. */
#include "backends/cuda/pool.h"

#include <inttypes.h>
#include <stdatomic.h>

enum {
    /* At most this fraction of the device's memory is kept for reuse. */
    SPARE_DIVISOR = 8
};

void pool_start(struct pool *pool, const struct driver *driver, int64_t device_bytes)
{
    *pool = (struct pool){.driver = driver, .device_bytes = device_bytes};
    CUmemPoolProps properties = {
        .allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
        .handleTypes = CU_MEM_HANDLE_TYPE_NONE,
        .location = {.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = driver->device},
    };
    if (!driver_attribute(driver, CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED) ||
        driver->cuMemPoolCreate(&pool->handle, &properties))
        pool->handle = NULL;
}

void pool_end(struct pool *pool)
{
    if (pool->handle)
        pool->driver->cuMemPoolDestroy(pool->handle);
}

/* The driver's threshold counts the memory in use too, so it has to follow it. */
static void count_use(struct pool *pool, int64_t change)
{
    int64_t used = atomic_fetch_add(&pool->used, change) + change;
    cuuint64_t threshold = (cuuint64_t)(used + pool->device_bytes / SPARE_DIVISOR);
    if (pool->handle)
        pool->driver->cuMemPoolSetAttribute(pool->handle, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD,
                                            &threshold);
}

CUresult pool_reclaim(struct pool *pool, CUstream stream)
{
    CUresult result = pool->driver->cuStreamSynchronize(stream);
    return result || !pool->handle ? result : pool->driver->cuMemPoolTrimTo(pool->handle, 0);
}

static CUresult try_allocate(struct pool *pool, CUstream stream, int64_t bytes, CUdeviceptr *out)
{
    if (bytes > pool->device_bytes)
        return CUDA_ERROR_OUT_OF_MEMORY;
    return pool->handle
               ? pool->driver->cuMemAllocFromPoolAsync(out, (size_t)bytes, pool->handle, stream)
               : pool->driver->cuMemAlloc(out, (size_t)bytes);
}

/* A failed allocation may leave the pool holding all that it could get. */
static weft_status refuse(struct pool *pool, CUstream stream, int64_t bytes)
{
    size_t available = 0;
    size_t total = 0;
    pool_reclaim(pool, stream);
    pool->driver->cuMemGetInfo(&available, &total);
    return error_set(WEFT_ERROR_MEMORY,
                     "out of memory on the GPU: %" PRId64
                     " bytes were asked for, with %zu of %" PRId64 " free and %" PRId64
                     " in Weft's buffers; free some buffers or use smaller ones",
                     bytes, available, pool->device_bytes, atomic_load(&pool->used));
}

weft_status pool_allocate(struct pool *pool, CUstream stream, int64_t bytes, CUdeviceptr *out)
{
    CUresult result = try_allocate(pool, stream, bytes, out);
    if (result == CUDA_ERROR_OUT_OF_MEMORY) {
        result = pool_reclaim(pool, stream);
        if (!result)
            result = try_allocate(pool, stream, bytes, out);
    }
    if (result == CUDA_ERROR_OUT_OF_MEMORY)
        return refuse(pool, stream, bytes);
    if (!result)
        count_use(pool, bytes);
    return driver_check(pool->driver, result, "allocate memory");
}

void pool_release(struct pool *pool, CUstream stream, int64_t bytes, CUdeviceptr pointer)
{
    if (pool->handle) {
        pool->driver->cuMemFreeAsync(pointer, stream);
    } else {
        pool->driver->cuStreamSynchronize(stream);
        pool->driver->cuMemFree(pointer);
    }
    count_use(pool, -bytes);
}
