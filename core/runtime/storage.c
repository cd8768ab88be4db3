#include "runtime/storage.h"

#include "runtime/command.h"
#include "runtime/loss.h"

#include <stdlib.h>

static weft_status clear(weft_stream *stream, struct storage *storage, int64_t bytes)
{
    /* Pools round sizes up to whole words. */
    int64_t rounded = (bytes + 3) / 4 * 4;
    struct command fill = {COMMAND_FILL,
                           &(struct reach){storage, 0, bytes, true},
                           1,
                           &(struct address){storage->memory},
                           rounded,
                           .pattern_size = 4};
    return command_run(stream, &fill);
}

static weft_status allocate_unless_lost(weft_device *device, int64_t bytes,
                                        struct backend_memory **out)
{
    return loss_check(device) ? error_status()
                              : device->backend->allocate(device->native, bytes, false, out);
}

/* Queued work may be all that keeps a driver from using freed memory again. The wait also tells a
 * full device from a lost one. */
static weft_status obtain(weft_device *device, int64_t bytes, bool zeroed,
                          struct backend_memory **out)
{
    const struct backend *backend = device->backend;
    if (!backend->mark)
        return backend->allocate(device->native, bytes, zeroed, out);
    struct saved_error before;
    error_save(&before);
    weft_status status = allocate_unless_lost(device, bytes, out);
    if (status) {
        device_settle(device);
        status = allocate_unless_lost(device, bytes, out);
    }
    if (!status)
        error_restore(&before);
    return status;
}

weft_status storage_allocate(weft_stream *stream, int64_t bytes, bool zeroed, struct storage *out)
{
    weft_device *device = stream->device;
    *out = (struct storage){.references = 1};
    if (!bytes)
        return WEFT_OK;
    bool is_queued = device->backend->mark != NULL;
    if (obtain(device, bytes, zeroed, &out->memory))
        return error_status();
    out->locus = device->backend->locate(out->memory);
    if (!order_inherit(device, out, bytes) && !(zeroed && is_queued && clear(stream, out, bytes)))
        return WEFT_OK;
    storage_give_back(device, out);
    return error_status();
}

void storage_give_back(weft_device *device, struct storage *storage)
{
    const struct backend *backend = device->backend;
    order_bequeath(device, storage);
    if (storage->release)
        device_settle(device);
    if (storage->is_exported && !storage->is_users && backend->wait_for_others)
        backend->wait_for_others(device->native);
    if (storage->is_users)
        free(storage->memory);
    else if (storage->memory)
        backend->release(device->native, storage->memory);
    if (storage->release)
        storage->release(storage->context);
}

void storage_release(weft_device *device, struct storage *storage)
{
    if (--storage->references)
        return;
    storage_give_back(device, storage);
    free(storage);
    device_release(device);
}
