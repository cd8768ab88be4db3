/* How each value varies: from lane to lane of a vector of work-items, or within a group. */
#ifndef WEFT_PASSES_VARIATION_H
#define WEFT_PASSES_VARIATION_H

#include "ir/ir.h"

/* All zeros is the same in every lane. */
struct variation {
    bool is_arbitrary;
    int64_t step; /* if not: each lane has this much more than the one before, wrapping */
};

/* By id. An `if` or a loop is arbitrary if lanes may part ways in it. */
const struct variation *find_variation(const struct ir_kernel *kernel);
/* Likewise among the items of a group, with no steps: what does not vary is uniform. */
const struct variation *find_divergence(const struct ir_kernel *kernel);
/* Likewise with what loads and collectives give. */
const struct variation *find_dependence_on_memory(const struct ir_kernel *kernel);

/* Of the `if`s and loops that hold the block; NULL if none varies. */
const struct ir_node *outermost_varying(const struct variation *all, const struct ir_block *block);

static inline bool varies(const struct variation *all, const struct ir_node *node)
{
    return all[node->id].is_arbitrary || all[node->id].step != 0;
}

#endif
