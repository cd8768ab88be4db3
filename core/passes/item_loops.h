/* The loops that take one thread through a group's items, a vector of them at a time. */
#ifndef WEFT_PASSES_ITEM_LOOPS_H
#define WEFT_PASSES_ITEM_LOOPS_H

#include "ir/builder.h"

/* Vectors run along the group's last axis that has more than one item. */
int vector_axis(const struct ir_kernel *kernel);

struct item_work {
    /* How many items of the row have work, given the other coordinates; NULL for all. */
    struct ir_node *(*build_limit)(void *context);
    void (*build_item)(void *context);
    void *context;
    bool is_large;    /* a second copy, free of masks, would cost too much compile time */
    bool needs_lanes; /* it has something that widening does for each lane, even with no lane number
                       */
};

struct item_loops {
    struct ir_builder *b;
    struct ir_node *coordinates[MAX_RANK];
    struct item_work work;
};

void build_item_loops(struct item_loops *loops, struct item_work work);
/* The place in the group of the item being built. Outside the loops, that is the first. */
struct ir_node *item_coordinate(const struct item_loops *loops, int axis);
struct ir_node *item_position(const struct item_loops *loops);

#endif
