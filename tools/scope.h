/* A scope owns all that one job allocates or opens, and is the one way that the job fails: fail()
 * unwinds to the nearest scope_try(), and scope_release() cleans up. */
#ifndef WEFT_TOOLS_SCOPE_H
#define WEFT_TOOLS_SCOPE_H

#include <setjmp.h>
#include <weft/weft.h>

#define LENGTH(array) (sizeof(array) / sizeof(array)[0])
#define PRINTF_LIKE __attribute__((format(printf, 2, 3)))

enum exit_status {
    STATUS_OK,
    STATUS_ERROR,
    STATUS_USAGE
};

/* Starts as zeros. */
struct scope {
    struct cleanup *cleanups;
    jmp_buf *exit;
    const char *error; /* of the last failure, as is `status` */
    enum exit_status status;
};

/* False if `job` failed. Calls may nest. */
bool scope_try(struct scope *scope, void (*job)(struct scope *, void *), void *context);
/* Runs the cleanups, last first. */
void scope_release(struct scope *scope);
void defer(struct scope *scope, void (*release)(void *), void *resource);

PRINTF_LIKE _Noreturn void fail(struct scope *scope, const char *format, ...);
PRINTF_LIKE _Noreturn void fail_usage(struct scope *scope, const char *format, ...);
/* Fails with weft_error(). */
_Noreturn void fail_in_library(struct scope *scope);
void check(struct scope *scope, weft_status status);
/* Writes the scope's error to standard error. */
void report(const struct scope *scope);

/* Zeroed. */
void *allocate(struct scope *scope, size_t count, size_t size);
PRINTF_LIKE char *format(struct scope *scope, const char *format, ...);
char *copy_text(struct scope *scope, const char *text, size_t length);

/* Each takes what a constructor gave, and fails if that is NULL. */
weft_device *own_device(struct scope *scope, weft_device *device);
weft_module *own_module(struct scope *scope, weft_module *module);
weft_buffer *own_buffer(struct scope *scope, weft_buffer *buffer);

/* A growing list, which starts as zeros. Once it has items, a NULL follows them. */
struct words {
    const char **items;
    int count, capacity;
};

void words_add(struct scope *scope, struct words *words, const char *word);
const char *words_join(struct scope *scope, const struct words *words, const char *separator);

#endif
