/* The CPU backend behind its table, with kernels written by hand in C. */
#include "backends/cpu/processor.h"
#include "runtime/backend.h"

#include <criterion/criterion.h>
#include <fcntl.h>
#include <fenv.h>
#include <limits.h>
#include <omp.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

extern const struct backend cpu_backend;

#define OK(call) cr_assert_eq(call, WEFT_OK, "%s", error_message())
#define FAILS(call, words)                                                \
    do {                                                                  \
        cr_assert_neq(call, WEFT_OK);                                     \
        cr_assert(strstr(error_message(), words), "%s", error_message()); \
    } while (0)
#define KERNEL(body)                                                                   \
    "void entry(void *const *buffers, const void *arguments, long first, long last) {" \
    "    int *out = buffers[0];"                                                       \
    "    for (long i = first; i < last; i++) {" body "}"                               \
    "}\n"
#define COUNTING KERNEL("__atomic_fetch_add(&out[i], 1, __ATOMIC_RELAXED);")
#define HEAVY 1e9

enum {
    THREADS = 5,
    MIB = 1 << 20
};

static const struct backend *const cpu = &cpu_backend;
static const struct plan plan = {.entry = "entry", .buffer_count = 1};

struct rig {
    struct backend_device *device;
    struct backend_stream *stream;
    struct device_info info;
    struct binary binary;
    struct backend_program *program;
};

static void set_up(void)
{
    unsetenv("WEFT_CPU_ISA");
    unsetenv("WEFT_CC");
    omp_set_num_threads(THREADS);
}

TestSuite(cpu_driver, .init = set_up, .timeout = 300);

static void rig_close(struct rig *rig)
{
    if (rig->program)
        cpu->unload(rig->device, rig->program);
    free(rig->binary.bytes);
    if (rig->stream)
        cpu->stream_free(rig->stream);
    if (rig->device)
        cpu->close(rig->device);
    *rig = (struct rig){0};
}

static weft_status rig_open(struct rig *rig, const char *source)
{
    *rig = (struct rig){0};
    if (cpu->open(0, &rig->device, &rig->info) || cpu->stream_new(rig->device, &rig->stream) ||
        (source && (cpu->build(rig->device, &plan, source, &rig->binary) ||
                    cpu->load(rig->device, &plan, NULL, &rig->binary, &rig->program)))) {
        rig_close(rig);
        return error_status();
    }
    return WEFT_OK;
}

/* Whether each tile leaves `expected` in its element, and the next element stays zero. */
static bool gives(const struct rig *rig, int64_t tiles, double work, int expected)
{
    int64_t bytes = (tiles + 1) * (int64_t)sizeof(int);
    struct address out = {0};
    if (cpu->allocate(rig->device, bytes, true, &out.memory))
        return false;
    struct dispatch dispatch = {.groups = {tiles}, .work = work};
    int *values = malloc((size_t)bytes);
    bool is_right = !cpu->launch(rig->stream, rig->program, &plan, &out, &dispatch) &&
                    !cpu->read(rig->stream, values, out, bytes) && values[tiles] == 0;
    for (int64_t i = 0; is_right && i < tiles; i++)
        is_right = values[i] == expected;
    free(values);
    cpu->release(rig->device, out.memory);
    return is_right;
}

static void check_kernel(const char *source, int expected)
{
    struct rig rig;
    OK(rig_open(&rig, source));
    cr_assert(gives(&rig, 1, 1, expected));
    cr_assert(gives(&rig, 1000, HEAVY, expected));
    rig_close(&rig);
}

Test(cpu_driver, runs_each_tile_once)
{
    static const int64_t sizes[] = {1, 2, 3, 17, 64, 65, 1000, 1000003};
    static const int teams[] = {1, THREADS, 70};
    struct rig rig;
    OK(rig_open(&rig, COUNTING));
    for (int t = 0; t < COUNT_OF(teams); t++) {
        omp_set_num_threads(teams[t]);
        for (int s = 0; s < COUNT_OF(sizes); s++)
            for (int work = 1; work <= 100000000; work *= 10)
                cr_assert(gives(&rig, sizes[s], work, 1), "%d threads, %ld tiles, work %d",
                          teams[t], (long)sizes[s], work);
    }
    rig_close(&rig);
}

Test(cpu_driver, runs_inside_a_parallel_region)
{
    int right = 0;
#pragma omp parallel for reduction(+ : right)
    for (int i = 0; i < 3; i++) {
        struct rig rig;
        if (rig_open(&rig, COUNTING) == WEFT_OK) {
            right += gives(&rig, 1000, HEAVY, 1);
            rig_close(&rig);
        }
    }
    cr_assert_eq(right, 3);
}

Test(cpu_driver, keeps_floating_point_modes_apart)
{
    /* To nearest, 1 + 2^-30 is 1; upward, it is not. */
    struct rig rig;
    OK(rig_open(&rig, KERNEL("volatile float tiny = 0x1p-30f; out[i] = 1 + tiny == 1;")));
#pragma omp parallel
    {
        fesetround(FE_UPWARD);
        feclearexcept(FE_ALL_EXCEPT);
    }
    bool is_right = gives(&rig, 1, 1, 1) && gives(&rig, 1000000, HEAVY, 1);
    int undisturbed = 0;
#pragma omp parallel reduction(+ : undisturbed)
    {
        bool is_clear = !fetestexcept(FE_ALL_EXCEPT);
        static volatile float tiny = 0x1p-30F;
        undisturbed += is_clear && 1 + tiny > 1;
    }
    cr_assert(is_right);
    cr_assert_eq(undisturbed, THREADS);
    rig_close(&rig);
}

static void *run_deep_kernel(void *rig)
{
    return gives(rig, 1, 1, 7) && gives(rig, 20, HEAVY, 7) ? rig : NULL;
}

Test(cpu_driver, serves_a_thread_with_a_small_stack)
{
    struct rig rig;
    OK(rig_open(&rig, KERNEL("volatile char deep[1000000];"
                             "for (int k = sizeof deep - 1; k >= 0; k--) deep[k] = 7;"
                             "out[i] = deep[i];")));
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, MIB / 4);
    pthread_t thread;
    void *result;
    cr_assert_eq(pthread_create(&thread, &attributes, run_deep_kernel, &rig), 0);
    pthread_join(thread, &result);
    cr_assert_not_null(result);
    rig_close(&rig);
}

Test(cpu_driver, works_after_fork)
{
    check_kernel(COUNTING, 1);
    pid_t child = fork();
    if (child == 0) {
        alarm(120);
        struct rig rig;
        _exit(rig_open(&rig, COUNTING) || !gives(&rig, 1000, HEAVY, 1));
    }
    int status;
    cr_assert_eq(waitpid(child, &status, 0), child);
    cr_assert_eq(status, 0);
}

static int next_descriptor(void)
{
    int file = open("/dev/null", O_RDONLY);
    close(file);
    return file;
}

Test(cpu_driver, loads_each_binary_as_itself)
{
    struct rig one, two;
    int descriptor = next_descriptor();
    OK(rig_open(&one, KERNEL("out[i] = 1;")));
    OK(rig_open(&two, KERNEL("out[i] = 2;")));
    cr_assert_eq(next_descriptor(), descriptor);
    cr_assert(gives(&one, 1, 1, 1) && gives(&two, 1, 1, 2));
    struct backend_program *program;
    FAILS(cpu->load(one.device, &plan, NULL, &(struct binary){(char[]){"junk"}, 4}, &program),
          "cannot load");
    rig_close(&one);
    rig_close(&two);
}

Test(cpu_driver, builds_while_children_are_ignored)
{
    (void)signal(SIGCHLD, SIG_IGN);
    check_kernel(COUNTING, 1);
    struct rig rig;
    FAILS(rig_open(&rig, KERNEL("out[i] = undeclared;")), "undeclared");
}

Test(cpu_driver, takes_a_compiler_with_spaces_or_arguments)
{
    char folder[] = "/tmp/weft test XXXXXX";
    char script[PATH_MAX], quoted[2 * PATH_MAX];
    cr_assert(mkdtemp(folder));
    (void)snprintf(script, sizeof script, "%s/my cc", folder);
    FILE *file = fopen(script, "w");
    fputs("#!/bin/sh\nexec cc -DBASE=40 \"$@\"\n", file);
    fclose(file);
    chmod(script, S_IRWXU);
    setenv("TMPDIR", folder, true);

    setenv("WEFT_CC", script, true);
    check_kernel(KERNEL("out[i] = BASE;"), 40);
    (void)snprintf(quoted, sizeof quoted, " env '%s' -DMORE=\"1 + 1\"", script);
    setenv("WEFT_CC", quoted, true);
    check_kernel(KERNEL("out[i] = BASE + MORE;"), 42);
    unlink(script);
    cr_assert_eq(rmdir(folder), 0, "temporary files were left behind");
}

Test(cpu_driver, explains_a_compiler_that_is_missing_or_broken)
{
    struct rig rig;
    setenv("WEFT_CC", "no-such-compiler", true);
    FAILS(rig_open(&rig, COUNTING), "install gcc or clang");
    setenv("WEFT_CC", "false", true);
    FAILS(rig_open(&rig, COUNTING), "failed with status 1");
    setenv("WEFT_CC", "true", true);
    FAILS(rig_open(&rig, COUNTING), "made no library");
}

Test(cpu_driver, lets_clang_nest_deeply)
{
    enum {
        DEPTH = 300
    };
    char source[4 * DEPTH], opening[DEPTH + 1] = "", closing[DEPTH + 1] = "";
    (void)snprintf(source, sizeof source, KERNEL("%s out[i] = 3; %s"),
                   (char *)memset(opening, '{', DEPTH), (char *)memset(closing, '}', DEPTH));
    setenv("WEFT_CC", "clang", true);
    struct rig rig;
    OK(rig_open(&rig, NULL));
    bool lacks_clang = rig.info.lacks_compiler;
    rig_close(&rig);
    if (lacks_clang)
        cr_skip_test("clang is not installed");
    check_kernel(source, 3);
}

Test(cpu_driver, holds_the_compiler_to_the_instruction_set)
{
    static const char *const settings[] = {"portable", "avx2", "avx512"};
    static const char source[] = "#if defined __AVX512F__\n#define ISA 3\n"
                                 "#elif defined __AVX2__\n#define ISA 2\n"
                                 "#else\n#define ISA 1\n#endif\n" KERNEL("out[i] = ISA;");
    struct processor processor;
    struct rig rig;
    OK(processor_detect(&processor));
    for (int isa = 0; isa < COUNT_OF(settings); isa++) {
        setenv("WEFT_CPU_ISA", settings[isa], true);
        if (isa <= (int)processor.isa)
            check_kernel(source, isa + 1);
        else
            FAILS(rig_open(&rig, NULL), "lacks");
    }
    setenv("WEFT_CPU_ISA", "mmx", true);
    FAILS(rig_open(&rig, NULL), "avx512, avx2 or portable");
}

Test(cpu_driver, fills_and_copies_exact_ranges)
{
    enum {
        BYTES = 8 * MIB,
        START = 12,
        COUNT = MIB + 3
    };
    static unsigned char host[BYTES];
    struct rig rig;
    OK(rig_open(&rig, NULL));
    for (int size = 1; size <= 4; size *= 2) {
        struct backend_memory *filled, *copied;
        OK(cpu->allocate(rig.device, BYTES, true, &filled));
        OK(cpu->allocate(rig.device, BYTES, true, &copied));
        OK(cpu->fill(rig.stream, (struct address){filled, START}, 0x04030201, size, COUNT));
        OK(cpu->copy(rig.stream, (struct address){copied}, (struct address){filled, 1}, BYTES - 1));
        OK(cpu->read(rig.stream, host, (struct address){copied}, BYTES));
        int wrong = 0;
        for (int i = 0, at = 1 - START; i < BYTES; i++, at++)
            wrong += host[i] != (at >= 0 && at < COUNT * size ? 1 + at % size : 0);
        cr_assert_eq(wrong, 0);
        cpu->release(rig.device, filled);
        cpu->release(rig.device, copied);
    }
    rig_close(&rig);
}

Test(cpu_driver, refuses_more_memory_than_the_machine_has)
{
    struct rig rig;
    OK(rig_open(&rig, NULL));
    int64_t most = rig.info.memory_bytes / 5 * 3;
    char size[32];
    (void)snprintf(size, sizeof size, "%ld bytes", (long)most);
    struct backend_memory *first, *second;
    if (cpu->allocate(rig.device, most, true, &first))
        cr_skip_test("%s", error_message());
    FAILS(cpu->allocate(rig.device, most, true, &second), size);
    FAILS(cpu->allocate(rig.device, INT64_MAX, true, &second), "out of memory");
    cpu->release(rig.device, first);
    OK(cpu->allocate(rig.device, most, true, &second));
    cpu->release(rig.device, second);
    rig_close(&rig);
}
