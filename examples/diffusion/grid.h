/* Boxes of cells, and how a grid of them is cut into one block for each rank. */
#ifndef EXAMPLES_DIFFUSION_GRID_H
#define EXAMPLES_DIFFUSION_GRID_H

#include <stdint.h>

enum {
    AXES = 3,
    NO_RANK = -1
};

struct box {
    int64_t start[AXES], size[AXES];
};

int64_t box_cells(struct box box);
/* With one more cell on every side. */
struct box box_with_halo(struct box box);
/* Part `index` of `count` along an axis. The parts' sizes differ by 1 at most. */
struct box box_part(struct box box, int axis, int64_t index, int64_t count);

/* Ranks from 0 hold the blocks in row-major order. Any that are left over hold none. */
struct grid {
    struct box whole;
    int blocks[AXES];
};

/* As many blocks as there are ranks, or as fit, with the least area between them. */
struct grid grid_cut(struct box whole, int ranks);
int grid_block_count(const struct grid *grid);
struct box grid_block(const struct grid *grid, int rank);
/* `direction` is -1 or 1. Beyond a wall is NO_RANK. */
int grid_neighbour(const struct grid *grid, int rank, int axis, int direction);

#endif
