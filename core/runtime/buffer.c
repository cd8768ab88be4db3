#include "runtime/buffer.h"

#include "runtime/current.h"
#include "runtime/transfer.h"
#include "runtime/types.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

_Static_assert(WEFT_MAX_RANK == MAX_RANK, "the header and the language agree");

#define MAX_BUFFER_BYTES (INT64_C(1) << 62)

const char *shape_text(const weft_shape *shape, char text[SHAPE_TEXT_BYTES])
{
    int used = snprintf(text, SHAPE_TEXT_BYTES, "(");
    for (int axis = 0; axis < shape->rank; axis++)
        used += snprintf(text + used, (size_t)(SHAPE_TEXT_BYTES - used), "%s%" PRId64,
                         axis ? ", " : "", shape->extents[axis]);
    snprintf(text + used, (size_t)(SHAPE_TEXT_BYTES - used), ")");
    return text;
}

weft_status shape_check(const weft_shape *shape, int64_t element_bytes)
{
    if (shape->rank < 0 || shape->rank > MAX_RANK)
        return error_set(WEFT_ERROR_ARGUMENT, "a shape has rank 0 to %d, not %d", MAX_RANK,
                         shape->rank);
    int64_t bytes = element_bytes;
    for (int axis = 0; axis < shape->rank; axis++) {
        int64_t extent = shape->extents[axis];
        if (extent < 0)
            return error_set(WEFT_ERROR_ARGUMENT, "the shape %s has a negative extent",
                             SHAPE_TEXT(shape));
        if (extent && (__builtin_mul_overflow(bytes, extent, &bytes) || bytes > MAX_BUFFER_BYTES))
            return error_set(WEFT_ERROR_MEMORY,
                             "the shape %s is too large: with %" PRId64
                             "-byte elements it spans more than 2^62 bytes",
                             SHAPE_TEXT(shape), element_bytes);
    }
    return WEFT_OK;
}

weft_status buffer_check(const weft_buffer *buffer)
{
    return buffer ? process_check(buffer->device->generation) : null_handle("buffer");
}

weft_status buffer_check_writable(const weft_buffer *buffer, const char *what)
{
    if (buffer_check(buffer))
        return error_status();
    return buffer->write_ban ? error_set(WEFT_ERROR_ARGUMENT, "%s is %s", what, buffer->write_ban)
                             : WEFT_OK;
}

weft_status buffer_export(const weft_buffer *buffer)
{
    weft_stream *stream = current_of(buffer->device).stream;
    struct reach reach = buffer_reach(buffer, !buffer->write_ban);
    buffer->storage->is_exported = true;
    struct claim claim = {stream, &reach, 1};
    if (order_before(&claim))
        return error_status();
    order_after(&claim);
    return WEFT_OK;
}

/* No, if each axis steps past all that the axes with shorter steps can reach. */
static bool may_overlap_itself(const weft_buffer *buffer)
{
    const int64_t *extents = buffer->shape.extents;
    for (int axis = 0; axis < buffer->shape.rank; axis++) {
        int64_t step = llabs(buffer->strides[axis]), reach = 0;
        for (int other = 0; other < buffer->shape.rank; other++)
            if (other != axis && llabs(buffer->strides[other]) <= step)
                reach += (extents[other] - 1) * llabs(buffer->strides[other]);
        if (extents[axis] > 1 && step <= reach)
            return true;
    }
    return false;
}

static const char *find_write_ban(const weft_buffer *buffer)
{
    if (!buffer->storage || !buffer->storage->is_users)
        return NULL;
    if (buffer->storage->is_read_only)
        return "read-only; use a writable copy";
    return !buffer->facts.is_dense && may_overlap_itself(buffer)
               ? "a view whose elements share memory, as a broadcast's do; use a dense copy"
               : NULL;
}

static struct view_facts find_facts(const weft_buffer *buffer)
{
    struct view_facts facts = {.is_dense = true};
    int64_t dense_stride = 1;
    for (int axis = buffer->shape.rank; axis--;) {
        int64_t extent = buffer->shape.extents[axis];
        if (extent != 1 && buffer->strides[axis] != dense_stride)
            facts.is_dense = false;
        if (buffer->strides[axis] == 1 && !facts.unit_axis)
            facts.unit_axis = (uint8_t)(axis + 1);
        dense_stride *= extent;
    }
    return facts.is_dense || !buffer->bytes ? (struct view_facts){.is_dense = true} : facts;
}

void buffer_summarize(weft_buffer *buffer)
{
    const struct type *element = type_of(buffer->type);
    buffer->bytes = element->size;
    buffer->first_byte = buffer->offset;
    buffer->end_byte = buffer->offset + element->size;
    buffer->is_small = true;
    for (int axis = 0; axis < buffer->shape.rank; axis++) {
        int64_t extent = buffer->shape.extents[axis];
        int64_t reach = extent ? (extent - 1) * buffer->strides[axis] * element->size : 0;
        *(reach < 0 ? &buffer->first_byte : &buffer->end_byte) += reach;
        buffer->bytes *= extent;
        buffer->is_small &= extent < SMALL_LIMIT;
    }
    if (!buffer->bytes)
        buffer->offset = buffer->first_byte = buffer->end_byte = 0;
    else if ((buffer->end_byte - buffer->first_byte) / smallest_scalar(element) >= SMALL_LIMIT)
        buffer->is_small = false;
    buffer->facts = find_facts(buffer);
    buffer->facts.is_aligned = buffer_position(buffer) % VIEW_ALIGNMENT == 0;
    buffer->write_ban = find_write_ban(buffer);
}

weft_status buffer_describe(weft_device *device, weft_type type, const weft_shape *shape,
                            weft_buffer *out)
{
    weft_status status = type ? shape_check(shape, type_of(type)->size) : null_handle("type");
    if (status)
        return status;
    *out = (weft_buffer){.device = device, .type = type, .shape.rank = shape->rank};
    int64_t stride = 1;
    for (int axis = shape->rank; axis--;) {
        out->shape.extents[axis] = shape->extents[axis];
        out->strides[axis] = stride;
        stride *= shape->extents[axis];
    }
    buffer_summarize(out);
    return WEFT_OK;
}

static weft_status check_size(const weft_buffer *buffer)
{
    const struct device_info *info = &buffer->device->info;
    if (buffer->bytes <= info->max_buffer_bytes)
        return WEFT_OK;
    return error_set(WEFT_ERROR_MEMORY,
                     "a buffer of %" PRId64 " bytes is too large for %s, whose limit is %" PRId64
                     " bytes; use smaller buffers, or a device with more memory",
                     buffer->bytes, info->name, info->max_buffer_bytes);
}

static weft_status add_storage(weft_buffer *buffer, bool zeroed)
{
    struct storage *storage = buffer->storage = host_allocate(sizeof *storage);
    if (!storage)
        return WEFT_ERROR_MEMORY;
    weft_status status =
        storage_allocate(current_of(buffer->device).stream, buffer->bytes, zeroed, storage);
    if (status)
        free(storage);
    else
        device_retain(buffer->device);
    return status;
}

weft_buffer *buffer_allocate(weft_device *device, weft_type type, const weft_shape *shape,
                             bool zeroed)
{
    weft_buffer *buffer = host_allocate(sizeof *buffer);
    if (buffer && !buffer_describe(device, type, shape, buffer) && !check_size(buffer) &&
        !add_storage(buffer, zeroed))
        return buffer;
    free(buffer);
    return NULL;
}

weft_buffer *weft_buffer_new(weft_device *device, weft_type type, weft_shape shape,
                             const void *data)
{
    weft_buffer *buffer =
        device_check(device) ? NULL : buffer_allocate(device, type, &shape, !data);
    if (buffer && data && transfer_write(buffer, data, NULL)) {
        weft_buffer_free(buffer);
        return NULL;
    }
    return buffer;
}

void weft_buffer_free(weft_buffer *buffer)
{
    if (!buffer || process_inherited(buffer->device->generation))
        return;
    storage_release(buffer->device, buffer->storage);
    free(buffer);
}

weft_shape weft_buffer_shape(const weft_buffer *buffer)
{
    return buffer ? buffer->shape : (weft_shape){0};
}

weft_shape weft_buffer_strides(const weft_buffer *buffer)
{
    weft_shape strides = {buffer ? buffer->shape.rank : 0};
    for (int axis = 0; axis < strides.rank; axis++)
        strides.extents[axis] = buffer->strides[axis];
    return strides;
}

weft_type weft_buffer_type(const weft_buffer *buffer)
{
    return buffer ? buffer->type : NULL;
}

size_t weft_buffer_bytes(const weft_buffer *buffer)
{
    return buffer ? (size_t)buffer->bytes : 0;
}
