/* Times two sides in turns. */
#ifndef WEFT_BENCH_TIMING_H
#define WEFT_BENCH_TIMING_H

#include "jobs.h"
#include "side.h"

/* Fills in the times and speeds. `rival` may be NULL. */
struct figures time_sides(const struct side *ours, const struct side *rival,
                          const struct contest *contest, const struct settings *settings);

#endif
