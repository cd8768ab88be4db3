/* The disk cache. Each test has a folder of its own, and learns of compiles from WEFT_LOG. */
#include "support.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void use_own_folder(void)
{
    setenv("WEFT_CACHE_DIR", scratch_path("cache"), 1);
    unsetenv("WEFT_CACHE_SIZE");
    unsetenv("WEFT_LOG");
}

/* No device is open when a test starts, since a GPU's driver does not survive a fork. */
TestSuite(cache, .init = use_own_folder, .fini = close_device);

static __typeof__(weft_launch_args) *launch = weft_launch_args;

/* Runs a kernel that stores the VALUE of an included file. */
static bool stores(const char *spec, int value)
{
    weft_device *own = weft_open(spec);
    weft_module *module = weft_compile(own, scratch_path("k.weft"),
                                       "#include \"value.h\"\n"
                                       "@kernel void k(int y[]) @ndrange(1) { y[] = VALUE; }",
                                       NULL);
    weft_buffer *y = weft_buffer_new(own, WEFT_I32, WEFT_SHAPE(), NULL);
    weft_arg arg = WEFT_ARG(y);
    int found = 0;
    bool failed = launch(weft_kernel_get(module, "k"), NULL, &arg, 1) || weft_read(y, &found, 4);
    weft_buffer_free(y);
    weft_module_free(module);
    weft_close(own);
    return !failed && found == value;
}

static void set_value(int value)
{
    char text[32];
    snprintf(text, sizeof text, "#define VALUE %d\n", value);
    write_file(scratch_path("value.h"), text);
}

enum outcome {
    HIT,
    COMPILED
};

static enum outcome run_on(const char *spec, int value)
{
    set_value(value);
    setenv("WEFT_LOG", "1", 1);
    capture_start(STDERR_FILENO);
    bool is_right = stores(spec, value);
    const char *log = capture_end();
    unsetenv("WEFT_LOG");
    cr_assert(is_right, "%s", weft_error());
    cr_assert(count_of("compiled k", log) + count_of("cache hit for k", log) == 1, "%s", log);
    return count_of("compiled k", log) ? COMPILED : HIT;
}

static void require_cache(void)
{
    if (is_interpreted())
        skip("the interpreter has no binaries to keep");
}

static enum outcome run(int value)
{
    require_cache();
    return run_on(NULL, value);
}

struct listing {
    size_t count;
    off_t bytes;
    char last[PATH_MAX];
};

static struct listing list(const char *pattern)
{
    struct listing listing = {0};
    glob_t found = {0};
    glob(scratch_path(pattern), 0, NULL, &found);
    for (; listing.count < found.gl_pathc; listing.count++) {
        struct stat status;
        snprintf(listing.last, sizeof listing.last, "%s", found.gl_pathv[listing.count]);
        cr_assert(!stat(listing.last, &status));
        listing.bytes += status.st_size;
    }
    globfree(&found);
    return listing;
}

/* Makes files an hour older, so that their order does not rest on the clock's resolution. */
static void age(const char *pattern)
{
    glob_t found = {0};
    glob(scratch_path(pattern), 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct stat status;
        cr_assert(!stat(found.gl_pathv[i], &status));
        struct timespec then = {status.st_mtime - 3600};
        cr_assert(!utimensat(AT_FDCWD, found.gl_pathv[i], (struct timespec[]){then, then}, 0));
    }
    globfree(&found);
}

Test(cache, an_edited_include_is_compiled_afresh)
{
    cr_assert(run(1) == COMPILED);
    cr_assert(run(1) == HIT);
    cr_assert(run(2) == COMPILED);
    cr_assert(run(1) == HIT);
}

Test(cache, another_backend_compiles_afresh)
{
    open_device();
    if (is_on("cpu") || is_on("check"))
        skip("needs another backend with binaries");
    cr_assert(run(1) == COMPILED && run_on("cpu", 1) == COMPILED);
    cr_assert(run(1) == HIT && run_on("cpu", 1) == HIT);
}

Test(cache, the_interpreter_needs_no_compiler_and_keeps_nothing)
{
    setenv("WEFT_CC", "no-such-compiler", 1);
    cr_assert(run_on("check", 1) == COMPILED && run_on("check", 1) == COMPILED);
    cr_assert(list("cache").count == 0);
}

/* Has launches go through a copy of the library, whose build id differs by `change`. */
static void use_copy_of_library(const char *name, char change)
{
    static const char note_end[] = "\3\0\0\0GNU"; /* the type NT_GNU_BUILD_ID, and the owner */
    Dl_info library;
    struct stat status;
    cr_assert(dladdr(weft_version(), &library) && !stat(library.dli_fname, &status));
    size_t size = (size_t)status.st_size;
    char *bytes = malloc(size);
    FILE *from = fopen(library.dli_fname, "r"), *to = fopen(scratch_path(name), "w");
    cr_assert(from && to && fread(bytes, size, 1, from));
    char *note = memmem(bytes, size, note_end, sizeof note_end);
    cr_assert(note);
    note[sizeof note_end] ^= change;
    cr_assert(fwrite(bytes, size, 1, to) && !fclose(to) && !fclose(from));
    free(bytes);
    void *copy = dlopen(scratch_path(name), RTLD_NOW | RTLD_LOCAL);
    cr_assert(copy, "%s", dlerror());
    *(void **)&launch = dlsym(copy, "weft_launch_args");
}

Test(cache, another_build_of_weft_compiles_afresh)
{
    cr_assert(run(1) == COMPILED);
    use_copy_of_library("same.so", 0);
    cr_assert(run(1) == HIT);
    use_copy_of_library("rebuilt.so", 1);
    cr_assert(run(1) == COMPILED);
}

Test(cache, a_damaged_entry_is_rebuilt)
{
    cr_assert(run(1) == COMPILED);
    struct listing entry = list("cache/*");
    cr_assert(entry.count == 1);
    const off_t cuts[] = {entry.bytes - 1, entry.bytes / 2, 0};
    for (size_t i = 0; i < sizeof cuts / sizeof *cuts; i++) {
        cr_assert(!truncate(entry.last, cuts[i]));
        cr_assert(run(1) == COMPILED);
    }
    int file = open(entry.last, O_WRONLY);
    cr_assert(pwrite(file, "damage", 6, entry.bytes / 2) == 6 && !close(file));
    cr_assert(run(1) == COMPILED);
    cr_assert(run(1) == HIT);
}

static void make_fifo(const char *path)
{
    cr_assert(!unlink(path) && !mkfifo(path, 0600));
}

/* To the sound entry, in a folder that has not been vouched for. */
static void make_link(const char *path)
{
    cr_assert(!rename(path, scratch_path("moved")) && !symlink(scratch_path("moved"), path));
}

static void make_huge(const char *path)
{
    cr_assert(!truncate(path, (off_t)1 << 36));
}

Test(cache, what_is_no_entry_is_replaced)
{
    void (*const changes[])(const char *) = {make_fifo, make_link, make_huge};
    cr_assert(run(1) == COMPILED);
    struct listing entry = list("cache/*");
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++) {
        changes[i](entry.last);
        cr_assert(run(1) == COMPILED, "change %zu", i);
        cr_assert(run(1) == HIT, "change %zu", i);
    }
}

Test(cache, neither_another_kernels_entry_nor_a_folder_is_taken_for_one)
{
    cr_assert(run(1) == COMPILED);
    struct listing first = list("cache/*");
    cr_assert(!unlink(first.last) && run(2) == COMPILED);
    cr_assert(!rename(list("cache/*").last, first.last) && run(1) == COMPILED);
    cr_assert(!unlink(first.last) && !mkdir(first.last, 0700) && run(1) == COMPILED);
    cr_assert(list("cache/*").count == 1);
}

static bool stores_one(void)
{
    return stores(NULL, 1);
}

Test(cache, sixteen_processes_share_an_empty_one)
{
    int children[16];
    require_cache();
    set_value(1);
    for (int i = 0; i < 16; i++)
        children[i] = start_child(stores_one);
    for (int i = 0; i < 16; i++)
        cr_expect(child_succeeded(children[i]));
    cr_assert(list("cache/*").count == 1);
    cr_assert(run(1) == HIT);
}

/* A compiler that runs $BEFORE_CC first. */
static void use_wrapped_compiler(void)
{
    write_file(scratch_path("cc"), "#!/bin/sh\neval \"$BEFORE_CC\"\nexec cc \"$@\"\n");
    cr_assert(!chmod(scratch_path("cc"), 0700));
    setenv("WEFT_CC", scratch_path("cc"), 1);
    setenv("TMPDIR", scratch_path(""), 1);
}

static bool dies_while_compiling(void)
{
    char command[64];
    snprintf(command, sizeof command, "kill -KILL %d; exit 1", (int)getpid());
    setenv("BEFORE_CC", command, 1);
    stores("cpu", 1);
    return true;
}

Test(cache, a_process_killed_while_compiling_leaves_no_entry)
{
    set_value(1);
    use_wrapped_compiler();
    cr_assert(!child_succeeded(start_child(dies_while_compiling)));
    cr_assert(run_on("cpu", 1) == COMPILED);
    cr_assert(run_on("cpu", 1) == HIT);
}

Test(cache, another_compiler_compiles_afresh_and_its_failure_is_not_kept)
{
    cr_assert(run_on("cpu", 1) == COMPILED);
    use_wrapped_compiler();
    setenv("BEFORE_CC", "echo out of order >&2; exit 1", 1);
    cr_assert(!stores("cpu", 1));
    SAYS("out of order");
    unsetenv("BEFORE_CC");
    cr_assert(run_on("cpu", 1) == COMPILED);
}

static void *launch_alone(void *kernel)
{
    return weft_launch((weft_kernel *)kernel) ? NULL : kernel;
}

Test(cache, a_compile_holds_up_no_other_kernel, .timeout = 300)
{
    use_wrapped_compiler();
    device = weft_open("cpu");
    weft_module *module = module_of("@kernel void slow() @ndrange(1) {}"
                                    "@kernel void k<T>(T y[]) @ndrange(1) { y[] += 1; }");
    weft_buffer *y = buffer_of(WEFT_I32, WEFT_SHAPE(), NULL);
    OK(weft_launch(weft_kernel_get(module, "k"), y));

    /* The compiler waits at a pipe, from when it is opened until it is closed. */
    cr_assert(!mkfifo(scratch_path("gate"), 0600));
    setenv("BEFORE_CC", "cat \"$GATE\"", 1);
    setenv("GATE", scratch_path("gate"), 1);
    pthread_t thread;
    cr_assert(!pthread_create(&thread, NULL, launch_alone, weft_kernel_get(module, "slow")));
    int gate = open(scratch_path("gate"), O_WRONLY | O_CLOEXEC);
    OK(weft_launch(weft_kernel_get(module, "k<int>"), y));
    HOLDS(y, int, 2);
    close(gate);
    void *launched;
    cr_assert(!pthread_join(thread, &launched) && launched);
}

Test(cache, the_least_recently_used_entry_goes_first)
{
    cr_assert(run(1) == COMPILED);
    char size[32];
    off_t capacity = list("cache/*").bytes * 5 / 2;
    snprintf(size, sizeof size, "%jd", (intmax_t)capacity);
    setenv("WEFT_CACHE_SIZE", size, 1);
    const struct {
        int value;
        enum outcome outcome;
    } steps[] = {{2, COMPILED}, {1, HIT}, {3, COMPILED}, {1, HIT}, {3, HIT}, {2, COMPILED}};
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        age("cache/*");
        cr_assert(run(steps[i].value) == steps[i].outcome, "step %zu", i);
        cr_assert(list("cache/*").bytes <= capacity);
    }
}

Test(cache, only_its_own_files_are_removed)
{
    mkdir(scratch_path("cache"), 0700);
    write_file(scratch_path("cache/thesis.txt"), "mine");
    write_file(scratch_path("cache/0123456789abcdef0123456789abcdef"), "mine");
    write_file(scratch_path("cache/0123456789abcdef0123456789abcdef.weft-partial"), "stale");
    age("cache/*");
    write_file(scratch_path("cache/fedcba9876543210fedcba9876543210.weft-partial"), "busy");
    setenv("WEFT_CACHE_SIZE", "1", 1);
    cr_assert(run(1) == COMPILED);
    struct listing left = list("cache/*");
    cr_assert(left.count == 3 && left.bytes == 12);
}

Test(cache, its_size_is_checked_and_may_be_zero)
{
    setenv("WEFT_CACHE_SIZE", "lots", 1);
    GIVES_NULL(weft_open(NULL), "WEFT_CACHE_SIZE is \"lots\"");
    setenv("WEFT_CACHE_SIZE", "0", 1);
    cr_assert(run(1) == COMPILED && list("cache").count == 0);
    setenv("WEFT_CACHE_SIZE", "1g", 1);
    cr_assert(run(1) == COMPILED);
    cr_assert(run(1) == HIT);
}

Test(cache, an_unusable_folder_is_done_without)
{
    write_file(scratch_path("cache"), "a file");
    cr_assert(run(1) == COMPILED);
    cr_assert(run(1) == COMPILED);
}

Test(cache, what_others_can_write_is_not_trusted)
{
    cr_assert(run(1) == COMPILED);
    cr_assert(!chmod(list("cache/*").last, 0660));
    cr_assert(run(1) == COMPILED);
    cr_assert(!chmod(scratch_path("cache"), 0770));
    cr_assert(run(1) == COMPILED);
    cr_assert(!chmod(scratch_path("cache"), 01707));
    cr_assert(run(1) == COMPILED && run(2) == COMPILED);
    cr_assert(list("cache/*").count == 1);
    cr_assert(!chmod(scratch_path("cache"), 0755));
    cr_assert(run(1) == HIT);
}

Test(cache, only_the_cpu_needs_a_c_compiler_and_only_to_launch)
{
    setenv("WEFT_CC", "no-such-compiler", 1);
    set_value(1);
    for (int i = 0; i < 2; i++) {
        cr_assert(!stores("cpu", 1));
        SAYS("cannot find the C compiler \"no-such-compiler\", which WEFT_CC names; install gcc");
    }
    device = weft_open("cpu");
    cr_assert(device && strstr(weft_device_describe(device)->driver, "not installed"));
    HOLDS(keep(weft_buffer_slice(counting(WEFT_SHAPE(5)), 0, 4, -1, -2)), int, 4, 2, 0);
    weft_device *chosen = weft_open(NULL);
    bool is_cpu = chosen && !strcmp(weft_device_describe(chosen)->backend, "cpu");
    weft_close(chosen);
    cr_assert(is_cpu || stores(NULL, 1), "%s", weft_error());
}

Test(cache, is_under_xdg_cache_home_or_home_by_default)
{
    unsetenv("WEFT_CACHE_DIR");
    setenv("HOME", scratch_path("home"), 1);
    setenv("XDG_CACHE_HOME", scratch_path("deep/xdg"), 1);
    cr_assert(run(1) == COMPILED && list("deep/xdg/weft/*").count == 1);
    unsetenv("XDG_CACHE_HOME");
    cr_assert(run(1) == COMPILED && list("home/.cache/weft/*").count == 1);
}
