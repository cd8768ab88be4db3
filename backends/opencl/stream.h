/* Streams and events. A stream is an in-order queue, and an event a marker in one. */
#ifndef WEFT_BACKENDS_OPENCL_STREAM_H
#define WEFT_BACKENDS_OPENCL_STREAM_H

#include "backends/opencl/queue.h"

struct backend_stream {
    struct backend_device *device;
    const struct opencl *cl;
    struct queue queue;
    bool is_final; /* its queue will not be replaced */
};

struct backend_event {
    const struct opencl *cl;
    cl_event handle;
};

/* Gives the stream the queue that it keeps for good, which can be timed unless it is the user's. */
cl_int opencl_make_final(struct backend_stream *stream);

/* As in struct backend. */
weft_status opencl_stream_new(struct backend_device *device, struct backend_stream **out);
weft_status opencl_stream_wrap(struct backend_device *device, void *queue,
                               struct backend_stream **out);
void opencl_stream_free(struct backend_stream *stream);
weft_status opencl_wait(struct backend_stream *stream);
weft_status opencl_mark(struct backend_stream *stream, bool is_timed, struct backend_event **out);
void opencl_event_free(struct backend_event *event);
weft_status opencl_follow(struct backend_stream *stream, struct backend_event *event);
weft_status opencl_event_wait(struct backend_event *event);
weft_status opencl_elapsed(struct backend_event *start, struct backend_event *stop,
                           double *seconds);

#endif
