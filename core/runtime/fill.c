/* Filling a buffer. A backend repeats a pattern of up to four bytes; any other element, or a view
 * with gaps, is filled by copying from one element. */
#include "runtime/command.h"
#include "runtime/strided.h"
#include "runtime/transfer.h"
#include "runtime/types.h"
#include "runtime/value.h"

#include <string.h>

enum {
    MAX_QUEUED_ELEMENT_BYTES = 256
};

/* The size of a pattern that the buffer is aligned for, and that repeats to make `element`; or 0.
 */
static int pattern_size(const weft_buffer *buffer, const char *element)
{
    size_t bytes = weft_type_size(buffer->type);
    for (size_t size = sizeof(uint32_t); size; size /= 2)
        if ((bytes | buffer_position(buffer)) % size == 0 &&
            !memcmp(element, element + size, bytes - size))
            return (int)size;
    return 0;
}

/* `start` counts from element 0 of a dense buffer. */
static weft_status fill_run(const weft_buffer *buffer, int64_t start, int64_t bytes,
                            const void *pattern, int size)
{
    struct reach reach = buffer_reach(buffer, true);
    struct address to = {buffer->storage->memory, buffer->offset + start};
    struct command fill = {COMMAND_FILL, &reach, 1, &to, bytes, .pattern_size = size};
    memcpy(&fill.pattern, pattern, (size_t)size);
    return command_submit(buffer->device, &fill);
}

/* By fills, which are queued, where a write may wait for the device. */
static weft_status set_element(const weft_buffer *one, const char *element)
{
    if (one->bytes > MAX_QUEUED_ELEMENT_BYTES)
        return transfer_write(one, element, NULL);
    int size = 1 << __builtin_ctzll((uint64_t)one->bytes | sizeof(uint32_t));
    for (int64_t start = 0; start < one->bytes; start += size)
        if (fill_run(one, start, size, element + start, size))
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
    int size = pattern_size(buffer, element);
    if (size && buffer->facts.is_dense)
        return fill_run(buffer, 0, buffer->bytes, element, size);
    weft_buffer *one = buffer_allocate(buffer->device, buffer->type, &(weft_shape){0}, false);
    bool has_failed = !one || set_element(one, element) || broadcast(buffer, one);
    weft_buffer_free(one);
    return has_failed ? error_status() : WEFT_OK;
}

weft_status weft_fill_arg(weft_buffer *buffer, weft_arg value)
{
    weft_status status = buffer_check_writable(buffer, "weft_fill: the buffer");
    if (status)
        return status;
    int64_t number;
    const void *element = value_bytes(&value, type_of(buffer->type), &number);
    if (!element)
        return error_set(error_status(), "weft_fill: an element %s", error_message());
    return buffer->bytes ? fill_elements(buffer, element) : WEFT_OK;
}
