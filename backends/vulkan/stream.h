/* A stream: its commands, and the rings through which the host's data reaches them. A sequence is a
 * stream with one batch, which is never submitted. */
#ifndef WEFT_BACKENDS_VULKAN_STREAM_H
#define WEFT_BACKENDS_VULKAN_STREAM_H

#include "backends/vulkan/batches.h"
#include "backends/vulkan/block.h"
#include "runtime/pool.h"

enum {
    RING_SEGMENTS = 4,
    STAGING_SEGMENT_BYTES = 1 << 20
};

struct ring {
    struct block block;
    int64_t segment_bytes;
    int segment;                          /* being filled */
    int64_t used;                         /* of that one */
    uint64_t last_batches[RING_SEGMENTS]; /* to use each */
};

struct backend_stream {
    struct backend_device *device;
    struct batches batches;
    struct ring arguments;
    struct ring staging; /* none if the device maps its buffers */
    struct query_chunk *chunks;
    struct backend_event *spare_events;
    _Atomic bool was_followed;
    struct backend_stream *older; /* in the device's list */
};

struct block_place {
    const struct block *block; /* NULL for none */
    VkDeviceSize offset;
};

static inline struct block_place vulkan_place(struct address address)
{
    return (struct block_place){address.memory->block.pointer,
                                (VkDeviceSize)(address.memory->offset + address.offset)};
}

static inline char *vulkan_host_pointer(struct block_place place)
{
    return place.block->host + place.offset;
}

/* Room, of at most a segment, for the next command that is recorded. None after a failure. */
struct block_place vulkan_ring_take(struct ring *ring, struct batches *batches, int64_t bytes);

/* Waits for the work of all of them. */
void vulkan_drain_streams(struct backend_device *device);

/* As in struct backend. */
weft_status vulkan_stream_new(struct backend_device *device, struct backend_stream **out);
void vulkan_stream_free(struct backend_stream *stream);
weft_status vulkan_wait(struct backend_stream *stream);
weft_status vulkan_sequence_new(struct backend_device *device, int64_t count,
                                int64_t argument_bytes, struct backend_stream **out);
weft_status vulkan_sequence_end(struct backend_stream *sequence);
weft_status vulkan_replay(struct backend_stream *stream, struct backend_stream *sequence);

#endif
