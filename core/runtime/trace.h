/* Shows a device's work to those who watch: the trace file, and a profiler that takes NVTX. */
#ifndef WEFT_RUNTIME_TRACE_H
#define WEFT_RUNTIME_TRACE_H

#include "runtime/mark.h"

struct observer;

/* One command. Its texts last until its stream is drained. */
struct span {
    const char *name, *category;
    int64_t bytes;
    struct mark start, end;
};

/* Those that are not yet written. */
struct spans {
    struct span *items; /* from malloc */
    int count;
    int track; /* 0 until it has one */
};

/* `*out` is NULL if nobody watches. */
weft_status observer_new(struct observer **out);
/* Before its device is closed. */
void observer_free(struct observer *observer);

/* These three are called under the stream's lock. None can make the work fail: a span that cannot
 * be timed is left out. */
void trace_begin(weft_stream *stream, struct span *span);
void trace_end(weft_stream *stream, struct span *span);
void trace_flush(weft_stream *stream);

/* Around a compile on the calling thread. The first gives the time, for the second. */
double trace_begin_compile(const weft_device *device, const char *kernel);
void trace_end_compile(const weft_device *device, const char *kernel, bool is_cached, double start);

#endif
