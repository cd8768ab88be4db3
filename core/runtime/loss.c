#include "runtime/loss.h"

weft_status loss_check(const weft_device *device)
{
    return device->is_lost ? error_restore(&device->loss) : WEFT_OK;
}

static void remember(weft_device *device, weft_status status)
{
    error_set(status, "%s:%d is lost, with all that its buffers held, and must be closed: %s",
              device->description.backend, device->description.index, error_message());
    pthread_mutex_lock(&device->lock);
    error_keep_first(&device->loss, status);
    device->is_lost = true;
    pthread_mutex_unlock(&device->lock);
}

weft_status loss_after_wait(weft_device *device, weft_status status)
{
    /* A backend with no events queues nothing: its waits report what its kernels did. */
    if (!device->backend->mark)
        return status;
    if (status)
        remember(device, status);
    return loss_check(device);
}

weft_status loss_after_call(const weft_stream *stream, weft_status status)
{
    if (!status || !stream->backend->mark)
        return status;
    weft_status loss = loss_after_wait(stream->device, stream->backend->wait(stream->native));
    return loss ? loss : status;
}
