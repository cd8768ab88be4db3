/* Puts a stream together. A ring is filled a segment at a time, and waits for the last batch that
 * used a segment before it fills that one again, so the host's memory stays bounded. */
#include "backends/vulkan/stream.h"

#include "backends/vulkan/event.h"
#include "runtime/process.h"

#include <stdlib.h>

enum {
    ARGUMENT_SEGMENT_BYTES = 64 << 10,
    RING_ALIGNMENT = 64,
    /* Besides its arguments: a launch's addresses, or the two ends of a fill. */
    MOST_RING_BYTES_FOR_COMMAND =
        (MAX_KERNEL_PARAMS + 1) * sizeof(VkDeviceAddress) + 2 * RING_ALIGNMENT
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

static weft_status make_ring(const struct backend_device *device, enum block_use use, int segments,
                             int64_t segment_bytes, struct ring *out)
{
    out->segment_bytes = segment_bytes;
    return vulkan_check(vulkan_block_make(device, use, segments * segment_bytes, &out->block),
                        "make a stream");
}

static VkQueue take_queue(struct backend_device *device)
{
    pthread_mutex_lock(&device->streams_lock);
    VkQueue queue = device->queues[device->streams_made++ % device->survey.queue_count];
    pthread_mutex_unlock(&device->streams_lock);
    return queue;
}

static void add_to_list(struct backend_stream *stream)
{
    struct backend_device *device = stream->device;
    pthread_mutex_lock(&device->streams_lock);
    stream->older = device->streams;
    device->streams = stream;
    pthread_mutex_unlock(&device->streams_lock);
}

static void take_from_list(const struct backend_stream *stream)
{
    struct backend_device *device = stream->device;
    pthread_mutex_lock(&device->streams_lock);
    struct backend_stream **place = &device->streams;
    while (*place && *place != stream)
        place = &(*place)->older;
    if (*place)
        *place = stream->older;
    pthread_mutex_unlock(&device->streams_lock);
}

void vulkan_drain_streams(struct backend_device *device)
{
    pthread_mutex_lock(&device->streams_lock);
    for (struct backend_stream *stream = device->streams; stream; stream = stream->older)
        batches_drain(&stream->batches);
    pthread_mutex_unlock(&device->streams_lock);
}

weft_status vulkan_stream_new(struct backend_device *device, struct backend_stream **out)
{
    struct backend_stream *stream = host_allocate(sizeof *stream);
    if (!stream)
        return WEFT_ERROR_MEMORY;
    stream->device = device;
    if (batches_start(&stream->batches, device, take_queue(device)) ||
        make_ring(device, BLOCK_ARGUMENTS, RING_SEGMENTS, ARGUMENT_SEGMENT_BYTES,
                  &stream->arguments) ||
        (!device->maps_buffers && make_ring(device, BLOCK_STAGING, RING_SEGMENTS,
                                            STAGING_SEGMENT_BYTES, &stream->staging))) {
        vulkan_stream_free(stream);
        return error_status();
    }
    add_to_list(stream);
    *out = stream;
    return WEFT_OK;
}

/* A semaphore must outlive the batches that wait for it. */
void vulkan_stream_free(struct backend_stream *stream)
{
    if (stream->was_followed)
        vulkan_drain_streams(stream->device);
    take_from_list(stream);
    batches_end(&stream->batches);
    vulkan_free_queries(stream);
    vulkan_block_free(stream->device, &stream->arguments.block);
    vulkan_block_free(stream->device, &stream->staging.block);
    free(stream);
}

weft_status vulkan_wait(struct backend_stream *stream)
{
    return vulkan_check(batches_drain(&stream->batches), "finish the queued work");
}

/* Its ring is one segment, with room for all that it will ever hold. */
weft_status vulkan_sequence_new(struct backend_device *device, int64_t count,
                                int64_t argument_bytes, struct backend_stream **out)
{
    struct backend_stream *sequence = host_allocate(sizeof *sequence);
    if (!sequence)
        return WEFT_ERROR_MEMORY;
    sequence->device = device;
    if (batches_start_sequence(&sequence->batches, device) ||
        make_ring(device, BLOCK_ARGUMENTS, 1, count * MOST_RING_BYTES_FOR_COMMAND + argument_bytes,
                  &sequence->arguments)) {
        vulkan_stream_free(sequence);
        return error_status();
    }
    *out = sequence;
    return WEFT_OK;
}

weft_status vulkan_sequence_end(struct backend_stream *sequence)
{
    return vulkan_check(sequence->device->vk.vkEndCommandBuffer(sequence->batches.buffers[0]),
                        "end a recording");
}

weft_status vulkan_replay(struct backend_stream *stream, struct backend_stream *sequence)
{
    batches_enter(&stream->batches);
    batches_call(&stream->batches, sequence->batches.buffers[0]);
    return batches_leave(&stream->batches, "replay a recording");
}
