#include "backends/cuda/memory.h"

#include <inttypes.h>

/* The driver's own stream-ordered pools are not used, since they take 15 MB of host memory. */
static weft_status obtain_block(void *context, int64_t bytes, union pool_block *out)
{
    const struct driver *driver = &((struct backend_device *)context)->driver;
    CUdeviceptr pointer = 0;
    bool entered = driver_enter(driver);
    CUresult result = driver->cuMemAlloc(&pointer, (size_t)bytes);
    driver_leave(driver, entered);
    out->number = pointer;
    return result == CUDA_ERROR_OUT_OF_MEMORY ? WEFT_ERROR_MEMORY
                                              : driver_check(driver, result, "allocate memory");
}

void cuda_wait_for_others(struct backend_device *device)
{
    bool entered = driver_enter(&device->driver);
    device->driver.cuCtxSynchronize();
    driver_leave(&device->driver, entered);
}

static void give_back_block(void *context, union pool_block block)
{
    const struct driver *driver = &((struct backend_device *)context)->driver;
    bool entered = driver_enter(driver);
    driver->cuCtxSynchronize();
    driver->cuMemFree(block.number);
    driver_leave(driver, entered);
}

struct pool *cuda_pool_new(struct backend_device *device, int64_t memory_bytes)
{
    return pool_new((struct pool_supplier){obtain_block, give_back_block, device, memory_bytes});
}

weft_status cuda_allocate(struct backend_device *device, int64_t bytes, bool zeroed,
                          struct backend_memory **out)
{
    (void)zeroed;
    return pool_allocate(device->pool, bytes, out);
}

void cuda_release(struct backend_device *device, struct backend_memory *memory)
{
    pool_release(device->pool, memory);
}

/* All zeros for a pointer that the driver does not know. */
struct allocation {
    CUmemorytype type;
    int device;
    unsigned is_managed;
    CUdeviceptr start;
    size_t bytes;
};

static weft_status look_up(const struct driver *driver, CUdeviceptr pointer, struct allocation *out)
{
    CUpointer_attribute names[] = {
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
        CU_POINTER_ATTRIBUTE_IS_MANAGED, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
        CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    void *values[] = {&out->type, &out->device, &out->is_managed, &out->start, &out->bytes};
    bool entered = driver_enter(driver);
    CUresult result = driver->cuPointerGetAttributes(COUNT_OF(names), names, values, pointer);
    return driver_finish(driver, entered, result, "describe the memory given");
}

/* A wrong pointer would fault in a kernel, and that ends CUDA for the whole process. */
weft_status cuda_wrap(struct backend_device *device, const struct loan *loan,
                      struct backend_memory **out)
{
    CUdeviceptr pointer = (uintptr_t)loan->handle, first = pointer + (CUdeviceptr)loan->first;
    struct allocation found = {0};
    if (look_up(&device->driver, first, &found))
        return error_status();
    if (!found.type)
        return error_set(WEFT_ERROR_ARGUMENT,
                         "the memory given is not a CUDA device's; copy ordinary host memory to a "
                         "buffer, or use the cpu backend");
    if (found.type == CU_MEMORYTYPE_DEVICE && !found.is_managed &&
        found.device != device->driver.device)
        return error_set(
            WEFT_ERROR_ARGUMENT,
            "the memory given is on cuda:%d, but the device is cuda:%d; move the data, "
            "or open the device that has it",
            found.device, device->driver.device);
    int64_t room = (int64_t)(found.start + found.bytes - first);
    if (found.bytes && loan->end - loan->first > room)
        return error_set(WEFT_ERROR_ARGUMENT,
                         "the shape spans %" PRId64 " bytes, but the memory given has %" PRId64,
                         loan->end - loan->first, room);
    return pool_wrap((union pool_block){.number = pointer}, 0, loan, out);
}

struct locus cuda_locate(const struct backend_memory *memory)
{
    return (struct locus){0, (int64_t)memory->block.number + memory->offset};
}

weft_status cuda_pinned_new(struct backend_device *device, int64_t bytes, struct pinned *out)
{
    const struct driver *driver = &device->driver;
    void *memory = NULL;
    bool entered = driver_enter(driver);
    CUresult result = driver->cuMemHostAlloc(&memory, (size_t)bytes, CU_MEMHOSTALLOC_PORTABLE);
    driver_leave(driver, entered);
    *out = (struct pinned){memory};
    if (result == CUDA_ERROR_OUT_OF_MEMORY)
        return error_set(WEFT_ERROR_MEMORY, "out of host memory: cannot pin %" PRId64 " bytes",
                         bytes);
    return driver_check(driver, result, "pin host memory");
}

void cuda_pinned_free(struct backend_device *device, struct pinned pinned)
{
    bool entered = driver_enter(&device->driver);
    device->driver.cuMemFreeHost(pinned.bytes);
    driver_leave(&device->driver, entered);
}
