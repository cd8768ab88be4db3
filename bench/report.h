/* Prints figures. bench/chart.py reads the table. */
#ifndef WEFT_BENCH_REPORT_H
#define WEFT_BENCH_REPORT_H

#include "jobs.h"

/* A line on standard error, so that a run that is cut short has not been wasted. */
void report_progress(const struct job *job, const struct settings *settings, double seconds);

/* What the peers say of themselves, and then one Markdown table. */
void report_table(const struct jobs *jobs, const struct settings *settings);

#endif
