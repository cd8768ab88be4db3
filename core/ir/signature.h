/* How a launch's arguments reach a kernel. The runtime writes them into a *frame*, laid out by the
 * instance's signature, and sums up their shape in a small key of *facts*. */
#ifndef WEFT_IR_SIGNATURE_H
#define WEFT_IR_SIGNATURE_H

#include "lang/lang.h"

/* The most that a kernel's by-value parameters may take together. */
enum {
    MAX_VALUE_BYTES = 2048
};

/* A frame is an array of FRAME_WORDS int64_t. These are positions in it. */
enum {
    FRAME_TAG, /* what the kernel's records in the log carry, to name the plan; below 2^31 */
    FRAME_RANGE_LO,
    FRAME_RANGE_LENGTH = FRAME_RANGE_LO + MAX_RANK,
    FRAME_PARAMS = FRAME_RANGE_LENGTH + MAX_RANK,
    FRAME_WORDS = FRAME_PARAMS + MAX_KERNEL_PARAMS * 2 * MAX_RANK + MAX_VALUE_BYTES / 8,
};

struct signature {
    const struct function *kernel;
    /* Where each parameter starts. A value is its bytes. A view is its extents, then its strides
     * in elements. */
    int words[MAX_KERNEL_PARAMS];
    const struct formula *formula;
    int extent_steps[MAX_KERNEL_PARAMS][MAX_RANK];
    int lo_steps[MAX_RANK], hi_steps[MAX_RANK];
    const struct expr *const *sizes; /* more that the host works out, like the extents */
    int *size_steps, size_count;
};

/* What the kernel's declaration asks for, given a frame's parameters. */
struct expectation {
    int64_t extents[MAX_KERNEL_PARAMS][MAX_RANK];
    int64_t lo[MAX_RANK], hi[MAX_RANK];
};

const struct signature *signature_make(struct arena *arena, const struct function *kernel);
const struct signature *signature_with_sizes(struct arena *arena, const struct function *kernel,
                                             const struct expr *const *more, int count);
/* Reads only the frame's parameters. An extent name is read from its first use. */
void signature_expect(const struct signature *signature, const int64_t *frame,
                      struct expectation *out);

/* Below this, a count or an offset fits in 32 bits with room to spare. */
#define SMALL_LIMIT ((INT64_C(1) << 31) - (INT64_C(1) << 21))

enum {
    VIEW_ALIGNMENT = 16 /* the widest access of a GPU's thread */
};

/* Zero means unknown in every field, so that all zeros is the general variant. */
struct view_facts {
    uint8_t is_dense;   /* row-major with no gaps; axes of extent 1 do not count */
    uint8_t unit_axis;  /* if not dense: 1 + the last axis whose stride is 1 */
    uint8_t is_aligned; /* element 0 is at a multiple of VIEW_ALIGNMENT bytes */
};

/* Compared as bytes. */
struct facts {
    uint8_t range_rank;        /* always known */
    uint8_t range_is_declared; /* the launch did not give its own */
    /* Every extent, every view's span in bytes over its element's smallest scalar, the range's
     * size and the magnitude of every coordinate are below SMALL_LIMIT. */
    uint8_t is_small;
    uint8_t is_disjoint; /* no writable view shares memory with another view */
    struct view_facts views[MAX_KERNEL_PARAMS];
};

#endif
