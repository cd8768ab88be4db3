/* Tells whether the ranks' result is right. Every rank calls these, with its block's `values`, or
 * NULL if it has no block. Only rank 0 gets the answer. */
#ifndef EXAMPLES_DIFFUSION_CHECK_H
#define EXAMPLES_DIFFUSION_CHECK_H

#include "../common/support.h"
#include "grid.h"

/* Of every cell's bits and place. It does not depend on how the grid is cut. */
uint64_t checksum(const struct grid *grid, int rank, const float *values);

/* Rank 0 gathers the grid, solves the problem again by itself, once on its device and once in plain
 * C, and prints how each compares. */
bool matches_references(struct workspace *space, const struct grid *grid, int rank,
                        const float *values, int steps);

#endif
