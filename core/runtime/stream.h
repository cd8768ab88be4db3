/* A queue of work on a device, and the log where its kernels leave faults and prints. The backend
 * sees one call at a time on it, under its lock. */
#ifndef WEFT_RUNTIME_STREAM_H
#define WEFT_RUNTIME_STREAM_H

#include "runtime/backend.h"
#include "runtime/process.h"
#include "runtime/report.h"
#include "runtime/storage.h"
#include "runtime/trace.h"

#include <pthread.h>

struct weft_stream {
    weft_device *device;
    const struct backend *backend;
    struct backend_stream *native;
    int slot; /* among the device's streams; its own has 0 */
    /* If the queue is the user's: what takes its place when they free the stream, which cannot
     * fail. */
    struct backend_stream *successor;

    /* Under the device's lock. */
    long references;
    struct unreported {
        struct saved_error error;
        pthread_t culprit;   /* the thread that had last queued work */
        bool has_been_shown; /* to another */
    } failure;

    pthread_mutex_t lock; /* guards the rest */
    struct storage log;   /* only a header, until a kernel that needs more is launched */
    uint64_t log_number;  /* no other log of the device has had it; 0 for none */
    int64_t log_bytes;
    struct tags tags; /* launched since the log was last read */
    struct spans spans;
    pthread_t last_user;
};

void stream_start(weft_stream *stream, weft_device *device, struct backend_stream *native);
/* After stream_settle(). */
void stream_end(weft_stream *stream);

/* Lets queued work end and prints its output, and keeps its first failure for a wait to report. The
 * stream then refers to no variant. */
void stream_drain(weft_stream *stream);
/* The same, but leaves weft_error() alone. */
void stream_settle(weft_stream *stream);

/* These three are called under the lock. */
void stream_settle_locked(weft_stream *stream);
/* Keeps a failure for the next wait, unless the work so far has an earlier one. */
void stream_fail_later(weft_stream *stream, const struct saved_error *error);
/* Gives the stream a log that the plan can write to, if it uses one. It may let go of the lock. */
weft_status stream_provide_log(weft_stream *stream, const struct plan *plan);

static inline weft_status stream_unlock(weft_stream *stream, weft_status status)
{
    pthread_mutex_unlock(&stream->lock);
    return status;
}

#endif
