#include "array.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "number.h"

bool shape_parse(const char *text, weft_shape *shape)
{
    *shape = (weft_shape){0};
    while (*text) {
        if (shape->rank > 0 && *text++ != 'x')
            return false;
        if (shape->rank == WEFT_MAX_RANK || !isdigit((unsigned char)*text))
            return false;
        char *end;
        errno = 0;
        shape->extents[shape->rank++] = strtoll(text, &end, 10);
        if (errno)
            return false;
        text = end;
    }
    return true;
}

const char *shape_text(struct scope *scope, weft_shape shape)
{
    struct words extents = {0};
    for (int axis = 0; axis < shape.rank; axis++)
        words_add(scope, &extents, format(scope, "%" PRId64, shape.extents[axis]));
    return format(scope, "[%s]", words_join(scope, &extents, ", "));
}

bool shape_equal(weft_shape a, weft_shape b)
{
    return a.rank == b.rank && memcmp(a.extents, b.extents, a.rank * sizeof a.extents[0]) == 0;
}

int64_t shape_count(weft_shape shape)
{
    int64_t count = 1;
    for (int axis = 0; axis < shape.rank; axis++)
        if (__builtin_mul_overflow(count, shape.extents[axis], &count))
            count = INT64_MAX;
    return count;
}

size_t array_bytes(struct array array)
{
    return shape_count(array.shape) * weft_type_size(array.type);
}

struct array array_row(struct array array, int64_t index)
{
    struct array row = {array.type, {.rank = array.shape.rank - 1}};
    for (int axis = 0; axis < row.shape.rank; axis++)
        row.shape.extents[axis] = array.shape.extents[axis + 1];
    row.data = array.data + index * array_bytes(row);
    return row;
}

struct array array_element(struct array array, int64_t position)
{
    return (struct array){array.type, {0}, array.data + position * weft_type_size(array.type)};
}

struct array array_member(struct array element, const weft_member *member)
{
    return (struct array){member->type, member->shape, element.data + member->offset};
}

struct array array_zeros(struct scope *scope, weft_type type, weft_shape shape)
{
    size_t count = shape_count(shape), size = weft_type_size(type);
    if (size && count >= PTRDIFF_MAX / size)
        fail(scope, "an array of shape %s is too large", shape_text(scope, shape));
    return (struct array){type, shape, allocate(scope, count, size)};
}

struct array array_read(struct scope *scope, const weft_buffer *buffer)
{
    struct array array = array_zeros(scope, weft_buffer_type(buffer), weft_buffer_shape(buffer));
    check(scope, weft_read(buffer, array.data, array_bytes(array)));
    return array;
}

typedef struct number generator(uint64_t *state, const struct scalar *scalar);

static void generate(struct scope *scope, struct array array, generator *next, uint64_t *state)
{
    const struct scalar *scalar = scalar_of(array.type);
    for (int64_t i = 0, count = shape_count(array.shape); i < count; i++) {
        if (scalar) {
            struct number number = next(state, scalar);
            if (!number_store(&number, scalar, array.data + i * scalar->size))
                fail(scope, "%.0f does not fit in %s", number.real, weft_type_name(array.type));
            continue;
        }
        const weft_member *member;
        for (int m = 0; (member = weft_type_member(array.type, m)); m++)
            generate(scope, array_member(array_element(array, i), member), next, state);
    }
}

static struct number next_count(uint64_t *state, const struct scalar *scalar)
{
    (void)scalar;
    return number_from_unsigned((*state)++);
}

/* SplitMix64. */
static uint64_t next_bits(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

static struct number next_random(uint64_t *state, const struct scalar *scalar)
{
    uint64_t bits = next_bits(state);
    if (scalar->kind != SCALAR_FLOAT)
        return number_from_unsigned(bits % (scalar->kind == SCALAR_BOOL ? 2 : 100));
    /* No more bits than the type holds, so that none rounds up to 1. */
    int precision = scalar->fraction_bits + 1;
    return number_from_double((double)(bits >> (64 - precision)) / (double)(1ULL << precision));
}

struct array array_arange(struct scope *scope, weft_type type, weft_shape shape)
{
    struct array array = array_zeros(scope, type, shape);
    generate(scope, array, next_count, &(uint64_t){0});
    return array;
}

struct array array_random(struct scope *scope, weft_type type, weft_shape shape, const char *seed)
{
    uint64_t state = 0;
    for (; *seed; seed++)
        state = next_bits(&state) ^ (unsigned char)*seed;
    struct array array = array_zeros(scope, type, shape);
    generate(scope, array, next_random, &state);
    return array;
}
