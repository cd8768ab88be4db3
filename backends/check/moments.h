/* Sets of moments. A launch's moments are numbered in the order in which they ran, so the sets that
 * barriers, releases and acquires make are mostly a few unbroken spans. */
#ifndef WEFT_BACKENDS_CHECK_MOMENTS_H
#define WEFT_BACKENDS_CHECK_MOMENTS_H

#include "base/arena.h"

/* Half-open. */
struct span {
    uint64_t start, stop;
};

/* All zeros is empty. The spans are in order, with a gap between each two. */
struct moments {
    VEC(struct span) spans;
};

bool moments_contain(const struct moments *set, uint64_t moment);
/* No moment of the set is later than the span. */
void moments_add_latest(struct arena *arena, struct moments *set, struct span span);
/* Overwrites `scratch`. */
void moments_join(struct arena *arena, struct moments *set, const struct moments *other,
                  struct moments *scratch);
/* Fills the earliest gaps, until `count` spans are left. */
void moments_coarsen(struct moments *set, int count);

#endif
