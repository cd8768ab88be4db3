#include "backends/vulkan/memory.h"

#include "backends/vulkan/stream.h"
#include "runtime/process.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    /* A CPU device's spare memory is the host's. */
    MAX_SPARE_HOST_BYTES = 4 << 20
};

/* It need not set the error for WEFT_ERROR_MEMORY. */
static weft_status new_block(const struct backend_device *device, enum block_use use, int64_t bytes,
                             void **out)
{
    struct block *block = host_allocate(sizeof *block);
    if (!block)
        return WEFT_ERROR_MEMORY;
    VkResult result = vulkan_block_make(device, use, bytes, block);
    if (result)
        free(block);
    else
        *out = block;
    return result == VK_ERROR_OUT_OF_DEVICE_MEMORY ? WEFT_ERROR_MEMORY
                                                   : vulkan_check(result, "allocate memory");
}

static weft_status obtain_block(void *context, int64_t bytes, union pool_block *out)
{
    return new_block(context, BLOCK_STORAGE, bytes, &out->pointer);
}

static void give_back_block(void *context, union pool_block block)
{
    vulkan_drain_streams(context);
    vulkan_block_free(context, block.pointer);
    free(block.pointer);
}

struct pool *vulkan_pool_new(struct backend_device *device)
{
    return pool_new((struct pool_supplier){
        obtain_block,
        give_back_block,
        device,
        .device_bytes = device->memory_bytes,
        .max_buffer_bytes = device->max_buffer_bytes,
        .max_spare_bytes = device->is_gpu ? 0 : MAX_SPARE_HOST_BYTES,
        .alignment = BLOCK_ALIGNMENT,
    });
}

weft_status vulkan_allocate(struct backend_device *device, int64_t bytes, bool zeroed,
                            struct backend_memory **out)
{
    (void)zeroed;
    return pool_allocate(device->pool, bytes, out);
}

void vulkan_release(struct backend_device *device, struct backend_memory *memory)
{
    pool_release(device->pool, memory);
}

struct locus vulkan_locate(const struct backend_memory *memory)
{
    return (struct locus){(uintptr_t)memory->block.pointer, memory->offset};
}

weft_status vulkan_pinned_new(struct backend_device *device, int64_t bytes, struct pinned *out)
{
    weft_status status = bytes > device->max_buffer_bytes
                             ? WEFT_ERROR_MEMORY
                             : new_block(device, BLOCK_STAGING, bytes, &out->native);
    if (status == WEFT_ERROR_MEMORY)
        return error_set(status, "out of host memory: cannot pin %" PRId64 " bytes", bytes);
    if (!status)
        out->bytes = ((struct block *)out->native)->host;
    return status;
}

void vulkan_pinned_free(struct backend_device *device, struct pinned pinned)
{
    vulkan_block_free(device, pinned.native);
    free(pinned.native);
}
