/* An event is a timed mark, and a count on its stream. */
#include "runtime/current.h"
#include "runtime/handles.h"
#include "runtime/streams.h"

#include <stdlib.h>

struct weft_event {
    weft_stream *stream;
    struct mark mark;
    uint64_t tick;
};

static weft_status event_check(const weft_event *event)
{
    return event ? stream_check(event->stream) : null_handle("event");
}

weft_event *weft_event_new(weft_device *device)
{
    if (device_check(device) || current_check_not_recording(device, __func__))
        return NULL;
    weft_event *event = host_allocate(sizeof *event);
    if (!event)
        return NULL;
    weft_stream *stream = event->stream = current_of(device).stream;
    event->tick = order_queued(stream);
    pthread_mutex_lock(&stream->lock);
    if (stream_unlock(stream, mark_make(stream, true, &event->mark))) {
        free(event);
        return NULL;
    }
    stream_retain(stream);
    return event;
}

void weft_event_free(weft_event *event)
{
    if (!event || process_inherited(event->stream->device->generation))
        return;
    pthread_mutex_lock(&event->stream->lock);
    mark_free(&event->mark);
    pthread_mutex_unlock(&event->stream->lock);
    stream_release(event->stream);
    free(event);
}

weft_status weft_follow(weft_device *device, const weft_event *event)
{
    if (device_check(device) || event_check(event) || current_check_not_recording(device, __func__))
        return error_status();
    if (event->stream->device != device)
        return mark_wait(&event->mark);
    weft_stream *stream = current_of(device).stream;
    if (stream == event->stream)
        return WEFT_OK;
    if (mark_follow(stream, &event->mark))
        return error_status();
    order_note_followed(stream, event->stream, event->tick);
    return WEFT_OK;
}

weft_status weft_event_wait(const weft_event *event)
{
    return event_check(event) ? error_status() : mark_wait(&event->mark);
}

weft_status weft_event_elapsed(const weft_event *start, const weft_event *stop, double *seconds)
{
    if (event_check(start) || event_check(stop))
        return error_status();
    if (!seconds)
        return error_set(WEFT_ERROR_ARGUMENT, "weft_event_elapsed: `seconds` is NULL");
    if (start->stream->device != stop->stream->device)
        return error_set(WEFT_ERROR_ARGUMENT,
                         "weft_event_elapsed: the events are of two devices, whose clocks differ");
    return mark_elapsed(&start->mark, &stop->mark, seconds);
}

weft_status weft_event_native(const weft_event *event, const char *type, void *out)
{
    if (event_check(event))
        return error_status();
    return handle_get(event->stream->device, HOLDER_EVENT, event->mark.event, type, out, NULL);
}
