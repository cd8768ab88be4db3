/* Arguments, generics and ranges. */
#include "support.h"

#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>

SUITE(launches);

static const char matmul_source[] =
    "@kernel void matmul<T>(T c[m, n], const T a[m, p], const T b[p, n]) @ndrange(m, n) {\n"
    "    auto [i, j] = @index(global);\n"
    "    @accum(T) sum = 0;\n"
    "    for (long k = 0; k < p; k++)\n"
    "        sum += a[i, k] * b[k, j];\n"
    "    c[i, j] = sum;\n"
    "}\n";

static weft_buffer *floats(weft_shape shape)
{
    return buffer_of(WEFT_F32, shape, NULL);
}

Test(launches, check_count_kind_type_rank_and_writability)
{
    weft_kernel *axpy = kernel_of(axpy_source);
    weft_buffer *y = floats(WEFT_SHAPE(2));
    const weft_buffer *x = buffer_of(WEFT_F32, WEFT_SHAPE(2), (float[]){1, 2});
    REFUSED(weft_launch(axpy, y, x), "axpy takes 3 arguments (y, x, a), but 2 were given");
    REFUSED(weft_launch(axpy), "but 0 were given");
    REFUSED(weft_launch(axpy, y, 1, 1), "axpy: x is an array of float and takes a buffer");
    REFUSED(weft_launch(axpy, y, x, x), "axpy: a has type float and takes a number");
    REFUSED(weft_launch(axpy, y, counting(WEFT_SHAPE(2)), 1), "the buffer given holds int");
    REFUSED(weft_launch(axpy, floats(WEFT_SHAPE(2, 1)), x, 1), "y has rank 1, but");
    REFUSED(weft_launch(axpy, x, y, 1), "y is writable, but a const weft_buffer *");
    OK(weft_launch(axpy, y, x, 3));
    HOLDS(y, float, 3, 6);
}

Test(launches, a_float_buffer_for_a_double_parameter_names_both)
{
    REFUSED(
        weft_launch(kernel_of("@kernel void k(double x[n]) @ndrange(n) {}"), floats(WEFT_SHAPE(1))),
        "k: x holds double, but the buffer given holds float");
}

Test(launches, extents_must_agree)
{
    REFUSED(weft_launch(kernel_of(matmul_source), floats(WEFT_SHAPE(2, 3)),
                        floats(WEFT_SHAPE(2, 4)), floats(WEFT_SHAPE(5, 3))),
            "");
    cr_assert_str_eq(weft_error(), "matmul: b has 5 rows, but p = 4 from a");
    weft_kernel *kernel = kernel_of(
        "@kernel void k(float a[n + 1], float b[n, 3], float c[k], int k) @ndrange(n) {}");
    weft_buffer *three = floats(WEFT_SHAPE(3)), *matrix = floats(WEFT_SHAPE(2, 3));
    OK(weft_launch(kernel, three, matrix, three, 3));
    REFUSED(weft_launch(kernel, floats(WEFT_SHAPE(2)), matrix, three, 3),
            "a has 2 elements, but n + 1 = 3, with n = 2 from b");
    REFUSED(weft_launch(kernel, three, floats(WEFT_SHAPE(2, 1)), three, 3),
            "b has 1 column, but is declared with 3");
    REFUSED(weft_launch(kernel, three, matrix, three, 4), "c has 3 elements, but k = 4");
}

static const char store_source[] = "@kernel void store<T>(T y[], T x) @ndrange(1) { y[] = x; }";

#define STORES(element, value, type, expected)                    \
    do {                                                          \
        weft_buffer *y_ = buffer_of(element, WEFT_SHAPE(), NULL); \
        OK(weft_launch(store, y_, value));                        \
        HOLDS(y_, type, expected);                                \
    } while (0)
#define NOT_STORED(element, value, part) \
    REFUSED(weft_launch(store, buffer_of(element, WEFT_SHAPE(), NULL), value), part)

Test(launches, an_integer_parameter_takes_an_integer_that_fits)
{
    weft_kernel *store = kernel_of(store_source);
    STORES(WEFT_I8, -128, int8_t, -128);
    STORES(WEFT_U8, 255UL, uint8_t, 255);
    STORES(WEFT_I64, LLONG_MIN, int64_t, INT64_MIN);
    STORES(WEFT_U64, ULLONG_MAX, uint64_t, UINT64_MAX);
    STORES(WEFT_BOOL, true, bool, true);
    NOT_STORED(WEFT_I8, 128, "cannot hold 128");
    NOT_STORED(WEFT_U8, -1, "cannot hold -1");
    NOT_STORED(WEFT_U64, -1, "cannot hold -1");
    NOT_STORED(WEFT_I64, 1UL << 63, "cannot hold 9223372036854775808");
    NOT_STORED(WEFT_I8, ULLONG_MAX, "cannot hold 18446744073709551615");
    NOT_STORED(WEFT_BOOL, 2, "cannot hold 2");
    NOT_STORED(WEFT_I64, 2.0, "takes only an integer");
    NOT_STORED(WEFT_I64, 0.0F, "takes only an integer");
}

Test(launches, any_number_in_range_rounds_to_a_float_parameter)
{
    weft_kernel *store = kernel_of(store_source);
    STORES(WEFT_F32, 0.1, float, 0.1F);
    STORES(WEFT_F32, 16777217, float, 16777216.0F);
    STORES(WEFT_F32, ULLONG_MAX, float, 0x1p64F);
    STORES(WEFT_F32, FLT_MAX, float, FLT_MAX);
    STORES(WEFT_F32, -HUGE_VAL, float, -INFINITY);
    STORES(WEFT_F64, 0.1F, double, 0.1F);
    STORES(WEFT_F64, 0.5L, double, 0.5);
    STORES(WEFT_F16, 65504, uint16_t, 0x7bff);
    NOT_STORED(WEFT_F32, 1e39, "has type float, which cannot hold 1e+39");
    NOT_STORED(WEFT_F16, 65520, "cannot hold 65520");
}

Test(launches, structs_and_arrays_by_value)
{
    struct {
        char scale;
        double shift;
    } map = {2, 0.5};
    float v[3] = {1, 2, 3};
    weft_kernel *kernel =
        kernel_of("struct Map { char scale; double shift; };"
                  "@kernel void k(double y[3], float[3] v, Map map) @ndrange(3) {"
                  "    long i = @index(global); y[i] = v[i] * map.scale + map.shift; }");
    weft_buffer *y = buffer_of(WEFT_F64, WEFT_SHAPE(3), NULL);
    OK(weft_launch(kernel, y, WEFT_STRUCT(v), WEFT_STRUCT(map)));
    v[0] = 100;
    HOLDS(y, double, 2.5, 4.5, 6.5);
    REFUSED(weft_launch(kernel, y, WEFT_STRUCT(v), WEFT_STRUCT(v)),
            "of 16 bytes, but 12 were given");
    REFUSED(weft_launch(kernel, y, 1, WEFT_STRUCT(map)), "takes WEFT_STRUCT");
}

Test(launches, thirty_two_arguments_each_evaluated_once)
{
    char source[2048];
    int used = sprintf(source, "@kernel void k(long y[]");
    for (int i = 1; i < 32; i++)
        used += sprintf(source + used, ", %s a%d", i % 2 ? "char" : "long", i);
    used += sprintf(source + used, ") @ndrange(1) { y[] = 0");
    for (int i = 1; i < 32; i++)
        used += sprintf(source + used, " + a%d * a%d * %d", i, i, i);
    sprintf(source + used, "; }");
    weft_kernel *kernel = kernel_of(source);
    weft_buffer *y = buffer_of(WEFT_I64, WEFT_SHAPE(), NULL);
    int kernels = 0, shapes = 0, values = 0;
    /* NOLINTNEXTLINE(bugprone-macro-repeated-side-effects): that they are not is the point. */
    OK(weft_launch_over((kernels++, kernel), WEFT_SHAPE(++shapes), y, ++values, 2, 3, 4, 5, 6, 7, 8,
                        9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27,
                        28, 29, 30, 31));
    cr_assert(kernels == 1 && shapes == 1 && values == 1);
    HOLDS(y, long, 496L * 496); /* the sum of the first 31 cubes */
}

Test(launches, no_arguments)
{
    weft_kernel *kernel = kernel_of("@kernel void k() @ndrange(1) {}");
    OK(weft_launch(kernel));
    OK(weft_launch_over(kernel, WEFT_SHAPE(5)));
    OK(weft_wait(device));
}

Test(launches, generics_are_inferred_given_or_defaulted)
{
    weft_module *module =
        module_of("@kernel void k<T, int N, int G = 4>(long y[N], T x) @ndrange(1)"
                  "{ y[0] = 1000 * G + 10 * N + sizeof(T); }");
    weft_buffer *y = buffer_of(WEFT_I64, WEFT_SHAPE(2), NULL);
    OK(weft_launch(weft_kernel_get(module, "k"), y, 1.0));
    HOLDS(y, long, 4028, 0);
    OK(weft_launch(weft_kernel_get(module, "k"), y, (short)1));
    HOLDS(y, long, 4022, 0);
    OK(weft_launch(weft_kernel_get(module, "k<float, G = 128>"), y, 1));
    HOLDS(y, long, 128024, 0);
    REFUSED(weft_launch(weft_kernel_get(module, "k<N = 3>"), y, 1), "y has 2 elements, but N = 3");
    cr_assert(weft_launch(kernel_of("@kernel void k<Unknown>() @ndrange(1) {}")));
    SAYS("Unknown");
}

Test(launches, a_kernel_that_fails_to_compile_fails_alike_three_times)
{
    weft_kernel *kernel = kernel_of("@kernel void k<T>(T y[]) @ndrange(1) { y[] = y[] << 1; }");
    weft_buffer *y = floats(WEFT_SHAPE());
    char first[4096];
    FAILS(weft_launch(kernel, y), WEFT_ERROR_SOURCE, "test.weft:1:");
    snprintf(first, sizeof first, "%s", weft_error());
    for (int i = 0; i < 2; i++) {
        cr_assert(weft_launch(kernel, y) == WEFT_ERROR_SOURCE);
        cr_assert_str_eq(weft_error(), first);
    }
    weft_buffer *integer = buffer_of(WEFT_I32, WEFT_SHAPE(), &(int){21});
    OK(weft_launch(kernel, integer));
    HOLDS(integer, int, 42);
}

Test(launches, a_given_range_overrides_and_starts_at_zero)
{
    weft_kernel *kernel =
        kernel_of("@kernel void k(int y[n]) @ndrange(2:n) { y[@index(global)] += @ndrange(0); }");
    weft_buffer *y = buffer_of(WEFT_I32, WEFT_SHAPE(5), NULL);
    OK(weft_launch(kernel, y));
    OK(weft_launch_over(kernel, WEFT_SHAPE(1), y));
    HOLDS(y, int, 1, 0, 3, 3, 3);
    REFUSED(weft_launch_over(kernel, WEFT_SHAPE(1, 1), y), "needs a range of rank 1");
}

Test(launches, a_kernel_without_a_range_takes_any_that_suits_it)
{
    weft_kernel *flat = kernel_of("@kernel void k(int y[n]) { y[@index(global)] += 1; }");
    weft_buffer *y = buffer_of(WEFT_I32, WEFT_SHAPE(7), NULL);
    OK(weft_launch_over(flat, WEFT_SHAPE(2), y));
    OK(weft_launch_over(flat, WEFT_SHAPE(2, 3), y));
    OK(weft_launch_over(flat, WEFT_SHAPE(1, 2, 1, 1, 1, 1, 2, 1), y));
    HOLDS(y, int, 3, 3, 2, 2, 1, 1, 0);
    REFUSED(weft_launch(flat, y), "k has no range");
    REFUSED(weft_launch_over(flat, WEFT_SHAPE(), y), "rank 1 to 8");
    REFUSED(weft_launch_over(flat, WEFT_SHAPE(1L << 32, 1L << 32), y), "more than 2^62");
    REFUSED(weft_launch_over(kernel_of("@kernel void k() { auto [i, j] = @index(global); }"),
                             WEFT_SHAPE(3)),
            "needs a range of rank 2");
}

Test(launches, an_empty_range_runs_nothing)
{
    weft_kernel *kernel = kernel_of("@kernel void k(int y[]) { y[] = 1; }");
    weft_buffer *y = buffer_of(WEFT_I32, WEFT_SHAPE(), NULL);
    OK(weft_launch_over(kernel, WEFT_SHAPE(0), y));
    OK(weft_launch_over(kernel, WEFT_SHAPE(3, 0), y));
    OK(weft_launch_over(kernel, WEFT_SHAPE(-2, -2), y));
    OK(weft_launch_over(kernel, WEFT_SHAPE(INT64_MAX, INT64_MAX, 0), y));
    HOLDS(y, int, 0);
    OK(weft_launch(kernel_of(axpy_source), floats(WEFT_SHAPE(0)), floats(WEFT_SHAPE(0)), 1));
}

Test(launches, an_empty_buffer_beside_a_full_range)
{
    weft_buffer *c = counting(WEFT_SHAPE(1, 2));
    OK(weft_launch(kernel_of(matmul_source), c, counting(WEFT_SHAPE(1, 0)),
                   counting(WEFT_SHAPE(0, 2))));
    HOLDS(c, int, 0, 0);
}

Test(launches, one_buffer_for_two_parameters)
{
    weft_kernel *kernel = kernel_of("@kernel void k(int y[n], const int x[n]) @ndrange(n) {"
                                    "    long i = @index(global);"
                                    "    y[i] = x[i] + 1; y[i] += x[i]; }");
    weft_buffer *x = counting(WEFT_SHAPE(3)), *y = counting(WEFT_SHAPE(3));
    OK(weft_launch(kernel, y, x));
    HOLDS(y, int, 1, 3, 5);
    OK(weft_launch(kernel, x, x));
    HOLDS(x, int, 2, 4, 6);
    OK(weft_launch(kernel, y, keep(weft_buffer_slice(y, 0, 0, 3, 1))));
    HOLDS(y, int, 4, 8, 12);
}

Test(launches, strided_views)
{
    weft_kernel *matmul = kernel_of(matmul_source);
    weft_buffer *a = counting(WEFT_SHAPE(2, 3)), *c = counting(WEFT_SHAPE(2, 4));
    weft_buffer *transposed = keep(weft_buffer_permute(a, WEFT_SHAPE(1, 0)));
    OK(weft_launch(matmul, keep(weft_buffer_slice(c, 1, 3, -1, -2)), a, transposed));
    HOLDS(c, int, 0, 14, 2, 5, 4, 50, 6, 14);
}

Test(launches, every_relation_between_sizes_is_served)
{
    weft_kernel *kernel = kernel_of("@kernel void k(int y[1], const int a[p], const int b[q],"
                                    "               const int c[r], const int d[s], long n)"
                                    "@ndrange(n) { long i = @index(global);"
                                    "    atomic_add(y[0], a[i] + b[i] + c[i] + d[i]); }");
    weft_buffer *y = counting(WEFT_SHAPE(1));
    weft_buffer *x[] = {counting(WEFT_SHAPE(4)), counting(WEFT_SHAPE(3))};
    for (int is_short = 0; is_short < 16; is_short++) {
        OK(weft_fill(y, 0));
        OK(weft_launch(kernel, y, x[is_short & 1], x[is_short >> 1 & 1], x[is_short >> 2 & 1],
                       x[is_short >> 3], 4));
        if (is_short)
            FAILS(weft_wait(device), WEFT_ERROR_KERNEL, "index 3 is out of range");
        else
            HOLDS(y, int, 24);
    }
}

Test(launches, run_in_order)
{
    weft_kernel *kernel = kernel_of("@kernel void k(long y[], int digit) @ndrange(1)"
                                    "{ y[] = 10 * y[] + digit; }");
    weft_buffer *y = buffer_of(WEFT_I64, WEFT_SHAPE(), NULL);
    weft_buffer *early = buffer_of(WEFT_I64, WEFT_SHAPE(), NULL);
    OK(weft_fill(y, 1) || weft_launch(kernel, y, 2) || weft_copy(early, y) ||
       weft_launch(kernel, y, 3));
    OK(weft_write(y, &(long){7}, sizeof(long)) || weft_launch(kernel, y, 8));
    HOLDS(early, long, 12);
    HOLDS(y, long, 78);
}
