/* What the two ways of building collectives share. */
#ifndef WEFT_PASSES_COLLECTIVES_H
#define WEFT_PASSES_COLLECTIVES_H

#include "ir/builder.h"

/* The local memory that all of a kernel's collectives take turns in: each ends with a barrier. */
struct scratch_arrays {
    const struct ir_array *arrays[2][2]; /* of 32 or 64 bits; for a subgroup or for the group */
};

/* The item's position in its group, as an int. */
struct ir_node *item_number(struct ir_builder *b);
/* The same, as a long. */
struct ir_node *item_position_in_group(struct ir_builder *b);

/* Room for `count` values of `type`: no more than a subgroup has, or one for each item. */
const struct ir_array *shared_words(struct scratch_arrays *scratch, struct ir_builder *b,
                                    enum scalar type, int64_t count);
void put_word(struct ir_builder *b, const struct ir_array *words, struct ir_node *at,
              struct ir_node *value);
struct ir_node *get_word(struct ir_builder *b, const struct ir_array *words, struct ir_node *at,
                         enum scalar type);

/* A loop over the levels of a binary tree with `leaves` leaves, which gives the level as an int. It
 * carries one value, unless `carried` is NULL. */
struct ir_node *begin_levels(struct ir_builder *b, int leaves, struct ir_node **carried);
struct ir_node *end_levels(struct ir_builder *b, struct ir_node *carried);
struct ir_node *two_to_the(struct ir_builder *b, struct ir_node *level);

/* collect_in_memory.c: one item's `x`, for the whole group. */
struct ir_node *broadcast_in_memory(struct scratch_arrays *scratch, struct ir_builder *b,
                                    struct ir_node *x, struct ir_node *from);

#endif
