/* The loops that take one thread through a group's items, a vector of them at a time. */
#ifndef WEFT_PASSES_ITEM_LOOPS_H
#define WEFT_PASSES_ITEM_LOOPS_H

#include "ir/builder.h"

/* Vectors run along the group's last axis that has more than one item. */
int vector_axis(const struct ir_kernel *kernel);

/* The items of a row that have work end at `end`. Those before `interior_end` pass all the tests
 * against the range's edge, and so get code without them. Either may be negative. */
struct item_row {
    struct ir_node *end, *interior_end;
};

struct item_work {
    /* Given a whole row, and its other coordinates. May be NULL. */
    void (*narrow_row)(void *context, struct item_row *row);
    void (*build_item)(void *context, bool is_interior);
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
