/* Builds a body, simplifying as it goes: constants fold, equal expressions are shared, conditions
 * that the enclosing code has settled are replaced by their values, what a loop does not change
 * moves out of it, and a cheap `if` becomes selects. So every pass also simplifies. */
#ifndef WEFT_IR_BUILDER_H
#define WEFT_IR_BUILDER_H

#include "ir/ir.h"

/* A child's work-item, in the terms of its own launch and not of the dispatch. */
struct child_item {
    int rank;
    struct ir_node *los[MAX_RANK], *lengths[MAX_RANK], *blocks[MAX_RANK], *coordinates[MAX_RANK];
};

struct ir_builder {
    struct ir_kernel *kernel;
    struct arena *arena;
    struct ir_body *body;
    struct ir_block *block; /* where nodes go */
    struct location at;     /* given to new nodes */
    bool may_fuse;          /* likewise */
    bool speculates;        /* turn every `if` without effects into selects, whatever the cost */
    struct ir_node **shared;
    size_t shared_count, shared_capacity;
    const struct child_item *child; /* while one is lowered */
};

void ir_builder_start(struct ir_builder *b, struct ir_kernel *kernel);
/* Makes what was built the kernel's body. */
void ir_builder_finish(struct ir_builder *b);

/* Adds a node like `like`, which is no `if`, loop or exit, with these operands. Gives its value,
 * which may be an earlier node's; NULL if it had an effect that turned out to be void. */
struct ir_node *ir_add(struct ir_builder *b, const struct ir_node *like,
                       struct ir_node *const *operands, int count);
#define IR_OPERANDS(...) \
    (struct ir_node *[]){__VA_ARGS__}, COUNT_OF(((struct ir_node *[]){__VA_ARGS__}))

struct ir_node *ir_constant(struct ir_builder *b, struct constant value, int lanes);
struct ir_node *ir_integer(struct ir_builder *b, enum scalar type, int64_t value);
struct ir_node *ir_long(struct ir_builder *b, int64_t value);
struct ir_node *ir_bool(struct ir_builder *b, bool value);
/* A constant of the type and lanes of `like`. */
struct ir_node *ir_like(struct ir_builder *b, const struct ir_node *like, int64_t value);
struct ir_node *ir_undefined(struct ir_builder *b, enum scalar type, int lanes);
/* The value of a step of the kernel's formula. */
struct ir_node *ir_argument(struct ir_builder *b, int step);
/* The same value as the operations that make it, which the passes can reason about. */
struct ir_node *ir_spell_out(struct ir_builder *b, int step);
struct ir_node *ir_frame_word(struct ir_builder *b, int word);
/* The same value, computed once by the host, not by each work-item. `value` must be uniform. */
struct ir_node *ir_on_host(struct ir_builder *b, struct ir_node *value);
struct ir_node *ir_hardware(struct ir_builder *b, enum hardware_id id);
/* The work-item's place in the range. */
struct ir_node *ir_coordinate(struct ir_builder *b, int axis);
/* In a grouped kernel: the count of groups, the group's place among them, and the item's in it. */
struct ir_node *ir_group_count(struct ir_builder *b, int axis);
struct ir_node *ir_group_coordinate(struct ir_builder *b, int axis);
struct ir_node *ir_local_coordinate(struct ir_builder *b, int axis);
/* The row-major position of a place in the group. A NULL coordinate is 0. */
struct ir_node *ir_position_in_group(struct ir_builder *b, struct ir_node *const *coordinates);

struct ir_node *ir_op(struct ir_builder *b, enum op op, enum scalar type,
                      struct ir_node *const *operands);
/* The result's type follows from the operation's form. */
struct ir_node *ir_unary(struct ir_builder *b, enum op op, struct ir_node *x);
struct ir_node *ir_binary(struct ir_builder *b, enum op op, struct ir_node *x, struct ir_node *y);
struct ir_node *ir_binary_with(struct ir_builder *b, enum op op, struct ir_node *x, int64_t y);
struct ir_node *ir_select(struct ir_builder *b, struct ir_node *condition, struct ir_node *x,
                          struct ir_node *y);
struct ir_node *ir_convert(struct ir_builder *b, struct ir_node *x, enum scalar type);
struct ir_node *ir_bitcast(struct ir_builder *b, struct ir_node *x, enum scalar type);
struct ir_node *ir_broadcast(struct ir_builder *b, struct ir_node *x, int lanes);
/* x / y rounded up, for x >= 0 and y > 0. */
struct ir_node *ir_divide_up(struct ir_builder *b, struct ir_node *x, struct ir_node *y);

void ir_barrier(struct ir_builder *b, bool orders_global);
/* `item` is NULL unless the collective picks one. */
struct ir_node *ir_collective(struct ir_builder *b, enum collective collective, struct ir_node *x,
                              struct ir_node *item);

/* A new private scalar, which promote_private() later turns into values. */
const struct ir_array *ir_variable(struct ir_builder *b, const char *name, enum scalar type);
struct ir_node *ir_get(struct ir_builder *b, const struct ir_array *variable);
void ir_set(struct ir_builder *b, const struct ir_array *variable, struct ir_node *value);
void ir_declare(struct ir_builder *b, const struct ir_array *array, struct ir_block *in);

/* Reports a fault at `site`, with its values, unless `holds`. */
void ir_check(struct ir_builder *b, struct site site, struct ir_node *holds,
              struct ir_node *const *values);
int ir_add_site(struct ir_builder *b, struct site site);

/* The log, as an array of `type`. */
struct ir_array *ir_log_array(struct ir_kernel *kernel, const char *name, enum scalar type);
/* On the u32 at a byte of the log. `value` is NULL for a load. */
struct ir_node *ir_log_atomic(struct ir_builder *b, const struct ir_array *counts,
                              enum atomic_op op, size_t byte, struct ir_node *value);
/* Claims words from the count at a byte of the log, and gives the first. What is built until
 * ir_end_claim() runs only if they end within `capacity`. */
struct ir_node *ir_begin_claim(struct ir_builder *b, const struct ir_array *counts, size_t byte,
                               int words, int capacity);
void ir_end_claim(struct ir_builder *b);
/* Stores a scalar's bits at a word of the log. */
void ir_log_store(struct ir_builder *b, const struct ir_array *words, struct ir_node *at,
                  struct ir_node *value);

/* `value`, or what it must be where the builder stands. */
struct ir_node *ir_refine(struct ir_builder *b, struct ir_node *value);

void ir_begin_if(struct ir_builder *b, struct ir_node *condition);
void ir_begin_else(struct ir_builder *b, struct ir_node *const *yields, int count);
/* Replaces `values`, the else region's yields, by the results. */
void ir_end_if(struct ir_builder *b, struct ir_node **values);
/* Ends an `if` that has no else and no results. */
void ir_end_then(struct ir_builder *b);

/* `range` is lo, hi and step, or NULL. */
struct ir_control *ir_begin_loop(struct ir_builder *b, struct ir_node *const *firsts, int count,
                                 struct ir_node *const *range);
/* Begins a loop with no slots, and gives its counter. */
struct ir_node *ir_begin_counting(struct ir_builder *b, struct ir_node *lo, struct ir_node *hi,
                                  int64_t step);
void ir_exit(struct ir_builder *b, struct ir_node *condition, struct ir_node *const *results);
void ir_end_loop(struct ir_builder *b, struct ir_node *const *yields);

/* For the builder's own files. */
struct ir_node *ir_new_node(struct ir_builder *b, const struct ir_node *like,
                            struct ir_node *const *operands, int count);
void ir_append(struct ir_block *block, struct ir_node *node);
/* A simpler value for `node`, which is not placed yet and may be put in a standard form; or NULL.
 */
struct ir_node *ir_fold(struct ir_builder *b, struct ir_node *node);

#endif
