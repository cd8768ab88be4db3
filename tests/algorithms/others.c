#include "data.h"

#include <math.h>

SUITE(others);

Test(others, select_keeps_the_order_and_counts_past_its_room)
{
    int64_t n = large_count() / (is_interpreted() ? 8 : 1), count = 0;
    int *x = random_ints(n, 1, 1000000), *flags = random_ints(n, -1, 1), *expected = ARRAY(int, n);
    for (int64_t i = 0; i < n; i++)
        if (flags[i])
            expected[count++] = x[i];
    weft_buffer *in = vector_of(WEFT_I32, n, x), *marks = vector_of(WEFT_I32, n, flags),
                *number = single(WEFT_I64);
    for (int64_t room = n; room > 0; room /= 1000) {
        weft_buffer *out = vector_of(WEFT_I32, room, NULL);
        OK(weft_select(out, number, in, marks));
        EQUALS(out, expected);
        EQUALS(number, &count);
    }
    OK(weft_select(in, number, in, marks));
    EQUALS(keep(weft_buffer_slice(in, 0, 0, count, 1)), expected);
    OK(weft_select(in, number, vector_of(WEFT_I32, 0, NULL), vector_of(WEFT_BOOL, 0, NULL)));
    HOLDS(number, int64_t, 0);
}

Test(others, histogram_counts_whole_numbers_exactly)
{
    int64_t n = large_count();
    int *x = random_ints(n, -100, 5000);
    weft_buffer *in = vector_of(WEFT_I32, n, x);
    for (int bins = 49; bins <= 4900; bins *= 100) {
        uint32_t *expected = ARRAY(uint32_t, bins);
        for (int64_t i = 0; i < n; i++)
            if (x[i] >= 0 && x[i] <= 4900)
                expected[x[i] == 4900 ? bins - 1 : x[i] * bins / 4900]++;
        weft_buffer *counts = vector_of(WEFT_U32, bins, NULL);
        OK(weft_fill(counts, 99));
        OK(weft_histogram(counts, in, 0, 4900));
        EQUALS(counts, expected);
    }
}

Test(others, histogram_leaves_out_nan_and_what_is_outside)
{
    weft_buffer *in = buffer_of(WEFT_F32, WEFT_SHAPE(2, 4),
                                (float[]){-1, -0.5F, 0, NAN, 1, 1.5F, -INFINITY, 0.99F});
    weft_buffer *counts = vector_of(WEFT_I64, 4, NULL);
    OK(weft_histogram(counts, in, -1, 1));
    HOLDS(counts, int64_t, 1, 1, 1, 2);
    REFUSED(weft_histogram(counts, in, 1, 1), "the bins run from 1 to 1");
    REFUSED(weft_histogram(counts, in, 0, INFINITY), "need finite ends");
    REFUSED(weft_histogram(vector_of(WEFT_U8, 4, NULL), in, 0, 1), "integers of 32 or 64 bits");
}

Test(others, matmul_takes_batches_and_may_overwrite_an_operand)
{
    weft_buffer *a = counting(WEFT_SHAPE(2, 2, 2)),
                *c = buffer_of(WEFT_I32, WEFT_SHAPE(2, 2, 2), NULL);
    OK(weft_matmul(c, a, a));
    HOLDS(c, int, 2, 3, 6, 11, 46, 55, 66, 79);
    weft_buffer *first = keep(weft_buffer_at(a, 0, 0));
    OK(weft_matmul(first, first, keep(weft_buffer_permute(first, WEFT_SHAPE(1, 0)))));
    HOLDS(first, int, 1, 3, 3, 13);
    REFUSED(weft_matmul(first, counting(WEFT_SHAPE(2, 3)), first),
            "a has shape (2, 3) and b (2, 2)");
    REFUSED(weft_matmul(c, first, first), "c has shape (2, 2, 2), but needs (2, 2)");
}

/* Small integers, whose products' sums are exact in either type. */
static weft_buffer *sixteen_bits(weft_type type, weft_shape shape, const int *numbers)
{
    int64_t count = shape.extents[0] * shape.extents[1] * shape.extents[2];
    uint16_t *bits = ARRAY(uint16_t, count);
    for (int64_t i = 0; i < count; i++) {
        union {
            float number;
            uint32_t bits;
        } x = {(float)numbers[i]};
        uint32_t as_half = x.bits >> 31 << 15 | ((x.bits << 1 >> 14) - ((127 - 15) << 10));
        bits[i] = (uint16_t)(type == WEFT_BF16 || !numbers[i] ? x.bits >> 16 : as_half);
    }
    return buffer_of(type, shape, bits);
}

static void check_sixteen_bit_product(weft_type type, int64_t m, int64_t n, int64_t p,
                                      bool is_transposed)
{
    enum {
        COUNT = 2
    };
    int *a = random_ints(COUNT * m * p, -1, 1), *b = random_ints(COUNT * p * n, -1, 1);
    int *expected = ARRAY(int, COUNT *m *n);
    for (int64_t at = 0; at < COUNT * m * n; at++) {
        int64_t row = at / n, j = at % n, start = row / m * p * n;
        for (int64_t k = 0; k < p; k++)
            expected[at] += a[row * p + k] * b[start + (is_transposed ? j * p + k : k * n + j)];
    }
    weft_buffer *c = buffer_of(type, WEFT_SHAPE(COUNT, m, n), NULL);
    weft_buffer *right =
        sixteen_bits(type, is_transposed ? WEFT_SHAPE(COUNT, n, p) : WEFT_SHAPE(COUNT, p, n), b);
    right = is_transposed ? keep(weft_buffer_permute(right, WEFT_SHAPE(0, 2, 1))) : right;
    OK(weft_matmul(c, sixteen_bits(type, WEFT_SHAPE(COUNT, m, p), a), right));
    EQUALS(c, contents(sixteen_bits(type, WEFT_SHAPE(COUNT, m, n), expected)));
}

Test(others, matmul_of_sixteen_bit_floats_is_exact_on_ragged_sizes)
{
    check_sixteen_bit_product(WEFT_F16, 70, 72, 200, false);
    check_sixteen_bit_product(WEFT_BF16, 33, 65, 136, true);
    check_sixteen_bit_product(WEFT_F16, 3, 5, 7, false);
}
