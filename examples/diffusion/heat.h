/* The problem itself, on the host: how it starts, and its solution by plain loops. */
#ifndef EXAMPLES_DIFFUSION_HEAT_H
#define EXAMPLES_DIFFUSION_HEAT_H

#include "grid.h"

/* The time step, times the diffusivity, over a cell's width squared. Above 1/6 is unstable. */
#define HEAT_RATE 0.15F

/* The first temperatures of `part`, which may reach into the walls around `whole`. These two give
 * row-major arrays, to be freed. */
float *heat_at_start(struct box whole, struct box part);
/* The temperatures of `whole` after some steps. */
float *heat_by_loops(struct box whole, int steps);
/* Moves the cells of `box` together, in an array that has their halo too. Gives that array. */
float *without_halo(float *values, struct box box);

/* Where a cell lies in a row-major array of `box`. */
static inline int64_t cell_offset(struct box box, int64_t i, int64_t j, int64_t k)
{
    return ((i - box.start[0]) * box.size[1] + j - box.start[1]) * box.size[2] + k - box.start[2];
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FOR_EACH_CELL(box, i, j, k)                                               \
    for (int64_t i = (box).start[0]; i < (box).start[0] + (box).size[0]; i++)     \
        for (int64_t j = (box).start[1]; j < (box).start[1] + (box).size[1]; j++) \
            for (int64_t k = (box).start[2]; k < (box).start[2] + (box).size[2]; k++)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
