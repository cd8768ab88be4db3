/* What the files that make derivatives share. Expressions and functions are differentiated only
 * forwards. A gradient gets each partial derivative of a term by seeding one access with 1, and
 * reverses the statements and their subscripts. */
#ifndef WEFT_NOTATION_DERIVE_H
#define WEFT_NOTATION_DERIVE_H

#include "notation/notation.h"

struct tangents {
    struct notation *n;
    struct map variables;             /* from each that varies to its tangent */
    const struct expr *access, *seed; /* or else the one access that varies, and its tangent */
    bool is_library;
};

/* tangent.c */
bool has_floats(const struct type *type);
/* Whether it is an operation whose slope is infinite or NaN somewhere. */
bool may_be_steep(const struct expr *x);
const struct variable *tangent_variable(const struct tangents *t, const struct variable *variable);
/* It has the type of `x`. NULL stands for zero. */
const struct expr *tangent_of(struct tangents *t, const struct expr *x);
/* The call of the callee's tangent function; NULL if no argument varies. `d_result` is NULL unless
 * the callee is a procedure that gives floats. */
const struct expr *tangent_call(struct tangents *t, const struct expr *call,
                                const struct expr *d_result);

/* sequence.c */
/* An assignment is then a whole statement, and a call of a procedure is that or an initialiser. */
const struct stmt *sequenced(struct notation *n, const struct stmt *stmt);
/* With its place in place of any EXPR_OLD_VALUE. */
const struct expr *assigned_value(struct notation *n, const struct expr *assignment);

/* tangent_function.c */
/* Whether it may write through a view. */
bool is_procedure(const struct function *function);
/* It takes the function's arguments, and then the tangents of those that vary. It gives the
 * result's tangent; or for a procedure, gives the result, and stores that in a last argument. */
const struct function *tangent_function(struct notation *n, const struct function *function,
                                        const bool *varies);

/* A sum through which derivatives pass: the target changes by `weight` times the term's change,
 * where `guard` holds. Either may be NULL. */
struct link {
    struct equation e;
    const struct expr *guard, *weight;
};

/* An array or a scalar of the function, and the derivative's parameter that goes with it. */
struct terminal {
    const struct variable *variable, *derivative;
};

/* The function, recast so that no array is written once it has been read. */
struct chain {
    VEC(struct link) links;
    VEC(struct terminal) inputs, outputs;
};

/* chain.c. Leaves in n->equations what works out all the values again. */
struct chain chain_make(struct notation *n);
const struct expr *weighted(struct notation *n, const struct link *link, const struct expr *change);

/* gradient.c */
void add_gradient(struct notation *n, const struct chain *chain);

/* transpose.c */
/* Adds the sum of `e`'s term to the elements that its target's subscripts reach. As far as they
 * allow, it is rewritten so that no two items reach one element. Indexes that `original` has on
 * its left are taken to be the long ones. */
struct equation transposed(struct notation *n, struct equation e, const struct equation *original,
                           bool may_be_out_of_range);

#endif
