/* Finds the length of a slice such as `x[3 * i : 3 * (i + 1)]` at compile time. Both ends are
 * written as sums of multiples of terms; the length is known if the terms cancel. Should an end
 * wrap when the kernel runs, the slice fails its bounds check. */
#include "lang/checker.h"

enum {
    MAX_TERMS = 16
};

struct sum {
    const struct expr *terms[MAX_TERMS];
    uint64_t factors[MAX_TERMS];
    int count;
    uint64_t constant;
    bool is_too_long;
};

/* For expressions without effects. Either may be NULL. */
static bool same_value(const struct expr *a, const struct expr *b)
{
    if (!a || !b)
        return a == b;
    if (a->kind != b->kind || a->kind == EXPR_AGGREGATE || !type_equal(a->type, b->type) ||
        a->op != b->op || a->index != b->index || a->variable != b->variable ||
        a->constant.bits != b->constant.bits || a->operand_count != b->operand_count)
        return false;
    for (int i = 0; i < a->operand_count; i++)
        if (!same_value(a->operands[i], b->operands[i]))
            return false;
    for (int axis = 0; a->kind == EXPR_SUBSCRIPT && axis < a->operands[0]->type->rank; axis++)
        if (a->subscripts[axis].is_slice != b->subscripts[axis].is_slice ||
            !same_value(a->subscripts[axis].start, b->subscripts[axis].start) ||
            !same_value(a->subscripts[axis].stop, b->subscripts[axis].stop))
            return false;
    return true;
}

static void add_term(struct sum *sum, const struct expr *term, uint64_t factor)
{
    int i = 0;
    while (i < sum->count && !same_value(sum->terms[i], term))
        i++;
    if (i == MAX_TERMS) {
        sum->is_too_long = true;
        return;
    }
    sum->count += i == sum->count;
    sum->terms[i] = term;
    sum->factors[i] += factor;
}

/* In unsigned arithmetic, 0xffffffff acts as -1. */
static uint64_t signed_bits(const struct expr *constant)
{
    return constant_from_bits(scalar_integer((int)constant->type->size, true),
                              constant->constant.bits)
        .bits;
}

static bool is_widening(const struct expr *expr)
{
    const struct type *from = expr->operands[0]->type;
    return scalar_in(from->scalar, SCALARS_INTEGER) && from->size >= 4 &&
           from->size <= expr->type->size;
}

static void add(struct sum *sum, const struct expr *expr, uint64_t factor)
{
    enum op op = expr->kind == EXPR_OP ? expr->op : OP_COUNT;
    const struct expr *const *operands = expr->operands;
    if (expr->kind == EXPR_CONSTANT) {
        sum->constant += factor * signed_bits(expr);
    } else if (op == OP_ADD || op == OP_SUB) {
        add(sum, operands[0], factor);
        add(sum, operands[1], op == OP_ADD ? factor : -factor);
    } else if (op == OP_NEG || (op == OP_CONVERT && is_widening(expr))) {
        add(sum, operands[0], op == OP_NEG ? -factor : factor);
    } else if (op == OP_MUL && operands[0]->kind == EXPR_CONSTANT) {
        add(sum, operands[1], factor * signed_bits(operands[0]));
    } else if (op == OP_MUL && operands[1]->kind == EXPR_CONSTANT) {
        add(sum, operands[0], factor * signed_bits(operands[1]));
    } else {
        add_term(sum, expr, factor);
    }
}

bool slice_length(const struct expr *start, const struct expr *stop, int64_t *length)
{
    if (facts_of(start)->has_effects || facts_of(stop)->has_effects)
        return false;
    struct sum sum = {0};
    add(&sum, stop, 1);
    add(&sum, start, UINT64_MAX);
    for (int i = 0; i < sum.count; i++)
        if (sum.factors[i])
            return false;
    *length = (int64_t)sum.constant;
    return !sum.is_too_long;
}
