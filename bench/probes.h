/* A probe is one measurement of one row, in a process of its own. */
#ifndef WEFT_BENCH_PROBES_H
#define WEFT_BENCH_PROBES_H

#include "rows.h"

enum probe {
    PROBE_STEADY,
    PROBE_FIRST_LAUNCH,
    PROBE_COMPILER, /* also saves the generated source, for PROBE_MEMORY */
    PROBE_MEMORY,
    PROBE_COUNT
};

/* In seconds or bytes. The peer's is 0 if there is none. */
struct figures {
    double weft, peer;
};

/* Dies on any failure, and on a wrong result. */
struct figures probe_run(enum probe probe, const struct row *row, const char *scratch);

#endif
