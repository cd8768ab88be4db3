/* The cost models: whether tiles pay for the launch at hand, and their shape. Each choose_ function
 * that gives true has set the kernel's `tiling`. What they learn of the launch becomes guards, so
 * they ask only about a few sizes, far apart. */
#ifndef WEFT_PASSES_TILINGS_H
#define WEFT_PASSES_TILINGS_H

#include "passes/operands.h"

enum {
    MAX_STAGED_LOOPS = 3
};

/* Whether items can run together, and be repeated by a tile that is moved back. */
static inline bool can_tile(const struct survey *s)
{
    return s->repetition != REPEATS_NEVER;
}

/* tilings_threads.c */
bool choose_contraction_tiling(const struct survey *s, const struct strip_loop *loops, int count);
bool choose_stream_tiling(const struct survey *s, const struct strip_loop *loops, int count);
/* With two, one is filled while the other is read, which saves a barrier but takes more memory. */
static inline int panel_sets(const struct strip_loop *l)
{
    return is_contraction(l) ? 2 : 1;
}
bool unrolls_strip(const struct ir_kernel *kernel, const struct strip_loop *l);
/* `bytes` of local memory are needed for each item. */
bool choose_crosswise_tiling(const struct survey *s, int bytes);
bool choose_record_tiling(const struct survey *s, int bytes, int longest, bool writes);
bool choose_thread_tiling(const struct survey *s);

/* tilings_lanes.c */
/* It also sets the kernel's `lanes`, and the `most_blocks` that a tile may have on each side. */
bool choose_pack_tiling(const struct survey *s, const struct strip_loop *l, int *most_blocks);
/* Works out on the host how many of `all` the range's blocks `each` tile has on each side. */
void share_out_blocks(struct ir_builder *b, struct ir_node *const *all, const int *most_blocks,
                      struct ir_node **each);
/* For the kernel's `lanes`. It always sets the tiling, if only to one copy. */
void choose_lane_tiling(const struct survey *s);

#endif
