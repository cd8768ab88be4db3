/* Buffers, views of them, and moving data through both. */
#include "support.h"

#include <stdlib.h>

SUITE(buffers);

static weft_buffer *slice(weft_buffer *buffer, int axis, int64_t start, int64_t stop, int64_t step)
{
    return keep(weft_buffer_slice(buffer, axis, start, stop, step));
}

Test(buffers, start_as_zeros_or_a_copy)
{
    short data[] = {1, 2, 3, 4, 5, 6};
    weft_buffer *copy = buffer_of(WEFT_I16, WEFT_SHAPE(2, 3), data);
    memset(data, 0, sizeof data);
    HOLDS(copy, short, 1, 2, 3, 4, 5, 6);
    weft_shape shape = weft_buffer_shape(copy);
    cr_assert(shape.rank == 2 && shape.extents[0] == 2 && shape.extents[1] == 3);
    cr_assert(weft_buffer_type(copy) == WEFT_I16 && weft_buffer_bytes(copy) == 12);
    weft_buffer_free(weft_buffer_new(device, WEFT_I32, WEFT_SHAPE(3), (int[]){7, 7, 7}));
    HOLDS(buffer_of(WEFT_I32, WEFT_SHAPE(3), NULL), int, 0, 0, 0);
    HOLDS(buffer_of(WEFT_F64, WEFT_SHAPE(), &(double){2.5}), double, 2.5);
}

Test(buffers, may_be_empty)
{
    weft_buffer *empty = buffer_of(WEFT_F32, WEFT_SHAPE(3, 0), NULL);
    cr_assert(weft_buffer_bytes(empty) == 0);
    OK(weft_write(empty, NULL, 0));
    OK(weft_read(empty, NULL, 0));
    OK(weft_fill(empty, 1));
    OK(weft_copy(empty, empty));
    OK(weft_read(keep(weft_buffer_at(empty, 0, 2)), NULL, 0));
    cr_assert(weft_buffer_shape(keep(weft_buffer_reshape(empty, WEFT_SHAPE(0, 5, 2)))).rank == 3);
    cr_assert(weft_buffer_bytes(slice(counting(WEFT_SHAPE(4)), 0, 4, 4, 1)) == 0);
}

Test(buffers, refuse_impossible_shapes)
{
    GIVES_NULL(weft_buffer_new(device, WEFT_U8, WEFT_SHAPE(2, -1), NULL), "(2, -1) has a negative");
    GIVES_NULL(weft_buffer_new(device, WEFT_U8, WEFT_SHAPE(1, 1, 1, 1, 1, 1, 1, 1, 1), NULL),
               "rank 0 to 8, not 9");
    GIVES_NULL(weft_buffer_new(device, WEFT_F32, WEFT_SHAPE(1L << 32, 1L << 32), NULL),
               "too large");
}

Test(buffers, transfers_check_their_arguments)
{
    int host[8];
    weft_buffer *four = counting(WEFT_SHAPE(4));
    REFUSED(weft_read(four, host, sizeof host), "32 bytes were given");
    SAYS("holds 16");
    REFUSED(weft_write(four, host, 12), "12 bytes were given");
    REFUSED(weft_read(four, NULL, 16), "NULL");
    REFUSED(weft_copy(four, counting(WEFT_SHAPE(2, 2))), "(4), but the source has shape (2, 2)");
    REFUSED(weft_copy(four, buffer_of(WEFT_F32, WEFT_SHAPE(4), NULL)),
            "holds int, but the source holds float");
    REFUSED(weft_fill(four, 1.5), "takes only an integer");
    REFUSED(weft_fill(four, 1L << 31), "cannot hold 2147483648");
    HOLDS(four, int, 0, 1, 2, 3);
}

Test(buffers, bools_are_zero_or_one)
{
    weft_buffer *flags = buffer_of(WEFT_BOOL, WEFT_SHAPE(3), (bool[]){true, false, true});
    REFUSED(weft_write(flags, (unsigned char[]){0, 255, 1}, 3), "element 1 of the data is 255");
    REFUSED(weft_fill(flags, 2), "cannot hold 2");
    HOLDS(flags, bool, true, false, true);
}

Test(buffers, slices)
{
    weft_buffer *all = counting(WEFT_SHAPE(7));
    HOLDS(slice(all, 0, 2, 5, 1), int, 2, 3, 4);
    HOLDS(slice(all, 0, 0, 7, 3), int, 0, 3, 6);
    HOLDS(slice(all, 0, 1, 7, 3), int, 1, 4);
    HOLDS(slice(all, 0, 6, -1, -1), int, 6, 5, 4, 3, 2, 1, 0);
    HOLDS(slice(slice(all, 0, 6, -1, -2), 0, 3, 0, -2), int, 0, 4);
    HOLDS(slice(all, 0, 3, 7, INT64_MAX), int, 3);
    HOLDS(slice(all, 0, 3, 0, INT64_MIN), int, 3);
    GIVES_NULL(weft_buffer_slice(all, 0, 0, 8, 1), "which has extent 7");
    GIVES_NULL(weft_buffer_slice(all, 0, -1, 3, 1), "out of range");
    GIVES_NULL(weft_buffer_slice(all, 0, 7, 0, -1), "out of range");
    GIVES_NULL(weft_buffer_slice(all, 0, 4, 2, 1), "start <= stop");
    GIVES_NULL(weft_buffer_slice(all, 0, 0, 7, 0), "overlaps itself");
    GIVES_NULL(weft_buffer_slice(all, 1, 0, 1, 1), "no axis 1");
}

Test(buffers, rows_columns_and_permutations)
{
    weft_buffer *matrix = counting(WEFT_SHAPE(2, 3));
    weft_buffer *column = keep(weft_buffer_at(matrix, 1, 2));
    HOLDS(keep(weft_buffer_at(matrix, 0, 1)), int, 3, 4, 5);
    HOLDS(column, int, 2, 5);
    HOLDS(keep(weft_buffer_at(column, 0, 1)), int, 5);
    HOLDS(keep(weft_buffer_permute(matrix, WEFT_SHAPE(1, 0))), int, 0, 3, 1, 4, 2, 5);
    HOLDS(keep(weft_buffer_permute(counting(WEFT_SHAPE(2, 2, 2)), WEFT_SHAPE(2, 0, 1))), int, 0, 2,
          4, 6, 1, 3, 5, 7);
    GIVES_NULL(weft_buffer_at(matrix, 0, 2), "index 2 is out of range");
    GIVES_NULL(weft_buffer_permute(matrix, WEFT_SHAPE(1, 1)), "2 axes once");
    GIVES_NULL(weft_buffer_permute(matrix, WEFT_SHAPE(1, 0, 2)), "2 axes once");
}

Test(buffers, reshaping_never_copies)
{
    weft_buffer *all = counting(WEFT_SHAPE(4, 4));
    weft_buffer *evens = keep(weft_buffer_reshape(slice(all, 1, 0, 4, 2), WEFT_SHAPE(8)));
    HOLDS(evens, int, 0, 2, 4, 6, 8, 10, 12, 14);
    weft_buffer *left = slice(all, 1, 0, 2, 1);
    HOLDS(keep(weft_buffer_reshape(left, WEFT_SHAPE(2, 1, 2, 2))), int, 0, 1, 4, 5, 8, 9, 12, 13);
    GIVES_NULL(weft_buffer_reshape(left, WEFT_SHAPE(2, 4)), "not evenly spaced");
    GIVES_NULL(weft_buffer_reshape(all, WEFT_SHAPE(3, 5)), "(4, 4) cannot become (3, 5)");
    OK(weft_fill(keep(weft_buffer_reshape(slice(evens, 0, 1, 2, 1), WEFT_SHAPE())), -1));
    HOLDS(keep(weft_buffer_at(all, 0, 0)), int, 0, 1, -1, 3);
}

Test(buffers, strided_writes_leave_the_gaps_alone)
{
    weft_buffer *matrix = counting(WEFT_SHAPE(3, 3));
    weft_buffer *corners = slice(slice(matrix, 0, 2, -1, -2), 1, 0, 3, 2);
    OK(weft_write(corners, (int[]){10, 20, 30, 40}, 16));
    HOLDS(matrix, int, 30, 1, 40, 3, 4, 5, 10, 7, 20);
    OK(weft_fill(corners, -1));
    HOLDS(matrix, int, -1, 1, -1, 3, 4, 5, -1, 7, -1);
}

Test(buffers, fills_of_every_width)
{
    weft_buffer *bytes = buffer_of(WEFT_U8, WEFT_SHAPE(5), NULL);
    OK(weft_fill(slice(bytes, 0, 1, 4, 1), 200));
    HOLDS(bytes, uint8_t, 0, 200, 200, 200, 0);
    weft_buffer *halves = buffer_of(WEFT_F16, WEFT_SHAPE(3), NULL);
    OK(weft_fill(slice(halves, 0, 1, 3, 1), 1.5));
    HOLDS(halves, uint16_t, 0, 0x3e00, 0x3e00);
    weft_buffer *doubles = buffer_of(WEFT_F64, WEFT_SHAPE(3), NULL);
    OK(weft_fill(doubles, 0.1));
    HOLDS(doubles, double, 0.1, 0.1, 0.1);
    OK(weft_fill(doubles, 0));
    HOLDS(doubles, double, 0, 0, 0);
}

Test(buffers, copies_may_overlap)
{
    weft_buffer *line = counting(WEFT_SHAPE(5));
    OK(weft_copy(slice(line, 0, 1, 5, 1), slice(line, 0, 0, 4, 1)));
    HOLDS(line, int, 0, 0, 1, 2, 3);
    OK(weft_copy(line, slice(line, 0, 4, -1, -1)));
    HOLDS(line, int, 3, 2, 1, 0, 0);
    weft_buffer *square = counting(WEFT_SHAPE(3, 3));
    OK(weft_copy(keep(weft_buffer_permute(square, WEFT_SHAPE(1, 0))), square));
    HOLDS(square, int, 0, 3, 6, 1, 4, 7, 2, 5, 8);
}

Test(buffers, strided_copies_keep_every_bit)
{
    uint32_t signalling_nans[] = {0x7f800001, 0, 0xff800123, 0};
    HOLDS(slice(buffer_of(WEFT_F32, WEFT_SHAPE(4), signalling_nans), 0, 0, 4, 2), uint32_t,
          0x7f800001, 0xff800123);
}

typedef struct {
    uint8_t red, green, blue;
} Pixel;

static weft_type pixel_type(void)
{
    return weft_type_get(module_of("struct Pixel { u8 red, green, blue; };"), "Pixel", 3);
}

Test(buffers, of_structs)
{
    weft_buffer *pixels = buffer_of(pixel_type(), WEFT_SHAPE(3), NULL);
    OK(weft_fill(pixels, WEFT_STRUCT((Pixel){1, 2, 3})));
    OK(weft_write(slice(pixels, 0, 2, -1, -2), (Pixel[]){{4, 5, 6}, {7, 8, 9}}, 6));
    HOLDS(pixels, Pixel, {7, 8, 9}, {1, 2, 3}, {4, 5, 6});
    REFUSED(weft_fill(pixels, 0), "takes WEFT_STRUCT");
}

Test(buffers, of_large_structs)
{
    int rows[2][101];
    for (int i = 0; i < 101; i++)
        rows[0][i] = rows[1][i] = i;
    weft_type type = weft_type_get(module_of("struct Row { int x[101]; };"), "Row", sizeof *rows);
    weft_buffer *buffer = buffer_of(type, WEFT_SHAPE(2), NULL);
    OK(weft_fill(buffer, WEFT_STRUCT(rows[0])));
    expect_bytes(buffer, rows, sizeof rows, __LINE__);
}

Test(buffers, eight_axes_of_structs_reversed)
{
    Pixel pixels[256], expected[256] = {0};
    for (int i = 0; i < 256; i++) {
        int reversed = 0;
        for (int bit = 0; bit < 8; bit++)
            reversed |= (i >> bit & 1) << (7 - bit);
        pixels[i] = expected[reversed] = (Pixel){i, 255 - i, i / 2};
    }
    weft_buffer *buffer = buffer_of(pixel_type(), WEFT_SHAPE(2, 2, 2, 2, 2, 2, 2, 2), pixels);
    expect_bytes(keep(weft_buffer_permute(buffer, WEFT_SHAPE(7, 6, 5, 4, 3, 2, 1, 0))), expected,
                 sizeof expected, __LINE__);
}

Test(buffers, a_large_transpose)
{
    enum {
        ROWS = 301,
        COLUMNS = 517
    };
    static int expected[COLUMNS][ROWS];
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLUMNS; j++)
            expected[j][i] = i * COLUMNS + j;
    expect_bytes(keep(weft_buffer_permute(counting(WEFT_SHAPE(ROWS, COLUMNS)), WEFT_SHAPE(1, 0))),
                 expected, sizeof expected, __LINE__);
}
