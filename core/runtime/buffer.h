/* A buffer is an immutable view of counted storage. What a launch needs to know of it is worked
 * out once, when it is made. */
#ifndef WEFT_RUNTIME_BUFFER_H
#define WEFT_RUNTIME_BUFFER_H

#include "runtime/device.h"

struct weft_buffer {
    weft_device *device;
    struct storage *storage; /* NULL where a buffer is only described */
    weft_type type;
    weft_shape shape;
    int64_t strides[MAX_RANK]; /* in elements */
    int64_t offset;            /* of element 0, in bytes */

    /* buffer_summarize() sets the rest. */
    int64_t bytes;
    int64_t first_byte, end_byte; /* the part of the storage that it spans */
    struct view_facts facts;
    bool is_small;
    const char *write_ban; /* if it may not be written: why, to follow "is" */
};

enum {
    SHAPE_TEXT_BYTES = 192
};

const char *shape_text(const weft_shape *shape, char text[SHAPE_TEXT_BYTES]);
/* "(2, 3)". It lasts to the end of the enclosing block. */
#define SHAPE_TEXT(shape) shape_text(shape, (char[SHAPE_TEXT_BYTES]){0})

/* Fails unless an array can have this shape. */
weft_status shape_check(const weft_shape *shape, int64_t element_bytes);
/* Fails if the buffer is NULL or inherited. */
weft_status buffer_check(const weft_buffer *buffer);
/* Also if it may not be written. `what` names it, as in "weft_fill: the buffer". */
weft_status buffer_check_writable(const weft_buffer *buffer, const char *what);
/* Lets another library's work on the current stream come after Weft's on the buffer. */
weft_status buffer_export(const weft_buffer *buffer);
/* A new row-major buffer's description, with no storage. */
weft_status buffer_describe(weft_device *device, weft_type type, const weft_shape *shape,
                            weft_buffer *out);
weft_buffer *buffer_allocate(weft_device *device, weft_type type, const weft_shape *shape,
                             bool zeroed);
/* Whether weft_buffer_reshape() can give this shape, which has as many elements. */
bool buffer_can_reshape(const weft_buffer *buffer, const weft_shape *shape);
void buffer_summarize(weft_buffer *buffer);

static inline struct address buffer_address(const weft_buffer *buffer)
{
    return buffer->bytes ? (struct address){buffer->storage->memory, buffer->offset}
                         : (struct address){0};
}

static inline struct reach buffer_reach(const weft_buffer *buffer, bool writes)
{
    return (struct reach){buffer->storage, buffer->first_byte, buffer->end_byte, writes};
}

/* A number that is as aligned as the address of element 0. */
static inline uint64_t buffer_position(const weft_buffer *buffer)
{
    return (uint64_t)((buffer->storage ? buffer->storage->locus.offset : 0) + buffer->offset);
}

/* For two of one device. Compares only the spans, so two views that interleave count as
 * overlapping. The user may wrap the same memory twice, so it compares no storage. */
static inline bool buffers_may_overlap(const weft_buffer *a, const weft_buffer *b)
{
    if (!a->storage || !b->storage || !a->bytes || !b->bytes)
        return false;
    struct locus of_a = a->storage->locus, of_b = b->storage->locus;
    return of_a.object == of_b.object && of_a.offset + a->first_byte < of_b.offset + b->end_byte &&
           of_b.offset + b->first_byte < of_a.offset + a->end_byte;
}

#endif
