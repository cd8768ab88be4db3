/* Tiles on buffers whose rows are not dense, against plain loops. */
#include "support.h"

SUITE(tiles);

enum {
    M = 70,
    N = 40,
    P = 72,
    ROOM = 2 * (P + 1) * P
};

enum layout {
    DENSE,
    TRANSPOSED,
    STEPPED,  /* every other column */
    REVERSED, /* the last row first */
    SHIFTED,  /* rows of the same length as dense ones, that start one element later */
};

/* A view of a buffer that the host can address too. */
struct matrix {
    weft_buffer *whole, *view;
    int64_t first, row_step, column_step;
};

static weft_buffer *shaped(const weft_buffer *whole, int first, int rows, int columns)
{
    weft_buffer *part = keep(weft_buffer_slice(whole, 0, first, first + rows * columns, 1));
    return keep(weft_buffer_reshape(part, WEFT_SHAPE(rows, columns)));
}

static struct matrix lay_out(weft_type type, const void *data, enum layout layout, int m, int n)
{
    weft_buffer *whole = buffer_of(type, WEFT_SHAPE(ROOM), data);
    if (layout == TRANSPOSED) {
        weft_buffer *view = weft_buffer_permute(shaped(whole, 0, n, m), WEFT_SHAPE(1, 0));
        return (struct matrix){whole, keep(view), 0, 1, m};
    }
    if (layout == STEPPED) {
        weft_buffer *view = weft_buffer_slice(shaped(whole, 0, m, 2 * n), 1, 1, 2L * n, 2);
        return (struct matrix){whole, keep(view), 1, 2L * n, 2};
    }
    if (layout == REVERSED) {
        weft_buffer *view = weft_buffer_slice(shaped(whole, 0, m, n), 0, m - 1, -1, -1);
        return (struct matrix){whole, keep(view), (m - 1L) * n, -n, 1};
    }
    int first = layout == SHIFTED;
    return (struct matrix){whole, shaped(whole, first, m, n), first, n, 1};
}

static int64_t place(const struct matrix *x, int i, int j)
{
    return x->first + i * x->row_step + j * x->column_step;
}

/* From -3 to 3, with no short period. */
static int small_number(int64_t at)
{
    return (int)((uint32_t)at * 2654435761U >> 16) % 7 - 3;
}

static struct matrix small_numbers(weft_type type, enum layout layout, int m, int n)
{
    static const uint16_t half_bits[] = {0xc200, 0xc000, 0xbc00, 0, 0x3c00, 0x4000, 0x4200};
    static uint16_t halves[ROOM];
    static float floats[ROOM];
    for (int at = 0; at < ROOM; at++) {
        halves[at] = half_bits[small_number(at) + 3];
        floats[at] = (float)small_number(at);
    }
    return lay_out(type, type == WEFT_F16 ? (void *)halves : floats, layout, m, n);
}

static const char matmul_source[] =
    "@kernel void matmul<T>(float c[m, n], const T a[m, p], const T b[p, n])\n"
    "    @ndrange((m + 63) / 64, (n + 63) / 64) {\n"
    "    auto [i, j] = @index(global);\n"
    "    @tile(float, 64, 64) sum = 0;\n"
    "    for (long k = 0; k < p; k += 32)\n"
    "        sum += tile_matmul(tile_load<64, 32>(a, 64 * i, k), tile_load<32, 64>(b, k, 64 * "
    "j));\n"
    "    tile_store(c, 64 * i, 64 * j, sum);\n"
    "}\n";

/* The whole of c's buffer is compared, so a store between its elements shows. */
static void check_product(weft_type type, enum layout of_c, enum layout of_a, enum layout of_b)
{
    struct matrix a = small_numbers(type, of_a, M, P), b = small_numbers(type, of_b, P, N);
    struct matrix c = lay_out(WEFT_F32, NULL, of_c, M, N);
    float expected[ROOM] = {0};
    for (int i = 0; i < M; i++) {
        for (int j = 0; j < N; j++) {
            int sum = 0;
            for (int k = 0; k < P; k++)
                sum += small_number(place(&a, i, k)) * small_number(place(&b, k, j));
            expected[place(&c, i, j)] = (float)sum;
        }
    }
    OK(weft_launch(kernel_of(matmul_source), c.view, a.view, b.view));
    expect_bytes(c.whole, expected, sizeof expected, __LINE__);
}

Test(tiles, products_of_floats_follow_the_strides)
{
    check_product(WEFT_F32, STEPPED, TRANSPOSED, REVERSED);
    check_product(WEFT_F32, TRANSPOSED, STEPPED, TRANSPOSED);
}

Test(tiles, products_of_halves_follow_the_strides)
{
    check_product(WEFT_F16, TRANSPOSED, TRANSPOSED, TRANSPOSED);
    check_product(WEFT_F16, REVERSED, REVERSED, STEPPED);
}

Test(tiles, a_product_of_aligned_rows_is_not_used_for_others)
{
    check_product(WEFT_F16, DENSE, DENSE, DENSE);
    check_product(WEFT_F16, SHIFTED, SHIFTED, SHIFTED);
}

static void check_shift(weft_kernel *shift, enum layout of_y, enum layout of_x)
{
    struct matrix x = small_numbers(WEFT_F32, of_x, M, N), y = lay_out(WEFT_F32, NULL, of_y, M, N);
    float expected[ROOM] = {0};
    for (int i = 0; i < M; i++)
        for (int j = 0; j < N; j++)
            expected[place(&y, i, j)] =
                i >= 2 && j + 4 < N ? (float)small_number(place(&x, i - 2, j + 4)) : 9;
    OK(weft_launch(shift, y.view, x.view));
    expect_bytes(y.whole, expected, sizeof expected, __LINE__);
}

Test(tiles, loads_and_stores_follow_the_strides)
{
    weft_kernel *shift =
        kernel_of("@kernel void shift(float y[m, n], const float x[m, n]) @ndrange(m / 32 + 1) {"
                  "    long top = 32 * @index(global);"
                  "    tile_store(y, top, 0, tile_load<32, 64>(x, top - 2, 4, 9)); }");
    check_shift(shift, DENSE, DENSE);
    check_shift(shift, SHIFTED, REVERSED);
    check_shift(shift, TRANSPOSED, STEPPED);
    check_shift(shift, STEPPED, TRANSPOSED);
}
