/* The device is lost at each submission of a program in turn. The program goes on whatever its
 * calls return, as a thread would that another had not told. */
#include "../api/support.h"
#include "doom.h"
#include "rations.h"

static void open_if_it_can_be_lost(void)
{
    open_device();
    if (is_on("cpu") || is_on("check"))
        skip("the host is never lost");
}

/* `device` is a neighbour, which has no work under way while the driver fails. */
TestSuite(loss, .init = open_if_it_can_be_lost, .fini = close_device, .timeout = 600);

static const char source[] = "@kernel void count(int y[n], int at) @ndrange(1) { y[at] += 1; }"
                             "@kernel void relay(int y[n]) @ndrange(1) { @launch count(y, 0); }";

static struct program {
    weft_device *device, *host;
    weft_module *module;
    weft_buffer *counter, *copy;
    weft_stream *side;
    weft_recording *two_counts;
    int *pinned;
    int count, submissions;
} p;

static void note(weft_status status)
{
    if (!status)
        return;
    cr_assert(doom_has_struck(), "%s", weft_error());
    cr_assert(status == WEFT_ERROR_KERNEL || status == WEFT_ERROR_SYSTEM, "%s", weft_error());
    SAYS("is lost");
}

static void expect_count_unless(weft_status status, const int *found, int line)
{
    note(status);
    cr_assert(status || *found == p.count, "lost after %d submissions, line %d gave %d for %d",
              p.submissions, line, *found, p.count);
}

static void read_counter(const weft_buffer *counter, int line)
{
    int found = -1;
    expect_count_unless(weft_read(counter, &found, sizeof found), &found, line);
}

static void count(void)
{
    note(weft_launch(weft_kernel_get(p.module, "count"), p.counter, 0));
    p.count++;
}

static void set_up(void)
{
    p.device = weft_open(NULL);
    p.host = weft_open("check");
    p.module = weft_compile(p.device, "test.weft", source, NULL);
    p.counter = weft_buffer_new(p.device, WEFT_I32, WEFT_SHAPE(1), NULL);
    p.copy = weft_buffer_new(p.host, WEFT_I32, WEFT_SHAPE(1), NULL);
    p.side = weft_stream_new(p.device);
    p.pinned = weft_pinned_new(p.device, sizeof(int));
    OK(weft_record_begin(p.device));
    count();
    count();
    p.two_counts = weft_record_end(p.device);
    cr_assert(p.copy && p.side && p.pinned && p.two_counts, "%s", weft_error());
    OK(weft_wait(p.device));
    p.count = 0;
}

static void read_by_event(void)
{
    weft_status status = weft_read_async(p.counter, p.pinned, sizeof(int));
    weft_event *event = weft_event_new(p.device);
    expect_count_unless(status ? status : weft_event_wait(event), p.pinned, __LINE__);
    weft_event_free(event);
}

static void run(void)
{
    weft_stream *own = weft_stream_current(p.device);
    count();
    count();
    read_counter(p.counter, __LINE__);
    read_counter(p.counter, __LINE__);
    count();
    OK(weft_stream_use(p.side));
    count();
    read_counter(p.counter, __LINE__);
    note(weft_replay(p.two_counts));
    p.count += 2;
    OK(weft_stream_use(own));
    read_by_event();
    note(weft_launch(weft_kernel_get(p.module, "relay"), p.counter));
    p.count++;
    count();
    weft_status status = weft_copy(p.copy, p.counter);
    note(status);
    if (!status)
        read_counter(p.copy, __LINE__);
}

static void expect_all_to_fail(void)
{
    int value = 0;
    for (int i = 0; i < 2; i++) {
        cr_assert(weft_wait(p.device), "lost after %d submissions", p.submissions);
        SAYS("is lost");
    }
    cr_assert(weft_read(p.counter, &value, sizeof value) && weft_fill(p.counter, 0));
    SAYS("is lost");
    GIVES_NULL(weft_buffer_new(p.device, WEFT_U8, WEFT_SHAPE(100 << 20), NULL), "is lost");
}

static void tear_down(void)
{
    weft_close(p.device);
    weft_close(p.host);
    weft_module_free(p.module);
    weft_pinned_free(p.pinned);
    weft_recording_free(p.two_counts);
    weft_stream_free(p.side);
    weft_buffer_free(p.counter);
    weft_buffer_free(p.copy);
}

/* Tells whether the program lasted long enough. */
static bool lose_after(enum doom manner, int submissions)
{
    p.submissions = submissions;
    set_up();
    doom_start(manner, submissions);
    run();
    bool was_lost = doom_has_struck(), recovers_first = submissions % 2;
    if (was_lost)
        expect_all_to_fail();
    if (was_lost && recovers_first) {
        doom_end();
        expect_all_to_fail();
    }
    tear_down();
    doom_end();
    return was_lost;
}

static void lose_at_each_submission(enum doom manner)
{
    cr_assert(axpy_works(device), "%s", weft_error());
    long blocks = blocks_held();
    int submissions = 0;
    while (lose_after(manner, submissions))
        submissions++;
    cr_assert(submissions >= 6, "only %d submissions were seen", submissions);
    cr_assert_eq(blocks_held(), blocks);
    cr_assert(axpy_works(device), "%s", weft_error());
}

Test(loss, when_the_driver_refuses_work)
{
    lose_at_each_submission(DOOM_REFUSES);
}

Test(loss, when_the_driver_drops_work)
{
    lose_at_each_submission(DOOM_DROPS);
}

Test(loss, when_the_driver_hardly_says_so)
{
    if (is_on("cuda"))
        skip("CUDA always says so");
    lose_at_each_submission(DOOM_HIDES);
}
