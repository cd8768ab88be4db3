/* What is particular to OpenCL's driver. Each test has a process of its own. */
#include "backends/opencl/build_log.h"
#include "backends/opencl/device.h"
#include "runtime/backend.h"
#include "runtime/device.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <weft/weft.h>

extern const struct backend opencl_backend;

enum {
    MAX_BUFFERS = 64
};

static weft_device *open_opencl(void)
{
    weft_device *device = weft_open("opencl");
    cr_assert(device, "%s", weft_error());
    return device;
}

static weft_buffer *share_of_memory(weft_device *device, int divisor)
{
    int64_t bytes = weft_device_describe(device)->memory_bytes / divisor;
    return weft_buffer_new(device, WEFT_I32, WEFT_SHAPE(bytes / 4), NULL);
}

static int element(weft_buffer *buffer, int64_t index)
{
    int value = -1;
    weft_buffer *view = weft_buffer_at(buffer, 0, index);
    cr_assert(!weft_read(view, &value, sizeof value), "%s", weft_error());
    weft_buffer_free(view);
    return value;
}

Test(opencl, no_platform_names_a_package)
{
    char folder[] = "/tmp/weft-no-vendors-XXXXXX";
    cr_assert(mkdtemp(folder));
    setenv("OCL_ICD_VENDORS", folder, true);
    unsetenv("OCL_ICD_FILENAMES");
    weft_device *device = weft_open("opencl");
    rmdir(folder);
    cr_assert(!device && strstr(weft_error(), "pocl-opencl-icd"), "%s", weft_error());
}

Test(opencl, a_forked_child_is_refused)
{
    weft_device *device = open_opencl();
    pid_t child = fork();
    if (child == 0)
        _exit(weft_open("opencl") || !strstr(weft_error(), "after fork()"));
    int status = -1;
    cr_assert(waitpid(child, &status, 0) == child && status == 0);
    weft_close(device);
}

Test(opencl, memory_runs_out_at_once_and_comes_back)
{
    weft_device *device = open_opencl();
    weft_buffer *buffers[MAX_BUFFERS];
    int count = 0;
    while (count < MAX_BUFFERS && (buffers[count] = share_of_memory(device, 6)))
        count++;
    cr_assert(count >= 1 && count <= 6, "%d buffers", count);
    cr_assert(strstr(weft_error(), "out of memory"), "%s", weft_error());
    weft_buffer_free(buffers[0]);
    buffers[0] = share_of_memory(device, 7);
    for (int i = 0; i < count; i++) {
        cr_assert(element(buffers[i], 5) == 0);
        weft_buffer_free(buffers[i]);
    }
    weft_close(device);
}

/* Each buffer is too large to be kept for reuse, and the driver may repeat a freed one's handle. */
Test(opencl, a_launch_follows_a_replaced_buffer)
{
    weft_device *device = open_opencl();
    weft_module *module = weft_compile(
        device, "k.weft", "@kernel void k(int y[n], int x) @ndrange(1) { y[0] += x; }", NULL);
    weft_kernel *kernel = weft_kernel_get(module, "k");
    for (int round = 0; round < 4; round++) {
        weft_buffer *y = share_of_memory(device, 6);
        cr_assert(!weft_launch(kernel, y, 3) && !weft_launch(kernel, y, 3) &&
                      !weft_launch(kernel, y, round),
                  "%s", weft_error());
        cr_assert(element(y, 0) == 6 + round);
        weft_buffer_free(y);
    }
    weft_module_free(module);
    weft_close(device);
}

/* Behind the table, since the compiler refuses what is past the limit for every kernel. */
Test(opencl, a_group_that_the_driver_refuses_is_explained)
{
    const struct backend *cl = &opencl_backend;
    const struct plan plan = {.name = "k", .entry = "entry", .group_size = {128, 128, 1}};
    struct backend_device *device;
    struct backend_stream *stream;
    struct backend_program *program;
    struct binary binary;
    cr_assert(!cl->open(0, &device, &(struct device_info){0}) && !cl->stream_new(device, &stream) &&
                  !cl->build(device, &plan, "kernel void entry(void) {}", &binary) &&
                  !cl->load(device, &plan, NULL, &binary, &program),
              "%s", weft_error());
    cr_assert_eq(cl->launch(stream, program, &plan, NULL, &(struct dispatch){.groups = {1, 1, 1}}),
                 WEFT_ERROR_ARGUMENT, "%s", weft_error());
    cr_assert(strstr(weft_error(),
                     "'k' has groups of 16384 work-items, but this device's limit for it is "),
              "%s", weft_error());
    free(binary.bytes);
    cl->unload(device, program);
    cl->stream_free(stream);
    cl->close(device);
}

Test(opencl, works_in_the_users_context_queue_and_memory)
{
    struct opencl cl;
    cr_assert(!opencl_start(&cl), "%s", weft_error());
    cl_context context = cl.clCreateContext(NULL, 1, cl.devices, NULL, NULL, NULL);
    cl_command_queue queue = cl.clCreateCommandQueue(context, cl.devices[0], 0, NULL);
    int values[3] = {1, 2, 3};
    cl_mem memory = cl.clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);

    weft_device *apart = open_opencl();
    cr_assert(!weft_buffer_wrap(apart, WEFT_I32, WEFT_SHAPE(3), memory, NULL) &&
              strstr(weft_error(), "weft_device_wrap"));
    cr_assert(!weft_stream_wrap(apart, queue) && strstr(weft_error(), "weft_device_wrap"));
    weft_close(apart);

    weft_device *device = weft_device_wrap("opencl", context, cl.devices[0]);
    weft_stream *stream = weft_stream_wrap(device, queue);
    weft_buffer *x = weft_buffer_wrap(device, WEFT_I32, WEFT_SHAPE(3), memory, NULL);
    weft_module *module = weft_compile(
        device, "k.weft", "@kernel void k(int x[n]) @ndrange(n) { x[@index(global)] *= 5; }", NULL);
    cr_assert(!weft_stream_use(stream) && !weft_launch(weft_kernel_get(module, "k"), x), "%s",
              weft_error());
    cr_assert(
        !cl.clEnqueueReadBuffer(queue, memory, true, 0, sizeof values, values, 0, NULL, NULL));
    cr_assert_arr_eq(values, ((int[]){5, 10, 15}), sizeof values);

    weft_event *event = weft_event_new(device);
    cr_assert(weft_event_elapsed(event, event, &(double){0}) &&
                  strstr(weft_error(), "CL_QUEUE_PROFILING_ENABLE"),
              "%s", weft_error());
    weft_event_free(event);
    weft_module_free(module);
    weft_buffer_free(x);
    weft_stream_free(stream);
    weft_close(device);
    cr_assert(!cl.clReleaseMemObject(memory) && !cl.clReleaseCommandQueue(queue) &&
              !cl.clReleaseContext(context));
}

Test(opencl, messages_about_generated_lines_name_the_users)
{
    const char *source = "prelude\n"
                         "#line 3 \"\\303\\2511 \\\"%s\\\\\\n.weft\"\n"
                         "third\n"
                         "fourth\n"
                         "#line 20\n"
                         "twentieth\n"
                         "#line 7 \"other.weft\"\n"
                         "seventh";
    const char *log = "<kernel>:1:2: a\n"
                      "<kernel>:4:9: b\n"
                      "    fourth <kernel>:4\n"
                      "<kernel>:6:1: c\n"
                      "<kernel>:8:1: d";
    cr_assert_eq(opencl_report_build(log, source), WEFT_ERROR_SYSTEM);
    cr_assert_str_eq(strchr(weft_error(), '\n') + 1, "<kernel>:1:2: a\n"
                                                     "é1 \"%s\\\n.weft:4:9: b\n"
                                                     "    fourth <kernel>:4\n"
                                                     "é1 \"%s\\\n.weft:20:1: c\n"
                                                     "other.weft:7:1: d");
}

static __typeof__(clGetEventProfilingInfo) *real_stamp;

/* By up to 6 ms, and by the same whenever one event is asked. */
static cl_int stamp_late(cl_event event, cl_profiling_info name, size_t size, void *value,
                         size_t *size_out)
{
    cl_int result = real_stamp(event, name, size, value, size_out);
    *(cl_ulong *)value += *(cl_ulong *)value % 7 * 1000000;
    return result;
}

static double number_after(const char *key, const char *line)
{
    return strtod(strstr(line, key) + strlen(key), NULL);
}

Test(opencl, late_stamps_leave_a_trace_in_order)
{
    enum {
        FILLS = 40
    };
    char path[] = "/tmp/weft-trace-XXXXXX", line[512];
    FILE *trace = fdopen(mkstemp(path), "r");
    cr_assert(trace && !setenv("WEFT_TRACE", path, true));
    weft_device *device = open_opencl();
    unlink(path);
    real_stamp = device->native->cl.clGetEventProfilingInfo;
    device->native->cl.clGetEventProfilingInfo = stamp_late;
    usleep(20000); /* so that no time is shifted to before the trace began */
    weft_buffer *x = weft_buffer_new(device, WEFT_I32, WEFT_SHAPE(4), NULL);
    for (int i = 0; i < FILLS; i++)
        cr_assert(!weft_fill(x, i), "%s", weft_error());
    weft_buffer_free(x);
    weft_close(device);
    int fills = 0;
    for (double end = 0; fgets(line, sizeof line, trace);) {
        if (!strstr(line, "\"cat\":\"fill\""))
            continue;
        double start = number_after("\"ts\":", line);
        cr_assert(start > end - 1, "fill %d starts %g us early", fills, end - start);
        end = start + number_after("\"dur\":", line);
        fills++;
    }
    fclose(trace);
    cr_assert_geq(fills, FILLS);
}
