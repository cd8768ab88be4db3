#include "support.h"

#include <unistd.h>

SUITE(recordings);

static const char add_source[] =
    "@kernel void add(int x[n], int step) @ndrange(n) { x[@index(global)] += step; }";

static weft_recording *end(void)
{
    weft_recording *recording = weft_record_end(device);
    cr_assert(recording, "%s", weft_error());
    return recording;
}

Test(recordings, work_runs_at_each_replay_and_not_before)
{
    weft_kernel *add = kernel_of(add_source);
    weft_buffer *x = counting(WEFT_SHAPE(3)), *y = buffer_of(WEFT_I32, WEFT_SHAPE(3), NULL);
    weft_buffer *bytes = buffer_of(WEFT_U8, WEFT_SHAPE(11), NULL);
    weft_buffer *wide = buffer_of(WEFT_F64, WEFT_SHAPE(2), NULL);
    OK(weft_record_begin(device));
    for (int step = 1; step <= 300; step++)
        OK(weft_launch(add, x, step));
    OK(weft_copy(y, x));
    OK(weft_fill(keep(weft_buffer_slice(bytes, 0, 1, 10, 1)), 7));
    OK(weft_fill(wide, 0.1));
    weft_recording *recording = end();
    HOLDS(x, int, 0, 1, 2);
    OK(weft_replay(recording));
    OK(weft_launch(add, x, -45150));
    OK(weft_fill(bytes, 1));
    OK(weft_replay(recording));
    OK(weft_replay(recording));
    HOLDS(y, int, 90300, 90301, 90302);
    HOLDS(bytes, uint8_t, 1, 7, 7, 7, 7, 7, 7, 7, 7, 7, 1);
    HOLDS(wide, double, 0.1, 0.1);
    weft_recording_free(recording);
}

Test(recordings, large_values_are_kept_as_they_were)
{
    weft_kernel *pick = kernel_of("@kernel void pick(int x[n], int[400] table, int i) @ndrange(1) "
                                  "{ x[i] += table[399 - i]; }");
    weft_buffer *x = counting(WEFT_SHAPE(2));
    int table[400] = {[399] = 10};
    OK(weft_record_begin(device));
    OK(weft_launch(pick, x, WEFT_STRUCT(table), 0));
    table[399] = table[398] = 100;
    OK(weft_launch(pick, x, WEFT_STRUCT(table), 1));
    weft_recording *recording = end();
    OK(weft_replay(recording));
    OK(weft_replay(recording));
    HOLDS(x, int, 20, 201);
    weft_recording_free(recording);
}

Test(recordings, algorithms_start_afresh_at_each_replay)
{
    enum {
        COUNT = 20000
    };
    weft_buffer *x = buffer_of(WEFT_I32, WEFT_SHAPE(COUNT), NULL);
    weft_buffer *last = keep(weft_buffer_at(x, 0, COUNT - 1));
    OK(weft_record_begin(device));
    OK(weft_scan(x, x, WEFT_SUM));
    weft_recording *recording = end();
    for (int value = 1; value <= 3; value++) {
        OK(weft_fill(x, value));
        OK(weft_replay(recording));
        HOLDS(last, int, value *COUNT);
    }
    weft_recording_free(recording);
}

Test(recordings, keep_their_modules_and_buffers)
{
    weft_module *module = weft_compile(device, "add.weft", add_source, NULL);
    weft_buffer *x = counting(WEFT_SHAPE(3));
    OK(weft_record_begin(device));
    weft_buffer *source = weft_buffer_new(device, WEFT_I32, WEFT_SHAPE(3), (int[]){5, 6, 7});
    OK(weft_copy(x, source));
    OK(weft_launch(weft_kernel_get(module, "add"), x, 10));
    weft_buffer_free(source);
    weft_module_free(module);
    weft_recording *recording = end();
    buffer_of(WEFT_I32, WEFT_SHAPE(3), (int[]){-1, -1, -1});
    OK(weft_replay(recording));
    weft_recording_free(recording);
    HOLDS(x, int, 15, 16, 17);
}

Test(recordings, faults_and_prints_come_from_any_stream)
{
    weft_kernel *stray = kernel_of("@kernel void stray(int x[n]) @ndrange(1) { x[x[0]] = 5; }");
    weft_buffer *x = counting(WEFT_SHAPE(3));
    OK(weft_record_begin(device));
    OK(weft_launch(stray, x));
    weft_recording *recording = end();
    OK(weft_replay(recording));
    weft_stream *own = weft_stream_current(device), *side = weft_stream_new(device);
    OK(weft_stream_use(side));
    OK(weft_replay(recording));
    FAILS(weft_stream_wait(side), WEFT_ERROR_KERNEL, "index 5 is out of range");
    OK(weft_stream_use(own));
    /* This gives the stream another log. */
    capture_start(STDOUT_FILENO);
    OK(weft_launch(kernel_of("@kernel void say(void) @ndrange(1) { @print(\"hi\\n\"); }")));
    OK(weft_replay(recording));
    weft_status status = weft_wait(device);
    cr_assert_str_eq(capture_end(), "hi\n");
    FAILS(status, WEFT_ERROR_KERNEL, "index 5 is out of range");
    weft_stream_free(side);
    weft_recording_free(recording);
}

Test(recordings, what_cannot_be_recorded_is_refused)
{
    weft_buffer *x = counting(WEFT_SHAPE(1));
    int value = 0;
    GIVES_NULL(weft_record_end(device), "weft_record_begin first");
    OK(weft_record_begin(device));
    REFUSED(weft_record_begin(device), "cannot be recorded");
    REFUSED(weft_read(x, &value, sizeof value), "weft_read cannot be recorded");
    REFUSED(weft_write(x, &value, sizeof value), "weft_write cannot be recorded");
    REFUSED(weft_wait(device), "weft_wait cannot be recorded");
    GIVES_NULL(weft_event_new(device), "cannot be recorded");
    REFUSED(weft_launch(kernel_of(add_source), x), "takes 2 arguments");
    weft_recording *empty = end();
    OK(weft_replay(empty));
    HOLDS(x, int, 0);
    weft_recording_free(empty);
    /* Closing the device frees this one. */
    OK(weft_record_begin(device));
    OK(weft_fill(x, 1));
}
