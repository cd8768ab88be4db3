/* Relations between a launch's sizes: their truth for the launch at hand, and as guards. */
#include "passes/analysis.h"

/* Each costs every launch some nanoseconds. */
enum {
    MOST_GUARDS = 128
};

static const uint64_t *example_values(struct ir_kernel *kernel)
{
    if (!kernel->example)
        kernel->example = NEW_ARRAY(kernel->arena, uint64_t, MAX_FORMULA_STEPS);
    formula_run(&kernel->formula, kernel->example_count, kernel->formula.steps.count, kernel->frame,
                kernel->example);
    kernel->example_count = kernel->formula.steps.count;
    return kernel->example;
}

bool make_guard(struct ir_kernel *kernel, const struct polynomial *p, struct guard_term *terms,
                struct guard *out)
{
    const struct formula *formula = &kernel->formula;
    if (!kernel->frame || p->is_too_large || formula->guards.count >= MOST_GUARDS ||
        formula->steps.count > MAX_FORMULA_STEPS / 4)
        return false;
    for (int i = 0; i < p->count; i++) {
        terms[i] = (struct guard_term){p->terms[i].coefficient, p->terms[i].degree};
        for (int k = 0; k < terms[i].degree; k++) {
            terms[i].steps[k] = ir_step_of(kernel, p->terms[i].atoms[k]);
            if (terms[i].steps[k] < 0)
                return false;
        }
    }
    *out = (struct guard){true, p->count, terms};
    out->holds = guard_is_met(&kernel->formula, out, example_values(kernel));
    return true;
}

bool launch_has_at_least(struct ir_kernel *kernel, const struct ir_node *value, int64_t least,
                         bool otherwise)
{
    if (value->kind == IR_CONSTANT)
        return (int64_t)value->bits >= least;
    struct polynomial excess = poly_offset(poly_atom(value), -(wide_int)least);
    struct guard_term terms[MAX_TERMS];
    struct guard guard;
    if (!make_guard(kernel, &excess, terms, &guard))
        return otherwise;
    formula_add_guard(kernel->arena, &kernel->formula, guard);
    return guard.holds;
}

bool launch_satisfies(struct ir_kernel *kernel, struct polynomial p)
{
    struct guard_term terms[MAX_TERMS];
    struct guard guard;
    if (!make_guard(kernel, &p, terms, &guard))
        return false;
    formula_add_guard(kernel->arena, &kernel->formula, guard);
    return guard.holds;
}

bool step_is_at_least(struct ir_kernel *kernel, int step, int64_t least, bool otherwise)
{
    struct step source = kernel->formula.steps.items[step];
    struct ir_node value = {IR_ARGUMENT, source.type, .index = step};
    if (source.kind == STEP_CONSTANT)
        value = (struct ir_node){IR_CONSTANT, source.type, .bits = source.bits};
    return launch_has_at_least(kernel, &value, least, otherwise);
}

int long_step(struct ir_kernel *kernel, int64_t value)
{
    return formula_constant(kernel->arena, &kernel->formula, constant_integer(SCALAR_I64, value));
}

int step_with(struct ir_kernel *kernel, enum op op, int x, int y)
{
    return formula_add(kernel->arena, &kernel->formula,
                       (struct step){STEP_OP, SCALAR_I64, op, {x, y}});
}

bool launch_has_multiple(struct ir_kernel *kernel, int step, int factor)
{
    struct step source = kernel->formula.steps.items[step];
    if (source.kind == STEP_CONSTANT || factor == 1)
        return source.bits % (uint64_t)factor == 0;
    if (source.type != SCALAR_I64)
        step = formula_add(kernel->arena, &kernel->formula,
                           (struct step){STEP_OP, SCALAR_I64, OP_CONVERT, {step}});
    int rest = step_with(kernel, OP_AND, step, long_step(kernel, factor - 1));
    return !step_is_at_least(kernel, rest, 1, true);
}
