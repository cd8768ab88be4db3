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
/* Rewrites the node, and gives true, if it is about a private array that spans phases. */
bool move_private_access(struct splitter *s, const struct ir_node *node);

enum {
    MAX_EDGE_TESTS = 8
};

/* A comparison that the first items of each row pass, as `local < s` and `i < n` do. */
struct row_test {
    const struct ir_node *comparison; /* NULL if there is none */
    struct polynomial items;          /* how many; in shared values and the other coordinates */
    bool outcome, is_settled;         /* whether all those items get this outcome */
};

struct phase_tests {
    struct row_test limit; /* the items that fail it do nothing */
    int edge_count;        /* tests against a launch's sizes, which all but the last groups pass */
    struct row_test edges[MAX_EDGE_TESTS];
};

/* split_tests.c. The phase runs from `first` to just before `end`, which may be NULL. */
const struct phase_tests *find_phase_tests(const struct splitter *s, const struct ir_node *first,
                                           const struct ir_node *end);

/* split.c */
void split_block(struct splitter *s, const struct ir_block *block);
/* split_control.c */
void split_boundary(struct splitter *s, const struct ir_node *node);

#endif
