/* Index notation from C: functions, their derivatives, and formulas. */
#include "support.h"

#include <math.h>
#include <stdlib.h>

SUITE(einsum);

#define EINSUM(formula, ...) weft_einsum(device, formula, (weft_operand[]){__VA_ARGS__, {0}})

enum {
    SIDE = 10
};

Test(einsum, a_cyclic_blur_matches_a_plain_loop)
{
    weft_kernel *blur =
        kernel_of("@einsum void blur(float out[w, h, ch], const float img[w, h, ch]) {"
                  "    out[x, y, c] = img[mod(x + i, w), mod(y + j, h), c] / (1 + i * i + j * j)"
                  "        @over(i = -3:4, j = -3:4); }");
    float image[SIDE][SIDE] = {[1][1] = 101, [9][9] = 1}, blurred[SIDE][SIDE];
    weft_buffer *out = buffer_of(WEFT_F32, WEFT_SHAPE(SIDE, SIDE, 1), NULL);
    OK(weft_launch(blur, out, buffer_of(WEFT_F32, WEFT_SHAPE(SIDE, SIDE, 1), image)));
    OK(weft_read(out, blurred, sizeof blurred));
    for (int at = 0; at < SIDE * SIDE; at++) {
        int x = at / SIDE, y = at % SIDE;
        double sum = 0;
        for (int i = -3; i < 4; i++)
            for (int j = -3; j < 4; j++)
                sum += image[(x + i + SIDE) % SIDE][(y + j + SIDE) % SIDE] / (1.0 + i * i + j * j);
        cr_assert(fabs(blurred[x][y] - sum) <= 1e-6 * sum, "at %d, %d", x, y);
    }
}

static const char squares_source[] = "@einsum void squares<T>(T total[], const T x[n], T scale) {"
                                     "    auto each[i] = x[i] * x[i]; total = scale * each[i]; }";

Test(einsum, a_derivative_is_described_and_launched_like_a_kernel)
{
    weft_kernel *gradient = weft_kernel_get(module_of(squares_source), "squares.grad<float>");
    static const char *const names[] = {"d_x", "d_scale", "d_total", "x", "scale"};
    for (int i = 0; i < 5; i++) {
        cr_assert_str_eq(weft_kernel_param(gradient, i)->name, names[i]);
        cr_assert_eq(weft_kernel_param(gradient, i)->is_writable, i < 2);
    }
    weft_buffer *x = buffer_of(WEFT_F32, WEFT_SHAPE(3), (float[]){1, 2, 3});
    weft_buffer *d_scale = buffer_of(WEFT_F32, WEFT_SHAPE(), NULL);
    OK(weft_launch(gradient, x, d_scale, buffer_of(WEFT_F32, WEFT_SHAPE(), &(float){1}), x, 5));
    HOLDS(x, float, 10, 20, 30);
    HOLDS(d_scale, float, 14);
}

Test(einsum, a_recording_keeps_its_own_arrays)
{
    weft_kernel *squares = kernel_of(squares_source);
    weft_buffer *x = counting(WEFT_SHAPE(1100)), *total = buffer_of(WEFT_I32, WEFT_SHAPE(), NULL);
    OK(weft_record_begin(device));
    OK(weft_launch(squares, total, x, 2));
    weft_recording *recording = weft_record_end(device);
    weft_buffer *later = counting(WEFT_SHAPE(1100));
    OK(weft_replay(recording));
    HOLDS(total, int, 1099 * 1100 * (2199 / 3));
    OK(weft_fill(x, 3));
    OK(weft_replay(recording));
    HOLDS(total, int, 1100 * 18);
    HOLDS(keep(weft_buffer_at(later, 0, 7)), int, 7);
    weft_recording_free(recording);
}

Test(einsum, a_formula_makes_its_result)
{
    weft_buffer *a = counting(WEFT_SHAPE(2, 3));
    weft_buffer *b = keep(weft_buffer_permute(a, WEFT_SHAPE(1, 0)));
    for (int repeat = 0; repeat < 2; repeat++) {
        weft_buffer *c =
            keep(EINSUM("c[i,j] = a[i,k] * b[k,j]", {"a", WEFT_ARG(a)}, {"b", WEFT_ARG(b)}));
        cr_assert_eq(weft_buffer_shape(c).rank, 2);
        HOLDS(c, int, 5, 14, 14, 50);
    }
    weft_buffer *x = buffer_of(WEFT_F32, WEFT_SHAPE(3), (float[]){1, 2, 4});
    HOLDS(keep(EINSUM("d[i] = (x[i] - x[i - 1]) / h; // a slope", {"x", WEFT_ARG(x)},
                      {"h", WEFT_ARG(0.5)})),
          float, 2, 4);
    HOLDS(keep(weft_einsum(device, "int y[i] = i * i @over(i = 0:3)", NULL)), int, 0, 1, 4);
}

Test(einsum, a_wrong_formula_says_why)
{
    weft_buffer *a = counting(WEFT_SHAPE(2, 3));
    weft_operand given = {"a", WEFT_ARG(a)};
    GIVES_NULL(EINSUM("y[i] = a[i, i]", given),
               "the index i runs over axis 0 of a, whose extent is 2");
    GIVES_NULL(EINSUM("y[i] = a[i, 0] +", given), "<formula>:2:1: error: expected an expression");
    GIVES_NULL(EINSUM("a[i, j] = 0", given), "read-only");
    GIVES_NULL(EINSUM("", given), "no statement");
    GIVES_NULL(EINSUM("y = 1", given, given), "'a' is already declared");
    GIVES_NULL(EINSUM("y = 1", {"a, int b", WEFT_ARG(1)}), "cannot name an operand");
    GIVES_NULL(weft_einsum(device, NULL, NULL), "NULL");
}
