#include "runtime/streams.h"

#include "runtime/current.h"
#include "runtime/loss.h"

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
        if (!device->failure.status)
            device->failure = stream->failure.error;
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

static void settle_slots(weft_device *device, uint64_t slots)
{
    for (weft_stream *stream = NULL; stream_next(device, &slots, &stream);)
        stream_settle(stream);
}

void device_settle(weft_device *device)
{
    settle_slots(device, UINT64_MAX);
}

/* Once a stream has been drained, nothing says who has used its results. So its failure is shown to
 * the next wait on any stream. It is cleared only for those whose work it was. */
static weft_status report(struct unreported *failure, bool is_asked_for, bool is_source,
                          weft_status earlier)
{
    if (!failure->error.status)
        return earlier;
    bool is_callers = is_asked_for || pthread_equal(failure->culprit, pthread_self());
    bool is_due = is_callers || is_source || !failure->has_been_shown;
    weft_status status = earlier || !is_due ? earlier : error_restore(&failure->error);
    failure->has_been_shown = true;
    if (is_callers)
        failure->error.status = WEFT_OK;
    return status;
}

/* `asked` is among `sources`. */
static weft_status wait_for(weft_device *device, uint64_t asked, uint64_t sources)
{
    uint64_t slots = sources;
    for (weft_stream *stream = NULL; stream_next(device, &slots, &stream);)
        stream_drain(stream);
    pthread_mutex_lock(&device->lock);
    weft_status status = device->failure.status ? error_restore(&device->failure) : WEFT_OK;
    device->failure.status = WEFT_OK;
    for (slots = device->other_slots | 1; slots; slots &= slots - 1) {
        int slot = __builtin_ctzll(slots);
        weft_stream *stream = slot ? device->streams[slot] : &device->stream;
        status = report(&stream->failure, asked >> slot & 1, sources >> slot & 1, status);
    }
    pthread_mutex_unlock(&device->lock);
    return loss_check(device) ? error_status() : status;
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

/* Takes over both of the backend's streams, even if it fails. */
static weft_stream *add_stream(weft_device *device, struct backend_stream *native,
                               struct backend_stream *successor)
{
    weft_stream *stream = host_allocate(sizeof *stream);
    if (stream) {
        stream_start(stream, device, native);
        stream->successor = successor;
    }
    if (stream && !order_start(device) && !take_slot(device, stream)) {
        device_retain(device);
        return stream;
    }
    if (successor)
        device->backend->stream_free(successor);
    if (stream)
        stream_end(stream);
    else
        device->backend->stream_free(native);
    free(stream);
    return NULL;
}

weft_stream *weft_stream_new(weft_device *device)
{
    struct backend_stream *native;
    if (device_check(device) || device->backend->stream_new(device->native, &native))
        return NULL;
    return add_stream(device, native, NULL);
}

weft_stream *weft_stream_wrap(weft_device *device, void *queue)
{
    struct backend_stream *native, *successor;
    if (device_check(device))
        return NULL;
    if (!device->backend->stream_wrap) {
        error_set(WEFT_ERROR_ARGUMENT,
                  "weft_stream_wrap: the %s backend cannot work on another's queue; use "
                  "weft_stream_new",
                  device->description.backend);
        return NULL;
    }
    if (device->backend->stream_wrap(device->native, queue, &native))
        return NULL;
    if (!device->backend->stream_new(device->native, &successor))
        return add_stream(device, native, successor);
    device->backend->stream_free(native);
    return NULL;
}

/* Events and other threads may keep the stream, but the user may now destroy the queue. */
static void let_go_of_queue(weft_stream *stream)
{
    pthread_mutex_lock(&stream->lock);
    stream_settle_locked(stream);
    stream->backend->stream_free(stream->native);
    stream->native = stream->successor;
    stream->successor = NULL;
    pthread_mutex_unlock(&stream->lock);
}

void weft_stream_free(weft_stream *stream)
{
    if (!stream || !stream->slot || process_inherited(stream->device->generation))
        return;
    settle_slots(stream->device, order_sources(stream));
    if (stream->successor)
        let_go_of_queue(stream);
    current_forget_stream(stream);
    stream_release(stream);
}

weft_status weft_stream_wait(weft_stream *stream)
{
    if (stream_check(stream) || current_check_not_recording(stream->device, __func__))
        return error_status();
    return wait_for(stream->device, UINT64_C(1) << stream->slot, order_sources(stream));
}

weft_status weft_wait(weft_device *device)
{
    if (device_check(device) || current_check_not_recording(device, __func__))
        return error_status();
    return wait_for(device, UINT64_MAX, UINT64_MAX);
}
