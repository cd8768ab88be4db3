/* What lowering's files share. Lowering is plain: every variable is a private array, every copy is
 * a loop, and every jump is a flag. The passes clean up after it. */
#ifndef WEFT_IR_LOWERING_H
#define WEFT_IR_LOWERING_H

#include "ir/lower.h"

/* The arrays behind a variable: one if its element is a scalar, else those of each member. */
struct storage {
    const struct ir_array *array;
    const struct storage *members;
};

/* A part of some storage: an element, or with `rank` above 0, an array or view of elements. */
struct place {
    const char *name;
    const struct type *element;
    const struct storage *storage;
    struct ir_node *is_valid; /* false once a subscript was out of range */
    /* A subscript for each axis on the way here. For an open axis, that of its first element. */
    struct ir_node *const *starts;
    int start_count;
    int rank, axes[MAX_RANK]; /* the open axes, as positions in `starts` */
    struct ir_node *extents[MAX_RANK];
};

/* What a variable, or an argument, stands for. */
struct binding {
    struct ir_node *value; /* a scalar or a tile that never changes; else NULL */
    int tile_variable;
    struct place place;
    bool is_spare; /* nothing else names the place, so a variable may take it over */
};

enum jump {
    JUMP_BREAK,
    JUMP_CONTINUE,
    JUMP_RETURN,
    JUMP_COUNT
};

/* The state of one inlined call. */
struct activation {
    const struct ir_array *flags[JUMP_COUNT]; /* set once that jump has been taken */
    struct binding result;
    const struct ir_block *body;      /* what runs directly in it is under no condition */
    const struct ir_block *loop_body; /* of the loop that a `break` would leave */
    /* Variables declared in a case are visible in the next, so they live in the switch's block. */
    const struct ir_block *case_body;
    struct ir_block *switch_block;
    bool is_inbounds;
    bool keeps_location; /* so that what a library does is reported at the call */
};

struct lowering {
    struct ir_builder *b;
    struct map bindings;
    struct activation call;
    const struct binding *old_value; /* of the assignment being lowered */
    bool is_library;
    int loop_depth;
    const struct storage *buffers[MAX_KERNEL_PARAMS]; /* the kernel's, by parameter */
};

static inline bool checks_everything(const struct lowering *l)
{
    const struct target *target = l->b->kernel->target;
    return target && target->model == TARGET_REFERENCE && !l->b->speculates;
}

/* storage.c */
struct place place_private(struct lowering *l, const char *name, const struct type *type);
struct place place_local(struct lowering *l, const char *name, const struct type *type);
struct place place_table(struct lowering *l, const struct variable *variable);
struct place place_argument(struct lowering *l, const struct variable *param, int word);
/* `strides` are in elements. */
struct place place_buffer(struct lowering *l, int param, struct ir_node *const *extents,
                          struct ir_node *const *strides);

/* place.c */
void place_add_axes(struct lowering *l, struct place *place, const struct type *type);
struct place place_member(struct lowering *l, struct place place, int member);
/* These do not check their subscripts. `axis` counts the open axes. */
struct place place_at(struct lowering *l, struct place place, int axis, struct ir_node *index);
struct place place_slice(struct lowering *l, struct place place, int axis, struct ir_node *start,
                         struct ir_node *extent);
struct ir_node *place_access(struct lowering *l, struct place place, struct ir_node like,
                             struct ir_node *const *values, int value_count);
struct ir_node *place_load(struct lowering *l, struct place place);
void place_store(struct lowering *l, struct place place, struct ir_node *value);
/* Copies a place of the same shape, or broadcasts a scalar. All zeros stands for zeros. */
void place_assign(struct lowering *l, struct place to, struct binding from);
/* Opens a loop for each open axis, and moves every place of `operands` to the current element. */
void place_begin_elements(struct lowering *l, struct place *to, struct binding *operands,
                          int count);
void place_end_elements(struct lowering *l, int rank);
bool place_is_immutable(struct place place);
bool place_is_private(struct place place);

/* lower_place.c */
/* The variable that a place is part of, unless that is a view or local memory; else NULL. */
const struct variable *own_variable_of(const struct expr *expr);
struct place lower_place(struct lowering *l, const struct expr *expr);

/* lower_expr.c */
struct ir_node *lower_scalar(struct lowering *l, const struct expr *expr);
/* A scalar's value, or an aggregate that later code will not change; nothing for void. */
struct binding lower_value(struct lowering *l, const struct expr *expr);
struct binding read_place(struct lowering *l, struct place place, const struct type *type);
void move_to(struct lowering *l, struct location at);

/* lower_range.c: the work-item's place, and what it does together with its group. */
struct ir_node *lower_range_query(struct ir_builder *b, const struct expr *expr);
struct ir_node *lower_collective(struct lowering *l, const struct expr *expr);
/* `value`, as something that the user's code branches on at `at`. */
struct ir_node *as_condition(struct lowering *l, struct ir_node *value, struct location at);
struct ir_node *lower_condition(struct lowering *l, const struct expr *expr);

/* lower_call.c */
void bind_to(struct lowering *l, const struct variable *variable, struct binding binding);
struct binding bound_to(struct lowering *l, const struct variable *variable);
/* Binds a variable to a first value from lower_value(). */
void bind_initialised(struct lowering *l, const struct variable *variable, struct binding value);
/* Evaluates a call's arguments. */
struct binding *lower_arguments(struct lowering *l, const struct expr *call);
/* Binds the parameters and extent names of `callee` to them, and checks its extents.
 * `call` gives the places to blame, and may be NULL. */
void bind_parameters(struct lowering *l, const struct function *callee, const struct expr *call,
                     const struct binding *arguments);
struct binding lower_call(struct lowering *l, const struct expr *call);
/* The function's body, its parameters being bound. */
struct binding lower_body(struct lowering *l, const struct function *function);

/* lower_tile.c */
/* For an EXPR_TILE, and for any other expression that gives a tile. */
struct ir_node *lower_tile(struct lowering *l, const struct expr *expr);
struct binding new_tile_variable(struct lowering *l);
/* A NULL `value` stands for zeros. */
void tile_assign(struct lowering *l, struct binding variable, const struct type *type,
                 struct ir_node *value);
struct ir_node *tile_read(struct lowering *l, struct binding from, const struct type *type);

/* lower_launch.c */
void lower_launch(struct lowering *l, const struct child_launch *launch);
/* The range and body of a dispatch of children, the first kernel's buffers being bound. */
void lower_children(struct lowering *l, const struct child_kind *kind);

/* lower_stmt.c. Gives the set of jumps that may have been taken. */
unsigned lower_statement(struct lowering *l, const struct stmt *stmt);
const struct ir_array *new_flag(struct lowering *l, const char *name);

#endif
