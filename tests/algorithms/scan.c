#include "data.h"

#include <math.h>

SUITE(scan);

Test(scan, sums_at_ragged_lengths)
{
    int64_t n = large_count();
    int *x = random_ints(n, -1000, 1000);
    int64_t *sums = ARRAY(int64_t, n + 1);
    for (int64_t i = 0; i < n; i++)
        sums[i + 1] = sums[i] + x[i];
    for (int64_t count = n; count; count /= 200) {
        weft_buffer *in = vector_of(WEFT_I32, count, x), *out = vector_of(WEFT_I64, count, NULL);
        OK(weft_scan(out, in, WEFT_SUM));
        EQUALS(out, sums + 1);
        OK(weft_scan_exclusive(out, in, WEFT_SUM));
        EQUALS(out, sums);
    }
    OK(weft_scan(vector_of(WEFT_I32, 0, NULL), vector_of(WEFT_I32, 0, NULL), WEFT_SUM));
}

Test(scan, of_ones_always_ends_at_their_count)
{
    int64_t n = is_interpreted() ? 32768 + 512 : 524288;
    weft_buffer *ones = vector_of(WEFT_U32, n, NULL), *last = keep(weft_buffer_at(ones, 0, n - 1));
    for (int run = 0; run < (weft_device_describe(device)->is_gpu ? 500
                             : is_interpreted()                   ? 1
                                                                  : 5);
         run++) {
        OK(weft_fill(ones, 1));
        OK(weft_scan(ones, ones, WEFT_SUM));
        HOLDS(last, uint32_t, (uint32_t)n);
    }
}

Test(scan, of_floats_is_accurate_and_repeats)
{
    int64_t n = large_count();
    float *x = ARRAY(float, n);
    for (int64_t i = 0; i < n; i++)
        x[i] = (float)(random_bits() % 1000) / 999;
    weft_buffer *in = vector_of(WEFT_F32, n, x), *out = vector_of(WEFT_F32, n, NULL);
    OK(weft_scan(out, in, WEFT_SUM));
    float *first = contents(out);
    double sum = 0, worst = 0;
    for (int64_t i = 0; i < n; i++) {
        sum += x[i];
        worst = fmax(worst, fabs(first[i] - sum) / (sum + 1));
    }
    cr_assert(worst < 1e-5, "off by %g", worst);
    for (int run = 0; run < (is_interpreted() ? 1 : 10); run++) {
        OK(weft_scan(out, in, WEFT_SUM));
        EQUALS(out, first);
    }
}

Test(scan, a_running_maximum_may_overlap_its_input)
{
    weft_buffer *x = vector_of(WEFT_I8, 6, (int8_t[]){-5, -7, 3, 1, 9, 2});
    OK(weft_scan_exclusive(keep(weft_buffer_slice(x, 0, 5, -1, -1)), x, WEFT_MAX));
    HOLDS(x, int8_t, 9, 3, 3, -5, -5, INT8_MIN);
}

Test(scan, keeps_the_order_for_a_users_function)
{
    int64_t n = large_count();
    weft_type type;
    weft_operator op = composition(&type);
    struct Map *maps = random_maps(n), *expected = ARRAY(struct Map, n + 1);
    expected[0] = (struct Map){1, 0};
    for (int64_t i = 0; i < n; i++)
        expected[i + 1] = compose(expected[i], maps[i]);
    weft_buffer *in = vector_of(type, n, maps);
    OK(weft_scan_exclusive(in, in, op));
    EQUALS(in, expected);
}

Test(scan, that_keeps_the_right_operand_gives_its_input)
{
    int *x = random_ints(10000, 1, 1000);
    weft_buffer *out = vector_of(WEFT_I32, 10000, NULL);
    weft_operator right =
        weft_operator_get(module_of("T right<T>(T a, T b) { return b; }"), "right", WEFT_ARG(0));
    OK(weft_scan(out, vector_of(WEFT_I32, 10000, x), right));
    EQUALS(out, x);
}

Test(scan, refuses_what_it_cannot_do)
{
    weft_buffer *matrix = counting(WEFT_SHAPE(2, 3)), *row = counting(WEFT_SHAPE(3));
    REFUSED(weft_scan(matrix, matrix, WEFT_SUM),
            "weft_scan: in has shape (2, 3), but needs rank 1");
    REFUSED(weft_scan(counting(WEFT_SHAPE(4)), row, WEFT_SUM), "out has shape (4), but needs (3)");
    REFUSED(weft_scan(row, row, WEFT_ARGMAX), "only for reductions");
}
