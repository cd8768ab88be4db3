/* One rank's block of the grid, on its device. */
#ifndef EXAMPLES_DIFFUSION_BLOCK_H
#define EXAMPLES_DIFFUSION_BLOCK_H

#include "halo.h"

struct block {
    struct workspace *space;
    int first_buffer; /* of those that it has in the workspace */
    struct box cells;
    weft_buffer *now, *next; /* the cells, with their halo */
    struct halo halo;
    bool overlaps;
    int slabs; /* the launches that a step of the block takes */
};

struct block block_new(struct workspace *space, const struct grid *grid, int rank, bool overlaps);
void block_free(struct block *block);

/* Makes a step's launches, with no messages and no effect on the result, to compile their kernels.
 */
void block_warm_up(const struct block *block);
/* Takes the steps together with its neighbours, and waits for them to end. */
void block_run(struct block *block, int steps);
/* The cells' temperatures in row-major order, to be freed. */
float *block_read(const struct block *block);

#endif
