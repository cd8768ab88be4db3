/* Choosing and describing devices, NULL handles, and lifetimes. */
#include "support.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

SUITE(devices);

static void expect_backend(const char *spec, const char *backend)
{
    weft_device *opened = weft_open(spec);
    cr_assert(opened, "%s", weft_error());
    cr_assert_str_eq(weft_device_describe(opened)->backend, backend);
    weft_close(opened);
}

Test(devices, specs_ignore_case_and_spaces)
{
    const char *specs[] = {"cpu",      " CPU ",         "OpenMP", "cpu : 0",
                           "cpu,cuda", "cuda:999, cpu", "cpu,"};
    for (size_t i = 0; i < sizeof specs / sizeof *specs; i++)
        expect_backend(specs[i], "cpu");
}

static const char *best_backend(void)
{
    const char *order[] = {"cuda", "vulkan", "opencl"};
    for (size_t i = 0; i < sizeof order / sizeof *order; i++) {
        weft_device *first = weft_open(order[i]);
        bool is_gpu = first && weft_device_describe(first)->is_gpu;
        weft_close(first);
        if (is_gpu)
            return order[i];
    }
    return "cpu";
}

Test(devices, auto_never_takes_the_interpreter)
{
    if (strcmp(best_backend(), "cpu") != 0)
        skip("auto finds a GPU");
    setenv("WEFT_CC", "no-such-compiler", 1);
    weft_device *bare = weft_open("auto,check");
    cr_assert_str_eq(weft_device_describe(bare)->backend, "cpu");
    cr_assert_not(axpy_works(bare));
    SAYS("no-such-compiler");
    weft_close(bare);
}

Test(devices, auto_takes_a_gpu_if_there_is_one)
{
    const char *best = best_backend();
    setenv("WEFT_BACKEND", "", 1);
    expect_backend(NULL, best);
    unsetenv("WEFT_BACKEND");
    expect_backend(NULL, best);
    expect_backend("Auto", best);
    expect_backend("", best);
}

Test(devices, the_variable_serves_only_a_null_spec)
{
    setenv("WEFT_BACKEND", "metal", 1);
    GIVES_NULL(weft_open(NULL), "WEFT_BACKEND: there is no backend \"metal\"");
    expect_backend("cpu", "cpu");
    setenv("WEFT_BACKEND", "cpu", 1);
    expect_backend(NULL, "cpu");
}

Test(devices, a_named_backend_never_falls_back)
{
    GIVES_NULL(weft_open("cpu:7"), "there is no cpu:7: cpu has 1 device");
    GIVES_NULL(weft_open("cuda:999"), "");
    GIVES_NULL(weft_open("vulkan:999"), "");
    GIVES_NULL(weft_open("check:1,cpu:7"), "there is no check:1");
    SAYS("there is no cpu:7");
    expect_backend("opencl:999,vulkan:999,cpu", "cpu");
}

Test(devices, a_wrong_spec_is_refused_whole)
{
    GIVES_NULL(weft_open("cpu,cdua"), "the backends are cuda, vulkan, opencl, cpu, check");
    GIVES_NULL(weft_open("cpu:"), "names no device");
    GIVES_NULL(weft_open("cpu:-1"), "names no device");
    GIVES_NULL(weft_open("cpu:4294967296"), "names no device");
    char spec[1000] = {0};
    memset(spec, 'x', sizeof spec - 1);
    GIVES_NULL(weft_open(spec), "over 255 characters");
}

Test(devices, every_backend_lists_devices_or_says_why_not)
{
    int total = 0;
    for (int i = 0; weft_backend_name(i); i++) {
        int count = -1;
        weft_status status = weft_device_count(weft_backend_name(i), &count);
        cr_assert(status ? count == 0 && strlen(weft_error()) > 20 : count > 0);
        total += count;
    }
    cr_assert(total > 0);
    cr_assert_null(weft_backend_name(-1));
}

Test(devices, describes_itself)
{
    const weft_device_info *info = weft_device_describe(device);
    cr_assert(info->size == sizeof *info && info->compute_units > 0 && info->memory_bytes > 0);
    cr_assert(!info->is_gpu || strcmp(info->backend, "cpu") != 0);
    cr_assert(info->is_gpu || strcmp(info->backend, "cuda") != 0);
    cr_assert(*info->name && *info->driver && strstr(info->features, "f64 8bit 16bit"));
    cr_assert(info->max_group_items >= 128 && info->max_group_items <= 1024);
    cr_assert(info->local_memory_bytes >= 16 << 10 && info->max_buffer_bytes >= 128 << 20);
    cr_assert_str_eq(info->name, weft_device_name(device));
    cr_assert(count_of(".", weft_version()) == 2);
}

Test(devices, a_buffer_past_the_limit_is_refused_with_both_numbers)
{
    int64_t limit = weft_device_describe(device)->max_buffer_bytes;
    char text[64];
    snprintf(text, sizeof text, "a buffer of %" PRId64 " bytes", limit + 1);
    FAILS(weft_fill(weft_buffer_new(device, WEFT_U8, WEFT_SHAPE(limit + 1), NULL), 0),
          WEFT_ERROR_MEMORY, text);
    snprintf(text, sizeof text, "limit is %" PRId64 " bytes", limit);
    SAYS(text);
}

Test(devices, the_log_says_which_was_picked_and_why)
{
    setenv("WEFT_LOG", "1", 1);
    setenv("WEFT_BACKEND", "check:1,cpu", 1);
    capture_start(STDERR_FILENO);
    weft_close(weft_open(NULL));
    const char *log = capture_end();
    cr_assert(strstr(log, "passed over check") && strstr(log, "opened cpu:0") &&
                  strstr(log, "WEFT_BACKEND=check:1,cpu"),
              "%s", log);
}

Test(devices, is_silent_unasked)
{
    unsetenv("WEFT_LOG");
    capture_start(STDERR_FILENO);
    weft_device *other = weft_open(NULL);
    bool works = axpy_works(other) && !weft_compile(other, "bad.weft", "oops", NULL);
    weft_close(other);
    cr_assert_str_empty(capture_end());
    cr_assert(works);
}

Test(devices, success_leaves_the_last_error_alone)
{
    cr_assert_str_eq(weft_error(), "no error");
    weft_close(weft_open("check:1,cpu"));
    cr_assert_str_eq(weft_error(), "no error");
}

Test(devices, null_handles_keep_the_first_failure)
{
    float x[1];
    weft_device *none = weft_open("nothing");
    weft_module *module = weft_compile(none, "axpy.weft", axpy_source, NULL);
    weft_buffer *buffer = weft_buffer_new(none, WEFT_F32, WEFT_SHAPE(1), NULL);
    cr_assert(!module && !buffer && !weft_load(none, "a.weft", NULL));
    cr_assert(!weft_buffer_slice(buffer, 0, 0, 1, 1) && !weft_buffer_at(buffer, 0, 0));
    cr_assert(!weft_buffer_permute(buffer, WEFT_SHAPE(0)));
    cr_assert(!weft_buffer_reshape(buffer, WEFT_SHAPE(1)));
    cr_assert(!weft_buffer_new(device, weft_type_get(module, "P", 4), WEFT_SHAPE(1), NULL));
    cr_assert(weft_launch(weft_kernel_get(module, "axpy"), buffer, buffer, 1));
    cr_assert(weft_launch(kernel_of(axpy_source), buffer, buffer, 1));
    cr_assert(weft_read(buffer, x, sizeof x) && weft_write(buffer, x, sizeof x));
    cr_assert(weft_fill(buffer, 0) && weft_copy(buffer, buffer) && weft_wait(none));
    cr_assert(!*weft_device_name(none) && !weft_buffer_bytes(buffer) && !weft_buffer_type(buffer));
    weft_buffer_free(buffer);
    weft_module_free(module);
    weft_close(none);
    SAYS("there is no backend \"nothing\"");
}

Test(devices, a_null_handle_with_no_cause_is_named)
{
    REFUSED(weft_wait(NULL), "the device is NULL");
}

Test(devices, handles_are_freed_in_any_order)
{
    const char *orders[] = {"dmb", "dbm", "mdb", "mbd", "bdm", "bmd"};
    for (size_t i = 0; i < sizeof orders / sizeof *orders; i++) {
        weft_device *own = weft_open(NULL);
        weft_module *module = weft_compile(own, "axpy.weft", axpy_source, NULL);
        weft_buffer *x = weft_buffer_new(own, WEFT_F32, WEFT_SHAPE(2), (float[]){1, 2});
        weft_buffer *y = weft_buffer_new(own, WEFT_F32, WEFT_SHAPE(2), NULL);
        weft_buffer *view = weft_buffer_slice(y, 0, 1, -1, -1);
        OK(weft_launch(weft_kernel_get(module, "axpy"), y, x, 3));
        for (const char *step = orders[i]; *step; step++) {
            weft_close(*step == 'd' ? own : NULL);
            weft_module_free(*step == 'm' ? module : NULL);
            weft_buffer_free(*step == 'b' ? x : NULL);
            weft_buffer_free(*step == 'b' ? y : NULL);
        }
        HOLDS(view, float, 6, 3);
        weft_buffer_free(view);
    }
}

Test(devices, several_are_open_at_once)
{
    weft_device *other = weft_open("cpu");
    cr_assert(axpy_works(other) && axpy_works(device), "%s", weft_error());
    weft_buffer *here = buffer_of(WEFT_F32, WEFT_SHAPE(1), NULL);
    weft_buffer *there = keep(weft_buffer_new(other, WEFT_F32, WEFT_SHAPE(1), NULL));
    weft_close(other);
    REFUSED(weft_launch(kernel_of(axpy_source), here, there, 1),
            "axpy: x was given a buffer of another device");
}

Test(devices, auto_loads_no_software_driver_where_there_is_no_gpu)
{
    if (!access("/dev/dri", F_OK) || !access("/dev/nvidiactl", F_OK) || !access("/dev/dxg", F_OK))
        skip("there may be a GPU");
    if (strcmp(weft_device_describe(device)->backend, "cpu") != 0)
        skip("the suite's own device may have loaded one");
    weft_close(weft_open("auto"));
    cr_assert(!dlopen("libvulkan.so.1", RTLD_NOW | RTLD_NOLOAD));
    cr_assert(!dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_NOLOAD));
}
