/* Widening runs a vector of work-items in one body. What is the same in all lanes stays scalar, and
 * so does what steps evenly from lane to lane, as its first lane. Where lanes part ways, all go
 * through both sides, under a mask. Code with effects runs only while its mask has a lane set. */
#ifndef WEFT_PASSES_WIDEN_H
#define WEFT_PASSES_WIDEN_H

#include "passes/passes.h"
#include "passes/variation.h"

struct widener {
    struct rewriter rw;
    struct ir_builder *b;
    int lanes;
    const struct variation *variation;
    struct ir_node *mask;                /* the lanes that are running */
    const struct ir_array **wide_arrays; /* by the id of a private array: one for all lanes */
    struct chunk **chunks;               /* by old id */
};

/* The new value of an old one, as a vector. */
struct ir_node *vector_of(struct widener *w, const struct ir_node *old);
struct ir_node *any_lane(struct widener *w, struct ir_node *mask);

/* widen_effects.c: accesses, checks and prints. */
bool widen_effect(struct widener *w, const struct ir_node *node);
bool widen_native(struct widener *w, const struct ir_node *call);
/* One lane of an old value. */
struct ir_node *lane_of(struct widener *w, const struct ir_node *old, struct ir_node *lane,
                        int depth);
/* widen_runs.c: gathers and scatters that can be whole vectors and shuffles. */
void choose_chunks(struct widener *w);
bool widen_chunk(struct widener *w, const struct ir_node *access);
/* widen_control.c */
void widen_if(struct widener *w, const struct ir_node *node);
void widen_loop(struct widener *w, const struct ir_node *old);

#endif
