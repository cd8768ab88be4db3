/* An event is one of a stream's batches, and a query that takes the device's time in it. */
#ifndef WEFT_BACKENDS_VULKAN_EVENT_H
#define WEFT_BACKENDS_VULKAN_EVENT_H

#include "backends/vulkan/stream.h"

struct backend_event {
    struct backend_stream *stream;
    VkQueryPool queries;
    uint32_t query;
    uint64_t batch;
    struct backend_event *next_spare;
};

/* After the stream's work has ended. */
void vulkan_free_queries(struct backend_stream *stream);

/* As in struct backend. */
weft_status vulkan_mark(struct backend_stream *stream, bool is_timed, struct backend_event **out);
void vulkan_event_free(struct backend_event *event);
weft_status vulkan_follow(struct backend_stream *stream, struct backend_event *event);
weft_status vulkan_event_wait(struct backend_event *event);
weft_status vulkan_elapsed(struct backend_event *start, struct backend_event *stop,
                           double *seconds);

#endif
