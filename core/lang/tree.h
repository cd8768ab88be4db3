/* The checked tree: what the checker makes of one instance of a function, and all that lowering
 * reads. Names are resolved, generics substituted, constants folded, and every conversion is
 * spelled out, so nothing here can be wrong. Operands are evaluated in the order listed.
 *
 * A *place* is an EXPR_VARIABLE, or an EXPR_MEMBER or EXPR_SUBSCRIPT of any expression. Used as an
 * operand, it is read. A view whose whole shape is known may stand wherever an array of that
 * shape and element may, and an array wherever a view may. */
#ifndef WEFT_LANG_TREE_H
#define WEFT_LANG_TREE_H

#include "base/diagnostic.h"
#include "lang/op.h"
#include "lang/type.h"

struct variable {
    const char *name;
    struct location at;
    const struct type *type; /* a view for a view parameter or an @view */
    bool is_written;         /* may change after its initialiser, also through a view of it */
    bool is_local;           /* @localmem: a scalar, struct or array that the group shares */
    /* A const global, or a const local with a constant initialiser: its value, in the host's
     * layout. Such a variable needs no STMT_DECLARE. */
    const void *data;
    /* A view parameter's declared extent on each axis, of type long. */
    const struct expr *extents[MAX_RANK];
};

/* What an index counts: items in the range, items in their group, or groups. */
enum index_scope {
    INDEX_GLOBAL,
    INDEX_LOCAL,
    INDEX_GROUP
};

enum expr_kind {
    EXPR_CONSTANT, /* constant */
    EXPR_VARIABLE, /* variable */
    EXPR_MEMBER,   /* operands[0], a struct; `index` picks the member */
    /* operands[0], an array or view, with one of `subscripts` for each of its axes. Gives the
     * element if none is a slice, else a view. */
    EXPR_SUBSCRIPT,
    /* op(operands), typed exactly as the op's form says. If `type` is an array or a tile, the op
     * applies element by element. Scalars, and a tile's rows and columns, are broadcast. */
    EXPR_OP,
    /* operands[0] ? operands[1] : operands[2], evaluating one side; also stands for && and ||.
     * The condition is a bool. The type is void or a value's, never a view's. */
    EXPR_CONDITIONAL,
    /* Finds the place operands[0], evaluates operands[1], stores it, and gives the stored value,
     * or the old one if `gives_old`. A scalar stored to an array or view is broadcast. */
    EXPR_ASSIGN,
    EXPR_OLD_VALUE, /* inside an EXPR_ASSIGN's operands[1]: a read of the nearest one's place */
    /* A struct or array, all zeros but for operands[i] (a scalar, struct or array), which stands
     * `offsets[i]` bytes from the start. An array operand may fill a row of a larger array. */
    EXPR_AGGREGATE,
    /* callee(operands). A view parameter takes an array or view of its rank and element;
     * lowering checks the extents. */
    EXPR_CALL,
    EXPR_POSITION,   /* @index(scope) */
    EXPR_COORDINATE, /* @index(scope, index) */
    EXPR_RANGE,      /* @ndrange(index), or in the group scope, @groups(index) */
    EXPR_IN_RANGE,   /* @inrange() */
    EXPR_SHAPE,      /* @shape(operands[0], index) */
    /* atomic(operands[0], values...): a scalar place, then values of its type. Lowering refuses a
     * place that turns out to be the work-item's own. */
    EXPR_ATOMIC,
    EXPR_BARRIER,
    /* collective(value), or (value, item) with an item of type long. The value and the result have
     * the types that the table of collectives gives. */
    EXPR_COLLECTIVE,
    /* `text` is a printf format in which each conversion takes one scalar operand: there is no
     * %s and no `*`. An operand has the type that its conversion reads after C's promotions, except
     * that a float may stay a float. */
    EXPR_PRINT,
    EXPR_ASSERT, /* operands[0], a bool; `text` */
    EXPR_TILE,   /* `tile_op`, perhaps by `op` and on axis `index` */
};

/* `x[start]`, or the slice `x[start:stop]`. All are of type long. A slice's NULL bound is the
 * axis's own. */
struct subscript {
    bool is_slice;
    bool is_padded; /* @pad(start), which only an equation has */
    const struct expr *start, *stop;
    struct location at;
};

struct expr {
    enum expr_kind kind;
    const struct type *type;
    struct location at;
    const struct expr *const *operands;
    int operand_count;

    struct constant constant;
    const struct variable *variable;
    const struct subscript *subscripts;
    const struct function *callee;
    const int64_t *offsets;
    const char *text;
    int index;
    enum op op;
    enum atomic_op atomic;
    enum atomic_order order;
    enum index_scope scope;
    enum collective collective;
    enum tile_op tile_op;
    bool gives_old;
};

enum stmt_kind {
    STMT_BLOCK, /* children */
    /* `variable` starts as `value` (a scalar is broadcast to an array); if that is NULL, as zeros,
     * unless `is_undefined`, as local memory always is. A view variable names the array or view
     * `value`. */
    STMT_DECLARE,
    STMT_EXPR, /* value */
    STMT_IF,   /* if (value) body else otherwise; `otherwise` may be NULL */
    /* for (; value; step) body, where `value` and `step` may be NULL; with `tests_last`, a
     * do-while. A for's first clause stands before it in an enclosing block. */
    STMT_LOOP,
    STMT_SWITCH, /* on `value`, a promoted integer; children are all STMT_CASE */
    /* `labels` (of the switch's type) and perhaps `is_default`, then `body`, which falls through
     * to the next. A view variable declared in one case is not used in another. */
    STMT_CASE,
    STMT_BREAK,
    STMT_CONTINUE,
    STMT_RETURN, /* `value`, or NULL */
    STMT_LAUNCH, /* `launch` */
};

struct child_launch;

struct stmt {
    enum stmt_kind kind;
    struct location at;
    const struct expr *value; /* a condition is a bool */
    const struct variable *variable;
    const struct stmt *body, *otherwise, *step;
    const struct child_launch *launch;
    const struct stmt *const *children;
    int child_count;
    const struct constant *labels;
    int label_count;
    bool is_default, is_undefined, tests_last;
    bool unroll; /* @unroll */
};

typedef VEC(const struct stmt *) stmt_list;

/* A name that stands alone in a view parameter's extent, and is nothing else: a read-only long,
 * taken from its first such use. */
struct extent_name {
    const struct variable *variable;
    int param, axis;
};

/* `lo` may be NULL, for 0. Both are of type long. */
struct range_axis {
    const struct expr *lo, *hi;
};

/* An @launch. */
struct child_launch {
    const struct expr *call;
    /* The callee, with a body. A kernel may launch itself, so this is set only once that ends. */
    const struct function *kernel;
    int range_rank; /* 0 for the child's own range */
    struct range_axis range[MAX_RANK];
};

/* A function's body in one backend's own language. */
struct native_body {
    const char *backend;
    const char *text; /* with its braces */
    struct location at;
};

/* A long that runs from `lo` up to `hi`. The checker gives those only from @over. */
struct index {
    const struct variable *variable;
    const struct expr *lo, *hi;
};

/* A statement of index notation. */
struct equation {
    struct location at;
    const struct expr *target; /* a scalar EXPR_SUBSCRIPT of a view variable */
    bool adds;
    struct variable *defined; /* the target's, if its extents are to follow from the ranges */
    /* `term` is reduced with OP_ADD, OP_MUL, OP_MIN or OP_MAX, in its own type, over the indexes
     * that the target lacks. `finish` makes the value of that `total`; both may be NULL. */
    enum op reduction;
    const struct expr *term, *finish;
    const struct variable *total;
    VEC(struct index) indexes;
    bool must_repeat; /* `term` is compared with its value in another kernel */
};

typedef VEC(struct equation) equation_list;
typedef VEC(const struct variable *) variable_list;

enum derivation {
    DERIVE_NOTHING,
    DERIVE_GRADIENT,
    DERIVE_TANGENT
};

/* A parameter that a derivative's equations name, and those of the derivative's own that hold its
 * value, and its derivative before and after the launch. Any of the three may be NULL. */
struct derived_param {
    const struct variable *original, *value, *d_before, *d_after;
};

/* The body of an @einsum function. */
struct einsum {
    equation_list equations;
    variable_list arrays; /* its own, as views; they start as zeros */
    enum derivation derivation;
    VEC(struct derived_param) derived;
};

struct function {
    const char *name;
    struct location at;
    const struct type *result;
    const struct variable *const *params;
    int param_count;
    const struct extent_name *extent_names;
    int extent_name_count;
    const struct stmt *body;
    const struct einsum *einsum; /* if it is not NULL, the body is empty */
    bool is_library;
    struct { /* the front end's own */
        struct unit *unit;
        const struct decl *decl;
        const struct generic_value *generics;
    } origin;
    /* If it has any, it takes and gives only scalars, and `generics` has the instance's. */
    const struct native_body *natives;
    int native_count;
    const struct named_generic {
        const char *name;
        struct generic_value value;
    } * generics;
    int generic_count;

    /* These hold for the function's own body and for all that it calls. */
    bool inbounds, nofuse, fastmath;

    /* A kernel's @ndrange; rank 0 if it has none. Like parameters' extents, its expressions read
     * only constants, extent names and by-value parameters, and call no function of the user's. */
    int range_rank;
    struct range_axis range[MAX_RANK];
    /* The ranks of range that its uses of @index and @ndrange, and its callees', allow. */
    int least_rank, greatest_rank;

    /* A grouped kernel's @groupsize, whose rank is also its range's; rank 0 for a plain kernel. */
    int group_rank, group_size[MAX_RANK];

    bool uses_tiles;                     /* itself, or in a callee */
    VEC(struct child_launch *) launches; /* its own, and its callees' */
};

#endif
