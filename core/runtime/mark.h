/* A place in a stream's work. Where work ends before its call returns, that is a time on the host.
 */
#ifndef WEFT_RUNTIME_MARK_H
#define WEFT_RUNTIME_MARK_H

#include "runtime/backend.h"

struct mark {
    weft_device *device;
    struct backend_event *event; /* or NULL */
    double seconds;
};

/* These two are calls on the stream, and so need its lock. */
weft_status mark_make(const weft_stream *stream, bool is_timed, struct mark *out);
void mark_free(const struct mark *mark);

weft_status mark_follow(weft_stream *stream, const struct mark *mark);
weft_status mark_wait(const struct mark *mark);
/* Waits for both, which are timed. */
weft_status mark_elapsed(const struct mark *start, const struct mark *stop, double *seconds);

#endif
