/* A span is two timed marks around a command. The device's clock is tied to the host's by an
 * anchor: a mark on a stream that does nothing else, and the host's time when it was seen to be
 * reached. */
#include "runtime/trace.h"

#include "runtime/device.h"
#include "runtime/nvtx.h"
#include "runtime/trace_file.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MOST_SPANS = 4096,
    /* Clocks drift, and CUDA gives differences in single precision. */
    ANCHOR_SECONDS = 2
};

struct observer {
    struct trace_file *file; /* or NULL */
    pthread_mutex_t lock;    /* guards the rest */
    weft_stream idle;        /* only its device, backend and native stream, once there is one */
    struct mark anchor;
};

weft_status observer_new(struct observer **out)
{
    struct trace_file *file;
    if (trace_file_open(&file))
        return error_status();
    if (!file && !nvtx_is_watched())
        return WEFT_OK;
    *out = host_allocate(sizeof **out);
    if (!*out)
        return WEFT_ERROR_MEMORY;
    **out = (struct observer){file, PTHREAD_MUTEX_INITIALIZER};
    return WEFT_OK;
}

void observer_free(struct observer *observer)
{
    if (!observer)
        return;
    mark_free(&observer->anchor);
    if (observer->idle.native)
        observer->idle.backend->stream_free(observer->idle.native);
    free(observer);
}

static bool make_quietly(const weft_stream *stream, struct mark *out)
{
    struct saved_error before;
    error_save(&before);
    bool is_made = !mark_make(stream, true, out);
    if (!is_made)
        *out = (struct mark){0};
    error_restore(&before);
    return is_made;
}

void trace_begin(weft_stream *stream, struct span *span)
{
    struct spans *spans = &stream->spans;
    nvtx_push(span->name);
    if (!stream->device->observer->file)
        return;
    if (spans->count == MOST_SPANS)
        trace_flush(stream);
    if (spans->items || (spans->items = malloc(MOST_SPANS * sizeof *span)))
        make_quietly(stream, &span->start);
}

void trace_end(weft_stream *stream, struct span *span)
{
    if (span->start.device && make_quietly(stream, &span->end))
        stream->spans.items[stream->spans.count++] = *span;
    else
        mark_free(&span->start);
    nvtx_pop();
}

static weft_status renew_anchor(struct observer *observer, weft_device *device)
{
    weft_stream *idle = &observer->idle;
    idle->device = device;
    idle->backend = device->backend;
    if (host_seconds() - observer->anchor.seconds < ANCHOR_SECONDS)
        return WEFT_OK;
    struct mark anchor;
    if ((!idle->native && idle->backend->stream_new(device->native, &idle->native)) ||
        mark_make(idle, true, &anchor))
        return error_status();
    mark_free(&observer->anchor);
    weft_status status = mark_wait(&anchor);
    if (anchor.event)
        anchor.seconds = host_seconds();
    observer->anchor = anchor;
    return status;
}

/* In seconds after the last mark. Each mark is timed from its neighbour, which keeps the
 * differences small. NVIDIA's OpenCL may stamp one late on a busy GPU, so a time gives way to those
 * after it. */
static weft_status time_spans(const struct spans *spans, struct trace_event *events)
{
    double stamp = 0, latest = 0;
    for (int i = spans->count - 1; i >= 0; i--) {
        const struct span *span = &spans->items[i];
        double gap = 0, length = 0;
        if ((i + 1 < spans->count && mark_elapsed(&span->end, &span[1].start, &gap)) ||
            mark_elapsed(&span->start, &span->end, &length))
            return error_status();
        double end = fmin(stamp - gap, latest);
        stamp -= gap + length;
        latest = events[i].start = fmin(stamp, end);
        events[i].seconds = end - events[i].start;
    }
    return WEFT_OK;
}

static void write_spans(struct arena *arena, void *context)
{
    weft_stream *stream = context;
    const weft_device *device = stream->device;
    struct observer *observer = device->observer;
    struct spans *spans = &stream->spans;
    struct text events = {arena};
    if (!spans->track)
        spans->track = trace_file_new_track(
            observer->file, &events,
            arena_format(arena, "%s:%d stream %d (%s)", device->description.backend,
                         device->description.index, stream->slot, device->info.name));
    struct trace_event *timed = NEW_ARRAY(arena, struct trace_event, spans->count);
    double last = 0;
    bool has_times = !mark_elapsed(&observer->anchor, &spans->items[spans->count - 1].end, &last) &&
                     !time_spans(spans, timed);
    for (int i = 0; has_times && i < spans->count; i++) {
        const struct span *span = &spans->items[i];
        double start = observer->anchor.seconds + last + timed[i].start;
        trace_file_format(observer->file, &events,
                          &(struct trace_event){span->name, span->category, spans->track, start,
                                                timed[i].seconds, span->bytes});
    }
    trace_file_append(observer->file, &events);
}

void trace_flush(weft_stream *stream)
{
    struct observer *observer = stream->device->observer;
    struct spans *spans = &stream->spans;
    struct arena arena = {0};
    struct saved_error before;
    error_save(&before);
    bool has_ended = !mark_wait(&spans->items[spans->count - 1].end);
    pthread_mutex_lock(&observer->lock);
    if (has_ended && !renew_anchor(observer, stream->device))
        arena_try(&arena, write_spans, stream);
    pthread_mutex_unlock(&observer->lock);
    for (; spans->count; spans->count--) {
        mark_free(&spans->items[spans->count - 1].start);
        mark_free(&spans->items[spans->count - 1].end);
    }
    arena_free(&arena);
    error_restore(&before);
}

double trace_begin_compile(const weft_device *device, const char *kernel)
{
    char name[128];
    if (device->observer) {
        snprintf(name, sizeof name, "compile %s", kernel);
        nvtx_push(name);
    }
    return host_seconds();
}

struct host_event {
    struct trace_file *file;
    struct trace_event event;
};

static void write_host_event(struct arena *arena, void *context)
{
    const struct host_event *host = context;
    struct text events = {arena};
    trace_file_format(host->file, &events, &host->event);
    trace_file_append(host->file, &events);
}

void trace_end_compile(const weft_device *device, const char *kernel, bool is_cached, double start)
{
    if (!device->observer)
        return;
    nvtx_pop();
    struct host_event host = {
        device->observer->file,
        {kernel, is_cached ? "load" : "compile", gettid(), start, host_seconds() - start}};
    struct arena arena = {0};
    struct saved_error before;
    error_save(&before);
    if (host.file && arena_try(&arena, write_host_event, &host))
        error_restore(&before);
    arena_free(&arena);
}
