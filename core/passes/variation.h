/* How each value varies from lane to lane of a vector of work-items. */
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

static inline bool varies(const struct variation *all, const struct ir_node *node)
{
    return all[node->id].is_arbitrary || all[node->id].step != 0;
}

#endif
