#include "crowd.h"

#include "support.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    THREADS = 16,
    ROUNDS = 12,
    LENGTH = 24
};

static const char source[] =
    "struct Pair<T> { T a, b; };\n"
    "int either(int a, int b) { return a | b; }\n"
    "@kernel void add<T>(int y[n], T x) @ndrange(n) { y[@index(global)] += (int)x; }\n"
    "@kernel void tally(int y[n]) @ndrange(1) { y[0] += 1; }\n"
    "@kernel void relay(int y[n], int x) @ndrange(1) { @launch add(y, x); }\n"
    "@kernel void poke(int y[n], int at) @ndrange(1) { if (at < 0) @print(\"!\"); y[at] += 0; }\n"
    "@kernel void halve<T>(T y[n]) @ndrange(1) { y[0] >>= 1; }\n"
    "@einsum void squares(float total[], const float x[n]) { total = x[i] * x[i]; }\n";

static pthread_barrier_t barrier;
static weft_module *module;
static weft_buffer *shared;

/* Relaxed, so that the test itself puts no two threads in order. */
static atomic_int failures;

static bool expect(bool is_right, int line)
{
    if (!is_right && !atomic_fetch_add_explicit(&failures, 1, memory_order_relaxed))
        fprintf(stderr, "line %d went wrong; the last error is: %s\n", line, weft_error());
    return is_right;
}

#define EXPECT(condition) expect(condition, __LINE__)

/* What one thread has for itself. Every element of `own` should hold `value`. */
struct worker {
    pthread_t thread;
    int index, value;
    weft_buffer *own;
    void (*work)(struct worker *);
};

static weft_kernel *kernel(const char *name)
{
    return weft_kernel_get(module, name);
}

static bool holds(const weft_buffer *buffer, int value)
{
    int found[LENGTH];
    size_t bytes = weft_buffer_bytes(buffer);
    bool is_right = !weft_read(buffer, found, bytes);
    for (size_t i = 0; i < bytes / sizeof(int); i++)
        is_right = is_right && found[i] == value;
    return is_right;
}

static void launch_generics(struct worker *w)
{
    EXPECT(w->index % 2 ? !weft_launch(kernel("add"), w->own, 1)
                        : !weft_launch(kernel("add<float>"), w->own, 1.0F));
    EXPECT(!weft_launch(kernel("relay"), w->own, 2));
    w->value += 3;
}

static void use_views_and_types(struct worker *w)
{
    weft_type pair = weft_type_get(module, w->index % 2 ? "Pair<short>" : "Pair<u16>", 4);
    weft_buffer *pairs = weft_buffer_new(device, pair, WEFT_SHAPE(1 + w->index), NULL);
    weft_buffer *reversed = weft_buffer_slice(w->own, 0, LENGTH - 1, -1, -1);
    weft_buffer *part = weft_buffer_at(shared, 0, 0);
    EXPECT(holds(pairs, 0) && !weft_copy(w->own, reversed) && holds(reversed, w->value));
    weft_buffer_free(pairs);
    weft_buffer_free(reversed);
    weft_buffer_free(part);
}

static void replay(struct worker *w)
{
    EXPECT(!weft_record_begin(device) && !weft_launch(kernel("add"), w->own, 5));
    weft_recording *recording = weft_record_end(device);
    EXPECT(!weft_replay(recording) && !weft_replay(recording));
    weft_recording_free(recording);
    w->value += 10;
}

static void copy_through_another_stream(struct worker *w)
{
    double seconds;
    weft_stream *usual = weft_stream_current(device), *brief = weft_stream_new(device);
    int *pinned = weft_pinned_new(device, LENGTH * sizeof(int));
    weft_event *start = weft_event_new(device);
    EXPECT(!weft_stream_use(brief) && !weft_follow(device, start) &&
           !weft_read_async(w->own, pinned, LENGTH * sizeof(int)));
    weft_event *stop = weft_event_new(device);
    EXPECT(!weft_stream_use(usual));
    weft_stream_free(brief);
    EXPECT(!weft_event_elapsed(start, stop, &seconds) && pinned[LENGTH - 1] == w->value);
    weft_event_free(start);
    weft_event_free(stop);
    weft_pinned_free(pinned);
}

static void run_algorithms(struct worker *w)
{
    weft_buffer *total = weft_buffer_new(device, WEFT_I32, WEFT_SHAPE(), NULL);
    EXPECT(!weft_reduce(total, w->own, WEFT_SUM) && holds(total, LENGTH * w->value));
    EXPECT(!weft_reduce(total, w->own, weft_operator_get(module, "either", WEFT_ARG(0))) &&
           holds(total, w->value));
    weft_buffer *twice =
        weft_einsum(device, "y[i] = 2 * x[i]", (weft_operand[]){{"x", WEFT_ARG(w->own)}, {0}});
    EXPECT(holds(twice, 2 * w->value));
    weft_buffer_free(total);
    weft_buffer_free(twice);
}

/* Enough for the CPU to share it among its threads. */
static void fill_much(struct worker *w)
{
    enum {
        COUNT = 1 << 20
    };
    weft_buffer *large = weft_buffer_new(device, WEFT_I32, WEFT_SHAPE(COUNT), NULL);
    weft_buffer *last = weft_buffer_at(large, 0, COUNT - 1);
    EXPECT(!weft_fill(large, w->index) && holds(last, w->index));
    weft_buffer_free(large);
    weft_buffer_free(last);
}

static void make_mistakes(struct worker *w)
{
    char name[16];
    snprintf(name, sizeof name, "absent_%d", w->index);
    EXPECT(!kernel(name) && strstr(weft_error(), name));
    weft_buffer *floats = weft_buffer_new(device, WEFT_F32, WEFT_SHAPE(1), NULL);
    EXPECT(weft_launch(kernel("halve"), floats) == WEFT_ERROR_SOURCE);
    weft_buffer_free(floats);
}

static void compile_and_inspect(struct worker *w)
{
    weft_arg args[] = {WEFT_ARG(w->own), WEFT_ARG(1)};
    char *text = weft_emit(kernel("add"), "opencl", NULL, args, 2);
    EXPECT(text && strstr(text, "kernel") && weft_kernel_param(kernel("squares.grad"), 2));
    free(text);
    EXPECT(axpy_works(device));
}

static void do_a_bit_of_everything(struct worker *w)
{
    static void (*const jobs[])(struct worker *) = {launch_generics, use_views_and_types,
                                                    replay,          copy_through_another_stream,
                                                    run_algorithms,  make_mistakes};
    enum {
        JOBS = sizeof jobs / sizeof *jobs
    };
    /* Half share the device's own stream. */
    weft_stream *stream = w->index % 2 ? weft_stream_new(device) : weft_stream_current(device);
    EXPECT(!weft_stream_use(stream));
    compile_and_inspect(w);
    fill_much(w);
    for (int round = 0; round < ROUNDS; round++) {
        jobs[(w->index / 4 + round) % JOBS](w);
        EXPECT(!weft_launch(kernel("tally"), shared) && holds(w->own, w->value));
    }
    weft_stream_free(stream);
}

static void *start_worker(void *worker)
{
    struct worker *w = worker;
    w->own = device ? weft_buffer_new(device, WEFT_I32, WEFT_SHAPE(LENGTH), NULL) : NULL;
    pthread_barrier_wait(&barrier);
    w->work(w);
    weft_buffer_free(w->own);
    return NULL;
}

static bool run_workers(void (*work)(struct worker *))
{
    struct worker workers[THREADS];
    pthread_barrier_init(&barrier, NULL, THREADS);
    for (int i = 0; i < THREADS; i++) {
        workers[i] = (struct worker){.index = i, .work = work};
        if (pthread_create(&workers[i].thread, NULL, start_worker, &workers[i]))
            abort(); /* the others would wait for ever */
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(workers[i].thread, NULL);
    pthread_barrier_destroy(&barrier);
    return failures == 0;
}

static void open_with_module(void)
{
    device = weft_open(NULL);
    module = weft_compile(device, "test.weft", source, NULL);
}

static void close_with_module(void)
{
    weft_module_free(module);
    weft_close(device);
    device = NULL;
}

bool crowd_does_everything(void)
{
    open_with_module();
    shared = weft_buffer_new(device, WEFT_I32, WEFT_SHAPE(1), NULL);
    bool is_right = run_workers(do_a_bit_of_everything) && EXPECT(holds(shared, THREADS * ROUNDS));
    weft_buffer_free(shared);
    close_with_module();
    return is_right;
}

/* A wait may also be shown another stream's fault, but its own must come. */
static void fault(struct worker *w)
{
    weft_stream *stream = weft_stream_new(device);
    EXPECT(!weft_stream_use(stream));
    for (int round = 0; round < ROUNDS; round++) {
        EXPECT(!weft_launch(kernel("poke"), w->own, LENGTH + w->index));
        EXPECT(weft_stream_wait(stream) == WEFT_ERROR_KERNEL &&
               strstr(weft_error(), "out of range"));
    }
    weft_stream_free(stream);
}

bool crowd_learns_of_faults(void)
{
    open_with_module();
    bool is_right = run_workers(fault);
    close_with_module();
    return is_right;
}

static weft_stream *common_stream;
static weft_recording *common_recording;
static weft_buffer *views[THREADS];
static weft_event *events[THREADS];

/* Any thread may be the one that ends the device. Half end with the common stream as current. */
static void replay_and_free(struct worker *w)
{
    EXPECT(w->index % 2 || !weft_stream_use(common_stream));
    EXPECT(!weft_replay(common_recording));
    events[w->index] = weft_event_new(device);
    pthread_barrier_wait(&barrier);
    EXPECT(holds(views[w->index], THREADS));
    pthread_barrier_wait(&barrier);
    if (w->index == 0)
        weft_close(device);
    if (w->index == 1)
        weft_module_free(module);
    if (w->index == 2)
        weft_recording_free(common_recording);
    if (w->index == 3)
        weft_stream_free(common_stream);
    EXPECT(!weft_fill(views[w->index], 0) && !weft_event_wait(events[THREADS - 1 - w->index]));
    weft_event_free(events[THREADS - 1 - w->index]);
    weft_buffer_free(views[w->index]);
}

bool crowd_frees_in_any_order(void)
{
    open_with_module();
    weft_buffer *counter = weft_buffer_new(device, WEFT_I32, WEFT_SHAPE(1), NULL);
    for (int i = 0; i < THREADS; i++)
        views[i] = weft_buffer_at(counter, 0, 0);
    common_stream = weft_stream_new(device);
    EXPECT(!weft_record_begin(device) && !weft_launch(kernel("tally"), counter));
    common_recording = weft_record_end(device);
    weft_buffer_free(counter);
    bool is_right = run_workers(replay_and_free);
    device = NULL;
    return is_right;
}

static void open_another(struct worker *w)
{
    (void)w;
    weft_device *own = weft_open(NULL);
    EXPECT(axpy_works(own));
    weft_close(own);
}

bool crowd_opens_devices(void)
{
    return run_workers(open_another);
}
