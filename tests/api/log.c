/* What running kernels report: faults and prints. */
#include "support.h"

#include <unistd.h>

SUITE(reports);

static const char shift_source[] = "@kernel void shift(int y[m, n], long by) @ndrange(m, n) {\n"
                                   "    auto [i, j] = @index(global);\n"
                                   "    if (i == 1) y[i, j + by] = -1;\n"
                                   "}\n";

Test(reports, a_fault_names_its_place_and_is_cleared)
{
    weft_kernel *shift = kernel_of(shift_source);
    weft_buffer *all = counting(WEFT_SHAPE(3, 3));
    OK(weft_launch(shift, all, 1));
    FAILS(weft_wait(device), WEFT_ERROR_KERNEL,
          "error: index 3 is out of range for axis 1 of y, which has extent 3, in work-item (1, 2) "
          "of shift\n    if (i == 1) y[i, j + by] = -1;\n");
    cr_assert(!strncmp(weft_error(), "test.weft:3:", 12));
    OK(weft_wait(device));
    HOLDS(keep(weft_buffer_at(all, 0, 2)), int, 6, 7, 8);
    OK(weft_launch(shift, all, 0));
    HOLDS(all, int, 0, 1, 2, -1, -1, -1, 6, 7, 8);
}

Test(reports, a_read_reports_the_first_fault)
{
    weft_kernel *shift = kernel_of(shift_source);
    weft_buffer *y = counting(WEFT_SHAPE(2, 1));
    int host[2];
    OK(weft_launch(shift, y, -5) || weft_launch(shift, y, 9));
    FAILS(weft_read(y, host, sizeof host), WEFT_ERROR_KERNEL, "index -5 ");
    OK(weft_read(y, host, sizeof host));
}

Test(reports, a_fault_outlives_its_module)
{
    weft_module *module = weft_compile(device, "gone.weft", shift_source, NULL);
    OK(weft_launch(weft_kernel_get(module, "shift"), counting(WEFT_SHAPE(2, 1)), 1));
    weft_module_free(module);
    cr_assert_str_eq(weft_error(), "no error");
    FAILS(weft_wait(device), WEFT_ERROR_KERNEL, "gone.weft:3:");
    OK(weft_wait(device));
}

Test(reports, slices_assertions_and_extents_of_functions)
{
    weft_kernel *kernel = kernel_of("int last(const int v[3]) { return v[2]; }\n"
                                    "@kernel void k(int y[n], long stop) @ndrange(5:6) {\n"
                                    "    @assert(stop != 0, \"100%s sure\");\n"
                                    "    y[0] = last(y[1:stop]);\n"
                                    "}");
    weft_buffer *y = counting(WEFT_SHAPE(4));
    OK(weft_launch(kernel, y, 0));
    FAILS(weft_wait(device), WEFT_ERROR_KERNEL,
          "assertion failed: 100%s sure, in work-item 5 of k");
    OK(weft_launch(kernel, y, 9));
    FAILS(weft_wait(device), WEFT_ERROR_KERNEL,
          "slice 1:9 is out of range for y, which has extent 4");
    OK(weft_launch(kernel, y, 3));
    FAILS(weft_wait(device), WEFT_ERROR_KERNEL, "is given extent 2, but declared with extent 3");
    OK(weft_launch(kernel, y, 4));
    HOLDS(y, int, 3, 1, 2, 3);
}

Test(reports, prints_follow_c)
{
    weft_kernel *kernel =
        kernel_of("@kernel void k(int i, long l, float f, double d) @ndrange(1) {"
                  "    @print(\"%d|%5u|%-4x|%c|%hhd|100%%\\n\", -i, i, i, 'A' + i - 300, i);"
                  "    @print(\"%ld|%lu|%+.2f|%.17g|%e\\n\", l, l, f, d, d); }");
    capture_start(STDOUT_FILENO);
    weft_status status = weft_launch(kernel, 300, -1, 2.5, 0.1) || weft_wait(device);
    cr_assert_str_eq(capture_end(),
                     "-300|  300|12c |A|44|100%\n"
                     "-1|18446744073709551615|+2.50|0.10000000000000001|1.000000e-01\n");
    OK(status);
}

static const char print_source[] = "@kernel void k(int x) { @print(\"<%d>\", x); }";

Test(reports, prints_keep_the_order_of_launches_and_spare_a_pending_fault)
{
    weft_kernel *print = kernel_of(print_source), *other = kernel_of(print_source);
    OK(weft_launch(kernel_of(shift_source), counting(WEFT_SHAPE(2, 1)), 1));
    capture_start(STDOUT_FILENO);
    bool failed = weft_launch_over(print, WEFT_SHAPE(1), 1) ||
                  weft_launch_over(other, WEFT_SHAPE(2), 2) ||
                  weft_launch_over(print, WEFT_SHAPE(1), 3);
    weft_status first = weft_wait(device), second = weft_wait(device);
    cr_assert_str_eq(capture_end(), "<1><2><2><3>");
    cr_assert(!failed && first == WEFT_ERROR_KERNEL && second == WEFT_OK);
}

Test(reports, closing_prints_what_is_left)
{
    OK(weft_launch_over(kernel_of(print_source), WEFT_SHAPE(1), 7));
    capture_start(STDOUT_FILENO);
    weft_close(device);
    device = NULL;
    cr_assert_str_eq(capture_end(), "<7>");
}

Test(reports, lost_prints_fail_the_wait)
{
    weft_kernel *print = kernel_of(print_source);
    capture_start(STDOUT_FILENO);
    OK(weft_launch_over(print, WEFT_SHAPE(3000000), 1));
    weft_status status = weft_wait(device);
    int printed = count_of("<1>", capture_end());
    FAILS(status, WEFT_ERROR_KERNEL, "some @print output was lost");
    cr_assert(printed == 1 << 20, "%d were printed", printed);
    capture_start(STDOUT_FILENO);
    status = weft_launch_over(print, WEFT_SHAPE(1), 2) || weft_wait(device);
    cr_assert_str_eq(capture_end(), "<2>");
    OK(status);
}
