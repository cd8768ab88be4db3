#include "problem.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    HUGE_PAGE = 2 << 20
};

/* SplitMix64. No number depends on the last, so threads can fill an array together. */
uint64_t scramble(uint64_t seed)
{
    uint64_t bits = (seed + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

static double fraction(uint64_t seed)
{
    return (double)(int64_t)(scramble(seed) >> 11) * 0x1p-53;
}

double random_fraction(struct problem *problem)
{
    return fraction(problem->random_state++);
}

size_t element_count(weft_shape shape)
{
    size_t count = 1;
    for (int axis = 0; axis < shape.rank; axis++) {
        count *= (size_t)shape.extents[axis];
        if (count > INT32_MAX)
            die("an array of this size is too large for the peers' 32-bit indexes");
    }
    return count;
}

void *new_array(size_t bytes)
{
    if (bytes < HUGE_PAGE)
        return zeroed(bytes);
    size_t room = (bytes + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    char *array = aligned_alloc(HUGE_PAGE, room);
    if (!array)
        die("out of memory: %zu bytes needed", bytes);
    madvise(array, room, MADV_HUGEPAGE);
#pragma omp parallel for
    for (size_t at = 0; at < room; at += HUGE_PAGE)
        memset(array + at, 0, HUGE_PAGE);
    return array;
}

static struct argument *add_array(struct problem *problem, weft_type type, weft_shape shape)
{
    struct argument *array = &problem->arguments[problem->count++];
    *array = (struct argument){type, shape, .bytes = element_count(shape) * weft_type_size(type)};
    return array;
}

void *add_input(struct problem *problem, weft_type type, weft_shape shape)
{
    struct argument *array = add_array(problem, type, shape);
    return array->data = new_array(array->bytes);
}

void add_random(struct problem *problem, weft_type type, weft_shape shape, double low, double high)
{
    void *data = add_input(problem, type, shape);
    size_t count = element_count(shape);
    uint64_t first = problem->random_state;
    problem->random_state += count;
#pragma omp parallel for if (count > PARALLEL_ELEMENTS)
    for (size_t i = 0; i < count; i++) {
        double value = low + (high - low) * fraction(first + i);
        if (type == WEFT_F32)
            ((float *)data)[i] = (float)value;
        else if (type == WEFT_F64)
            ((double *)data)[i] = value;
        else if (type == WEFT_F16)
            ((uint16_t *)data)[i] = half_from(value);
        else if (type == WEFT_U32)
            ((uint32_t *)data)[i] = (uint32_t)value;
        else
            ((uint8_t *)data)[i] = (uint8_t)value;
    }
}

void add_output(struct problem *problem, weft_type type, weft_shape shape)
{
    add_array(problem, type, shape)->is_output = true;
}

void add_number(struct problem *problem, weft_type type, double number)
{
    problem->arguments[problem->count++] = (struct argument){.type = type, .number = number};
}

size_t problem_bytes(const struct problem *problem)
{
    size_t bytes = 0;
    for (int i = 0; i < problem->count; i++)
        bytes += problem->arguments[i].bytes;
    return bytes;
}

void problem_free(struct problem *problem)
{
    for (int i = 0; i < problem->count; i++)
        free(problem->arguments[i].data);
}
