/* Streams and events. A sequence is a stream whose commands become a chain of nodes in a graph. The
 * functions are as in struct backend. */
#ifndef WEFT_BACKENDS_CUDA_STREAM_H
#define WEFT_BACKENDS_CUDA_STREAM_H

#include "backends/cuda/device.h"

struct backend_stream {
    struct backend_device *device;
    CUstream handle;
    bool is_own; /* the handle is */

    CUgraph graph;
    CUgraphNode last; /* NULL until there is one */
    CUgraphExec runnable;
};

struct backend_event {
    const struct driver *driver;
    CUevent handle;
};

weft_status cuda_stream_new(struct backend_device *device, struct backend_stream **out);
weft_status cuda_stream_wrap(struct backend_device *device, void *queue,
                             struct backend_stream **out);
void cuda_stream_free(struct backend_stream *stream);
weft_status cuda_wait(struct backend_stream *stream);

weft_status cuda_mark(struct backend_stream *stream, bool is_timed, struct backend_event **out);
void cuda_event_free(struct backend_event *event);
weft_status cuda_follow(struct backend_stream *stream, struct backend_event *event);
weft_status cuda_event_wait(struct backend_event *event);
weft_status cuda_elapsed(struct backend_event *start, struct backend_event *stop, double *seconds);

weft_status cuda_sequence_new(struct backend_device *device, int64_t count, int64_t argument_bytes,
                              struct backend_stream **out);
weft_status cuda_sequence_end(struct backend_stream *sequence);
weft_status cuda_replay(struct backend_stream *stream, struct backend_stream *sequence);

#endif
