/* A probe is one measurement of one job, in a process apart from the one that reports. */
#ifndef WEFT_BENCH_PROBES_H
#define WEFT_BENCH_PROBES_H

#include "jobs.h"

enum probe {
    PROBE_STEADY, /* the only one that may follow another in its process */
    PROBE_FIRST_LAUNCH,
    PROBE_COMPILER, /* also saves the generated source, for PROBE_MEMORY */
    PROBE_MEMORY,
    PROBE_COUNT
};

/* The peer that a row's probes load. Its platform is NULL if there is none. */
struct peer_name probe_peer(const struct row *row);

/* Dies on any failure, and on a wrong result. */
struct figures probe_run(enum probe probe, const struct job *job, const struct settings *settings);

#endif
