/* Long runs leave the process no larger. Each test warms up with a tenth of its steps, since
 * drivers fill their own pools, and then allows less than one small allocation for each step. */
#include "census.h"
#include "support.h"

#include <pthread.h>
#include <stdio.h>

SUITE(endurance);

enum {
    LAUNCHES = 1000 * 1000,
    CYCLES = 1000,
    CALLS = 20 * 1000,
    SMALLEST_ALLOCATION = 32,
    SPARE_RESIDENT_BYTES = 8 << 20,
    SPARE_THREADS = 8, /* one that has been joined may linger */
    SPARE_MAPPINGS = 64
};

static void expect_no_growth(struct census before, long spare_bytes)
{
    struct census now = census_take();
    long heap = now.heap_bytes - before.heap_bytes;
    long resident = now.resident_bytes - before.resident_bytes;
    cr_assert(heap <= spare_bytes, "the heap gained %ld bytes", heap);
    cr_assert(resident <= spare_bytes + SPARE_RESIDENT_BYTES, "%ld more bytes are resident",
              resident);
    cr_assert_leq(now.descriptors, before.descriptors);
    cr_assert_leq(now.threads, before.threads + SPARE_THREADS);
    cr_assert_leq(now.mappings, before.mappings + SPARE_MAPPINGS);
}

/* `step` runs `count` times in all. `spare_bytes` is what the heap may gain. */
static void expect_flat(void (*step)(int), int count, long spare_bytes)
{
    int done = 0;
    while (done < count / 10)
        step(done++);
    OK(weft_wait(device));
    struct census before = census_take();
    while (done < count) {
        step(done++);
        if (done % (count / 10) == 0)
            expect_no_growth(before, spare_bytes);
    }
}

static weft_module *module;
static weft_kernel *count;
static weft_buffer *counter;

static void prepare_counter(void)
{
    module = module_of("@kernel void count(int y[n], int at) @ndrange(1) { y[at] += 1; }"
                       "@kernel void halve<T>(T y[n]) @ndrange(1) { y[0] >>= 1; }"
                       "int either(int a, int b) { return a | b; }");
    count = weft_kernel_get(module, "count");
    counter = buffer_of(WEFT_I32, WEFT_SHAPE(1), NULL);
}

/* Criterion's assertions are too slow for a million. */
static void must(weft_status status)
{
    if (status)
        cr_assert_fail("%s", weft_error());
}

static void launch(int step)
{
    (void)step;
    must(weft_launch(count, counter, 0));
}

/* The census is taken while work is still queued. */
Test(endurance, a_million_launches_with_no_wait)
{
    prepare_counter();
    expect_flat(launch, LAUNCHES, 8L * LAUNCHES);
    HOLDS(counter, int, LAUNCHES);
}

static void launch_and_sometimes_wait(int step)
{
    launch(step);
    if (step % 20 == 19)
        must(weft_wait(device));
}

Test(endurance, a_million_launches_between_waits)
{
    prepare_counter();
    expect_flat(launch_and_sometimes_wait, LAUNCHES, LAUNCHES / 20 * SMALLEST_ALLOCATION / 2);
    HOLDS(counter, int, LAUNCHES);
}

static weft_stream *side;
static weft_buffer *total;

/* NVIDIA's Vulkan takes 64 KiB for the first event in each of a stream's command pools, which Weft
 * replaces now and then. So every census is taken when each pool has had one. */
static void put_an_event_in_every_pool(void)
{
    for (int i = 0; i < 64; i++)
        weft_event_free(weft_event_new(device));
}

static void make_and_free_handles(int step)
{
    weft_stream *own = weft_stream_current(device);
    weft_buffer *scratch = weft_buffer_new(device, WEFT_I32, WEFT_SHAPE(100), NULL);
    weft_buffer *part = weft_buffer_slice(scratch, 0, 0, 64, 1);
    must(weft_launch(weft_kernel_get(module, "count"), scratch, step % 64));
    weft_event *event = weft_event_new(device);
    must(weft_stream_use(side));
    must(weft_follow(device, event));
    must(weft_reduce(total, part, weft_operator_get(module, "either", WEFT_ARG(0))));
    must(weft_stream_use(own));
    weft_event_free(event);
    weft_buffer_free(scratch);
    weft_buffer_free(part);
    if ((step + 1) % (CALLS / 10) == 0)
        put_an_event_in_every_pool();
    if (step % 20 == 19)
        must(weft_wait(device));
}

Test(endurance, buffers_events_and_operators_come_and_go)
{
    prepare_counter();
    total = buffer_of(WEFT_I32, WEFT_SHAPE(), NULL);
    side = weft_stream_new(device);
    expect_flat(make_and_free_handles, CALLS, CALLS * SMALLEST_ALLOCATION / 2);
    weft_stream_free(side);
    HOLDS(total, int, 1);
}

static weft_buffer *floats;

static void make_mistakes(int step)
{
    (void)step;
    if (weft_kernel_get(module, "absent") || weft_kernel_get(module, "halve<1>") ||
        weft_type_get(module, "Absent", 0) || weft_operator_get(module, "absent", WEFT_ARG(0)) ||
        !weft_launch(weft_kernel_get(module, "halve"), floats) ||
        !weft_reduce(floats, floats, WEFT_SUM) ||
        !(weft_launch(count, counter, 1) || weft_wait(device)))
        cr_assert_fail("a mistake went through");
}

Test(endurance, the_same_mistakes_again_and_again)
{
    prepare_counter();
    floats = buffer_of(WEFT_F32, WEFT_SHAPE(1), NULL);
    expect_flat(make_mistakes, CALLS, CALLS * SMALLEST_ALLOCATION / 2);
    SAYS("index 1 is out of range for y");
}

static void *use_device_once(void *unused)
{
    (void)unused;
    weft_device *own = weft_open(NULL);
    weft_stream *stream = weft_stream_new(own);
    bool works = !weft_stream_use(stream) && axpy_works(own);
    weft_stream_free(stream);
    weft_close(own);
    if (!works)
        fprintf(stderr, "%s\n", weft_error());
    return works ? device : NULL;
}

static void open_and_close(int step)
{
    (void)step;
    pthread_t thread;
    void *works = NULL;
    cr_assert(!pthread_create(&thread, NULL, use_device_once, NULL));
    cr_assert(!pthread_join(thread, &works) && works);
}

/* The suite's own device stays open, which spares a GPU's driver a thousand starts. */
Test(endurance, a_thousand_devices_each_on_a_thread_of_its_own)
{
    /* PoCL 3.1 keeps about 600 bytes of each cycle. NVIDIA's driver 580 keeps 288 on CUDA, and
     * about 630 for each VkDevice that it makes. */
    bool driver_keeps_some = is_on("opencl") || weft_device_describe(device)->is_gpu;
    expect_flat(open_and_close, CYCLES, CYCLES * (driver_keeps_some ? 1024L : 128L));
}
