/* A pass walks the kernel's body and builds the next one. The rewriter copies what the pass leaves
 * alone, drops what is dead, and keeps the map from old values to new. */
#ifndef WEFT_IR_REWRITE_H
#define WEFT_IR_REWRITE_H

#include "ir/builder.h"

/* A value that a pass carries along the program, such as a variable's. The rewriter gives it a slot
 * in each `if` and loop that writes it. */
struct cell {
    struct ir_node *value;
    const char *name;
};

struct cell_list {
    VEC(struct cell *) cells;
};

struct rewriter {
    struct ir_builder builder;
    struct ir_builder *b;
    const struct ir_body *old;
    bool *is_live;           /* by old id */
    struct ir_node **values; /* by old id */

    /* Builds what stands for a live node and gives true, or gives false to have it copied. */
    bool (*visit)(struct rewriter *rw, struct ir_node *node);
    void *pass;
    struct cell_list *written; /* by the old id of an `if` or loop; may be NULL */
};

/* Which nodes the kernel's effects depend on, by id. */
bool *ir_find_live(const struct ir_kernel *kernel);

void rewriter_start(struct rewriter *rw, struct ir_kernel *kernel,
                    bool (*visit)(struct rewriter *, struct ir_node *), void *pass);
void rewriter_finish(struct rewriter *rw);
/* Starts, rewrites the whole body, and finishes. `visit` may be NULL. */
void rewrite_kernel(struct ir_kernel *kernel, bool (*visit)(struct rewriter *, struct ir_node *),
                    void *pass);

/* The new value for an old one. */
struct ir_node *rewritten(struct rewriter *rw, const struct ir_node *old);
struct ir_node **rewritten_operands(struct rewriter *rw, const struct ir_node *old);
/* The new values of `old` for a loop's slots; undefined where the entry of `users` is dead. */
struct ir_node **rewritten_slots(struct rewriter *rw, const struct ir_node *loop,
                                 struct ir_node *const *old, struct ir_node *const *users);
/* Says that `value` stands for `old`. Gives true, for a visit to return. */
bool rewrite_as(struct rewriter *rw, const struct ir_node *old, struct ir_node *value);

/* Rewrites a block's nodes into the builder's block. It may be called again for another copy. */
void rewrite_block(struct rewriter *rw, const struct ir_block *block);
void rewrite_node(struct rewriter *rw, struct ir_node *node);
/* What rewrite_node() does when the pass leaves a node alone. */
void rewrite_copy(struct rewriter *rw, struct ir_node *node);

/* A loop's copy, in steps, for a pass that changes how it counts. `range` may be NULL. */
struct ir_control *rewrite_begin_loop(struct rewriter *rw, const struct ir_node *loop,
                                      struct ir_node *const *range);
void rewrite_end_loop(struct rewriter *rw, const struct ir_node *loop);

#endif
