/* Measures jobs, by running their probes. */
#ifndef WEFT_BENCH_MEASURE_H
#define WEFT_BENCH_MEASURE_H

#include "jobs.h"

/* Leaves each chosen job measured or failed. A probe that fails says why. */
void measure_jobs(struct jobs *jobs, const struct settings *settings);

/* If these are the arguments of a probe's process, runs the probes and gives true. */
bool measure_serve(int argc, char **argv);

#endif
