/* What only the C API can show of races: shared buffers, several launches, and a lack of memory. */
#include "../api/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

SUITE(races);

static const char copy_source[] = "@kernel void copy(int y[n], const int x[n]) @ndrange(n) {\n"
                                  "    int value = x[@index(global)];\n"
                                  "    y[@index(global)] = value + 10;\n"
                                  "}\n";

static const char scatter_source[] =
    "@kernel void scatter(int y[n], long step) @ndrange(n) { y[@index(global) * step] = 1; }";

static weft_buffer *slice(const weft_buffer *buffer, int64_t start, int64_t stop, int64_t step)
{
    return keep(weft_buffer_slice(buffer, 0, start, stop, step));
}

Test(races, overlapping_views_are_one_memory)
{
    weft_buffer *all = counting(WEFT_SHAPE(4));
    OK(weft_launch(kernel_of(copy_source), slice(all, 0, 3, 1), slice(all, 1, 4, 1)));
    cr_assert_str_eq(weft_error(), "no error");
    cr_assert(weft_wait(device) == WEFT_ERROR_KERNEL);
    cr_assert_str_eq(weft_error(),
                     "test.weft:3:23: error: data race on y[1]: work-item 1 of copy writes it, and "
                     "work-item 0 reads it through x at line 2\n"
                     "    y[@index(global)] = value + 10;\n"
                     "                      ^\n"
                     "test.weft:2:17: note: work-item 0 reads it through x here; work-items run in "
                     "no set order, so write to elements that no other touches, or make both "
                     "accesses atomic\n"
                     "    int value = x[@index(global)];\n"
                     "                ^");
}

Test(races, views_of_one_buffer_need_not_race)
{
    weft_kernel *copy = kernel_of(copy_source);
    weft_buffer *all = counting(WEFT_SHAPE(4));
    OK(weft_launch(copy, all, all));
    OK(weft_launch(copy, slice(all, 0, 4, 2), slice(all, 1, 4, 2)));
    HOLDS(all, int, 21, 11, 23, 13);
}

Test(races, an_element_is_named_as_its_view_has_it)
{
    weft_kernel *copy = kernel_of("@kernel void copy(int y[n, n], const int x[n, n]) @ndrange(n, n)"
                                  "{ auto [i, j] = @index(global); y[i, j] = x[i, j]; }");
    weft_buffer *square = counting(WEFT_SHAPE(2, 2));
    OK(weft_launch(copy, square, keep(weft_buffer_permute(square, WEFT_SHAPE(1, 0)))));
    FAILS(weft_wait(device), WEFT_ERROR_KERNEL,
          "data race on x[1, 0]: work-item (1, 0) of copy reads it, and work-item (0, 1) writes it "
          "through y");
}

Test(races, launches_are_ordered)
{
    weft_kernel *copy = kernel_of(copy_source);
    weft_buffer *x = counting(WEFT_SHAPE(3)), *y = counting(WEFT_SHAPE(3));
    OK(weft_launch(copy, y, x));
    OK(weft_launch(copy, slice(x, 0, 2, 1), slice(y, 1, 3, 1)));
    HOLDS(x, int, 21, 22, 2);
}

Test(races, the_first_launch_to_go_wrong_is_reported_once)
{
    weft_kernel *scatter = kernel_of(scatter_source);
    weft_buffer *y = counting(WEFT_SHAPE(2));
    OK(weft_launch(scatter, y, 0) || weft_launch(scatter, y, 5));
    FAILS(weft_wait(device), WEFT_ERROR_KERNEL, "data race on y[0]");
    OK(weft_wait(device));
    OK(weft_launch(scatter, y, 7) || weft_launch(scatter, y, 0) || weft_launch(scatter, y, 5));
    FAILS(weft_wait(device), WEFT_ERROR_KERNEL, "index 7 is out of range");
    OK(weft_launch(scatter, y, 1));
    HOLDS(y, int, 1, 1);
}

Test(races, a_race_outlives_its_module)
{
    weft_module *module = weft_compile(device, "gone.weft", scatter_source, NULL);
    OK(weft_launch(weft_kernel_get(module, "scatter"), counting(WEFT_SHAPE(2)), 0));
    weft_module_free(module);
    FAILS(weft_wait(device), WEFT_ERROR_KERNEL, "gone.weft:1:");
    OK(weft_wait(device));
}

static void allow_only(rlim_t more_bytes)
{
    char pages[32];
    FILE *file = fopen("/proc/self/statm", "re");
    cr_assert(file && fgets(pages, sizeof pages, file) && !fclose(file));
    struct rlimit limit;
    cr_assert(!getrlimit(RLIMIT_AS, &limit));
    limit.rlim_cur = strtoul(pages, NULL, 10) * (rlim_t)sysconf(_SC_PAGESIZE) + more_bytes;
    cr_assert(!setrlimit(RLIMIT_AS, &limit));
}

Test(races, only_written_buffers_cost_memory)
{
#ifdef IS_SANITIZED
    skip("a sanitizer ends the process when memory runs out");
#endif
    weft_kernel *copy = kernel_of("@kernel void copy(u8 y[n], const u8 x[n]) @ndrange(n)"
                                  "{ y[@index(global)] = x[@index(global)]; }");
    int64_t count = 1 << 18, spacing = 128;
    weft_buffer *dense = buffer_of(WEFT_U8, WEFT_SHAPE(count), NULL);
    weft_buffer *sparse =
        slice(buffer_of(WEFT_U8, WEFT_SHAPE(count * spacing), NULL), 0, count * spacing, spacing);
    allow_only(32 << 20);
    FAILS(weft_launch(copy, sparse, dense), WEFT_ERROR_MEMORY,
          "copy was cut short, since looking for races in it ran out of host memory");
    OK(weft_launch(copy, dense, sparse) || weft_wait(device));
}
