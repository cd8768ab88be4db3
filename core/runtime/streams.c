#include "runtime/streams.h"

#include "runtime/current.h"

#include <stdlib.h>

weft_status stream_check(const weft_stream *stream)
{
    return stream ? device_check(stream->device) : null_handle("stream");
}

void stream_retain(weft_stream *stream)
{
    weft_device *device = stream->device;
    device_retain(device);
    pthread_mutex_lock(&device->lock);
    stream->references++;
    pthread_mutex_unlock(&device->lock);
}

/* The last holder settles it while it is still in the table, so that whoever finds a slot empty
 * knows that its work has ended. Tells whether it has left the table. */
static bool drop_count(weft_stream *stream)
{
    weft_device *device = stream->device;
    pthread_mutex_lock(&device->lock);
    if (stream->references == 1) {
        pthread_mutex_unlock(&device->lock);
        stream_settle(stream);
        pthread_mutex_lock(&device->lock);
    }
    bool is_last = !--stream->references;
    if (is_last) {
        device->streams[stream->slot] = NULL;
        device->other_slots &= ~(UINT64_C(1) << stream->slot);
    }
    pthread_mutex_unlock(&device->lock);
    return is_last;
}

void stream_release(weft_stream *stream)
{
    weft_device *device = stream->device;
    if (drop_count(stream)) {
        stream_end(stream);
        free(stream);
    }
    device_release(device);
}

/* The device's own needs no count, and so can be reached while the device closes. */
bool stream_next(weft_device *device, uint64_t *slots, weft_stream **stream)
{
    if (*stream && *stream != &device->stream)
        stream_release(*stream);
    *stream = *slots & 1 ? &device->stream : NULL;
    *slots &= device->other_slots;
    if (*stream || !*slots)
        return *stream;
    pthread_mutex_lock(&device->lock);
    for (; *slots && !*stream; *slots &= *slots - 1)
        *stream = device->streams[__builtin_ctzll(*slots)];
    if (*stream) {
        (*stream)->references++;
        device_retain(device);
    }
    pthread_mutex_unlock(&device->lock);
    return *stream;
}

void device_settle(weft_device *device)
{
    uint64_t slots = UINT64_MAX;
    for (weft_stream *stream = NULL; stream_next(device, &slots, &stream);)
        stream_settle(stream);
}

weft_status streams_wait(weft_device *device, uint64_t slots)
{
    struct saved_error first;
    first.status = WEFT_OK;
    for (weft_stream *stream = NULL; stream_next(device, &slots, &stream);)
        error_keep_first(&first, stream_drain(stream));
    pthread_mutex_lock(&device->lock);
    const struct saved_error *failure = device->failure.status ? &device->failure : &first;
    weft_status status = failure->status ? error_restore(failure) : WEFT_OK;
    device->failure.status = WEFT_OK;
    pthread_mutex_unlock(&device->lock);
    return status;
}

static weft_status take_slot(weft_device *device, weft_stream *stream)
{
    pthread_mutex_lock(&device->lock);
    uint64_t free_slots = ~(device->other_slots | 1);
    if (free_slots) {
        stream->slot = __builtin_ctzll(free_slots);
        device->streams[stream->slot] = stream;
        device->other_slots |= UINT64_C(1) << stream->slot;
    }
    pthread_mutex_unlock(&device->lock);
    return free_slots ? WEFT_OK
                      : error_set(WEFT_ERROR_ARGUMENT,
                                  "a device has at most %d streams at a time; free some, with "
                                  "their events, or use them again",
                                  MAX_STREAMS);
}

static weft_stream *add_stream(weft_device *device, struct backend_stream *native)
{
    weft_stream *stream = host_allocate(sizeof *stream);
    if (!stream) {
        device->backend->stream_free(native);
        return NULL;
    }
    stream_start(stream, device, native);
    if (order_start(device) || take_slot(device, stream)) {
        stream_end(stream);
        free(stream);
        return NULL;
    }
    device_retain(device);
    return stream;
}

weft_stream *weft_stream_new(weft_device *device)
{
    struct backend_stream *native;
    if (device_check(device) || device->backend->stream_new(device->native, &native))
        return NULL;
    return add_stream(device, native);
}

weft_stream *weft_stream_wrap(weft_device *device, void *queue)
{
    struct backend_stream *native;
    if (device_check(device))
        return NULL;
    if (!device->backend->stream_wrap) {
        error_set(WEFT_ERROR_ARGUMENT,
                  "weft_stream_wrap: the %s backend cannot work on another's queue; use "
                  "weft_stream_new",
                  device->description.backend);
        return NULL;
    }
    return device->backend->stream_wrap(device->native, queue, &native)
               ? NULL
               : add_stream(device, native);
}

void weft_stream_free(weft_stream *stream)
{
    if (!stream || !stream->slot || process_inherited(stream->device->generation))
        return;
    stream_settle(stream);
    current_forget_stream(stream);
    stream_release(stream);
}

weft_status weft_stream_wait(weft_stream *stream)
{
    if (stream_check(stream) || current_check_not_recording(stream->device, __func__))
        return error_status();
    return streams_wait(stream->device, order_sources(stream));
}

weft_status weft_wait(weft_device *device)
{
    if (device_check(device) || current_check_not_recording(device, __func__))
        return error_status();
    return streams_wait(device, UINT64_MAX);
}
