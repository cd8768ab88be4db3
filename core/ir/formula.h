/* Straight-line arithmetic that the host does on a frame at each launch: the declared extents and
 * range, the kernel's arguments, the size of its grid, and the guards that a variant rests on. */
#ifndef WEFT_IR_FORMULA_H
#define WEFT_IR_FORMULA_H

#include "base/map.h"
#include "lang/op.h"

enum {
    MAX_FORMULA_STEPS = 4096,
    MAX_DEGREE = 4
};

typedef __int128 wide_int;

enum step_kind {
    STEP_CONSTANT,
    STEP_FRAME,
    STEP_OP
};

/* Compared as bytes, so it has no padding. */
struct step {
    enum step_kind kind;
    enum scalar type;
    enum op op;
    int operands[MAX_OP_OPERANDS]; /* earlier steps */
    uint64_t bits;                 /* a constant, or a byte offset into the frame */
};

/* A sum of products of steps, which must be non-negative if `holds`, else negative. It is computed
 * exactly, so it cannot be met by wrapping around. */
struct guard {
    bool holds;
    int term_count;
    struct guard_term {
        wide_int coefficient;
        int degree, steps[MAX_DEGREE];
    } * terms;
};

struct formula {
    VEC(struct step) steps;
    VEC(struct guard) guards;
    struct map known;
};

/* These give the step's number. Equal steps are shared. */
int formula_add(struct arena *arena, struct formula *formula, struct step step);
int formula_constant(struct arena *arena, struct formula *formula, struct constant value);
int formula_frame(struct arena *arena, struct formula *formula, enum scalar type, int64_t byte);
/* Copies a step, and those that it needs, from another formula. */
int formula_import(struct arena *arena, struct formula *to, const struct formula *from, int step);
void formula_add_guard(struct arena *arena, struct formula *formula, struct guard guard);

/* Computes `values` from step `first` up to `end`, each as the `bits` of a struct constant. */
void formula_run(const struct formula *formula, int first, int end, const int64_t *frame,
                 uint64_t *values);
bool guard_is_met(const struct formula *formula, const struct guard *guard, const uint64_t *values);

static inline wide_int wide_value(struct constant value)
{
    return value.type == SCALAR_U64 ? (wide_int)value.bits : (wide_int)(int64_t)value.bits;
}

#endif
