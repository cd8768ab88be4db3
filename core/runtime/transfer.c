/* Reading, writing and copying buffers. The backend moves runs of bytes, so a view with gaps
 * reaches the host through a dense temporary. */
#include "runtime/transfer.h"

#include "runtime/command.h"
#include "runtime/current.h"
#include "runtime/pinned.h"
#include "runtime/strided.h"
#include "runtime/types.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static weft_status check_host_side(const char *call, const weft_buffer *buffer, const void *host,
                                   size_t bytes)
{
    weft_status status = buffer_check(buffer);
    if (status)
        return status;
    if (bytes != (size_t)buffer->bytes)
        return error_set(WEFT_ERROR_ARGUMENT,
                         "%s: %zu bytes were given, but a %s buffer of shape %s holds %" PRId64,
                         call, bytes, NAME_OF(type_of(buffer->type)), SHAPE_TEXT(&buffer->shape),
                         buffer->bytes);
    if (bytes && !host)
        return error_set(WEFT_ERROR_ARGUMENT, "%s: the host memory is NULL", call);
    return current_check_not_recording(buffer->device, call);
}

static weft_status check_bools(const unsigned char *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (bytes[i] > 1)
            return error_set(WEFT_ERROR_ARGUMENT,
                             "a bool is 0 or 1, but element %zu of the data is %d; use a buffer of "
                             "u8 for other values",
                             i, bytes[i]);
    return WEFT_OK;
}

static weft_buffer *temporary_like(const weft_buffer *buffer)
{
    return buffer_allocate(buffer->device, buffer->type, &buffer->shape, false);
}

static weft_status discard(weft_buffer *temporary, bool failed)
{
    weft_buffer_free(temporary);
    return failed ? error_status() : WEFT_OK;
}

static weft_status move_dense(enum command_kind kind, const weft_buffer *buffer, const void *host,
                              const struct pinned *pinned)
{
    struct reach reach = buffer_reach(buffer, kind == COMMAND_WRITE);
    struct address address = buffer_address(buffer);
    struct command command = {kind,  &reach, 1, &address, buffer->bytes, .host = (char *)host,
                              pinned};
    return buffer->bytes ? command_submit(buffer->device, &command) : WEFT_OK;
}

weft_status transfer_write(const weft_buffer *buffer, const void *from, const struct pinned *pinned)
{
    /* Queued work may have yet to fill pinned memory. */
    if (buffer->type == WEFT_BOOL && !pinned && check_bools(from, (size_t)buffer->bytes))
        return error_status();
    if (buffer->facts.is_dense)
        return move_dense(COMMAND_WRITE, buffer, from, pinned);
    weft_buffer *dense = temporary_like(buffer);
    return discard(dense, !dense || move_dense(COMMAND_WRITE, dense, from, pinned) ||
                              strided_copy(buffer, dense));
}

static weft_status transfer_read(const weft_buffer *buffer, void *to, const struct pinned *pinned)
{
    if (buffer->facts.is_dense)
        return move_dense(COMMAND_READ, buffer, to, pinned);
    weft_buffer *dense = temporary_like(buffer);
    return discard(dense, !dense || strided_copy(dense, buffer) ||
                              move_dense(COMMAND_READ, dense, to, pinned));
}

weft_status weft_write(weft_buffer *buffer, const void *from, size_t bytes)
{
    if (check_host_side(__func__, buffer, from, bytes) ||
        buffer_check_writable(buffer, "weft_write: the buffer"))
        return error_status();
    return transfer_write(buffer, from, NULL);
}

weft_status weft_read(const weft_buffer *buffer, void *to, size_t bytes)
{
    if (check_host_side(__func__, buffer, to, bytes) || transfer_read(buffer, to, NULL))
        return error_status();
    return weft_stream_wait(current_of(buffer->device).stream);
}

static weft_status find_pinned(const char *call, const weft_buffer *buffer, const void *host,
                               size_t bytes, const struct pinned **out)
{
    if (check_host_side(call, buffer, host, bytes))
        return error_status();
    *out = pinned_find(buffer->device, host, bytes);
    if (*out || !bytes)
        return WEFT_OK;
    return error_set(
        WEFT_ERROR_ARGUMENT,
        "%s: the %zu bytes on the host do not lie in one block of this device's pinned "
        "memory; get them from weft_pinned_new",
        call, bytes);
}

weft_status weft_write_async(weft_buffer *buffer, const void *from, size_t bytes)
{
    const struct pinned *pinned = NULL;
    if (find_pinned(__func__, buffer, from, bytes, &pinned) ||
        buffer_check_writable(buffer, "weft_write_async: the buffer"))
        return error_status();
    return transfer_write(buffer, from, pinned);
}

weft_status weft_read_async(const weft_buffer *buffer, void *to, size_t bytes)
{
    const struct pinned *pinned = NULL;
    return find_pinned(__func__, buffer, to, bytes, &pinned) ? error_status()
                                                             : transfer_read(buffer, to, pinned);
}

static weft_status check_copy(const weft_buffer *to, const weft_buffer *from)
{
    if (layout_of(to->type) != layout_of(from->type))
        return error_set(WEFT_ERROR_ARGUMENT,
                         "weft_copy: the target holds %s, but the source holds %s, and buffers "
                         "never convert",
                         NAME_OF(type_of(to->type)), NAME_OF(type_of(from->type)));
    if (to->shape.rank != from->shape.rank ||
        memcmp(to->shape.extents, from->shape.extents, sizeof to->shape.extents) != 0)
        return error_set(WEFT_ERROR_ARGUMENT,
                         "weft_copy: the target has shape %s, but the source has shape %s",
                         SHAPE_TEXT(&to->shape), SHAPE_TEXT(&from->shape));
    return WEFT_OK;
}

static bool is_on_host(const weft_buffer *buffer)
{
    return buffer->device->backend->dlpack_device == DLPACK_CPU;
}

/* A dense buffer on the host serves as the host's side of the other's read or write. */
static weft_status copy_between_devices(weft_buffer *to, const weft_buffer *from)
{
    size_t bytes = (size_t)to->bytes;
    if (current_check_not_recording(to->device, "weft_copy between devices") ||
        current_check_not_recording(from->device, "weft_copy between devices"))
        return error_status();
    if (is_on_host(to) && !is_on_host(from) && to->facts.is_dense)
        return weft_read(from, (void *)buffer_position(to), bytes);
    if (is_on_host(from) && !is_on_host(to) && from->facts.is_dense)
        return weft_wait(from->device) ? error_status()
                                       : weft_write(to, (void *)buffer_position(from), bytes);
    void *host = host_allocate(bytes);
    bool has_failed = !host || weft_read(from, host, bytes) || weft_write(to, host, bytes);
    free(host);
    return has_failed ? error_status() : WEFT_OK;
}

weft_status weft_copy(weft_buffer *to, const weft_buffer *from)
{
    if (buffer_check_writable(to, "weft_copy: the target") || buffer_check(from) ||
        check_copy(to, from))
        return error_status();
    if (!to->bytes)
        return WEFT_OK;
    if (to->device != from->device)
        return copy_between_devices(to, from);
    if (!buffers_may_overlap(to, from))
        return strided_copy(to, from);
    weft_buffer *dense = temporary_like(from);
    return discard(dense, !dense || strided_copy(dense, from) || strided_copy(to, dense));
}
