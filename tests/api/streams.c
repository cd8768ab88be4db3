/* Streams, events, pinned memory, and copies between devices. */
#include "support.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

SUITE(streams);

static const char stray_source[] = "@kernel void stray(int x[n], int i) @ndrange(1) { x[i] = 1; }";

static weft_stream *use_new_stream(void)
{
    weft_stream *stream = weft_stream_new(device);
    OK(weft_stream_use(stream));
    return stream;
}

Test(streams, work_on_one_buffer_keeps_the_order_of_the_calls)
{
    weft_buffer *x = counting(WEFT_SHAPE(3)), *y = buffer_of(WEFT_I32, WEFT_SHAPE(3), NULL);
    weft_stream *own = weft_stream_current(device), *first = use_new_stream();
    cr_assert(weft_stream_current(device) == first);
    OK(double_slowly(x));
    weft_stream *second = use_new_stream();
    OK(double_slowly(x));
    OK(weft_copy(y, x));
    OK(weft_stream_use(own));
    OK(weft_fill(x, 9));
    HOLDS(y, int, 3, 7, 11);
    OK(weft_stream_use(first));
    HOLDS(x, int, 9, 9, 9);
    weft_stream_free(first);
    cr_assert(weft_stream_current(device) == own);
    weft_stream_free(second);
}

Test(streams, freed_memory_is_not_reused_before_its_work_ends)
{
    weft_stream *own = weft_stream_current(device), *side = use_new_stream();
    weft_buffer *old = weft_buffer_new(device, WEFT_I32, WEFT_SHAPE(3), NULL);
    OK(double_slowly(old));
    weft_buffer_free(old);
    OK(weft_stream_use(own));
    weft_buffer *fresh = buffer_of(WEFT_I32, WEFT_SHAPE(3), (int[]){4, 5, 6});
    OK(weft_wait(device));
    HOLDS(fresh, int, 4, 5, 6);
    weft_stream_free(side);
}

Test(streams, a_fault_is_reported_by_a_read_that_depends_on_it)
{
    weft_buffer *x = counting(WEFT_SHAPE(3));
    weft_stream *own = weft_stream_current(device), *side = use_new_stream();
    OK(weft_launch(kernel_of(stray_source), x, 3));
    OK(weft_stream_use(own));
    int values[3];
    FAILS(weft_read(x, values, sizeof values), WEFT_ERROR_KERNEL, "index 3 is out of range");
    OK(weft_wait(device));
    OK(weft_stream_use(side));
    OK(weft_launch(kernel_of(stray_source), x, 4));
    weft_stream_free(side);
    FAILS(weft_wait(device), WEFT_ERROR_KERNEL, "index 4 is out of range");
}

Test(streams, a_fault_is_not_hidden_by_freeing_a_stream_in_between)
{
    weft_buffer *x = counting(WEFT_SHAPE(3)), *y = counting(WEFT_SHAPE(3));
    weft_stream *first = use_new_stream();
    OK(weft_launch(kernel_of(stray_source), x, 3));
    weft_stream *second = use_new_stream();
    OK(weft_copy(y, x));
    weft_stream_free(second);
    FAILS(weft_read(y, (int[3]){0}, 3 * sizeof(int)), WEFT_ERROR_KERNEL, "index 3");
    weft_stream_free(first);
    OK(weft_wait(device));
}

static void *settle_and_wait(void *unused)
{
    weft_pinned_free(weft_pinned_new(device, 1));
    return weft_stream_wait(weft_stream_current(device)) == WEFT_ERROR_KERNEL ? device : unused;
}

Test(streams, another_thread_cannot_take_a_fault_away)
{
    weft_buffer *x = counting(WEFT_SHAPE(3));
    weft_stream *side = use_new_stream();
    OK(weft_launch(kernel_of(stray_source), x, 3));
    pthread_t thread;
    void *was_told;
    cr_assert(!pthread_create(&thread, NULL, settle_and_wait, NULL));
    cr_assert(!pthread_join(thread, &was_told) && was_told);
    FAILS(weft_stream_wait(side), WEFT_ERROR_KERNEL, "index 3");
    OK(weft_wait(device));
    weft_stream_free(side);
}

Test(streams, their_number_is_limited_and_slots_come_back)
{
    weft_stream *streams[63];
    for (int i = 0; i < 63; i++)
        cr_assert(streams[i] = weft_stream_new(device), "%s", weft_error());
    GIVES_NULL(weft_stream_new(device), "at most 64 streams");
    weft_stream_free(streams[7]);
    cr_assert(streams[7] = weft_stream_new(device), "%s", weft_error());
    for (int i = 0; i < 63; i++)
        weft_stream_free(streams[i]);
}

static void *work_on_own_stream(void *on)
{
    weft_stream *stream = weft_stream_new(on);
    bool works = !weft_stream_use(stream);
    for (int round = 0; round < 3; round++)
        works = works && axpy_works(on);
    weft_stream_free(stream);
    return works ? on : NULL;
}

Test(streams, each_thread_has_its_own_current_one)
{
    weft_stream *own = weft_stream_current(device);
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        cr_assert(!pthread_create(&threads[i], NULL, work_on_own_stream, device));
    cr_assert(axpy_works(device) && weft_stream_current(device) == own, "%s", weft_error());
    for (int i = 0; i < 4; i++) {
        void *result;
        cr_assert(!pthread_join(threads[i], &result) && result);
    }
}

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* The device's time lies within the host's, and a kernel takes some. */
Test(streams, events_time_the_work_between_them)
{
    weft_buffer *x = counting(WEFT_SHAPE(3));
    OK(double_slowly(x));
    double before = seconds_now(), seconds = 0, backwards = 0;
    weft_event *start = weft_event_new(device);
    OK(double_slowly(x));
    weft_event *stop = weft_event_new(device);
    OK(weft_event_elapsed(start, stop, &seconds));
    cr_assert(seconds > 1e-5 && seconds <= seconds_now() - before, "%g s", seconds);
    OK(weft_event_elapsed(stop, start, &backwards));
    cr_assert(backwards < 0);
    HOLDS(x, int, 3, 7, 11);
    weft_event_free(start);
    weft_event_free(stop);
}

/* Weft does not track host memory, so only the event puts the two copies in order. */
Test(streams, a_stream_follows_an_event)
{
    int *host = weft_pinned_new(device, 3 * sizeof(int));
    weft_buffer *x = counting(WEFT_SHAPE(3)), *y = buffer_of(WEFT_I32, WEFT_SHAPE(3), NULL);
    weft_stream *own = weft_stream_current(device), *side = use_new_stream();
    OK(weft_wait(device));
    OK(double_slowly(x));
    OK(weft_read_async(x, host, 3 * sizeof(int)));
    weft_event *arrived = weft_event_new(device);
    OK(weft_stream_use(own));
    OK(weft_follow(device, arrived));
    OK(weft_write_async(y, host, 3 * sizeof(int)));
    weft_stream_free(side);
    weft_event_free(arrived);
    HOLDS(y, int, 1, 3, 5);
    weft_pinned_free(host);
}

Test(streams, queued_copies_take_any_view_and_any_part_of_a_block)
{
    int *host = weft_pinned_new(device, 8 * sizeof(int));
    cr_assert(host, "%s", weft_error());
    weft_buffer *grid = counting(WEFT_SHAPE(2, 3)), *column = keep(weft_buffer_at(grid, 1, 1));
    host[1] = 70, host[2] = 80;
    OK(weft_write_async(column, host + 1, 2 * sizeof(int)));
    OK(weft_read_async(keep(weft_buffer_permute(grid, WEFT_SHAPE(1, 0))), host + 2,
                       6 * sizeof(int)));
    weft_event *arrived = weft_event_new(device);
    OK(weft_event_wait(arrived));
    cr_assert_arr_eq(host + 2, ((int[]){0, 3, 70, 80, 2, 5}), 6 * sizeof(int));
    REFUSED(weft_read_async(grid, host + 3, 6 * sizeof(int)), "weft_pinned_new");
    REFUSED(weft_write_async(grid, (int[6]){0}, 6 * sizeof(int)), "weft_pinned_new");
    GIVES_NULL(weft_pinned_new(device, SIZE_MAX), "out of host memory");
    weft_event_free(arrived);
    weft_pinned_free(host);
}

Test(streams, all_may_outlive_their_device)
{
    weft_device *other = weft_open(NULL);
    weft_stream *stream = weft_stream_new(other);
    OK(weft_stream_use(stream));
    weft_event *event = weft_event_new(other);
    char *host = weft_pinned_new(other, 1);
    weft_close(other);
    *host = 1;
    OK(weft_stream_wait(stream));
    weft_stream_free(stream);
    OK(weft_follow(device, event));
    weft_event *here = weft_event_new(device);
    REFUSED(weft_event_elapsed(event, here, &(double){0}), "two devices");
    weft_event_free(here);
    weft_event_free(event);
    weft_pinned_free(host);
}

Test(streams, a_copy_crosses_devices_and_backends)
{
    for (const char *const *name = (const char *[]){"cpu", "", NULL}; *name; name++) {
        weft_device *other = weft_open(**name ? *name : NULL);
        weft_buffer *here = counting(WEFT_SHAPE(4));
        weft_buffer *there = keep(weft_buffer_new(other, WEFT_I32, WEFT_SHAPE(4), NULL));
        weft_close(other);
        OK(double_slowly(here));
        OK(weft_copy(there, here));
        HOLDS(there, int, 1, 3, 5, 7);
        OK(weft_copy(keep(weft_buffer_slice(here, 0, 3, -1, -1)), there));
        HOLDS(here, int, 7, 5, 3, 1);
        OK(weft_copy(keep(weft_buffer_slice(there, 0, 0, 4, 2)),
                     keep(weft_buffer_slice(here, 0, 0, 2, 1))));
        HOLDS(there, int, 7, 3, 5, 7);
    }
}
