#include "scope.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct cleanup {
    struct cleanup *next;
    void (*release)(void *);
    void *resource;
};

bool scope_try(struct scope *scope, void (*job)(struct scope *, void *), void *context)
{
    jmp_buf exit, *outer = scope->exit;
    if (setjmp(exit)) {
        scope->exit = outer;
        return false;
    }
    scope->exit = &exit;
    job(scope, context);
    scope->exit = outer;
    return true;
}

void scope_release(struct scope *scope)
{
    while (scope->cleanups) {
        struct cleanup *cleanup = scope->cleanups;
        scope->cleanups = cleanup->next;
        cleanup->release(cleanup->resource);
        free(cleanup);
    }
}

static _Noreturn void unwind(struct scope *scope, enum exit_status status, const char *error)
{
    scope->status = status;
    scope->error = error;
    longjmp(*scope->exit, 1);
}

void defer(struct scope *scope, void (*release)(void *), void *resource)
{
    struct cleanup *cleanup = malloc(sizeof *cleanup);
    if (!cleanup) {
        release(resource);
        unwind(scope, STATUS_ERROR, "out of memory");
    }
    *cleanup = (struct cleanup){scope->cleanups, release, resource};
    scope->cleanups = cleanup;
}

static char *format_list(struct scope *scope, const char *pattern, va_list args)
{
    char *text;
    if (vasprintf(&text, pattern, args) < 0)
        unwind(scope, STATUS_ERROR, "out of memory");
    defer(scope, free, text);
    return text;
}

char *format(struct scope *scope, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = format_list(scope, format, args);
    va_end(args);
    return text;
}

void fail(struct scope *scope, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *error = format_list(scope, format, args);
    va_end(args);
    unwind(scope, STATUS_ERROR, error);
}

void fail_usage(struct scope *scope, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *error = format_list(scope, format, args);
    va_end(args);
    unwind(scope, STATUS_USAGE, error);
}

void fail_in_library(struct scope *scope)
{
    fail(scope, "%s", weft_error());
}

void check(struct scope *scope, weft_status status)
{
    if (status != WEFT_OK)
        fail_in_library(scope);
}

void report(const struct scope *scope)
{
    const char *label = strstr(scope->error, ": error: ");
    bool has_location = label && label < strchrnul(scope->error, '\n');
    fflush(stdout);
    fprintf(stderr, "%s%s\n", has_location ? "" : "weft: error: ", scope->error);
}

void *allocate(struct scope *scope, size_t count, size_t size)
{
    void *memory = count && size ? calloc(count, size) : calloc(1, 1);
    if (!memory)
        fail(scope, "out of host memory for %zu items of %zu bytes", count, size);
    defer(scope, free, memory);
    return memory;
}

char *copy_text(struct scope *scope, const char *text, size_t length)
{
    return memcpy(allocate(scope, length + 1, 1), text, length);
}

static void *own(struct scope *scope, void (*release)(void *), void *handle)
{
    if (!handle)
        fail_in_library(scope);
    defer(scope, release, handle);
    return handle;
}

static void release_device(void *device)
{
    weft_close(device);
}

static void release_module(void *module)
{
    weft_module_free(module);
}

static void release_buffer(void *buffer)
{
    weft_buffer_free(buffer);
}

weft_device *own_device(struct scope *scope, weft_device *device)
{
    return own(scope, release_device, device);
}

weft_module *own_module(struct scope *scope, weft_module *module)
{
    return own(scope, release_module, module);
}

weft_buffer *own_buffer(struct scope *scope, weft_buffer *buffer)
{
    return own(scope, release_buffer, buffer);
}

void words_add(struct scope *scope, struct words *words, const char *word)
{
    if (words->count == words->capacity) {
        words->capacity = 2 * words->capacity + 8;
        const char **items = allocate(scope, words->capacity + 1, sizeof *items);
        for (int i = 0; i < words->count; i++)
            items[i] = words->items[i];
        words->items = items;
    }
    words->items[words->count++] = word;
}

const char *words_join(struct scope *scope, const struct words *words, const char *separator)
{
    size_t length = 0;
    for (int i = 0; i < words->count; i++)
        length += strlen(separator) + strlen(words->items[i]);
    char *text = allocate(scope, length + 1, 1), *end = text;
    for (int i = 0; i < words->count; i++)
        end = stpcpy(stpcpy(end, i ? separator : ""), words->items[i]);
    return text;
}
