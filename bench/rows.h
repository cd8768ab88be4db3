/* What is measured, against what, and to what goal. */
#ifndef WEFT_BENCH_ROWS_H
#define WEFT_BENCH_ROWS_H

#include "peers.h"
#include "workloads.h"

/* What Weft is timed beside: a peer on a platform, or else Weft itself. */
struct rival {
    const char *label;
    const struct platform *platform;
    /* If it does other work than the row's. It gets as many steps, or as many bytes to move. */
    const struct workload *workload;
    const char *backend;             /* if not the row's */
    const struct variable *variable; /* may be NULL */
};

enum measure {
    MEASURE_STEADY,       /* one launch among many */
    MEASURE_FIRST_LAUNCH, /* from source to result, with an empty cache */
    MEASURE_WARM_LAUNCH,  /* the same in a new process, with a full cache */
    MEASURE_MEMORY,
};

enum goal {
    SPEED_AT_LEAST, /* as a multiple of the rival's */
    TIME_AT_MOST,   /* likewise */
    RATE_AT_LEAST,  /* in operations a second */
    UNDER,          /* in seconds or bytes */
};

struct contest {
    const char *sizes;
    const struct rival *rival; /* may be NULL */
    double target;
    enum goal goal;
};

struct row {
    const char *backend, *group, *name;
    const struct workload *workload;
    enum measure measure;
    struct contest contest;
};

/* From index 0; NULL past the last. Each backend's rows are together. */
const struct row *row_at(int index);

/* The same row beside WEFT_OPTIMIZE=0, at its workload's small sizes. */
struct row row_against_unoptimized(struct row row);

#endif
