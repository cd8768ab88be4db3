/* Splitting makes a grouped kernel's body stand for a whole group, on one thread. Each phase
 * becomes loops over the items. What an item needs in a later phase is kept in local memory, in an
 * array with an element for each item, so that a vector of items loads it in one move. */
#ifndef WEFT_PASSES_SPLIT_H
#define WEFT_PASSES_SPLIT_H

#include "ir/rewrite.h"
#include "passes/analysis.h"
#include "passes/item_loops.h"
#include "passes/phases.h"

struct splitter {
    struct rewriter rw;
    struct ir_builder *b;
    struct analysis *analysis;
    struct phases phases;
    struct item_loops loops;
    /* By old id: where a value is kept. A slot that all items agree on has a variable. */
    const struct ir_array **homes;
    const struct ir_array **group_arrays; /* by the id of a private array that spans phases */
    /* An old value that is not shared has a new one only while its stamp is the current one. */
    int *stamps, stamp;
};

static inline const struct phase_node *phase_facts(const struct splitter *s,
                                                   const struct ir_node *old)
{
    return &s->phases.nodes[old->id];
}

/* split_values.c */
const struct ir_array *new_home(struct splitter *s, const struct ir_node *old);
struct ir_node *load_kept(struct splitter *s, const struct ir_node *old);
void store_kept(struct splitter *s, const struct ir_array *home, struct ir_node *value);
/* The new value of an old one, for the item being built. */
struct ir_node *value_for_item(struct splitter *s, const struct ir_node *old);
/* The same outside the loops over items, where the first speaks for all. */
struct ir_node *value_for_group(struct splitter *s, const struct ir_node *old);
/* Rewrites a node of a phase, for the item being built. */
void copy_for_item(struct splitter *s, struct ir_node *node);
/* The rewriter's visit, which moves the private arrays that span phases. */
bool visit_private_array(struct rewriter *rw, struct ir_node *node);

/* A phase may do all its work under a test such as `if (local < s)`, which can then be the bound
 * of the loop over its items. */
struct phase_limit {
    const struct ir_node *comparison; /* NULL if there is none */
    struct polynomial items;          /* of a row; in shared values and the other coordinates */
    bool outcome, is_settled;         /* whether all those items get this outcome */
};

/* split_limit.c. The phase runs from `first` to just before `end`, which may be NULL. */
struct phase_limit find_phase_limit(const struct splitter *s, const struct ir_node *first,
                                    const struct ir_node *end);

/* split.c */
void split_block(struct splitter *s, const struct ir_block *block);
/* split_control.c */
void split_boundary(struct splitter *s, const struct ir_node *node);

#endif
