/* Finds which backends start, and so which jobs can run. */
#ifndef WEFT_BENCH_SURVEY_H
#define WEFT_BENCH_SURVEY_H

#include "jobs.h"

/* Prints each device that the jobs need, and marks the jobs that cannot run. The devices stay
 * open, which keeps their drivers ready for the probes. */
void survey_devices(struct jobs *jobs, const struct settings *settings);

#endif
