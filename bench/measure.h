/* Measures a row, by running its probes. */
#ifndef WEFT_BENCH_MEASURE_H
#define WEFT_BENCH_MEASURE_H

#include "probes.h"

/* False if a probe failed; it has then said why. */
bool measure_row(const struct row *row, const char *scratch, struct figures *out);

/* If these are the arguments of a probe's process, runs the probe and gives true. */
bool measure_serve(int argc, char **argv);

#endif
