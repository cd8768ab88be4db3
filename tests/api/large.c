/* Past 32 bits. */
#include "support.h"

SUITE(large);

static void expect_last_index(weft_shape range, int64_t last)
{
    if (is_interpreted())
        skip("it would take minutes");
    weft_kernel *kernel = kernel_of("@kernel void k(long y[], long last) {"
                                    "    long i = @index(global); if (i >= last) y[] = i; }");
    weft_buffer *y = buffer_of(WEFT_I64, WEFT_SHAPE(), NULL);
    OK(weft_launch_over(kernel, range, y, last));
    HOLDS(y, int64_t, last);
}

Test(large, a_range_past_2_to_the_31)
{
    expect_last_index(WEFT_SHAPE((1L << 31) + 5), (1L << 31) + 4);
}

Test(large, a_range_past_2_to_the_32)
{
    expect_last_index(WEFT_SHAPE(65537, 65537), 65537L * 65537 - 1);
}

Test(large, a_buffer_past_2_gib)
{
    const int64_t count = (1L << 31) + 9;
    const weft_device_info *info = weft_device_describe(device);
    if (info->memory_bytes < 2 * count || info->max_buffer_bytes < count)
        skip("needs a device with 4 GiB, and buffers past 2");
    weft_kernel *kernel = kernel_of("@kernel void k(u8 x[n], u8 value) @ndrange(n - 2:n)"
                                    "{ x[@index(global)] += value; }");
    weft_buffer *bytes = buffer_of(WEFT_U8, WEFT_SHAPE(count), NULL);
    weft_buffer *ends = keep(weft_buffer_slice(bytes, 0, 0, count, count - 1));
    OK(weft_launch(kernel, bytes, 7));
    OK(weft_launch(kernel, ends, 1));
    HOLDS(keep(weft_buffer_slice(bytes, 0, count - 3, count, 1)), uint8_t, 0, 7, 8);
    HOLDS(ends, uint8_t, 1, 8);
    OK(weft_fill(keep(weft_buffer_slice(bytes, 0, count - 3, count - 1, 1)), 5));
    HOLDS(keep(weft_buffer_slice(bytes, 0, count - 4, count, 1)), uint8_t, 0, 5, 5, 8);
}

Test(large, fills_and_copies_past_8_gib)
{
    const int64_t count = (1L << 33) + 9;
    const weft_device_info *info = weft_device_describe(device);
    if (!info->is_gpu || info->memory_bytes < 4 * count || info->max_buffer_bytes < count)
        skip("needs a GPU with 32 GiB, and buffers past 8");
    weft_buffer *bytes = buffer_of(WEFT_U8, WEFT_SHAPE(count), NULL);
    weft_buffer *marks = keep(weft_buffer_slice(bytes, 0, 8, count, 1L << 31));
    OK(weft_fill(keep(weft_buffer_slice(bytes, 0, 12, count - 1, 1)), 7));
    HOLDS(marks, uint8_t, 0, 7, 7, 7, 0);
    OK(weft_copy(keep(weft_buffer_slice(bytes, 0, count - 3, count - 1, 1)),
                 keep(weft_buffer_slice(bytes, 0, 11, 13, 1))));
    HOLDS(keep(weft_buffer_slice(bytes, 0, count - 4, count, 1)), uint8_t, 7, 0, 7, 0);
}
