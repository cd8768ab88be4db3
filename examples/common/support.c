#include "support.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static void say(const char *format, va_list args)
{
    fflush(stdout);
    fprintf(stderr, "%s: ", program_invocation_short_name);
    vfprintf(stderr, format, args);
    fputc('\n', stderr);
}

void fail(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    say(format, args);
    va_end(args);
    exit(EXIT_FAILURE);
}

void must(weft_status status)
{
    if (status != WEFT_OK)
        fail("%s", weft_error());
}

void *zeroed(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        fail("out of memory: %zu bytes needed", count * size);
    return memory;
}

double seconds_now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

double number_option(const char *name, const char *text, double least, double most)
{
    char *end;
    double value = strtod(text, &end);
    if (end != text && !*end && value >= least && value <= most)
        return value;
    fprintf(stderr, "%s: --%s takes a number from %.10g to %.10g, not '%s'\n",
            program_invocation_short_name, name, least, most, text);
    exit(EXIT_USAGE);
}

void show_progress(const char *format, ...)
{
    static double last;
    double now = seconds_now();
    if (last == 0)
        last = now;
    if (now - last < 2)
        return;
    last = now;
    va_list args;
    va_start(args, format);
    say(format, args);
    va_end(args);
}

struct workspace workspace_open_quietly(const char *file_name)
{
    char program[PATH_MAX], path[2 * PATH_MAX];
    if (!realpath("/proc/self/exe", program))
        fail("cannot find this program's folder");
    snprintf(path, sizeof path, "%s/%s", dirname(program), file_name);

    weft_device *device = weft_open(NULL);
    weft_module *module = weft_load(device, path, NULL);
    if (!module)
        fail("%s", weft_error());
    return (struct workspace){device, module};
}

struct workspace workspace_open(const char *file_name)
{
    struct workspace space = workspace_open_quietly(file_name);
    printf("%s: %s\n", weft_device_describe(space.device)->backend, weft_device_name(space.device));
    return space;
}

void workspace_close(struct workspace *space)
{
    free_buffers(space, 0);
    weft_module_free(space->module);
    weft_close(space->device);
}

weft_kernel *kernel(const struct workspace *space, const char *name)
{
    return weft_kernel_get(space->module, name);
}

weft_buffer *keep(struct workspace *space, weft_buffer *buffer)
{
    if (!buffer)
        fail("%s", weft_error());
    if (space->count == MAX_BUFFERS)
        fail("more than %d buffers are in use", MAX_BUFFERS);
    return space->buffers[space->count++] = buffer;
}

weft_buffer *new_buffer(struct workspace *space, weft_type type, weft_shape shape, const void *data)
{
    return keep(space, weft_buffer_new(space->device, type, shape, data));
}

void free_buffers(struct workspace *space, int count)
{
    while (space->count > count)
        weft_buffer_free(space->buffers[--space->count]);
}
