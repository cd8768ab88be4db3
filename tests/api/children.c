/* Kernels that launch kernels, as the host sees them. */
#include "support.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

SUITE(children);

/* Only the last generation touches the buffers. */
static const char relay_source[] =
    "@kernel void relay(int y[n], const int x[n], int left) @ndrange(1) {\n"
    "    if (left > 0) @launch relay(y, x, left - 1);\n"
    "    else @launch add(y, x);\n"
    "}\n"
    "@kernel void add(int y[n], const int x[n]) @ndrange(n) {\n"
    "    y[@index(global)] += x[@index(global)];\n"
    "}\n";

static const char rows_source[] =
    "@kernel void rows(int y[m, n], const int x[m, n]) @ndrange(m) {\n"
    "    long i = @index(global);\n"
    "    @launch row(y[i, 1:], x[i, :n - 1]);\n"
    "}\n"
    "@kernel void row(int y[n], const int x[n]) @ndrange(n) {\n"
    "    y[@index(global)] = 100 + x[@index(global)];\n"
    "}\n";

static weft_buffer *zeros(weft_shape shape)
{
    return buffer_of(WEFT_I32, shape, NULL);
}

Test(children, run_between_the_launches_around_their_parent)
{
    weft_kernel *relay = kernel_of(relay_source);
    weft_buffer *x = counting(WEFT_SHAPE(3)), *y = zeros(WEFT_SHAPE(3));
    OK(double_slowly(x));
    OK(weft_launch(relay, y, x, 3));
    OK(double_slowly(y));
    OK(weft_launch(relay, y, x, 0));
    OK(weft_fill(x, 0));
    HOLDS(y, int, 4, 10, 16);
}

Test(children, keep_the_order_of_other_streams_on_buffers_that_only_they_use)
{
    weft_kernel *relay = kernel_of(relay_source);
    weft_buffer *x = counting(WEFT_SHAPE(3)), *y = zeros(WEFT_SHAPE(3));
    /* Compiling would give the other stream time to end. */
    OK(weft_launch(relay, y, x, 2));
    weft_stream *own = weft_stream_current(device), *side = weft_stream_new(device);
    OK(double_slowly(x));
    OK(weft_stream_use(side));
    OK(weft_launch(relay, y, x, 2));
    OK(weft_stream_use(own));
    OK(weft_fill(x, 0));
    OK(double_slowly(y));
    HOLDS(y, int, 3, 9, 15);
    weft_stream_free(side);
}

struct worker {
    weft_kernel *relay;
    weft_buffer *y, *x;
    bool failed;
};

static void *relay_often(void *context)
{
    struct worker *worker = context;
    weft_stream *stream = weft_stream_new(device);
    worker->failed = weft_stream_use(stream);
    for (int left = 0; left < 10; left++)
        worker->failed |= weft_launch(worker->relay, worker->y, worker->x, left) != WEFT_OK;
    weft_stream_free(stream);
    return NULL;
}

Test(children, of_two_threads_stay_apart)
{
    weft_kernel *relay = kernel_of(relay_source);
    struct worker ours = {relay, zeros(WEFT_SHAPE(2)), counting(WEFT_SHAPE(2))};
    struct worker theirs = {relay, counting(WEFT_SHAPE(3)), counting(WEFT_SHAPE(3))};
    pthread_t thread;
    cr_assert(!pthread_create(&thread, NULL, relay_often, &theirs));
    relay_often(&ours);
    pthread_join(thread, NULL);
    cr_assert(!ours.failed && !theirs.failed);
    HOLDS(ours.y, int, 0, 10);
    HOLDS(theirs.y, int, 0, 11, 22);
}

Test(children, past_the_last_generation_do_not_run_then_or_later)
{
    weft_kernel *relay = kernel_of(relay_source);
    weft_buffer *x = counting(WEFT_SHAPE(3)), *y = zeros(WEFT_SHAPE(3));
    OK(weft_launch(relay, y, x, 1000));
    FAILS(weft_wait(device), WEFT_ERROR_KERNEL, "more than 1000 generations");
    HOLDS(y, int, 0, 0, 0);
    OK(weft_launch(relay, y, x, 1));
    HOLDS(y, int, 0, 1, 2);
}

Test(children, too_many_or_too_large_leave_the_device_usable)
{
    weft_kernel *flood =
        kernel_of("@kernel void flood(int count[], long n, long items) @ndrange(n) {"
                  "    @launch tally(count, (long[250]){1}) @ndrange(items); }"
                  "@kernel void tally(int count[], long[250] steps) {"
                  "    atomic_add(count[], (int)steps[0]); }");
    weft_buffer *count = zeros(WEFT_SHAPE());
    OK(weft_launch(flood, count, 17000, 1));
    FAILS(weft_wait(device), WEFT_ERROR_KERNEL, "too many pending launches");
    OK(weft_launch(flood, count, 1, INT64_C(1) << 40));
    FAILS(weft_wait(device), WEFT_ERROR_KERNEL, "too many work-items");
    HOLDS(count, int, 0);
    OK(weft_launch(flood, count, 5, 3));
    HOLDS(count, int, 15);
    cr_assert(axpy_works(device));
}

Test(children, whose_extents_disagree_do_not_run)
{
    weft_kernel *parent = kernel_of("@kernel void parent(int y[m, 4]) @ndrange(m) {"
                                    "    long i = @index(global);"
                                    "    @launch pair(y[i, :2], y[i, 2:3 + i]); }"
                                    "@kernel void pair(int a[n], int b[n]) @ndrange(1) {"
                                    "    a[0] = b[0] = 7; }");
    weft_buffer *y = zeros(WEFT_SHAPE(2, 4));
    OK(weft_launch(parent, y));
    FAILS(weft_wait(device), WEFT_ERROR_KERNEL, "in work-item 0 of parent");
    HOLDS(y, int, 0, 0, 0, 0, 7, 0, 7, 0);
}

Test(children, cannot_be_recorded)
{
    weft_kernel *relay = kernel_of(relay_source);
    weft_buffer *x = counting(WEFT_SHAPE(3)), *y = zeros(WEFT_SHAPE(3));
    OK(weft_record_begin(device));
    REFUSED(weft_launch(relay, y, x, 0), "relay has an @launch, so it cannot be recorded");
    OK(weft_fill(x, 5));
    weft_recording *rest = weft_record_end(device);
    OK(weft_replay(rest));
    weft_recording_free(rest);
    HOLDS(y, int, 0, 0, 0);
    OK(weft_launch(relay, y, x, 0));
    HOLDS(y, int, 5, 5, 5);
}

Test(children, follow_the_strides_of_each_launch)
{
    weft_kernel *rows = kernel_of(rows_source);
    weft_buffer *y = zeros(WEFT_SHAPE(2, 3));
    OK(weft_launch(rows, y, counting(WEFT_SHAPE(2, 3))));
    HOLDS(y, int, 0, 100, 101, 0, 103, 104);
    weft_buffer *turned = keep(weft_buffer_permute(counting(WEFT_SHAPE(3, 2)), WEFT_SHAPE(1, 0)));
    OK(weft_launch(rows, y, turned));
    HOLDS(y, int, 0, 100, 102, 0, 101, 103);

    weft_buffer *wide = zeros(WEFT_SHAPE(2, 6));
    weft_buffer *backwards = keep(weft_buffer_slice(counting(WEFT_SHAPE(2, 3)), 1, 2, -1, -1));
    OK(weft_launch(rows, keep(weft_buffer_slice(wide, 1, 1, 6, 2)), backwards));
    HOLDS(wide, int, 0, 0, 0, 102, 0, 101, 0, 0, 0, 105, 0, 104);
}

static int dispatches_in(const char *trace_path, const char *kernel)
{
    static char text[1 << 16];
    FILE *file = fopen(trace_path, "r");
    cr_assert(file);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    char event[64];
    snprintf(event, sizeof event, "\"cat\":\"launch\",\"name\":\"%s\"", kernel);
    return count_of(event, text);
}

Test(children, of_one_kind_share_a_dispatch)
{
    const char *path = scratch_path("trace.json");
    setenv("WEFT_TRACE", path, true);
    weft_close(device);
    open_device();
    weft_buffer *y = zeros(WEFT_SHAPE(3000, 3));
    OK(weft_launch(kernel_of(rows_source), y, counting(WEFT_SHAPE(3000, 3))));
    HOLDS(keep(weft_buffer_at(y, 0, 2999)), int, 0, 9097, 9098);
    OK(weft_wait(device));
    cr_assert_eq(dispatches_in(path, "rows"), 1);
    cr_assert_eq(dispatches_in(path, "row"), 1);
}
