/* Exact integer polynomials whose variables, the *atoms*, are IR values. Each atom stands for the
 * number that its value means in its own type. */
#ifndef WEFT_PASSES_POLYNOMIAL_H
#define WEFT_PASSES_POLYNOMIAL_H

#include "ir/builder.h"

enum {
    MAX_TERMS = 10
};

struct term {
    wide_int coefficient;
    int degree;
    const struct ir_node *atoms[MAX_DEGREE]; /* latest first */
};

/* The terms are in order, latest atom first, and the constant last. */
struct polynomial {
    bool is_too_large; /* to represent; such a one proves nothing */
    int count;
    struct term terms[MAX_TERMS];
};

struct polynomial poly_constant(wide_int value);
struct polynomial poly_atom(const struct ir_node *atom);
/* a + scale * b */
struct polynomial poly_add(struct polynomial a, wide_int scale, struct polynomial b);
struct polynomial poly_subtract(struct polynomial a, struct polynomial b);
struct polynomial poly_offset(struct polynomial a, wide_int constant);
struct polynomial poly_negate(struct polynomial a);
struct polynomial poly_multiply(struct polynomial a, struct polynomial b);

/* NULL for a constant. */
const struct ir_node *poly_latest_atom(const struct polynomial *p);
wide_int poly_constant_term(const struct polynomial *p);
/* Writes `p` as factor * atom + rest. */
void poly_split(const struct polynomial *p, const struct ir_node *atom, struct polynomial *factor,
                struct polynomial *rest);

struct rewriter;
/* Its value as a long, from the new values of its atoms. */
struct ir_node *rewritten_polynomial(struct rewriter *rw, const struct polynomial *p);

#endif
