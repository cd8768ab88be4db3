/* Small things that every part of the benchmark uses. */
#ifndef WEFT_BENCH_SUPPORT_H
#define WEFT_BENCH_SUPPORT_H

#include <weft/weft.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

_Noreturn void die(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Dies with Weft's message unless the status is WEFT_OK. */
void must(weft_status status);

/* Processes are short, so neither result is ever freed. */
void *zeroed(size_t bytes);
char *formatted(const char *format, ...) __attribute__((format(printf, 1, 2)));

double seconds_now(void);
/* Sorts the values. */
double median(double *values, int count);

/* Runs a program, and tells whether it succeeded. NULL ends `words`. */
bool run_program(const char *const *words);

#endif
