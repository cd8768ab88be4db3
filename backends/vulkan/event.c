/* Events are made in chunks that share a pool of queries, and used again by the same stream, whose
 * commands reset each query after its last use. */
#include "backends/vulkan/event.h"

#include "runtime/process.h"

#include <stdlib.h>

enum {
    CHUNK_EVENTS = 256
};

struct query_chunk {
    struct query_chunk *older;
    VkQueryPool queries;
    struct backend_event events[CHUNK_EVENTS];
};

void vulkan_event_free(struct backend_event *event)
{
    event->next_spare = event->stream->spare_events;
    event->stream->spare_events = event;
}

/* If it fails, there is still no spare, and the error is set. */
static void add_chunk(struct backend_stream *stream)
{
    const struct backend_device *device = stream->device;
    VkQueryPoolCreateInfo info = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                  .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = CHUNK_EVENTS};
    struct query_chunk *chunk = host_allocate(sizeof *chunk);
    if (!chunk ||
        vulkan_check(device->vk.vkCreateQueryPool(device->handle, &info, NULL, &chunk->queries),
                     "make an event")) {
        free(chunk);
        return;
    }
    chunk->older = stream->chunks;
    stream->chunks = chunk;
    for (uint32_t i = 0; i < CHUNK_EVENTS; i++) {
        chunk->events[i] = (struct backend_event){stream, chunk->queries, i};
        vulkan_event_free(&chunk->events[i]);
    }
}

void vulkan_free_queries(struct backend_stream *stream)
{
    for (struct query_chunk *chunk; (chunk = stream->chunks); free(chunk)) {
        stream->chunks = chunk->older;
        stream->device->vk.vkDestroyQueryPool(stream->device->handle, chunk->queries, NULL);
    }
}

/* The batch ends here, or whoever waited for the event would also wait for later commands. */
weft_status vulkan_mark(struct backend_stream *stream, bool is_timed, struct backend_event **out)
{
    if (!stream->spare_events)
        add_chunk(stream);
    struct backend_event *event = stream->spare_events;
    if (!event)
        return error_status();
    batches_enter(&stream->batches);
    if (is_timed && stream->device->survey.timestamp_bits)
        batches_timestamp(&stream->batches, event->queries, event->query);
    batches_submit(&stream->batches);
    event->batch = stream->batches.submitted;
    if (batches_leave(&stream->batches, "make an event"))
        return error_status();
    stream->spare_events = event->next_spare;
    *out = event;
    return WEFT_OK;
}

weft_status vulkan_follow(struct backend_stream *stream, struct backend_event *event)
{
    event->stream->was_followed = true;
    batches_enter(&stream->batches);
    batches_follow(&stream->batches, &event->stream->batches, event->batch);
    return batches_leave(&stream->batches, "put two streams in order");
}

weft_status vulkan_event_wait(struct backend_event *event)
{
    return vulkan_check(batches_watch(&event->stream->batches, event->batch), "wait for an event");
}

static VkResult read_time(const struct backend_event *event, uint64_t *ticks)
{
    const struct backend_device *device = event->stream->device;
    return device->vk.vkGetQueryPoolResults(device->handle, event->queries, event->query, 1,
                                            sizeof *ticks, ticks, sizeof *ticks,
                                            VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
}

weft_status vulkan_elapsed(struct backend_event *start, struct backend_event *stop, double *seconds)
{
    const struct vulkan_survey *survey = &start->stream->device->survey;
    if (!survey->timestamp_bits)
        return error_set(WEFT_ERROR_SYSTEM, "%s has no clock that Vulkan can read",
                         survey->properties.deviceName);
    uint64_t from = 0, to = 0;
    VkResult result = read_time(start, &from);
    if (!result)
        result = read_time(stop, &to);
    /* The counter may have wrapped around. */
    uint32_t unused_bits = 64 - survey->timestamp_bits;
    int64_t ticks = (int64_t)((to - from) << unused_bits) >> unused_bits;
    *seconds = (double)ticks * survey->properties.limits.timestampPeriod / 1e9;
    return vulkan_check(result, "time two events");
}
