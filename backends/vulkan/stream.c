/* Puts a stream together. A ring is filled a segment at a time, and waits for the last batch that
 * used a segment before it fills that one again, so the host's memory stays bounded. */
#include "backends/vulkan/stream.h"

#include "runtime/process.h"

#include <stdlib.h>

enum {
    ARGUMENT_SEGMENT_BYTES = 64 << 10,
    RING_ALIGNMENT = 64,
    /* A CPU device's spare memory is the host's. */
    MAX_SPARE_HOST_BYTES = 4 << 20
};

struct block_place vulkan_ring_take(struct ring *ring, struct batches *batches, int64_t bytes)
{
    if (ring->used + bytes > ring->segment_bytes) {
        int next = (ring->segment + 1) % RING_SEGMENTS;
        if (!batches_await(batches, ring->last_batches[next]))
            return (struct block_place){0};
        ring->segment = next;
        ring->used = 0;
    }
    int64_t offset = ring->segment * ring->segment_bytes + ring->used;
    ring->used += (bytes + RING_ALIGNMENT - 1) & -RING_ALIGNMENT;
    ring->last_batches[ring->segment] = batches->submitted + 1;
    return (struct block_place){&ring->block, (VkDeviceSize)offset};
}

static weft_status make_ring(const struct backend_device *device, enum block_use use,
                             int64_t segment_bytes, struct ring *out)
{
    out->segment_bytes = segment_bytes;
    return vulkan_check(vulkan_block_make(device, use, RING_SEGMENTS * segment_bytes, &out->block),
                        "make a stream");
}

static weft_status obtain_block(void *context, int64_t bytes, union pool_block *out)
{
    const struct backend_stream *stream = context;
    struct block *block = host_allocate(sizeof *block);
    if (!block)
        return WEFT_ERROR_MEMORY;
    VkResult result = vulkan_block_make(stream->device, BLOCK_STORAGE, bytes, block);
    if (result)
        free(block);
    else
        out->pointer = block;
    return result == VK_ERROR_OUT_OF_DEVICE_MEMORY ? WEFT_ERROR_MEMORY
                                                   : vulkan_check(result, "allocate memory");
}

static void give_back_block(void *context, union pool_block block)
{
    struct backend_stream *stream = context;
    batches_drain(&stream->batches);
    vulkan_block_free(stream->device, block.pointer);
    free(block.pointer);
}

static weft_status make_pool(struct backend_stream *stream)
{
    const struct backend_device *device = stream->device;
    stream->pool = pool_new((struct pool_supplier){
        obtain_block,
        give_back_block,
        stream,
        .device_bytes = device->memory_bytes,
        .max_buffer_bytes = device->max_buffer_bytes,
        .max_spare_bytes = device->is_gpu ? 0 : MAX_SPARE_HOST_BYTES,
        .alignment = BLOCK_ALIGNMENT,
    });
    return stream->pool ? WEFT_OK : error_status();
}

weft_status vulkan_stream_new(struct backend_device *device, struct backend_stream **out)
{
    struct backend_stream *stream = host_allocate(sizeof *stream);
    if (!stream)
        return WEFT_ERROR_MEMORY;
    stream->device = device;
    if (batches_start(&stream->batches, device) || make_pool(stream) ||
        make_ring(device, BLOCK_ARGUMENTS, ARGUMENT_SEGMENT_BYTES, &stream->arguments) ||
        (!device->maps_buffers &&
         make_ring(device, BLOCK_STAGING, STAGING_SEGMENT_BYTES, &stream->staging))) {
        vulkan_stream_free(stream);
        return error_status();
    }
    *out = stream;
    return WEFT_OK;
}

void vulkan_stream_free(struct backend_stream *stream)
{
    if (stream->pool)
        pool_free(stream->pool);
    batches_end(&stream->batches);
    vulkan_block_free(stream->device, &stream->arguments.block);
    vulkan_block_free(stream->device, &stream->staging.block);
    free(stream);
}

weft_status vulkan_wait(struct backend_stream *stream)
{
    return vulkan_check(batches_drain(&stream->batches), "finish the queued work");
}
