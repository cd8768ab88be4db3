#include "runtime/bind.h"

#include "runtime/buffer.h"
#include "runtime/extents.h"
#include "runtime/types.h"
#include "runtime/value.h"

#include <string.h>

#define MAX_WORK_ITEMS (INT64_C(1) << 62)

/* Fails with "kernel: parameter ...". */
PRINTF_LIKE(3, 4)
static weft_status refuse(const struct instance *instance, int param, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    error_set_v(WEFT_ERROR_ARGUMENT, format, args);
    va_end(args);
    return error_set(WEFT_ERROR_ARGUMENT, "%s: %s %s", instance->info->name,
                     instance->params[param].name, error_message());
}

weft_status bind_value(const struct instance *instance, int param, const weft_arg *arg,
                       int64_t *frame)
{
    const struct type *type = instance->params[param].type;
    int64_t *words = frame + instance->signature->words[param];
    const void *bytes = value_bytes(arg, type, words);
    if (!bytes)
        return refuse(instance, param, "%s", error_message());
    if (bytes != words) {
        words[(type->size - 1) / 8] = 0;
        memcpy(words, bytes, (size_t)type->size);
    }
    return WEFT_OK;
}

weft_status bind_check_rank(const struct instance *instance, int param, const weft_shape *shape)
{
    int rank = instance->params[param].type->rank;
    if (shape->rank == rank)
        return WEFT_OK;
    return refuse(instance, param, "has rank %d, but the buffer given has rank %d and shape %s",
                  rank, shape->rank, SHAPE_TEXT(shape));
}

static weft_status refuse_element(const struct instance *instance, int param, weft_type given)
{
    weft_type wanted = instance->params[param].element;
    bool same_name = !strcmp(weft_type_name(wanted), weft_type_name(given));
    return refuse(
        instance, param, "holds %s, but the buffer given holds %s%s; buffers never convert",
        NAME_OF(type_of(wanted)), NAME_OF(type_of(given)), same_name ? " with another layout" : "");
}

static weft_status check_view(const struct instance *instance, int param, const weft_device *device,
                              const weft_arg *arg)
{
    const struct parameter *wanted = &instance->params[param];
    if (!arg_is_buffer(arg))
        return refuse(instance, param, "is an array of %s and takes a buffer, but %s was given",
                      NAME_OF(wanted->type->element), arg_noun(arg));
    const weft_buffer *buffer = arg->as.buffer;
    if (device && buffer->device != device)
        return refuse(instance, param,
                      "was given a buffer of another device (%s) than the kernel's (%s); make "
                      "both from one weft_open",
                      weft_device_name(buffer->device), weft_device_name(device));
    if (buffer->type != wanted->element && layout_of(buffer->type) != layout_of(wanted->element))
        return refuse_element(instance, param, buffer->type);
    if (arg->kind == WEFT_ARG_CONST_BUFFER && !wanted->type->read_only)
        return refuse(instance, param,
                      "is writable, but a const weft_buffer * was given; drop that const, or "
                      "declare the parameter const");
    if (buffer->write_ban && !wanted->type->read_only)
        return refuse(instance, param,
                      "is writable, but the buffer given is %s, or declare the parameter const",
                      buffer->write_ban);
    return bind_check_rank(instance, param, &buffer->shape);
}

static weft_status bind_view(const struct instance *instance, int param, const weft_device *device,
                             const weft_arg *arg, struct binding *out)
{
    weft_status status = check_view(instance, param, device, arg);
    if (status)
        return status;
    const weft_buffer *buffer = arg->as.buffer;
    int64_t *words = out->frame + instance->signature->words[param];
    for (int axis = 0, rank = buffer->shape.rank; axis < rank; axis++) {
        words[axis] = buffer->shape.extents[axis];
        words[rank + axis] = buffer->strides[axis];
    }
    out->facts.views[param] = buffer->facts;
    out->facts.is_small &= buffer->is_small;
    return WEFT_OK;
}

static weft_status check_extents(const struct instance *instance, const weft_arg *args,
                                 const int64_t *frame, const struct expectation *expected)
{
    for (int param = 0; param < instance->info->param_count; param++) {
        if (!arg_is_buffer(&args[param]))
            continue;
        const weft_shape *shape = &args[param].as.buffer->shape;
        for (int axis = 0; axis < shape->rank; axis++)
            if (shape->extents[axis] != expected->extents[param][axis])
                return extent_refuse(instance, frame, NULL,
                                     (struct mismatch){param, axis, shape->extents[axis],
                                                       expected->extents[param][axis]});
    }
    return WEFT_OK;
}

static bool are_disjoint(const struct instance *instance, const weft_arg *args)
{
    const struct parameter *params = instance->params;
    for (int i = 1; i < instance->info->param_count; i++)
        for (int j = 0; j < i && arg_is_buffer(&args[i]); j++)
            if (arg_is_buffer(&args[j]) &&
                buffers_may_overlap(args[i].as.buffer, args[j].as.buffer) &&
                !(params[i].type->read_only && params[j].type->read_only))
                return false;
    return true;
}

static weft_status check_range_rank(const struct function *kernel, const weft_shape *range)
{
    if (range && kernel->einsum)
        return error_set(WEFT_ERROR_ARGUMENT,
                         "%s is an @einsum function, whose ranges follow from its arrays; launch "
                         "it without one",
                         kernel->name);
    if (!range)
        return kernel->range_rank
                   ? WEFT_OK
                   : error_set(WEFT_ERROR_ARGUMENT,
                               "%s has no range: write @ndrange(...) after its parameters, or give "
                               "one at the launch (weft_launch_over, or --ndrange)",
                               kernel->name);
    int least = kernel->range_rank   ? kernel->range_rank
                : kernel->least_rank ? kernel->least_rank
                                     : 1;
    int greatest = kernel->range_rank ? kernel->range_rank : kernel->greatest_rank;
    if (range->rank >= least && range->rank <= greatest)
        return WEFT_OK;
    if (least == greatest)
        return error_set(WEFT_ERROR_ARGUMENT,
                         "%s needs a range of rank %d, but the one given has rank %d", kernel->name,
                         least, range->rank);
    return error_set(WEFT_ERROR_ARGUMENT,
                     "%s needs a range of rank %d to %d, but the one given has rank %d",
                     kernel->name, least, greatest, range->rank);
}

static weft_status bind_range(const struct function *kernel, const weft_shape *range,
                              const struct expectation *expected, struct binding *out)
{
    int rank = range ? range->rank : kernel->range_rank;
    int64_t items = 1;
    bool overflows = false;
    out->is_empty = false;
    for (int axis = 0; axis < rank; axis++) {
        int64_t lo = range ? 0 : expected->lo[axis];
        int64_t hi = range ? range->extents[axis] : expected->hi[axis];
        int64_t *length = &out->frame[FRAME_RANGE_LENGTH + axis];
        out->frame[FRAME_RANGE_LO + axis] = lo;
        out->is_empty |= hi <= lo;
        overflows |= __builtin_sub_overflow(hi, lo, length);
        overflows |= __builtin_mul_overflow(items, *length, &items);
        out->facts.is_small &= lo > -SMALL_LIMIT && hi < SMALL_LIMIT;
    }
    out->facts.range_rank = (uint8_t)rank;
    out->facts.range_is_declared = !range;
    out->facts.is_small &= items < SMALL_LIMIT;
    if (out->is_empty || (!overflows && items <= MAX_WORK_ITEMS))
        return WEFT_OK;
    return error_set(WEFT_ERROR_ARGUMENT, "%s: the range has more than 2^62 work-items",
                     kernel->name);
}

const weft_arg *bind_describe(struct arena *arena, const struct instance *instance,
                              const weft_arg *given)
{
    int count = instance->info->param_count;
    weft_arg *args = arena_copy(arena, given, (size_t)count * sizeof *args);
    for (int i = 0; i < count; i++) {
        if (args[i].kind != WEFT_ARG_ARRAY)
            continue;
        bool has_type = args[i].type && !args[i].is_literal;
        weft_type type = has_type ? args[i].type : instance->params[i].element;
        weft_buffer *buffer = NEW(arena, weft_buffer);
        if (buffer_describe(NULL, type, args[i].as.shape, buffer))
            arena_leave(arena);
        args[i] = WEFT_ARG(buffer);
    }
    return args;
}

weft_status bind_launch(const struct instance *instance, const weft_device *device,
                        const weft_shape *range, const weft_arg *args, struct binding *out)
{
    out->facts = (struct facts){.is_small = true};
    out->frame[FRAME_TAG] = 0;
    for (int i = 0; i < instance->info->param_count; i++) {
        weft_status status = instance->params[i].type->kind == TYPE_VIEW
                                 ? bind_view(instance, i, device, &args[i], out)
                                 : bind_value(instance, i, &args[i], out->frame);
        if (status)
            return status;
    }
    out->facts.is_disjoint = are_disjoint(instance, args);
    struct expectation expected;
    signature_expect(instance->signature, out->frame, &expected);
    if (check_extents(instance, args, out->frame, &expected) ||
        check_range_rank(instance->function, range))
        return error_status();
    return bind_range(instance->function, range, &expected, out);
}
