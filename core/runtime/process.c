#include "runtime/process.h"

#include "base/stack.h"

#include <fenv.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Written only in a new child, which has one thread. */
static unsigned fork_count;

static void count_fork(void)
{
    fork_count++;
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, count_fork);
}

unsigned process_generation(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    return fork_count;
}

bool process_inherited(unsigned generation)
{
    return generation != fork_count;
}

weft_status process_check(unsigned generation)
{
    if (!process_inherited(generation))
        return WEFT_OK;
    return error_set(WEFT_ERROR_ARGUMENT,
                     "this handle was made before fork(), and only the parent can use it; open a "
                     "new cpu device in the child, or start the child with exec");
}

const char *weft_version(void)
{
    return WEFT_VERSION;
}

const char *weft_error(void)
{
    return error_message();
}

weft_status null_handle(const char *what)
{
    weft_status cause = error_status();
    return cause ? cause : error_set(WEFT_ERROR_ARGUMENT, "the %s is NULL", what);
}

weft_status out_of_host_memory(size_t bytes)
{
    return error_set(WEFT_ERROR_MEMORY, "out of host memory: %zu more bytes needed", bytes);
}

void *host_allocate(size_t bytes)
{
    void *memory = calloc(1, bytes);
    if (!memory)
        out_of_host_memory(bytes);
    return memory;
}

void error_save(struct saved_error *saved)
{
    saved->status = error_status();
    snprintf(saved->message, sizeof saved->message, "%s", error_message());
}

weft_status error_restore(const struct saved_error *saved)
{
    return error_set(saved->status, "%s", saved->message);
}

void error_keep_first(struct saved_error *first, weft_status status)
{
    if (status && !first->status)
        error_save(first);
}

/* A longer struct, from a later header, is fine as long as it asks for nothing new. */
weft_status check_struct_size(const size_t *given, size_t known, const char *type)
{
    if (*given && *given < known)
        return error_set(WEFT_ERROR_ARGUMENT, "the options' size is %zu; set it to sizeof(%s)",
                         *given, type);
    for (size_t i = known; i < *given; i++)
        if (((const char *)given)[i])
            return error_set(WEFT_ERROR_ARGUMENT, "the options use a field that Weft %s lacks",
                             weft_version());
    return WEFT_OK;
}

static weft_status try_in_default_mode(__typeof__(arena_try) *try, struct arena *arena,
                                       void (*work)(struct arena *, void *), void *context)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return error_set(WEFT_ERROR_MEMORY, "out of host memory for a locale");
    locale_t callers_locale = uselocale(plain);
    fenv_t callers_mode;
    fegetenv(&callers_mode);
    fesetenv(FE_DFL_ENV);
    weft_status status = try(arena, work, context);
    fesetenv(&callers_mode);
    uselocale(callers_locale);
    freelocale(plain);
    return status;
}

weft_status neutral_try(struct arena *arena, void (*work)(struct arena *, void *), void *context)
{
    return try_in_default_mode(arena_try, arena, work, context);
}

weft_status compiler_try(struct arena *arena, void (*work)(struct arena *, void *), void *context)
{
    return try_in_default_mode(arena_try_deep, arena, work, context);
}

/* A thread's own faults must still reach the program's handlers. */
static void block_signals(sigset_t *before)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
    sigset_t blocked;
    sigfillset(&blocked);
    for (int i = 0; i < COUNT_OF(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, before);
}

weft_status thread_start(pthread_t *out, size_t stack_bytes, void *(*work)(void *), void *context,
                         const char *purpose)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    if (stack_bytes)
        pthread_attr_setstacksize(&attributes, stack_bytes);
    sigset_t before;
    block_signals(&before);
    int error = pthread_create(out, &attributes, work, context);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    if (!error)
        return WEFT_OK;
    return error_set(WEFT_ERROR_MEMORY,
                     "cannot start a thread %s (%s): the process is out of memory, or has as many "
                     "threads as it may (see ulimit -v and -u)",
                     purpose, strerror(error));
}

const char *environment_text(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

bool environment_flag(const char *name, bool otherwise)
{
    const char *value = environment_text(name);
    return value ? strcmp(value, "0") != 0 : otherwise;
}

enum optimization environment_optimization(void)
{
    if (!environment_flag("WEFT_OPTIMIZE", true) || environment_flag("WEFT_DEBUG", false))
        return OPTIMIZE_NOTHING;
    /* For Weft's own tests, and no part of the interface. */
    return environment_flag("WEFT_TEST_EVERY_REWRITE", false) ? OPTIMIZE_REGARDLESS
                                                              : OPTIMIZE_BY_COST;
}

double host_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void say(bool verbose, const char *format, ...)
{
    if (!verbose)
        return;
    char line[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    fprintf(stderr, "weft: %s\n", line);
}
