/* The *operands* of a loop are what it reads and works out from its counter and from only one side
 * of a tile, as a[i, k] and b[k, j] are. A whole row or column of the tile uses each, so they are
 * worth keeping close by, a strip of trips at a time. */
#ifndef WEFT_PASSES_OPERANDS_H
#define WEFT_PASSES_OPERANDS_H

#include "passes/tile.h"

enum {
    MAX_OPERANDS = 6
};

struct operand {
    const struct ir_node *value;
    const struct ir_node *load; /* the first that it comes from */
    enum side side;
    bool runs_along_loop; /* its grain does, and not along its side */
};

struct strip_loop {
    const struct ir_node *loop;
    const unsigned *on; /* with its counter marked */
    struct operand operands[MAX_OPERANDS];
    int count;
    int bytes[SIDES];  /* of each side's operands, for one item and trip */
    int carried_bytes; /* by each item */
    int widest_slot;
    int size;            /* of one trip, without its operands */
    bool reads_per_item; /* it also loads what no two items share */
};

/* False unless all items run the loop alike, and it has operands on the `sides`, a set of axes. */
bool find_operands(const struct survey *s, const struct ir_node *loop, unsigned sides,
                   struct strip_loop *out);
/* Two-sided: rows and columns each have operands, and share all that is loaded. */
bool is_contraction(const struct strip_loop *l);
/* A guard either way. */
bool loop_has_trips(struct ir_kernel *kernel, const struct ir_node *loop, int64_t trips);
/* Whether the launch at hand has fewer items than `items`, none of which runs a loop of `trips`.
 * Its time is then that of launching, to which every further guard would add. */
bool is_tiny(struct ir_kernel *kernel, int64_t items, int64_t trips);
/* NULL if the node is none. */
const struct operand *operand_for(const struct strip_loop *l, const struct ir_node *node);

/* Whether it is a load that every item makes, and that runs down a tile's rows. */
bool is_crosswise(const struct survey *s, const struct ir_node *node);

/* The unsigned type of 32 or 64 bits that holds a value, and the way there and back. */
enum scalar word_for(enum scalar type);
struct ir_node *to_word(struct ir_builder *b, struct ir_node *value);
struct ir_node *from_word(struct ir_builder *b, struct ir_node *word, enum scalar type);

/* Two old values, such as a counter and a coordinate, and new ones to take their places. */
struct substitution {
    const struct ir_node *old[2];
    struct ir_node *new[2];
};

/* Whether evaluate_at() can give the node's value for another item or trip. */
bool can_evaluate(const unsigned *on, const struct ir_node *node);
struct ir_node *evaluate_at(struct rewriter *rw, const struct ir_node *value,
                            const struct substitution *substitution);

/* Begins a loop over `range` that carries the old loop's slots from `carried`; gives its counter.
 */
struct ir_node *begin_trips(struct rewriter *rw, const struct ir_node *loop,
                            struct ir_node *const *carried, struct ir_node *const *range);
/* Makes the old body, at `counter`, that loop's, and moves `carried` on to its results. */
void end_trips(struct rewriter *rw, const struct ir_node *loop, struct ir_node *counter,
               struct ir_node **carried);

#endif
