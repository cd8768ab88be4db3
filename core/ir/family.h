/* The kernels that one launch from the host can lead to by @launch. Every array that a descendant
 * has is a box within one of that first launch's buffers. So a child is compiled as one more
 * variant of the first kernel, with its frame and facts, and reads the rest from a *record*:
 *
 *     a head; lo and length for each axis of its range; then for each parameter, either a view's
 *     first subscripts and its extents, or each scalar of a value.
 *
 * A parent leaves the record in the log, with its kind's number as the head. The host lays the
 * records of one kind side by side, and gives each the number of its first *block* as the head. One
 * dispatch then runs all their blocks. */
#ifndef WEFT_IR_FAMILY_H
#define WEFT_IR_FAMILY_H

#include "ir/signature.h"

enum {
    RECORD_RANGE = 1,
    /* Of a dispatch's records. No kernel has the parameters to reach these words. Block b is in
     * record b / most blocks, or in one up to `lag` further on. */
    FRAME_RECORD_COUNT = FRAME_WORDS - 3,
    FRAME_MOST_BLOCKS,
    FRAME_RECORD_LAG
};

struct inherited_view {
    int param;                       /* of the first kernel */
    int member;                      /* its place in a depth-first walk of that buffer's storage */
    int start_count, axes[MAX_RANK]; /* as in struct place */
};

/* Compared as bytes. */
struct child_kind {
    const struct function *kernel;
    int range_rank, record_words;
    int64_t has_own_range;
    int block[MAX_RANK]; /* a group's shape, or for a plain kernel, a piece of the last axis */
    struct inherited_view views[MAX_KERNEL_PARAMS];
};

/* It grows as each member is lowered. */
struct family {
    int count;
    struct child_kind kinds[MAX_CHILD_KINDS];
};

/* A dispatch's range is the blocks along its first axis. A plain kernel's then has one more. */
static inline int dispatch_rank(const struct child_kind *kind)
{
    return kind->kernel->group_rank ? kind->kernel->group_rank : 2;
}

/* The dispatch's length on an axis, if it had one block. */
static inline int dispatch_block(const struct child_kind *kind, int axis)
{
    if (kind->kernel->group_rank)
        return kind->block[axis];
    return axis ? kind->block[kind->range_rank - 1] : 1;
}

#endif
