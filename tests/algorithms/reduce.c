#include "data.h"

#include <math.h>

SUITE(reduce);

Test(reduce, sums_in_the_type_of_the_result)
{
    int64_t n = large_count();
    uint8_t *bytes = ARRAY(uint8_t, n);
    for (int64_t i = 0; i < n; i++)
        bytes[i] = (uint8_t)random_bits();
    weft_buffer *all = vector_of(WEFT_U8, n, bytes), *sum = single(WEFT_I64);
    for (int64_t count = n; count; count = count > 1 ? count / 97 + 1 - (count < 97) : 0) {
        int64_t expected = 0;
        for (int64_t i = 0; i < count; i++)
            expected += bytes[i];
        OK(weft_reduce(sum, keep(weft_buffer_slice(all, 0, 0, count, 1)), WEFT_SUM));
        EQUALS(sum, &expected);
    }
    OK(weft_reduce(sum, vector_of(WEFT_U8, 0, NULL), WEFT_SUM));
    HOLDS(sum, int64_t, 0);
}

Test(reduce, a_float_dot_product_is_accurate_and_repeats)
{
    int64_t n = large_count();
    float *x = ARRAY(float, n), *y = ARRAY(float, n);
    double expected = 0;
    for (int64_t i = 0; i < n; i++) {
        x[i] = (float)(random_bits() % 1000) / 999;
        y[i] = (float)(random_bits() % 1000) / 333;
        expected += (double)x[i] * y[i];
    }
    weft_buffer *dx = vector_of(WEFT_F32, n, x), *dy = vector_of(WEFT_F32, n, y),
                *dot = single(WEFT_F32);
    OK(weft_dot(dot, dx, dy));
    float *first = contents(dot);
    cr_assert(fabs(*first - expected) < 1e-6 * expected, "%.9g, not %.9g", *first, expected);
    for (int run = 0; run < 3; run++) {
        OK(weft_dot(dot, dx, dy));
        EQUALS(dot, first);
    }
}

Test(reduce, extremes_ignore_nan_and_take_the_first_of_equals)
{
    int64_t n = large_count();
    float *x = ARRAY(float, n);
    for (int64_t i = 0; i < n; i++)
        x[i] = i % 7 ? (float)(i % 100) : NAN;
    x[n / 2] = x[n - 1] = -3;
    x[1000] = x[20000] = 500;
    weft_buffer *in = vector_of(WEFT_F32, n, x), *value = single(WEFT_F32),
                *place = single(WEFT_I64);
    OK(weft_reduce(value, in, WEFT_MIN));
    HOLDS(value, float, -3);
    OK(weft_reduce(place, in, WEFT_ARGMIN));
    HOLDS(place, int64_t, n / 2);
    OK(weft_reduce(place, in, WEFT_ARGMAX));
    HOLDS(place, int64_t, 1000);
    OK(weft_fill(in, NAN));
    OK(weft_reduce(value, in, WEFT_MIN));
    cr_assert(isnan(*(float *)contents(value)));
    OK(weft_reduce(place, in, WEFT_ARGMAX));
    HOLDS(place, int64_t, 0);
}

Test(reduce, along_each_axis)
{
    const int64_t extents[] = {3, 301, 37}, strides[] = {extents[1] * extents[2], extents[2], 1};
    int *x = random_ints(extents[0] * strides[0], -50, 50);
    weft_buffer *in = buffer_of(WEFT_I32, WEFT_SHAPE(extents[0], extents[1], extents[2]), x);
    for (int axis = 0; axis < 3; axis++) {
        int slow = axis == 0, fast = axis == 2 ? 1 : 2;
        int64_t count = extents[slow] * extents[fast], *places = ARRAY(int64_t, count);
        int *sums = ARRAY(int, count);
        for (int64_t i = 0; i < count; i++) {
            const int *line =
                x + i / extents[fast] * strides[slow] + i % extents[fast] * strides[fast];
            for (int64_t k = 0; k < extents[axis]; k++) {
                sums[i] += line[k * strides[axis]];
                places[i] =
                    line[k * strides[axis]] > line[places[i] * strides[axis]] ? k : places[i];
            }
        }
        weft_buffer *out = buffer_of(WEFT_I32, WEFT_SHAPE(extents[slow], extents[fast]), NULL);
        OK(weft_reduce_axis(out, in, axis, WEFT_SUM));
        EQUALS(out, sums);
        out = buffer_of(WEFT_I64, WEFT_SHAPE(extents[slow], extents[fast]), NULL);
        OK(weft_reduce_axis(out, in, axis, WEFT_ARGMAX));
        EQUALS(out, places);
    }
}

Test(reduce, takes_views_and_may_write_into_its_input)
{
    weft_buffer *matrix = counting(WEFT_SHAPE(2, 3)), *place = single(WEFT_I64);
    OK(weft_reduce(place, keep(weft_buffer_slice(matrix, 1, 2, -1, -1)), WEFT_ARGMAX));
    HOLDS(place, int64_t, 3);
    OK(weft_reduce_axis(keep(weft_buffer_at(matrix, 1, 0)), matrix, 1, WEFT_SUM));
    HOLDS(matrix, int, 3, 1, 2, 12, 4, 5);
}

Test(reduce, keeps_the_order_for_a_users_function)
{
    int64_t n = large_count();
    weft_type type;
    weft_operator op = composition(&type);
    struct Map *maps = random_maps(n), expected = {1, 0};
    for (int64_t i = 0; i < n; i++)
        expected = compose(expected, maps[i]);
    weft_buffer *out = single(type);
    OK(weft_reduce(out, vector_of(type, n, maps), op));
    EQUALS(out, &expected);
}

Test(reduce, refuses_what_it_cannot_do)
{
    weft_buffer *ints = counting(WEFT_SHAPE(2, 3)), *floats = vector_of(WEFT_F32, 4, NULL),
                *one = single(WEFT_I32);
    REFUSED(weft_reduce(floats, ints, WEFT_SUM), "weft_reduce: out has shape (4), but needs ()");
    REFUSED(weft_reduce(one, floats, WEFT_SUM), "out holds i32, but must hold floats");
    REFUSED(weft_reduce(one, ints, WEFT_ARGMIN), "out holds i32, but must hold i64");
    REFUSED(weft_reduce(one, vector_of(WEFT_I32, 0, NULL), WEFT_MAX), "no elements");
    REFUSED(weft_reduce_axis(one, ints, -1, WEFT_SUM), "no axis -1");
    REFUSED(weft_reduce_axis(one, ints, 1, WEFT_SUM), "but needs (2)");
    REFUSED(weft_dot(one, ints, floats), "y has shape (4), but needs (2, 3)");

    weft_module *module = module_of("float times(float a, float b) { return a * b; }\n"
                                    "T right<T>(T a, T b) { return b; }");
    REFUSED(weft_reduce(one, ints, weft_operator_get(module, "times(1, 2); x", WEFT_ARG(1))),
            "no function 'times(1, 2); x'");
    REFUSED(weft_reduce(one, ints, weft_operator_get(module, "times", WEFT_ARG(1))),
            "must be i32 times(i32 a, i32 b)");
    REFUSED(weft_reduce(one, ints, weft_operator_get(module, "right", WEFT_ARG(0.5))),
            "the operator's identity has type int");
    GIVES_NULL(weft_operator_get(module, "right", WEFT_ARG(one)), "must be a number");
}
