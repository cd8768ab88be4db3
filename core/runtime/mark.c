#include "runtime/mark.h"

#include "runtime/loss.h"

weft_status mark_make(const weft_stream *stream, bool is_timed, struct mark *out)
{
    const struct backend *backend = stream->backend;
    *out = (struct mark){stream->device, NULL, host_seconds()};
    return backend->mark
               ? loss_after_call(stream, backend->mark(stream->native, is_timed, &out->event))
               : WEFT_OK;
}

void mark_free(const struct mark *mark)
{
    if (mark->event)
        mark->device->backend->event_free(mark->event);
}

weft_status mark_follow(weft_stream *stream, const struct mark *mark)
{
    if (!mark->event)
        return WEFT_OK;
    pthread_mutex_lock(&stream->lock);
    weft_status status = stream->backend->follow(stream->native, mark->event);
    return stream_unlock(stream, loss_after_call(stream, status));
}

weft_status mark_wait(const struct mark *mark)
{
    weft_device *device = mark->device;
    return mark->event ? loss_after_wait(device, device->backend->event_wait(mark->event))
                       : WEFT_OK;
}

weft_status mark_elapsed(const struct mark *start, const struct mark *stop, double *seconds)
{
    *seconds = stop->seconds - start->seconds;
    if (mark_wait(start) || mark_wait(stop))
        return error_status();
    return start->event ? start->device->backend->elapsed(start->event, stop->event, seconds)
                        : WEFT_OK;
}
