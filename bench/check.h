/* Judges results. Both functions die if they are wrong. */
#ifndef WEFT_BENCH_CHECK_H
#define WEFT_BENCH_CHECK_H

#include "workloads.h"

/* Compares every element of an output. */
void check_against_peer(const struct workload *workload, const struct argument *output,
                        const void *ours, const void *peers);

/* Compares with the workload's reference: everywhere if that is quick, and else at the corners,
 * along the edges and at random. */
void check_against_reference(const struct workload *workload, const struct problem *problem,
                             int index, const void *result);

#endif
