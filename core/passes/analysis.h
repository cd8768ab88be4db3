/* What is known of a body's integers: each as a polynomial in coordinates, counters, arguments and
 * opaque values; between which numbers it lies; and which inequalities hold where.
 *
 * A proof may end in a relation between a launch's sizes, such as n <= m. If that is true of the
 * launch at hand, it becomes a guard of the variant, which the host tests once for each launch. */
#ifndef WEFT_PASSES_ANALYSIS_H
#define WEFT_PASSES_ANALYSIS_H

#include "passes/polynomial.h"

struct interval {
    wide_int lo, hi;
};

/* The conditions that hold at a point: this one, and the outer ones. */
struct context {
    const struct ir_node *condition;
    bool value;
    struct context *outer;
    bool is_read;
    VEC(struct polynomial) facts; /* each is non-negative */
};

struct node_facts {
    struct context *context; /* where the node stands */
    struct interval interval;
    bool has_interval;
    int term_count;
    const struct term *terms; /* its polynomial, once known */
};

struct analysis {
    struct ir_kernel *kernel;
    struct node_facts *nodes; /* by id */
    int depth;
};

/* How far a proof may go. */
enum proof {
    PROOF_STATIC,
    PROOF_GUARDED,
    /* Also guards against a relation that was false, so that a launch for which it is true gets a
     * variant that profits. */
    PROOF_INSISTENT,
};

/* Of the kernel's present body. It lasts until the end of the pass. */
struct analysis *analyse(struct ir_kernel *kernel);

static inline struct context *context_of(const struct analysis *a, const struct ir_node *node)
{
    return a->nodes[node->id].context;
}

/* interval.c */
struct interval type_interval(enum scalar type);
struct interval interval_of(struct analysis *a, const struct ir_node *value);
struct interval poly_interval(struct analysis *a, const struct polynomial *p);

/* analysis.c */
/* A polynomial that equals the value modulo 2 to the power of its width. */
struct polynomial wrapped_value(struct analysis *a, const struct ir_node *value);
void set_wrapped_value(struct analysis *a, const struct ir_node *value, struct polynomial p);
/* A polynomial that equals it. */
struct polynomial exact_value(struct analysis *a, const struct ir_node *value, struct context *at);
/* Fills in the context's `facts`. */
void read_context(struct analysis *a, struct context *context);

/* prove.c */
bool is_nonnegative(struct analysis *a, struct polynomial p, struct context *at, enum proof proof);
bool lies_within(struct analysis *a, struct polynomial p, struct interval bounds,
                 struct context *at, enum proof proof);
/* Whether x + gap <= y. */
bool is_below(struct analysis *a, const struct ir_node *x, int gap, const struct ir_node *y,
              struct context *at, enum proof proof);

/* guard.c */
/* False if the launch at hand cannot tell. `terms` has room for MAX_TERMS. */
bool make_guard(struct ir_kernel *kernel, const struct polynomial *p, struct guard_term *terms,
                struct guard *out);
/* Whether the uniform `value` is at least `least` in the launch at hand, which becomes a guard
 * either way. Gives `otherwise` if there is no launch. */
bool launch_has_at_least(struct ir_kernel *kernel, const struct ir_node *value, int64_t least,
                         bool otherwise);
/* Whether `p` is not negative in the launch at hand; likewise. False if there is none. */
bool launch_satisfies(struct ir_kernel *kernel, struct polynomial p);
/* As launch_has_at_least(), for a step of the formula. */
bool step_is_at_least(struct ir_kernel *kernel, int step, int64_t least, bool otherwise);
/* Whether a step is a multiple of `factor`, a power of two; likewise. False if there is no launch.
 */
bool launch_has_multiple(struct ir_kernel *kernel, int step, int factor);
/* A step for `x op y`, where both are longs. */
int step_with(struct ir_kernel *kernel, enum op op, int x, int y);
int long_step(struct ir_kernel *kernel, int64_t value);

#endif
