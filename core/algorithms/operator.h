/* An operator, made ready for one call's types. */
#ifndef WEFT_ALGORITHMS_OPERATOR_H
#define WEFT_ALGORITHMS_OPERATOR_H

#include "algorithms/call.h"

/* These two are as in shaders/algorithms/operator.weft. */
enum operator_kind {
    OPERATOR_SUM = 1,
    OPERATOR_MIN,
    OPERATOR_MAX,
    OPERATOR_ARGMIN,
    OPERATOR_ARGMAX,
    OPERATOR_USER,
};

enum lift {
    LIFT_CONVERT,
    LIFT_MULTIPLY,
    LIFT_RANK
};

struct fold {
    struct call *call;
    enum operator_kind kind;
    weft_type accumulator;
    weft_arg identity;
    int64_t ranked[2]; /* an identity's bytes; so a fold must not move */
};

static inline bool gives_index(const struct fold *fold)
{
    return fold->kind == OPERATOR_ARGMIN || fold->kind == OPERATOR_ARGMAX;
}

/* Checks the types of `out` and `in`, and for a user's operator, changes the call's module. */
weft_status fold_prepare(struct fold *fold, struct call *call, weft_operator op,
                         const weft_buffer *out, const weft_buffer *in);
/* reduce.c: folds each `length` elements of x[n] into one of `totals`, in order. The last may be
 * fewer. */
weft_status fold_chunks(const struct fold *fold, const weft_buffer *totals, const weft_buffer *x,
                        int64_t length);

#endif
