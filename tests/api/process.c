/* Living in another's process: threads, forks and floating-point modes. */
#include "support.h"

#include <fenv.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

SUITE(process);

enum {
    THREADS = 4,
    ROUNDS = 200
};

static pthread_barrier_t barrier;
static atomic_int failures;
static weft_module *shared_module;
static weft_buffer *shared_buffer;

static void run_threads(void *(*work)(void *))
{
    pthread_t threads[THREADS];
    pthread_barrier_init(&barrier, NULL, THREADS);
    for (intptr_t i = 0; i < THREADS; i++)
        cr_assert(!pthread_create(&threads[i], NULL, work, (void *)i));
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    pthread_barrier_destroy(&barrier);
    cr_assert(failures == 0);
}

static void *add_to_shared(void *index)
{
    pthread_barrier_wait(&barrier);
    for (int round = 0; round < ROUNDS; round++) {
        weft_kernel *add = weft_kernel_get(shared_module, "add");
        failures += (intptr_t)index % 2 ? weft_launch(add, shared_buffer, 1) != WEFT_OK
                                        : weft_launch(add, shared_buffer, 1.0) != WEFT_OK;
    }
    return NULL;
}

Test(process, threads_make_a_first_launch_at_once)
{
    shared_module = module_of("@kernel void add<T>(int y[n], T x) @ndrange(n)"
                              "{ y[@index(global)] += (int)x; }");
    shared_buffer = counting(WEFT_SHAPE(2));
    run_threads(add_to_shared);
    HOLDS(shared_buffer, int, THREADS *ROUNDS, THREADS *ROUNDS + 1);
}

static void *use_own_buffers(void *index)
{
    pthread_barrier_wait(&barrier);
    for (int round = 0; round < ROUNDS; round++) {
        int value = (int)(intptr_t)index * ROUNDS + round, host[4] = {value, 0, value, 0};
        weft_type pair = weft_type_get(shared_module, "Pair", 0);
        weft_buffer *all = weft_buffer_new(device, pair, WEFT_SHAPE(2), host);
        weft_buffer *reversed = weft_buffer_slice(all, 0, 1, -1, -1);
        weft_buffer_free(all);
        memset(host, 0, sizeof host);
        failures += weft_read(reversed, host, sizeof host) || host[2] != value;
        weft_buffer_free(reversed);
    }
    return NULL;
}

Test(process, threads_share_a_device)
{
    shared_module = module_of("struct Pair { int a, b; };");
    run_threads(use_own_buffers);
}

static void *open_and_end(void *index)
{
    weft_device *own = weft_open(NULL);
    failures += !axpy_works(own);
    if (index)
        weft_close(own);
    else
        device = own;
    return NULL;
}

Test(process, a_thread_opens_a_device_and_ends)
{
    weft_close(device);
    run_threads(open_and_end);
    cr_assert(axpy_works(device), "%s", weft_error());
}

static void *fail_alone(void *index)
{
    const char *name = (const char *[]){"north", "south", "east", "west"}[(intptr_t)index];
    weft_device *none = weft_open(name);
    pthread_barrier_wait(&barrier);
    failures += none || !strstr(weft_error(), name);
    return NULL;
}

Test(process, each_thread_has_its_own_error)
{
    run_threads(fail_alone);
    cr_assert_str_eq(weft_error(), "no error");
}

enum {
    MANY = 1 << 22 /* enough work to start the CPU's threads */
};

static const char iota_source[] = "@kernel void k(int y[n]) @ndrange(n)"
                                  "{ long i = @index(global); y[i] = i; }";
static weft_kernel *shared_kernel;

static bool says_fork(bool failed)
{
    return failed && strstr(weft_error(), "before fork()");
}

static bool use_after_fork(void)
{
    int last = 0;
    bool refused = says_fork(weft_launch(shared_kernel, shared_buffer)) &&
                   says_fork(weft_wait(device)) && says_fork(weft_fill(shared_buffer, 0)) &&
                   says_fork(!weft_kernel_get(shared_module, "k")) &&
                   says_fork(!weft_buffer_new(device, WEFT_U8, WEFT_SHAPE(1), NULL));
    weft_buffer_free(shared_buffer);
    weft_module_free(shared_module);
    weft_close(device);
    weft_device *own = weft_open("cpu");
    weft_buffer *y = weft_buffer_new(own, WEFT_I32, WEFT_SHAPE(MANY), NULL);
    return refused &&
           !weft_launch(weft_kernel_get(weft_compile(own, "a.weft", iota_source, NULL), "k"), y) &&
           !weft_read(weft_buffer_at(y, 0, MANY - 1), &last, sizeof last) && last == MANY - 1;
}

Test(process, launch_fork_launch)
{
    shared_module = module_of(iota_source);
    shared_kernel = weft_kernel_get(shared_module, "k");
    shared_buffer = buffer_of(WEFT_I32, WEFT_SHAPE(MANY), NULL);
    OK(weft_launch(shared_kernel, shared_buffer));
    cr_assert(child_succeeded(start_child(use_after_fork)));
    OK(weft_launch(shared_kernel, shared_buffer));
    HOLDS(keep(weft_buffer_at(shared_buffer, 0, 5)), int, 5);
}

static rlim_t mapped_bytes(void)
{
    char line[64] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    cr_assert(file && fgets(line, sizeof line, file) && !fclose(file));
    return strtoul(line, NULL, 10) * (rlim_t)getpagesize();
}

/* OpenMP's runtime would end the process. */
Test(process, with_no_room_for_more_threads_the_cpu_works_alone)
{
    if (!is_on("cpu") || weft_device_describe(device)->compute_units < 2)
        skip("needs the CPU, with several threads");
    weft_kernel *kernel = kernel_of(iota_source);
    weft_buffer *y = buffer_of(WEFT_I32, WEFT_SHAPE(MANY), NULL);
    void *code;
    OK(weft_kernel_native(kernel, NULL, (weft_arg[]){WEFT_ARG(y)}, 1, "void *", &code));
    struct rlimit before;
    cr_assert(!getrlimit(RLIMIT_AS, &before));
    cr_assert(!setrlimit(RLIMIT_AS, &(struct rlimit){mapped_bytes() + (1 << 20), before.rlim_max}));
    weft_status status = weft_launch(kernel, y);
    cr_assert(!setrlimit(RLIMIT_AS, &before));
    OK(status);
    HOLDS(keep(weft_buffer_at(y, 0, MANY - 1)), int, MANY - 1);
    cr_assert_str_eq(weft_error(), "no error");
}

Test(process, rounding_is_to_nearest_whatever_the_callers_mode)
{
    weft_buffer *y = buffer_of(WEFT_U32, WEFT_SHAPE(4), NULL);
    fesetround(FE_DOWNWARD);
    weft_kernel *kernel = kernel_of("@kernel void k(u32 y[4], float one, float tenth) @ndrange(1) {"
                                    "    y[0] = bitcast<u32>(one / 10);"
                                    "    y[1] = bitcast<u32>(1.0f / 10.0f);"
                                    "    y[2] = bitcast<u32>(0.1f);"
                                    "    y[3] = bitcast<u32>(tenth); }");
    weft_status status = weft_launch(kernel, y, 1, 0.1) || weft_wait(device);
    int mode = fegetround();
    fesetround(FE_TONEAREST);
    OK(status);
    cr_assert(mode == FE_DOWNWARD);
    HOLDS(y, uint32_t, 0x3dcccccd, 0x3dcccccd, 0x3dcccccd, 0x3dcccccd);
}

Test(process, the_callers_traps_and_flushing_do_not_reach_kernels)
{
#ifdef __x86_64__
    enum {
        FLUSH_BITS = 0x8040,
        FLAG_BITS = 0x3f
    };
    weft_buffer *y = buffer_of(WEFT_F32, WEFT_SHAPE(4), (float[]){0x1p-126F, 0, 0, 0});
    fenv_t plain;
    fegetenv(&plain);
    feenableexcept(FE_DIVBYZERO | FE_INVALID);
    _mm_setcsr(_mm_getcsr() | FLUSH_BITS);
    unsigned before = _mm_getcsr();
    weft_kernel *kernel = kernel_of("@kernel void k(float y[4]) @ndrange(1) {"
                                    "    y[0] /= 4; y[1] = 1 / y[1];"
                                    "    y[2] = 0x1p-126f / 4; y[3] = 1.0f / 0.0f; }");
    weft_status status = weft_launch(kernel, y) || weft_wait(device);
    unsigned after = _mm_getcsr();
    fesetenv(&plain);
    OK(status);
    cr_assert((before | FLAG_BITS) == (after | FLAG_BITS));
    weft_buffer *rest = weft_buffer_slice(y, 0, 1, 4, 1);
    HOLDS(rest, uint32_t, 0x7f800000, 0x00200000, 0x7f800000);
    weft_buffer_free(rest);
    if (strcmp(weft_device_describe(device)->backend, "vulkan") != 0) /* which may flush anyway */
        HOLDS(y, uint32_t, 0x00200000, 0x7f800000, 0x00200000, 0x7f800000);
#else
    skip("sets x86-64's mode");
#endif
}
