/* Reading, writing, copying and filling buffers. The backend moves runs of bytes; a view with gaps
 * reaches the host through a dense temporary, and is filled by copying from one element. */
#include "runtime/strided.h"
#include "runtime/types.h"
#include "runtime/value.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_QUEUED_ELEMENT_BYTES = 256
};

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
    return WEFT_OK;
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

static weft_status write_elements(const weft_buffer *buffer, const void *from)
{
    if (buffer->facts.is_dense)
        return stream_write(&buffer->device->stream, buffer_address(buffer), from, buffer->bytes);
    weft_buffer *dense = temporary_like(buffer);
    return discard(dense, !dense || write_elements(dense, from) || strided_copy(buffer, dense));
}

static weft_status read_elements(const weft_buffer *buffer, void *to)
{
    if (buffer->facts.is_dense)
        return stream_read(&buffer->device->stream, to, buffer_address(buffer), buffer->bytes);
    weft_buffer *dense = temporary_like(buffer);
    return discard(dense, !dense || strided_copy(dense, buffer) || read_elements(dense, to));
}

weft_status weft_write(weft_buffer *buffer, const void *from, size_t bytes)
{
    weft_status status = check_host_side("weft_write", buffer, from, bytes);
    if (!status && buffer->type == WEFT_BOOL)
        status = check_bools(from, bytes);
    return status || !bytes ? status : write_elements(buffer, from);
}

weft_status weft_read(const weft_buffer *buffer, void *to, size_t bytes)
{
    weft_status status = check_host_side("weft_read", buffer, to, bytes);
    if (!status && bytes)
        status = read_elements(buffer, to);
    return status ? status : stream_wait(&buffer->device->stream);
}

static weft_status check_copy(const weft_buffer *to, const weft_buffer *from)
{
    if (to->device != from->device)
        return error_set(WEFT_ERROR_ARGUMENT, "weft_copy: the buffers are on different devices; "
                                              "use weft_read, then weft_write");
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

weft_status weft_copy(weft_buffer *to, const weft_buffer *from)
{
    if (buffer_check(to) || buffer_check(from) || check_copy(to, from))
        return error_status();
    if (!to->bytes)
        return WEFT_OK;
    if (!buffers_may_overlap(to, from))
        return strided_copy(to, from);
    weft_buffer *dense = temporary_like(from);
    return discard(dense, !dense || strided_copy(dense, from) || strided_copy(to, dense));
}

/* The size of a pattern that a backend can fill with, and that repeats to make `element`; or 0. */
static int pattern_size(const char *element, size_t bytes)
{
    for (size_t size = sizeof(uint32_t); size; size /= 2)
        if (bytes % size == 0 && !memcmp(element, element + size, bytes - size))
            return (int)size;
    return 0;
}

static weft_status fill_run(weft_device *device, struct address to, const void *bytes, int size,
                            int64_t count)
{
    uint32_t pattern = 0;
    memcpy(&pattern, bytes, (size_t)size);
    return stream_fill(&device->stream, to, pattern, size, count);
}

/* By fills, which are queued, where a write may wait for the device. */
static weft_status set_element(const weft_buffer *one, const char *element)
{
    if (one->bytes > MAX_QUEUED_ELEMENT_BYTES)
        return write_elements(one, element);
    int size = 1 << __builtin_ctzll((uint64_t)one->bytes | sizeof(uint32_t));
    for (struct address to = buffer_address(one); to.offset < one->bytes; to.offset += size)
        if (fill_run(one->device, to, element + to.offset, size, 1))
            return error_status();
    return WEFT_OK;
}

static weft_status broadcast(const weft_buffer *to, const weft_buffer *one)
{
    weft_buffer many = {one->device, one->storage, one->type, to->shape};
    return strided_copy(to, &many);
}

static weft_status fill_elements(const weft_buffer *buffer, const void *element)
{
    int size = pattern_size(element, weft_type_size(buffer->type));
    if (size && buffer->facts.is_dense)
        return fill_run(buffer->device, buffer_address(buffer), element, size,
                        buffer->bytes / size);
    weft_buffer *one = buffer_allocate(buffer->device, buffer->type, &(weft_shape){0}, false);
    return discard(one, !one || set_element(one, element) || broadcast(buffer, one));
}

weft_status weft_fill_arg(weft_buffer *buffer, weft_arg value)
{
    weft_status status = buffer_check(buffer);
    if (status)
        return status;
    int64_t number;
    const void *element = value_bytes(&value, type_of(buffer->type), &number);
    if (!element)
        return error_set(error_status(), "weft_fill: an element %s", error_message());
    return buffer->bytes ? fill_elements(buffer, element) : WEFT_OK;
}
