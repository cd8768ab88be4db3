/* Small things that every part of the benchmark uses. */
#ifndef WEFT_BENCH_SUPPORT_H
#define WEFT_BENCH_SUPPORT_H

#include <sys/types.h>
#include <weft/weft.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

_Noreturn void die(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Dies with Weft's message unless the status is WEFT_OK. */
void must(weft_status status);

/* Processes are short, so small results of these need not be freed. */
void *zeroed(size_t bytes);
char *formatted(const char *format, ...) __attribute__((format(printf, 1, 2)));

double seconds_now(void);
/* Sorts the values. */
double median(double *values, int count);

/* NULL ends `words`. Gives 0 if the program cannot start. */
pid_t start_program(const char *const *words);
/* Waits for it, and tells whether it started and succeeded. */
bool finish_program(pid_t child);

#endif
