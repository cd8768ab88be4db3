/* What the checker's files share. The checker walks the parsed tree once for each instance of a
 * function, and builds the checked tree. Globals, types and callees are checked when first needed.
 * Only finished work is kept in the unit, so a failure leaves nothing half made. */
#ifndef WEFT_LANG_CHECKER_H
#define WEFT_LANG_CHECKER_H

#include "lang/ast.h"
#include "lang/builtin.h"

/* A function or generic struct, for one set of generics. */
struct instance {
    const struct generic_value *given, *values; /* before and after defaults are filled in */
    const struct type *type;
    const struct function *function; /* without a body, if only dead code has called it */
    int depth;                       /* of its deepest expression, with callees inlined */
    bool uses_group; /* so that it serves only kernels with groups like `kernel`'s */
    const struct function *kernel;
    const struct instance *next;
};

/* What a symbol means: for a local one, in one instance. */
struct binding {
    const struct type *type;
    const struct expr *constant; /* of an enumerator or a generic integer */
    struct variable *variable;
    struct binding *viewed; /* for an @view, the variable that it is part of, if any */
    const struct instance *instances;
    uint64_t request; /* the last that began to work it out */
};

struct unit {
    struct module module;
    struct module_tokens tokens;
    int library_items; /* the first of the module's, which are checked only as they are used */
    struct binding *bindings;
    VEC(struct kernel_info) kernels;
    struct map types;       /* those that unit_find_type() has found, by their text */
    struct map derivatives; /* their kernel_infos, by name */
    uint64_t requests;
};

/* One call into the front end, and what it has used of its limits. */
struct request {
    uint64_t number;
    int depth, instance_count;
    int64_t constant_bytes;
    int attempts; /* the checks under way that may give up */
    bool gave_up; /* one met something that depends on an unknown generic or group size */
};

/* The loop or switch that a break would leave. */
struct jump_target {
    struct jump_target *outer;
    bool is_loop, is_broken, is_continued;
};

/* The state of checking one instance, or one global. */
struct checker {
    struct arena *arena;
    struct unit *unit;
    struct request *request;
    const struct checker *caller;
    const struct decl *decl;
    const struct generic_value *generics;
    struct binding *bindings;
    struct function *function; /* NULL outside one */
    /* The kernel that this code runs in; NULL if there is none, or its group size is unknown. */
    const struct function *kernel;
    bool uses_group; /* has met a form that only grouped kernels have, perhaps in a callee */
    struct jump_target *target;
    struct equation *equation; /* whose right side is being checked */
    int unevaluated; /* sizeofs, and operands that a constant condition skips, around here */
    bool is_unreachable;
    bool is_probe;    /* the generics are unknown */
    bool may_be_dead; /* a probe has passed a condition that the generics might decide */
    int entry_depth, deepest;
};

/* Code that never runs needs only types: its subscripts may be out of range, and its callees'
 * bodies are not checked. */
static inline bool is_dead(const struct checker *c)
{
    return c->unevaluated || c->is_unreachable || c->is_probe;
}

/* Whether the code is part of every instance that is being checked for. */
static inline bool is_surely_live(const struct checker *c)
{
    return !c->unevaluated && !(c->is_probe ? c->may_be_dead : c->is_unreachable);
}

/* Every expression that the checker makes is one of these. */
struct checked_expr {
    struct expr expr;
    int depth;
    bool is_constant; /* a constant scalar is always an EXPR_CONSTANT */
    bool is_weak;     /* a float that takes the float type that it meets */
    bool has_effects;
    bool reads_state; /* a view's elements, or the work-item's position */
};

static inline const struct checked_expr *facts_of(const struct expr *expr)
{
    return (const struct checked_expr *)expr;
}

/* The type in which some operands meet. */
struct common_type {
    enum scalar scalar;
    bool is_weak;
};

/* What each kind of recursion counts for, towards one limit. */
enum depth_cost {
    COST_OPERATOR = 1,
    COST_NODE = 3,
    COST_INSTANCE = 32
};

#define FAIL(c, node, ...) fail_at((c)->arena, (node)->token->at, __VA_ARGS__)

/* checker.c */
void checker_enter(struct checker *c, struct location at, enum depth_cost cost);
void checker_leave(struct checker *c, enum depth_cost cost);
void checker_note_depth(struct checker *c, struct location at, int depth);
/* The state for checking `decl` on behalf of `c`; NULL stands for a global. */
struct checker checker_for(const struct checker *c, const struct decl *decl);
/* The symbol's slot, which may still be empty. */
struct binding *binding_slot(struct checker *c, const struct symbol *symbol);
/* The symbol's meaning, worked out now if need be. */
struct binding *binding_of(struct checker *c, const struct symbol *symbol, struct location use);
_Noreturn void fail_undeclared(struct checker *c, const struct node *name);
const char *type_text(struct checker *c, const struct type *type);

/* expr.c */
struct checked_expr *expr_new(struct checker *c, enum expr_kind kind, const struct type *type,
                              struct location at, const struct expr *const *operands, int count);
/* Makes `part` count towards the facts of `whole`. */
void expr_absorb(struct checker *c, struct checked_expr *whole, const struct expr *part);
struct checked_expr *expr_constant(struct checker *c, struct location at, struct constant value);
const struct expr *expr_long(struct checker *c, struct location at, int64_t value);
const struct expr *expr_variable(struct checker *c, struct location at,
                                 const struct variable *variable);
const struct expr *expr_member(struct checker *c, struct location at, const struct expr *whole,
                               int index);
/* Element by element if an operand is an array. Folded if all are constant. */
struct checked_expr *expr_op(struct checker *c, struct location at, enum op op, enum scalar result,
                             const struct expr *const *operands, int count);
/* A constant scalar as an EXPR_CONSTANT; anything else as it is. */
struct checked_expr *expr_fold(struct checker *c, struct checked_expr *made);
/* A constant's value in the host's layout, as a `type`; a scalar is broadcast. */
const void *expr_bytes(struct checker *c, const struct expr *expr, const struct type *type);

/* convert.c */
/* Of a scalar, or of an array's elements. */
enum scalar scalar_of(const struct expr *expr);
struct common_type common_type_of(const struct expr *const *operands, int count);
/* Of a scalar, or of each element of an array. */
const struct expr *convert_to(struct checker *c, const struct expr *expr, enum scalar scalar);
const struct expr *convert_to_common(struct checker *c, const struct expr *expr,
                                     struct common_type common);
/* As by initialisation. */
const struct expr *convert_implicitly(struct checker *c, const struct expr *expr,
                                      const struct type *type);
/* The same, but a scalar may fill an array. */
const struct expr *convert_for_store(struct checker *c, const struct expr *expr,
                                     const struct type *type);
/* The type of `expr` as a value, which for a view is an array. */
const struct type *value_type(struct checker *c, const struct expr *expr);
/* The type that `auto` takes from it. */
const struct type *inferred_type(struct checker *c, const struct expr *expr);
bool shapes_equal(const struct type *a, const struct type *b);

/* check_type.c */
const struct type *check_type(struct checker *c, const struct node *node);
/* Refuses void. */
const struct type *check_value_type(struct checker *c, const struct node *node);
/* An array of `element`, which may itself be an array. */
const struct type *check_array_type(struct checker *c, struct location at,
                                    const struct type *element, int rank, const int64_t *shape);
/* The type of a NODE_TYPE_ARRAY without its first `skipped` axes. */
const struct type *check_row_type(struct checker *c, const struct node *node, int skipped);
const struct type *check_struct(struct checker *c, const struct decl *decl);
const struct expr *check_enumerator(struct checker *c, const struct symbol *symbol);
/* The index of the member `name`, or of the anonymous struct that holds it. */
int check_member_name(struct checker *c, const struct type *type, const struct token *name);

/* check_expr.c */
const struct expr *check_expr(struct checker *c, const struct node *node);
/* Where the type shows, as with `auto`, a test is an int as in C; elsewhere it is a bool. */
const struct expr *check_for_its_type(struct checker *c, const struct node *node);
/* The same, and as in C `table[0]` may name a row. */
const struct expr *check_array_or_row(struct checker *c, const struct node *node);
const struct expr *check_scalar(struct checker *c, const struct node *node);
/* The same, for a node that has been checked as `expr`. */
const struct expr *require_scalar(struct checker *c, const struct node *node,
                                  const struct expr *expr);
/* A scalar, a tile, or an array or a view of known shape that holds scalars. */
const struct expr *check_numbers(struct checker *c, const struct node *node);
const struct expr *check_condition(struct checker *c, const struct node *node);
/* `what` names the expression in errors. */
const struct expr *check_integer(struct checker *c, const struct node *node, const char *what);
const struct expr *check_long(struct checker *c, const struct node *node, const char *what);
struct constant check_integer_constant(struct checker *c, const struct node *node,
                                       const char *what);
const struct expr *check_unevaluated(struct checker *c, const struct node *node);

/* check_operator.c */
/* Fails unless the arrays among the operands of `node` have one shape. */
void check_shapes(struct checker *c, const struct node *node, const struct expr *const *operands,
                  int count);
const struct expr *check_unary(struct checker *c, const struct node *node);
const struct expr *check_binary(struct checker *c, const struct node *node);
const struct expr *check_logical(struct checker *c, const struct node *node);
const struct expr *check_conditional(struct checker *c, const struct node *node);
const struct expr *check_assignment(struct checker *c, const struct node *node);

/* check_place.c */
const struct expr *check_subscript(struct checker *c, const struct node *node, bool allow_rows);
/* `array[index, :, ...]`. */
const struct expr *subscript_row(struct checker *c, const struct expr *array, int64_t index);
/* Fails unless `count` subscripts suit `rank` axes. */
void check_subscript_count(struct checker *c, const struct node *node, int count, int rank);
/* The name that a place is part of, or NULL for a temporary. */
const struct node *place_root(const struct node *node);
/* The variable that holds a place, seen through any @view; NULL for a temporary. */
struct binding *place_owner(struct checker *c, const struct node *node);
bool place_is_writable(struct checker *c, const struct node *node);
/* Fails if the place is read-only, and else records that it may change. */
void place_write(struct checker *c, const struct node *node);

/* slice.c */
/* Whether `stop - start` is a constant, which is then put in `length`. */
bool slice_length(const struct expr *start, const struct expr *stop, int64_t *length);

/* check_call.c */
const struct expr *check_call(struct checker *c, const struct node *node);
/* The function that a call names, if it is the user's. Checks all that needs no types. */
const struct decl *check_callee(struct checker *c, const struct node *call);
/* A call of `decl`. Of a kernel, only the signature is checked. */
const struct expr *check_user_call(struct checker *c, const struct node *call,
                                   const struct decl *decl);
void check_writable_argument(struct checker *c, const struct node *node, const char *param);
void check_argument_count(struct checker *c, const struct node *call, int count, int wanted);

/* check_launch.c */
/* The kernel that an @launch's call names. Checks all that needs no types. */
const struct decl *check_launched(struct checker *c, const struct node *call);
void check_launch(struct checker *c, const struct node *node, stmt_list *out);
void inherit_launches(struct checker *c, const struct function *callee);
/* Checks the bodies of all the kernels that a finished one leads to. */
void check_descendants(struct checker *c, const struct function *kernel);

/* overload.c */
/* `first` itself, unless it is a library's and has other forms. */
const struct decl *choose_overload(struct checker *c, const struct node *call,
                                   const struct decl *first, const struct expr *const *arguments);

/* check_builtin.c */
const struct expr *check_builtin_call(struct checker *c, const struct node *call,
                                      struct builtin builtin);
/* The part of that which needs no types. */
void check_builtin_count(struct checker *c, const struct node *call, struct builtin builtin);

/* check_query.c */
const struct expr *check_index(struct checker *c, const struct node *node);
/* One coordinate of the @index `node`. */
const struct expr *check_coordinate(struct checker *c, const struct node *node, int axis);
/* @ndrange(axis) or @groups(axis). */
const struct expr *check_range_length(struct checker *c, const struct node *node);
const struct expr *check_group_length(struct checker *c, const struct node *node);
const struct expr *check_in_range(struct checker *c, const struct node *node);
const struct expr *check_shape(struct checker *c, const struct node *node);
/* Records that the code here needs a range whose rank is between the two. */
void require_rank(struct checker *c, struct location at, int least, int greatest);

/* check_group.c */
/* Checks a kernel's @groupsize, if it has one, and sets c->kernel. */
void check_group_size(struct checker *c);
/* Records that the code here needs a grouped kernel, because of `form`. */
void require_group(struct checker *c, struct location at, const char *form);
/* Either kernel may be NULL. */
bool groups_equal(const struct function *a, const struct function *b);
const struct expr *check_barrier(struct checker *c, const struct node *node);
const struct expr *check_collective(struct checker *c, const struct node *call,
                                    enum collective collective);

/* check_tile.c */
const struct type *check_tile_type(struct checker *c, const struct node *node);
/* Fails if the type is a tile, which cannot be `what`. */
void reject_tile(struct checker *c, struct location at, const struct type *type, const char *what);
/* The shape to which scalars and tiles are all broadcast; false if there is no tile among them. */
bool joint_tile_shape(struct checker *c, struct location at, const struct expr *const *operands,
                      int count, int64_t shape[2]);
/* As by assignment. */
const struct expr *convert_to_tile(struct checker *c, const struct expr *expr,
                                   const struct type *type);
const struct expr *check_tile_call(struct checker *c, const struct node *call,
                                   struct builtin builtin);

/* check_print.c */
const struct expr *check_print(struct checker *c, const struct node *node);

/* check_init.c */
/* `init` as a value of the type that `type_node` gives, which is put in `type`. A scalar may stand
 * for an array. `auto`, and an empty first extent, take their meaning from `init`. */
const struct expr *check_initializer(struct checker *c, const struct node *type_node,
                                     const struct node *init, const struct type **type);

/* check_variable.c */
struct variable *bind_variable(struct checker *c, const struct symbol *symbol,
                               const struct type *type);
/* Checks and binds a declared symbol. `out` is NULL for a global. */
void check_variable(struct checker *c, const struct symbol *symbol, stmt_list *out);
void check_declaration(struct checker *c, const struct symbol *symbol, stmt_list *out);
void check_unpacking(struct checker *c, const struct node *node, stmt_list *out);

/* check_stmt.c */
struct stmt *stmt_add(struct checker *c, stmt_list *out, enum stmt_kind kind, struct location at);
void check_statement(struct checker *c, const struct node *node, stmt_list *out);
/* Fails because a `return` gives a value in a void function. */
_Noreturn void fail_void_return(struct checker *c, const struct node *node);
const struct stmt *check_block(struct checker *c, const struct node *node);

/* check_einsum.c */
const struct einsum *check_einsum(struct checker *c);
const struct expr *check_reduction(struct checker *c, const struct node *node);
void bind_indexes(struct checker *c, const struct node *equation);

/* derive_signature.c */
/* The declaration of the derivative that `text` names, such as ".grad(a, b)". */
const struct decl *derive_signature(struct arena *arena, const struct decl *original,
                                    const struct token *text);

/* check_function.c */
/* These work on c->decl, and fill c->function. The first three make up check_signature(). */
void function_start(struct checker *c);
void check_result(struct checker *c);
void check_param(struct checker *c, const struct symbol *param);
void check_signature(struct checker *c);
void check_range(struct checker *c);
void check_body(struct checker *c);
void check_prototype(struct checker *c, const struct decl *prototype);

/* generics.c */
/* Sets the generics that the children of `name` give. */
void check_generic_arguments(struct checker *c, const struct decl *decl, const struct node *name,
                             struct generic_value *values);
/* Unset values take their defaults, which are written back. `use` is nowhere for a launch. */
const struct instance *instantiate(struct checker *c, const struct decl *decl,
                                   struct generic_value *values, struct location use);

/* `through` is the function that closes the circle, or NULL if `decl` calls itself directly. */
_Noreturn void fail_recursion(struct checker *c, struct location use, const struct decl *through);

/* infer.c */
/* `is_weak` may be NULL. */
void infer_generics(const struct decl *decl, const struct actual *actuals, const bool *is_weak,
                    struct generic_value *values);

/* probe.c */
/* During a probe: whether the expression can be checked without the generics. */
bool probe_knows(struct checker *c, const struct node *node);
/* Checks what it can of a function or struct without its generics, or the size of its group. */
void probe_declaration(struct checker *c, const struct decl *decl);
/* Gives whether `check` came to its end, and did not give up. */
bool probe_attempt(struct checker *c, void (*check)(struct checker *, const struct decl *),
                   const struct decl *decl);
/* Leaves the innermost attempt. */
_Noreturn void probe_give_up(struct checker *c);

#endif
