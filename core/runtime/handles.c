#include "runtime/handles.h"

#include "runtime/buffer.h"
#include "runtime/streams.h"

#include <string.h>

static bool is_same_type(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, " ");
        b += strspn(b, " ");
        if (*a != *b || !*a)
            return *a == *b;
    }
}

static weft_status refuse_type(const weft_device *device, enum holder holder,
                               const struct handles *handles, const char *type)
{
    static const char *const nouns[] = {
        [HOLDER_DEVICE] = "a device",      [HOLDER_STREAM] = "a stream",
        [HOLDER_SEQUENCE] = "a recording", [HOLDER_EVENT] = "an event",
        [HOLDER_MEMORY] = "a buffer",      [HOLDER_PROGRAM] = "a kernel",
    };
    error_set(WEFT_ERROR_ARGUMENT, "on %s, %s has no \"%s\"; it has %s",
              device->description.backend, nouns[holder], type,
              handles->items[0].type ? "" : "no native handle");
    for (int i = 0; i < MAX_HANDLES && handles->items[i].type; i++)
        error_set(WEFT_ERROR_ARGUMENT, "%s%s\"%s\"", error_message(), i ? ", " : "",
                  handles->items[i].type);
    return WEFT_ERROR_ARGUMENT;
}

static weft_status store(const struct handle *handle, void *out, int64_t *offset)
{
    if (handle->has_offset && !offset)
        return error_set(WEFT_ERROR_ARGUMENT,
                         "a buffer is only a part of its %s, so `offset` must not be NULL",
                         handle->type);
    /* Weft's hosts are little-endian. */
    memcpy(out, &handle->bits, (size_t)handle->size);
    if (offset)
        *offset = handle->offset;
    return WEFT_OK;
}

weft_status handle_get(const weft_device *device, enum holder holder, void *object,
                       const char *type, void *out, int64_t *offset)
{
    if (!type || !out)
        return error_set(WEFT_ERROR_ARGUMENT, "a native handle's `type` or `out` is NULL");
    struct handles handles = {0};
    if (object)
        handles = device->backend->list_handles(holder, object);
    for (int i = 0; i < MAX_HANDLES && handles.items[i].type; i++)
        if (is_same_type(handles.items[i].type, type))
            return store(&handles.items[i], out, offset);
    return refuse_type(device, holder, &handles, type);
}

weft_status weft_device_native(weft_device *device, const char *type, void *out)
{
    if (device_check(device))
        return error_status();
    return handle_get(device, HOLDER_DEVICE, device->native, type, out, NULL);
}

weft_status weft_stream_native(weft_stream *stream, const char *type, void *out)
{
    if (stream_check(stream))
        return error_status();
    pthread_mutex_lock(&stream->lock);
    return stream_unlock(
        stream, handle_get(stream->device, HOLDER_STREAM, stream->native, type, out, NULL));
}

weft_status weft_buffer_native(const weft_buffer *buffer, const char *type, void *out,
                               int64_t *offset)
{
    if (buffer_check(buffer))
        return error_status();
    struct address address = buffer_address(buffer);
    if (handle_get(buffer->device, HOLDER_MEMORY, &address, type, out, offset))
        return error_status();
    return buffer_export(buffer);
}
