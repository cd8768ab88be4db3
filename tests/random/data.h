/* Random elements for a program's arguments, and their comparison. */
#ifndef TESTS_RANDOM_DATA_H
#define TESTS_RANDOM_DATA_H

#include "oracle.h"

#include <stdint.h>

struct data_source {
    uint64_t state;
    bool avoids_subnormals;
};

/* Of a thousand floats, `specials` are infinite or NaN. The others use every digit. */
struct data_range {
    long least, greatest;
    int specials;
};

void data_fill(struct data_source *source, const struct argument *argument, char *to, size_t count);
void data_fill_within(struct data_source *source, const struct argument *argument,
                      struct data_range range, char *to, size_t count);
/* Exact for every scalar type. */
long double data_value(enum type type, const char *at);
/* Says where they first differ, if they do. Any NaN equals any NaN. */
bool data_match(const struct argument *argument, int number, const char *found,
                const char *expected, size_t count);

#endif
