/* The device's memory runs out. On a GPU this takes all of it, so run it with nothing beside. */
#include "support.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

SUITE(exhaustion);

enum {
    MAX_HOARD = 512
};

static weft_buffer *hoard[MAX_HOARD];
static int hoard_count;

static weft_buffer *bytes_of(int64_t count)
{
    return weft_buffer_new(device, WEFT_U8, WEFT_SHAPE(count), NULL);
}

/* The host hands out zeros that take no memory until they are used, but a driver fills its own. */
static void require_cheap_memory(void)
{
    const weft_device_info *info = weft_device_describe(device);
    if (!info->is_gpu && !is_on("cpu") && !is_on("check") && info->memory_bytes > 2L << 30)
        skip("it would fill the host's memory");
}

/* Takes smaller and smaller buffers, until there is no room for one of `smallest` bytes. */
static void fill_device(int64_t smallest)
{
    const weft_device_info *info = weft_device_describe(device);
    for (int64_t bytes = info->max_buffer_bytes / 2;; bytes /= 4) {
        bytes = bytes < smallest ? smallest : bytes;
        while ((hoard[hoard_count] = bytes_of(bytes)))
            cr_assert(++hoard_count < MAX_HOARD, "the device never fills");
        char size[32];
        snprintf(size, sizeof size, "%" PRId64 " bytes", bytes);
        FAILS(weft_fill(hoard[hoard_count], 0), WEFT_ERROR_MEMORY, size);
        if (bytes == smallest)
            return;
    }
}

static void empty_device(void)
{
    while (hoard_count)
        weft_buffer_free(hoard[--hoard_count]);
}

static void expect_success_or_memory(weft_status status)
{
    cr_assert(!status || (status == WEFT_ERROR_MEMORY && strstr(weft_error(), "memory")), "%s",
              weft_error());
}

/* One test, since two at once would take each other's memory. */
Test(exhaustion, a_full_device_says_so_keeps_its_data_and_recovers)
{
    enum {
        COUNT = 1 << 20
    };
    require_cheap_memory();
    weft_kernel *prints = kernel_of("@kernel void k(int y[n]) @ndrange(1) {"
                                    "    if (y[0] < 0) @print(\"negative\\n\"); y[0] = 7; }");
    weft_buffer *keys = counting(WEFT_SHAPE(COUNT));
    weft_buffer *reversed = keep(weft_buffer_slice(keys, 0, COUNT - 1, -1, -1));
    weft_buffer *start = keep(weft_buffer_slice(keys, 0, 0, 3, 1));
    weft_buffer *one = buffer_of(WEFT_I32, WEFT_SHAPE(1), NULL);

    fill_device(1 << 20);
    FAILS(weft_copy(keys, reversed), WEFT_ERROR_MEMORY, "memory"); /* it needs a temporary */
    expect_success_or_memory(weft_launch(prints, one));
    weft_stream *stream = weft_stream_new(device);
    expect_success_or_memory(stream ? WEFT_OK : weft_stream_use(stream));
    weft_stream_free(stream);
    HOLDS(start, int, 0, 1, 2);
    int64_t largest = (int64_t)weft_buffer_bytes(hoard[0]);
    empty_device();

    weft_buffer *again = keep(bytes_of(largest));
    HOLDS(keep(weft_buffer_at(again, 0, largest - 1)), uint8_t, 0);
    OK(weft_copy(keys, reversed));
    HOLDS(start, int, COUNT - 1, COUNT - 2, COUNT - 3);
    OK(weft_launch(prints, one));
    HOLDS(one, int, 7);
}

Test(exhaustion, more_pinned_memory_than_the_host_has_is_refused)
{
    size_t bytes = 2 * (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)getpagesize();
    GIVES_NULL(weft_pinned_new(device, bytes), "out of host memory");
    void *little = weft_pinned_new(device, 4096);
    cr_assert(little, "%s", weft_error());
    weft_pinned_free(little);
}
