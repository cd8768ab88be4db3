/* A queue of work on a device, and the log where its kernels leave faults and prints. Each call
 * here takes the stream's lock, so that the backend sees one call at a time. */
#ifndef WEFT_RUNTIME_STREAM_H
#define WEFT_RUNTIME_STREAM_H

#include "runtime/backend.h"
#include "runtime/process.h"
#include "runtime/report.h"

#include <pthread.h>

struct stream {
    pthread_mutex_t lock;
    const struct backend *backend;
    struct backend_stream *native;
    struct backend_memory *log; /* only a header, until a kernel that prints is launched */
    bool log_holds_prints;
    struct tags tags;           /* launched since the log was last read */
    struct saved_error failure; /* the first that no wait has reported yet */
};

weft_status stream_open(struct stream *stream, const struct backend *backend,
                        struct backend_device *device);
void stream_close(struct stream *stream);

/* Lets queued work end and prints its output, keeping any failure for the next wait. The stream
 * then refers to no variant. */
void stream_settle(struct stream *stream);
weft_status stream_wait(struct stream *stream);

/* As the backend's calls of the same names. */
weft_status stream_allocate(struct stream *stream, int64_t bytes, bool zeroed,
                            struct backend_memory **memory);
void stream_release(struct stream *stream, struct backend_memory *memory);
weft_status stream_write(struct stream *stream, struct address to, const void *from, int64_t bytes);
weft_status stream_read(struct stream *stream, void *to, struct address from, int64_t bytes);
weft_status stream_copy(struct stream *stream, struct address to, struct address from,
                        int64_t bytes);
weft_status stream_fill(struct stream *stream, struct address to, uint32_t pattern, int size,
                        int64_t count);
/* `buffers` has the plan's, and room for the log. */
weft_status stream_launch(struct stream *stream, const struct variant *variant,
                          struct address *buffers, const struct dispatch *dispatch);

#endif
