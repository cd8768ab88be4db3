/* What pack.c, which orders a tile's work, shares with pack_panels.c, which lays out its operands.
 */
#ifndef WEFT_PASSES_PACK_H
#define WEFT_PASSES_PACK_H

#include "passes/tilings.h"

struct packer {
    struct rewriter rw;
    struct ir_builder *b;
    struct survey survey;
    struct strip_loop loop;
    struct span spans[SIDES];
    int extents[SIDES];                                        /* of a block, in items */
    int most_blocks[SIDES];                                    /* in a tile */
    struct ir_node *first_blocks[SIDES], *block_counts[SIDES]; /* the tile's */
    const struct ir_array *panels[MAX_OPERANDS];
    const struct ir_array **carried; /* by slot */

    /* Where the body being built stands. */
    struct ir_node *first_trip, *trips; /* the strip's */
    struct ir_node *blocks[SIDES], *trip;
    struct placement placement;
};

struct ir_node *item_in_block(struct packer *p, enum side side);
struct ir_node *coordinate_in_block(struct packer *p, enum side side, struct ir_node *block);

/* Begins a loop over the tile's blocks, and gives its counter. */
struct ir_node *begin_blocks(struct packer *p, enum side side);
/* These fill the panels for a strip: before any block runs, and before each row of blocks. */
void pack_for_tile(struct packer *p);
void pack_for_row(struct packer *p);
struct ir_node *read_packed(struct packer *p, const struct operand *operand);

#endif
