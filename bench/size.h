/* The sizes of a problem, as written in the table of rows and on the command line. */
#ifndef WEFT_BENCH_SIZE_H
#define WEFT_BENCH_SIZE_H

#include "support.h"

enum {
    MAX_SIZE_RANK = 4
};

struct size {
    int64_t extents[MAX_SIZE_RANK];
    char text[48];
};

/* Reads the first of a list such as "512x4096x64,1K", and moves past it and its comma. A single
 * number stands for all `rank` extents. K and M are powers of two. */
bool size_read(const char **list, int rank, struct size *out);

#endif
