/* What Weft shares with the program around it: forks, the thread's last error, its floating-point
 * mode and locale, and the environment. */
#ifndef WEFT_RUNTIME_PROCESS_H
#define WEFT_RUNTIME_PROCESS_H

#include "passes/pipeline.h"

#include <pthread.h>

/* A handle records the generation that it was made in. A child of fork() is in a later one, and so
 * never touches the locks, threads or driver state of a handle that it inherited. */
unsigned process_generation(void);
bool process_inherited(unsigned generation);
/* Fails with a message if it was. */
weft_status process_check(unsigned generation);

/* Fails a call that was given a NULL `what`, keeping the failure that caused it if there is one. */
weft_status null_handle(const char *what);
weft_status out_of_host_memory(size_t bytes);
/* Zeroed. On failure the error is set. */
void *host_allocate(size_t bytes);

/* Lets a step that may harmlessly fail leave weft_error() as it was. */
struct saved_error {
    weft_status status;
    char message[4096];
};

void error_save(struct saved_error *saved);
weft_status error_restore(const struct saved_error *saved);
/* Saves the error if `status` is a failure, and `first` holds none. */
void error_keep_first(struct saved_error *first, weft_status status);

/* Checks a public struct that starts with its size. `known` is this version's. */
weft_status check_struct_size(const size_t *given, size_t known, const char *type);

/* arena_try() in the default floating-point mode and the C locale, whatever the caller's are. */
weft_status neutral_try(struct arena *arena, void (*work)(struct arena *, void *), void *context);
/* The same on the compiler's own stack, for work that calls no driver. */
weft_status compiler_try(struct arena *arena, void (*work)(struct arena *, void *), void *context);

/* Starts a thread that takes none of the program's signals. `stack_bytes` is 0 for the default, and
 * `purpose` completes "cannot start a thread ...". */
weft_status thread_start(pthread_t *out, size_t stack_bytes, void *(*work)(void *), void *context,
                         const char *purpose);

/* The variable's value; NULL if it is unset or empty. */
const char *environment_text(const char *name);
bool environment_flag(const char *name, bool otherwise);
enum optimization environment_optimization(void);

/* By a clock that never goes back. */
double host_seconds(void);

/* A line on standard error, for WEFT_LOG. */
void say(bool verbose, const char *format, ...) PRINTF_LIKE(2, 3);

static inline const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
