/* Buffers in the user's own memory. */
#include "runtime/buffer.h"
#include "runtime/types.h"

#include <math.h>
#include <stdlib.h>

#define MAX_SPAN_BYTES (INT64_C(1) << 60)

/* An axis that never steps keeps its row-major stride, whatever the user's is. */
static weft_status take_strides(weft_buffer *buffer, const weft_wrap_options *options)
{
    double span = fabs((double)options->offset);
    for (int axis = 0; options->strides && buffer->bytes && axis < buffer->shape.rank; axis++) {
        int64_t steps = buffer->shape.extents[axis] - 1;
        if (steps)
            buffer->strides[axis] = options->strides[axis];
        span += fabs((double)buffer->strides[axis]) * (double)steps *
                (double)weft_type_size(buffer->type);
    }
    if (span > (double)MAX_SPAN_BYTES)
        return error_set(WEFT_ERROR_ARGUMENT,
                         "the offset and strides given reach more than 2^60 bytes");
    buffer->offset = options->offset;
    buffer_summarize(buffer);
    return WEFT_OK;
}

static weft_status check_alignment(const weft_buffer *buffer)
{
    int alignment = (int)type_of(buffer->type)->align;
    if (buffer_position(buffer) % (uint64_t)alignment == 0)
        return WEFT_OK;
    return error_set(WEFT_ERROR_ARGUMENT,
                     "the memory given is not aligned to %d bytes, as %s must be; use a copy",
                     alignment, weft_type_name(buffer->type));
}

static weft_status borrow(weft_buffer *buffer, void *memory)
{
    weft_device *device = buffer->device;
    struct storage *storage = buffer->storage;
    if (!device->backend->wrap)
        return error_set(WEFT_ERROR_ARGUMENT,
                         "the %s backend cannot work in another's memory; make a buffer with "
                         "weft_buffer_new, and take its handles with weft_buffer_native",
                         device->description.backend);
    if (!buffer->bytes)
        return WEFT_OK;
    if (!memory)
        return error_set(WEFT_ERROR_ARGUMENT, "the memory given is NULL");
    struct loan loan = {memory, buffer->first_byte, buffer->end_byte, storage->is_read_only};
    if (device->backend->wrap(device->native, &loan, &storage->memory))
        return error_status();
    storage->locus = device->backend->locate(storage->memory);
    buffer->offset -= loan.first;
    return check_alignment(buffer);
}

static weft_status add_storage(weft_buffer *buffer, void *memory, const weft_wrap_options *options)
{
    struct storage *storage = buffer->storage = host_allocate(sizeof *storage);
    if (!storage)
        return WEFT_ERROR_MEMORY;
    *storage = (struct storage){.references = 1,
                                .is_users = true,
                                .is_read_only = options->is_read_only,
                                .release = options->release,
                                .context = options->context};
    if (borrow(buffer, memory)) {
        free(storage->memory);
        free(storage);
        return error_status();
    }
    buffer_summarize(buffer);
    device_retain(buffer->device);
    return WEFT_OK;
}

weft_buffer *weft_buffer_wrap(weft_device *device, weft_type type, weft_shape shape, void *memory,
                              const weft_wrap_options *options)
{
    options = options ? options : &(const weft_wrap_options){0};
    if (device_check(device) ||
        check_struct_size(&options->size, sizeof *options, "weft_wrap_options"))
        return NULL;
    weft_buffer *buffer = host_allocate(sizeof *buffer);
    if (buffer && !buffer_describe(device, type, &shape, buffer) &&
        !take_strides(buffer, options) && !add_storage(buffer, memory, options))
        return buffer;
    free(buffer);
    return NULL;
}
