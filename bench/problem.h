/* A kernel's arguments, on the host. Each side of a comparison gets a copy. */
#ifndef WEFT_BENCH_PROBLEM_H
#define WEFT_BENCH_PROBLEM_H

#include "half.h"
#include "support.h"

enum {
    /* Smaller arrays start no threads, which would be counted in a first launch's memory. */
    PARALLEL_ELEMENTS = 1 << 16
};

/* An array if it has bytes, else a number. */
struct argument {
    weft_type type;
    weft_shape shape;
    void *data; /* NULL for an output that starts as zeros */
    size_t bytes;
    bool is_output;
    double number;
};

/* All zeros is empty. */
struct problem {
    struct argument arguments[WEFT_MAX_ARGS];
    int count;
    double steps; /* of a product's inner loop, in all */
    uint64_t random_state;
};

/* Bits that look random, and depend only on the seed. */
uint64_t scramble(uint64_t seed);
/* Uniform in [0, 1), and the same in every run. */
double random_fraction(struct problem *problem);

size_t element_count(weft_shape shape);
/* Zeros, on huge pages if there are many. The caller frees them. */
void *new_array(size_t bytes);

static inline double element(weft_type type, const void *data, size_t i)
{
    if (type == WEFT_F32)
        return ((const float *)data)[i];
    if (type == WEFT_F64)
        return ((const double *)data)[i];
    if (type == WEFT_F16)
        return half_value(((const uint16_t *)data)[i]);
    if (type == WEFT_I32)
        return ((const int32_t *)data)[i];
    if (type == WEFT_U32)
        return ((const uint32_t *)data)[i];
    if (type == WEFT_U8)
        return ((const uint8_t *)data)[i];
    die("arrays of %s cannot be compared", weft_type_name(type));
}

/* Zeros, for the caller to fill. */
void *add_input(struct problem *problem, weft_type type, weft_shape shape);
/* Of f16, f32, f64, u32 or u8, uniform in [low, high). */
void add_random(struct problem *problem, weft_type type, weft_shape shape, double low, double high);
void add_output(struct problem *problem, weft_type type, weft_shape shape);
void add_number(struct problem *problem, weft_type type, double number);

/* Of all its arrays together. */
size_t problem_bytes(const struct problem *problem);
void problem_free(struct problem *problem);

#endif
