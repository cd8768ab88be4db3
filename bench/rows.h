/* What is measured, against what, and to what goal. */
#ifndef WEFT_BENCH_ROWS_H
#define WEFT_BENCH_ROWS_H

#include "peers.h"
#include "problem.h"

enum measure {
    MEASURE_STEADY,       /* one launch among many */
    MEASURE_FIRST_LAUNCH, /* from source to result, with an empty cache */
    MEASURE_WARM_LAUNCH,  /* the same in a new process, with a full cache */
    MEASURE_MEMORY,
};

enum goal {
    SPEED_AT_LEAST, /* as a multiple of the peer's */
    TIME_AT_MOST,   /* likewise */
    UNDER,          /* in seconds or bytes */
};

struct row {
    const char *backend, *name;
    const struct workload *workload;
    int64_t size;
    const struct platform *platform; /* of the peer; may be NULL */
    enum goal goal;
    double target;
    enum measure measure;
    const char *baseline; /* the peer is Weft itself, on this backend */
};

extern const struct row rows[];
extern const int row_count;

#endif
