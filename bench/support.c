#include "support.h"

#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

void die(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fputs("bench: ", stderr);
    vfprintf(stderr, format, args);
    fputc('\n', stderr);
    va_end(args);
    exit(EXIT_FAILURE);
}

void must(weft_status status)
{
    if (status)
        die("%s", weft_error());
}

void *zeroed(size_t bytes)
{
    void *memory = calloc(1, bytes);
    if (!memory)
        die("out of memory: %zu bytes needed", bytes);
    return memory;
}

char *formatted(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text;
    int length = vasprintf(&text, format, args);
    va_end(args);
    if (length < 0)
        die("out of memory");
    return text;
}

double seconds_now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

double median(double *values, int count)
{
    qsort(values, (size_t)count, sizeof *values, compare_doubles);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

pid_t start_program(const char *const *words)
{
    pid_t child;
    int error = posix_spawnp(&child, words[0], NULL, NULL, (char *const *)words, environ);
    if (error)
        fprintf(stderr, "bench: cannot start %s: %s\n", words[0], strerror(error));
    return error ? 0 : child;
}

bool finish_program(pid_t child)
{
    int status;
    if (!child || waitpid(child, &status, 0) != child)
        return false;
    if (WIFSIGNALED(status))
        fprintf(stderr, "bench: a process ended by signal %d\n", WTERMSIG(status));
    return status == 0;
}
