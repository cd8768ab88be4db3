#include "ir/formula.h"

#include <string.h>

int formula_add(struct arena *arena, struct formula *formula, struct step step)
{
    const int *known = map_get(&formula->known, &step, sizeof step);
    if (known)
        return *known;
    int number = formula->steps.count;
    if (number == MAX_FORMULA_STEPS)
        arena_fail(arena, WEFT_ERROR_SOURCE,
                   "the kernel's extents, range and arguments take more than %d steps to compute; "
                   "pass large data in a buffer",
                   MAX_FORMULA_STEPS);
    VEC_PUSH(arena, &formula->steps, step);
    map_put(arena, &formula->known, &step, sizeof step, arena_copy(arena, &number, sizeof number));
    return number;
}

int formula_constant(struct arena *arena, struct formula *formula, struct constant value)
{
    return formula_add(arena, formula,
                       (struct step){STEP_CONSTANT, value.type, .bits = value.bits});
}

int formula_frame(struct arena *arena, struct formula *formula, enum scalar type, int64_t byte)
{
    return formula_add(arena, formula, (struct step){STEP_FRAME, type, .bits = (uint64_t)byte});
}

static int import_once(struct arena *arena, struct formula *to, const struct formula *from,
                       int step, int *imported)
{
    if (!imported[step]) {
        struct step copy = from->steps.items[step];
        for (int i = 0; copy.kind == STEP_OP && i < op_arity(copy.op); i++)
            copy.operands[i] = import_once(arena, to, from, copy.operands[i], imported);
        imported[step] = 1 + formula_add(arena, to, copy);
    }
    return imported[step] - 1;
}

int formula_import(struct arena *arena, struct formula *to, const struct formula *from, int step)
{
    int imported[MAX_FORMULA_STEPS];
    memset(imported, 0, (size_t)(step + 1) * sizeof *imported);
    return import_once(arena, to, from, step, imported);
}

/* The constant term, if there is one, is the last. */
static int variable_terms(const struct guard *guard)
{
    return guard->term_count - (guard->term_count && !guard->terms[guard->term_count - 1].degree);
}

static wide_int constant_term(const struct guard *guard)
{
    return variable_terms(guard) < guard->term_count
               ? guard->terms[guard->term_count - 1].coefficient
               : 0;
}

static bool bound_the_same(const struct guard *a, const struct guard *b)
{
    if (a->holds != b->holds || variable_terms(a) != variable_terms(b))
        return false;
    for (int i = 0; i < variable_terms(a); i++) {
        const struct guard_term *x = &a->terms[i], *y = &b->terms[i];
        if (x->coefficient != y->coefficient || x->degree != y->degree ||
            memcmp(x->steps, y->steps, (size_t)x->degree * sizeof *x->steps) != 0)
            return false;
    }
    return true;
}

/* Of two bounds on one side of the same sum, only the tighter is kept. */
void formula_add_guard(struct arena *arena, struct formula *formula, struct guard guard)
{
    guard.terms = arena_copy(arena, guard.terms, (size_t)guard.term_count * sizeof *guard.terms);
    VEC_EACH (known, &formula->guards) {
        if (!bound_the_same(known, &guard))
            continue;
        if ((constant_term(&guard) < constant_term(known)) == guard.holds)
            *known = guard;
        return;
    }
    VEC_PUSH(arena, &formula->guards, guard);
}

/* Every launch runs its formulas, and most of their steps are these. */
static bool run_quickly(const struct step *step, const uint64_t *values, uint64_t *out)
{
    if (step->type != SCALAR_I64 || step->op > OP_AND)
        return false;
    uint64_t x = values[step->operands[0]],
             y = values[step->operands[op_table[step->op].form == FORM_BINARY]];
    // clang-format off
    switch (step->op) {
    case OP_ADD: *out = x + y; return true;
    case OP_SUB: *out = x - y; return true;
    case OP_MUL: *out = x * y; return true;
    case OP_AND: *out = x & y; return true;
    default: return false;
    }
    // clang-format on
}

static uint64_t run_op(const struct step *steps, const struct step *step, const uint64_t *values)
{
    uint64_t result;
    if (run_quickly(step, values, &result))
        return result;
    struct constant operands[MAX_OP_OPERANDS];
    for (int i = op_arity(step->op); i-- > 0;)
        operands[i] = (struct constant){steps[step->operands[i]].type, values[step->operands[i]]};
    return op_evaluate(step->op, step->type, operands).bits;
}

void formula_run(const struct formula *formula, int first, int end, const int64_t *frame,
                 uint64_t *values)
{
    for (int i = first; i < end; i++) {
        const struct step *step = &formula->steps.items[i];
        if (step->kind == STEP_CONSTANT)
            values[i] = step->bits;
        else if (step->kind == STEP_OP)
            values[i] = run_op(formula->steps.items, step, values);
        else if (step->type == SCALAR_I64)
            values[i] = (uint64_t)frame[step->bits / sizeof *frame];
        else
            values[i] = constant_load(step->type, (const char *)frame + step->bits).bits;
    }
}

bool guard_is_met(const struct formula *formula, const struct guard *guard, const uint64_t *values)
{
    wide_int sum = 0;
    bool overflows = false;
    for (int i = 0; i < guard->term_count; i++) {
        const struct guard_term *term = &guard->terms[i];
        wide_int product = term->coefficient;
        for (int k = 0; k < term->degree; k++) {
            int step = term->steps[k];
            struct constant factor = {formula->steps.items[step].type, values[step]};
            if (product == 1 || product == -1) /* as most are, and a checked product is slow */
                product = product == 1 ? wide_value(factor) : -wide_value(factor);
            else
                overflows |= __builtin_mul_overflow(product, wide_value(factor), &product);
        }
        overflows |= __builtin_add_overflow(sum, product, &sum);
    }
    return (!overflows && sum >= 0) == guard->holds;
}
