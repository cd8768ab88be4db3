/* Grouped kernels, where the launch or the device decides something. */
#include "support.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

SUITE(groups);

enum {
    GROUPS = 5
};

/* Each item fills its share of the group's N words, and sums the share of the opposite item. */
static const char shares_source[] =
    "@kernel void shares<int G, int N>(u32 y[n]) @ndrange(n) @groupsize(G) {\n"
    "    @localmem u32 words[N];\n"
    "    for (long i = @index(local); i < N; i += G)\n"
    "        words[i] = i * 7 + @index(group);\n"
    "    @synchronize();\n"
    "    u32 sum = 0;\n"
    "    for (long i = G - 1 - @index(local); i < N; i += G)\n"
    "        sum += words[i];\n"
    "    y[@index(global)] = sum;\n"
    "}\n";

static weft_kernel *shares(weft_module *module, int64_t items, int64_t words)
{
    char name[64];
    snprintf(name, sizeof name, "shares<G = %" PRId64 ", N = %" PRId64 ">", items, words);
    return weft_kernel_get(module, name);
}

static void expect_shares(weft_module *module, int64_t items, int64_t words)
{
    uint32_t *expected = calloc((size_t)(GROUPS * items), sizeof *expected);
    cr_assert(expected);
    for (int64_t group = 0; group < GROUPS; group++)
        for (int64_t i = 0; i < words; i++)
            expected[group * items + items - 1 - i % items] += (uint32_t)(i * 7 + group);
    weft_buffer *y = buffer_of(WEFT_U32, WEFT_SHAPE(GROUPS * items), NULL);
    OK(weft_launch(shares(module, items, words), y));
    expect_bytes(y, expected, weft_buffer_bytes(y), __LINE__);
    free(expected);
}

static void expect_refusal(weft_module *module, int64_t items, int64_t words, int64_t asked,
                           int64_t limit)
{
    weft_buffer *y = buffer_of(WEFT_U32, WEFT_SHAPE(items), NULL);
    cr_assert_neq(weft_launch(shares(module, items, words), y), WEFT_OK);
    char number[32];
    snprintf(number, sizeof number, " %" PRId64, asked);
    SAYS(number);
    snprintf(number, sizeof number, " %" PRId64, limit);
    SAYS(number);
}

Test(groups, take_their_sizes_from_generics)
{
    weft_module *module = module_of(shares_source);
    expect_shares(module, 1, 3);
    expect_shares(module, 100, 1001);
}

Test(groups, may_have_just_as_many_items_as_the_device_reports)
{
    weft_module *module = module_of(shares_source);
    int limit = weft_device_describe(device)->max_group_items;
    expect_refusal(module, limit + 1, 8, limit + 1, limit);
    expect_shares(module, limit, 2000);
}

Test(groups, may_have_just_as_much_local_memory_as_the_device_reports)
{
    weft_module *module = module_of(shares_source);
    int64_t limit = weft_device_describe(device)->local_memory_bytes;
    expect_refusal(module, 128, (limit + 1024) / 4, limit + 1024, limit);
    SAYS("'shares' needs");
    expect_shares(module, 128, limit / 4);
}

Test(groups, cover_a_range_that_the_launch_gives)
{
    weft_kernel *kernel =
        kernel_of("@kernel void k(int y[3, 3]) @groupsize(2, 3) {"
                  "    auto [i, j] = @index(group);"
                  "    int real = group_sum(@inrange() ? 1 : 0);"
                  "    if (@index(local) == 0)"
                  "        y[i, j] = 100 * @groups(0) + 10 * @groups(1) + real; }");
    weft_buffer *y = buffer_of(WEFT_I32, WEFT_SHAPE(3, 3), NULL);
    OK(weft_launch_over(kernel, WEFT_SHAPE(0, 4), y));
    HOLDS(y, int, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    OK(weft_launch_over(kernel, WEFT_SHAPE(5, 4), y));
    HOLDS(y, int, 326, 322, 0, 326, 322, 0, 323, 321, 0);
    REFUSED(weft_launch_over(kernel, WEFT_SHAPE(5), y), "rank");
}

/* Each item keeps N words of its own across a barrier. */
static const char keep_source[] =
    "@kernel void keep<int G, int N>(int y[n]) @ndrange(n) @groupsize(G) {\n"
    "    @localmem int picks[G];\n"
    "    int own[N] = @undef;\n"
    "    for (int i = 0; i < N; i++)\n"
    "        own[i] = i + 3 * @index(global);\n"
    "    picks[@index(local)] = y[@index(global)] % N;\n"
    "    @synchronize();\n"
    "    y[@index(global)] = own[picks[G - 1 - @index(local)]];\n"
    "}\n";

static weft_module *keep_on_the_cpu(void)
{
    if (strcmp(weft_device_describe(device)->backend, "cpu") != 0)
        skip("only the cpu backend moves a work-item's arrays at a barrier");
    return module_of(keep_source);
}

static void expect_kept(weft_module *module)
{
    enum {
        ITEMS = 200,
        COUNT = 8 * ITEMS
    };
    static int expected[COUNT];
    for (int i = 0; i < COUNT; i++)
        expected[i] = i / ITEMS * ITEMS + ITEMS - 1 - i % ITEMS + 3 * i;
    weft_buffer *y = counting(WEFT_SHAPE(COUNT));
    OK(weft_launch(weft_kernel_get(module, "keep<200, 16384>"), y));
    expect_bytes(y, expected, sizeof expected, __LINE__);
}

Test(groups, keep_arrays_that_no_stack_holds_across_a_barrier)
{
    expect_kept(keep_on_the_cpu());
}

/* A buffer that is never touched uses up the device's count of memory, and none of the machine's.
 */
Test(groups, say_when_what_they_keep_does_not_fit)
{
    weft_module *module = keep_on_the_cpu();
    int64_t bytes = weft_device_describe(device)->memory_bytes - (4 << 20);
    weft_buffer *rest = weft_buffer_new(device, WEFT_U8, WEFT_SHAPE(bytes), NULL);
    if (!rest)
        skip("needs nearly all of the device's memory in one buffer");
    FAILS(weft_launch(weft_kernel_get(module, "keep<200, 16384>"), counting(WEFT_SHAPE(200))),
          WEFT_ERROR_MEMORY, "keep across barriers");
    weft_buffer_free(rest);
    expect_kept(module);
}
