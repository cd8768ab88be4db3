/* What the passes that cut a plain kernel's range into tiles share. Each makes the range count
 * tiles, and leaves a body for one item, whose place in the tile is made of IR_COPY and IR_LANE.
 *
 * Where tiles do not divide an axis, the last one is moved back until it ends with the range. It is
 * then whole, and needs no code of its own, but repeats some items of the one before. */
#ifndef WEFT_PASSES_TILE_H
#define WEFT_PASSES_TILE_H

#include "passes/dependence.h"
#include "passes/passes.h"

enum {
    LINE_BYTES = 64 /* of a CPU's cache */
};

enum repetition {
    REPEATS_FREELY, /* an item reads nothing that is written, so it may run twice */
    REPEATS_MASKED, /* if the second run stores nothing */
    REPEATS_NEVER,
};

/* What the cost models want to know of a plain kernel. */
struct survey {
    struct ir_kernel *kernel;
    struct analysis *analysis;
    const unsigned *on;
    const bool *is_live;
    const struct ir_node
        *obstacle; /* an atomic, a print or a private array, which jam() cannot copy */
    enum repetition repetition;
    const struct ir_node *unrepeatable;       /* what else makes that REPEATS_NEVER */
    const struct ir_node *own_loop;           /* one that items of a tile may run differently */
    int size;                                 /* in operations, roughly */
    const struct ir_node *coordinates[SIDES]; /* NULL where the body does not use one */
};

/* It lasts until the next pass. */
struct survey survey_kernel(struct ir_kernel *kernel);
int node_size(const struct ir_node *node);
/* Whether neighbouring rows load some of the same elements, which columns do not all share. */
bool rows_share_loads(const struct survey *s);
/* These ask about the launch at hand, and become guards. */
bool side_has_at_least(struct ir_kernel *kernel, enum side side, int64_t items);
bool range_has_at_least(struct ir_kernel *kernel, int64_t items);

/* One axis of the range as the user gave it. */
struct span {
    struct ir_node *lo, *length;
};

/* Makes the axis count tiles of `extent` items, and gives what it was. */
struct span count_tiles(struct ir_builder *b, enum side side, struct ir_node *extent);
/* How far from the axis's start a tile of `extent` begins, if it would be at `start` in a range
 * without end. */
struct ir_node *moved_back(struct ir_builder *b, struct span span, struct ir_node *start,
                           int extent);
/* 0 if the side has only one. */
struct ir_node *copy_number(struct ir_builder *b, enum side side);
/* 0 for scalar code. */
struct ir_node *lane_number(struct ir_builder *b);
/* A load if `value` is NULL. `at` has a subscript for each axis. */
struct ir_node *access_own(struct ir_builder *b, const struct ir_array *array,
                           struct ir_node *value, struct ir_node *const *at);
/* Makes the kernel a grouped one, with one group of `threads` for each point of its range. */
void make_groups(struct ir_kernel *kernel, int threads);

/* The item that the body is being built for. */
struct placement {
    struct ir_node *coordinates[SIDES]; /* NULL to keep one */
    struct ir_node *is_own; /* false for a repeated item; NULL if that does not matter */
};

/* Adds the condition that the item `offset` from the start is not before `start`. */
void require_own(struct ir_builder *b, struct placement *placement, struct ir_node *offset,
                 struct ir_node *start);
/* A rewriter's visit, for coordinates and for stores that a repeated item must not make. */
bool place_item(struct rewriter *rw, const struct placement *placement, const struct ir_node *node);

/* Whether level_loops() would let a tile's items share the loop. */
bool can_level(const struct ir_node *loop);

/* interior.c: a test of whether the columns from `first` to `first + extent - 1` make each clamp,
 * edge guard and bounds check come out as it does mid-range. */
struct ir_node *is_interior(struct rewriter *rw, struct analysis *a, struct ir_node *first,
                            int extent, bool counts_clamps);

#endif
