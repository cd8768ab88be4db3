#include "algorithms/call.h"

#include "runtime/module.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

weft_status call_begin(struct call *call, const char *name, const struct named *buffers)
{
    *call = (struct call){name};
    for (const struct named *given = buffers; given->name; given++) {
        if (buffer_check(given->buffer))
            return error_status();
        if (given->buffer->device != buffers->buffer->device)
            return call_refuse(call, "%s and %s are on different devices", buffers->name,
                               given->name);
        if ((given == buffers || given->is_output) && given->buffer->write_ban)
            return call_refuse(call, "%s is %s", given->name, given->buffer->write_ban);
    }
    call->device = buffers->buffer->device;
    call->module = library_module(call->device, &call->device->algorithms, "algorithms/all.weft");
    return call->module ? WEFT_OK : error_status();
}

weft_status call_end(struct call *call, bool has_failed)
{
    while (call->count)
        weft_buffer_free(call->owned[--call->count]);
    free(call->owned);
    return has_failed ? error_status() : WEFT_OK;
}

weft_status call_refuse(const struct call *call, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    error_set_v(WEFT_ERROR_ARGUMENT, format, args);
    va_end(args);
    return error_set(WEFT_ERROR_ARGUMENT, "%s: %s", call->name, error_message());
}

weft_status expect_shape(const struct call *call, struct named given, weft_shape shape)
{
    const weft_shape *own_shape = &given.buffer->shape;
    if (own_shape->rank == shape.rank &&
        !memcmp(own_shape->extents, shape.extents, (size_t)shape.rank * sizeof(int64_t)))
        return WEFT_OK;
    return call_refuse(
        call, "%s has shape %s, but needs %s%s", given.name, SHAPE_TEXT(own_shape),
        SHAPE_TEXT(&shape),
        shape.rank ? "" : "; make it with WEFT_SHAPE(), or take one element with weft_buffer_at");
}

weft_status expect_rank(const struct call *call, struct named given, int rank)
{
    if (given.buffer->shape.rank == rank)
        return WEFT_OK;
    return call_refuse(call, "%s has shape %s, but needs rank %d; see weft_buffer_reshape",
                       given.name, SHAPE_TEXT(&given.buffer->shape), rank);
}

weft_status expect_type(const struct call *call, struct named given, weft_type type)
{
    if (layout_of(given.buffer->type) == layout_of(type))
        return WEFT_OK;
    return call_refuse(call, "%s holds %s, but must hold %s", given.name,
                       weft_type_name(given.buffer->type), weft_type_name(type));
}

weft_status expect_scalars(const struct call *call, struct named given, unsigned set,
                           const char *what)
{
    if (scalar_in(scalar_held(given.buffer->type), set))
        return WEFT_OK;
    return call_refuse(call, "%s holds %s, but must hold %s", given.name,
                       weft_type_name(given.buffer->type), what);
}

weft_buffer *own(struct call *call, weft_buffer *buffer)
{
    if (buffer && call->count == call->capacity) {
        int capacity = 2 * call->capacity + 16;
        weft_buffer **larger = realloc(call->owned, (size_t)capacity * sizeof(weft_buffer *));
        if (!larger) {
            weft_buffer_free(buffer);
            out_of_host_memory((size_t)capacity * sizeof(weft_buffer *));
            return NULL;
        }
        call->owned = larger;
        call->capacity = capacity;
    }
    if (buffer)
        call->owned[call->count++] = buffer;
    return buffer;
}

weft_buffer *scratch(struct call *call, weft_type type, weft_shape shape)
{
    return own(call, buffer_allocate(call->device, type, &shape, false));
}

weft_buffer *part_of(struct call *call, const weft_buffer *buffer, int axis, int64_t start,
                     int64_t stop)
{
    return own(call, weft_buffer_slice(buffer, axis, start, stop, 1));
}

static weft_buffer *copy_of(struct call *call, const weft_buffer *input)
{
    weft_buffer *copy = scratch(call, input->type, input->shape);
    return copy && !weft_copy(copy, input) ? copy : NULL;
}

weft_buffer *in_shape(struct call *call, const weft_buffer *input, weft_shape shape)
{
    bool needs_copy = input && !buffer_can_reshape(input, &shape);
    return own(call, weft_buffer_reshape(needs_copy ? copy_of(call, input) : input, shape));
}

const weft_buffer *apart_from(struct call *call, const weft_buffer *input, const weft_buffer *out)
{
    return input && buffers_may_overlap(input, out) ? copy_of(call, input) : input;
}

weft_buffer *as_bits(struct call *call, const weft_buffer *buffer)
{
    weft_buffer *view = buffer ? own(call, weft_buffer_reshape(buffer, buffer->shape)) : NULL;
    if (view)
        view->type =
            handle_of(type_scalar(scalar_integer((int)weft_type_size(buffer->type), false)));
    return view;
}

weft_kernel *kernel_named(const struct call *call, const char *format, ...)
{
    char name[160];
    va_list args;
    va_start(args, format);
    (void)vsnprintf(name, sizeof name, format, args);
    va_end(args);
    return weft_kernel_get(call->module, name);
}

bool is_test(const struct call *call)
{
    return call->device->optimization == OPTIMIZE_REGARDLESS;
}

bool has_many_threads(const struct call *call)
{
    const weft_device_info *info = &call->device->description;
    return (info->is_gpu || is_test(call)) && info->max_group_items >= GPU_GROUP_ITEMS;
}

int64_t element_count(const weft_buffer *buffer)
{
    int64_t count = buffer->bytes != 0;
    for (int axis = 0; axis < buffer->shape.rank; axis++)
        count *= buffer->shape.extents[axis];
    return count;
}

enum scalar scalar_held(weft_type type)
{
    return type_of(type)->kind == TYPE_SCALAR ? type_of(type)->scalar : SCALAR_COUNT;
}
