/* Buffers made from buffers. Each maps distinct indexes to distinct ones of the old, so only memory
 * that the user wraps can overlap itself. */
#include "runtime/buffer.h"
#include "runtime/types.h"

#include <inttypes.h>

static weft_buffer *share(const weft_buffer *view)
{
    weft_buffer *buffer = host_allocate(sizeof *buffer);
    if (!buffer)
        return NULL;
    *buffer = *view;
    buffer_summarize(buffer);
    buffer->storage->references++;
    return buffer;
}

static weft_status check_axis(const char *call, const weft_buffer *buffer, int axis)
{
    weft_status status = buffer_check(buffer);
    if (status || (axis >= 0 && axis < buffer->shape.rank))
        return status;
    return error_set(WEFT_ERROR_ARGUMENT, "%s: a buffer of shape %s has no axis %d", call,
                     SHAPE_TEXT(&buffer->shape), axis);
}

static void advance(weft_buffer *view, int axis, int64_t index)
{
    view->offset += index * view->strides[axis] * type_of(view->type)->size;
}

static weft_status check_slice(int axis, int64_t extent, int64_t start, int64_t stop, int64_t step)
{
    if (!step)
        return error_set(WEFT_ERROR_ARGUMENT,
                         "weft_buffer_slice: a step of 0 would make a view that overlaps itself; "
                         "use 1 for every element");
    if (step > 0 ? 0 <= start && start <= stop && stop <= extent
                 : -1 <= stop && stop <= start && start < extent)
        return WEFT_OK;
    return error_set(WEFT_ERROR_ARGUMENT,
                     "weft_buffer_slice: %" PRId64 ":%" PRId64 " with step %" PRId64
                     " is out of range for axis %d, which has extent %" PRId64 "; it needs %s",
                     start, stop, step, axis, extent,
                     step > 0 ? "0 <= start <= stop <= extent" : "-1 <= stop <= start < extent");
}

weft_buffer *weft_buffer_slice(const weft_buffer *buffer, int axis, int64_t start, int64_t stop,
                               int64_t step)
{
    if (check_axis("weft_buffer_slice", buffer, axis) ||
        check_slice(axis, buffer->shape.extents[axis], start, stop, step))
        return NULL;
    weft_buffer view = *buffer;
    int64_t count = start == stop ? 0 : (stop - start - (step > 0 ? 1 : -1)) / step + 1;
    view.shape.extents[axis] = count;
    if (count)
        advance(&view, axis, start);
    if (count > 1)
        view.strides[axis] *= step;
    return share(&view);
}

weft_buffer *weft_buffer_at(const weft_buffer *buffer, int axis, int64_t index)
{
    if (check_axis("weft_buffer_at", buffer, axis))
        return NULL;
    if (index < 0 || index >= buffer->shape.extents[axis]) {
        error_set(WEFT_ERROR_ARGUMENT,
                  "weft_buffer_at: index %" PRId64
                  " is out of range for axis %d, which has extent %" PRId64,
                  index, axis, buffer->shape.extents[axis]);
        return NULL;
    }
    weft_buffer view = *buffer;
    advance(&view, axis, index);
    for (view.shape.rank--; axis < view.shape.rank; axis++) {
        view.shape.extents[axis] = view.shape.extents[axis + 1];
        view.strides[axis] = view.strides[axis + 1];
    }
    view.shape.extents[axis] = 0;
    return share(&view);
}

static bool is_permutation(const weft_shape *axes, int rank)
{
    unsigned seen = 0;
    for (int i = 0; i < rank; i++)
        if (axes->extents[i] >= 0 && axes->extents[i] < rank)
            seen |= 1U << axes->extents[i];
    return axes->rank == rank && __builtin_popcount(seen) == rank;
}

weft_buffer *weft_buffer_permute(const weft_buffer *buffer, weft_shape axes)
{
    if (buffer_check(buffer))
        return NULL;
    if (!is_permutation(&axes, buffer->shape.rank)) {
        error_set(WEFT_ERROR_ARGUMENT,
                  "weft_buffer_permute: list each of the buffer's %d axes once, counting from 0",
                  buffer->shape.rank);
        return NULL;
    }
    weft_buffer view = *buffer;
    for (int axis = 0; axis < axes.rank; axis++) {
        view.shape.extents[axis] = buffer->shape.extents[axes.extents[axis]];
        view.strides[axis] = buffer->strides[axes.extents[axis]];
    }
    return share(&view);
}

/* From the fast end, each new axis takes its elements from a run of the old view that is evenly
 * spaced. False if some axis would straddle two runs. */
static bool find_strides(const weft_buffer *old, weft_buffer *view)
{
    int old_axis = old->shape.rank;
    int64_t run = 1, stride = 1;
    for (int axis = view->shape.rank; axis--;) {
        int64_t extent = view->shape.extents[axis];
        while (run % extent) {
            int64_t more = old->shape.extents[--old_axis];
            if (run == 1)
                stride = old->strides[old_axis];
            else if (more > 1 && old->strides[old_axis] != run * stride)
                return false;
            run *= more;
        }
        view->strides[axis] = stride;
        run /= extent;
        stride *= extent;
    }
    return true;
}

bool buffer_can_reshape(const weft_buffer *buffer, const weft_shape *shape)
{
    return !buffer->bytes || find_strides(buffer, &(weft_buffer){.shape = *shape});
}

weft_buffer *weft_buffer_reshape(const weft_buffer *buffer, weft_shape shape)
{
    weft_buffer view;
    if (buffer_check(buffer) || buffer_describe(buffer->device, buffer->type, &shape, &view))
        return NULL;
    view.storage = buffer->storage;
    view.offset = buffer->offset;
    const char *problem = NULL;
    if (view.bytes != buffer->bytes)
        problem = "the counts of elements differ";
    else if (view.bytes && !find_strides(buffer, &view))
        problem = "the view's elements are not evenly spaced; weft_copy it to a new buffer first";
    if (!problem)
        return share(&view);
    error_set(WEFT_ERROR_ARGUMENT, "weft_buffer_reshape: %s cannot become %s: %s",
              SHAPE_TEXT(&buffer->shape), SHAPE_TEXT(&shape), problem);
    return NULL;
}
