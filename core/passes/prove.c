/* Proves that a polynomial is non-negative. It takes the latest atom, replaces it by a bound on the
 * side that can only make the polynomial smaller, and goes on with the earlier atoms of that bound,
 * until numbers decide or only a launch's sizes are left. A bound comes from a condition that holds
 * here, from what the atom is (a counter, a minimum, a quotient), or from its interval. */
#include "passes/analysis.h"

enum {
    FUEL = 160,
    DEEPEST_PROOF = 20,
    MAX_PENDING = 8,
    MOST_CONTEXTS = 64
};

struct prover {
    struct analysis *a;
    bool may_guard;
    int fuel, depth;
    struct polynomial pending[MAX_PENDING]; /* the guards that the proof so far rests on */
    int pending_count;
    struct polynomial refuted; /* the first such relation that was false, premises aside */
    int open_premises;
};

/* factor * atom + rest, where `side` says which bound of the atom is needed: 1 for the lower, since
 * the factor is not negative, or -1 for the upper. */
struct goal {
    const struct ir_node *atom;
    struct polynomial factor, rest;
    int side;
};

static bool prove(struct prover *p, const struct polynomial *claim, struct context *at);

static bool prove_value(struct prover *p, struct polynomial claim, struct context *at)
{
    return prove(p, &claim, at);
}

/* A claim that only opens a way to the goal, such as a factor's sign. */
static bool prove_premise(struct prover *p, struct polynomial claim, struct context *at)
{
    p->open_premises++;
    bool holds = prove(p, &claim, at);
    p->open_premises--;
    return holds;
}

static bool try_bound(struct prover *p, const struct goal *goal, struct polynomial bound,
                      struct context *at)
{
    return prove_value(p, poly_add(goal->rest, 1, poly_multiply(goal->factor, bound)), at);
}

/* For a bound on scale * atom, with a positive scale. An integer above -1 is not negative, so the
 * scaled claim may fall short by scale - 1. */
static bool try_scaled_bound(struct prover *p, const struct goal *goal, struct polynomial scale,
                             struct polynomial bound, struct context *at)
{
    struct polynomial rest = poly_offset(poly_multiply(scale, poly_offset(goal->rest, 1)), -1);
    return prove_value(p, poly_add(rest, 1, poly_multiply(goal->factor, bound)), at);
}

static struct polynomial operand(struct prover *p, const struct goal *goal, int i,
                                 struct context *at)
{
    return exact_value(p->a, goal->atom->operands[i], at);
}

static bool try_fact(struct prover *p, const struct goal *goal, const struct polynomial *fact,
                     struct context *at)
{
    if (poly_latest_atom(fact) != goal->atom)
        return false;
    struct polynomial factor, rest;
    poly_split(fact, goal->atom, &factor, &rest);
    wide_int scale = poly_constant_term(&factor) * goal->side;
    if (poly_latest_atom(&factor) || scale <= 0)
        return false;
    return try_scaled_bound(p, goal, poly_constant(scale),
                            goal->side > 0 ? poly_negate(rest) : rest, at);
}

static bool try_context(struct prover *p, const struct goal *goal, struct context *at)
{
    int looked = 0;
    for (struct context *context = at; context && p->fuel > 0 && looked++ < MOST_CONTEXTS;
         context = context->outer) {
        read_context(p->a, context);
        for (int i = 0; i < context->facts.count; i++) {
            struct polynomial fact = context->facts.items[i];
            if (try_fact(p, goal, &fact, at))
                return true;
        }
    }
    return false;
}

static bool try_select(struct prover *p, const struct goal *goal, struct context *at)
{
    for (int i = 1; i <= 2; i++) {
        struct context branch = {goal->atom->operands[0], i == 1, at};
        if (!try_bound(p, goal, operand(p, goal, i, &branch), &branch))
            return false;
    }
    return true;
}

static bool try_min_max(struct prover *p, const struct goal *goal, struct context *at)
{
    bool either_serves = (goal->atom->op == OP_MAX) == (goal->side > 0);
    bool second = try_bound(p, goal, operand(p, goal, 1, at), at);
    return second == either_serves ? second : try_bound(p, goal, operand(p, goal, 0, at), at);
}

static bool try_quotient(struct prover *p, const struct goal *goal, struct polynomial divisor,
                         struct context *at)
{
    struct polynomial x = operand(p, goal, 0, at), slack = poly_offset(divisor, -1);
    if (!prove_premise(p, slack, at) || (goal->atom->op == OP_DIV && !prove_premise(p, x, at)))
        return false;
    return try_scaled_bound(p, goal, divisor, goal->side > 0 ? poly_subtract(x, slack) : x, at);
}

static bool try_remainder(struct prover *p, const struct goal *goal, struct context *at)
{
    struct polynomial greatest = poly_offset(operand(p, goal, 1, at), -1);
    if (goal->side > 0 && goal->atom->op == OP_REM)
        return prove_premise(p, operand(p, goal, 0, at), at) && prove(p, &goal->rest, at);
    return prove_premise(p, greatest, at) &&
           try_bound(p, goal, goal->side > 0 ? poly_constant(0) : greatest, at);
}

static bool try_op(struct prover *p, const struct goal *goal, struct context *at)
{
    const struct ir_node *atom = goal->atom, *last = atom->operands[atom->operand_count - 1];
    switch (atom->op) {
    case OP_SELECT:
        return try_select(p, goal, at);
    case OP_MIN:
    case OP_MAX:
        return try_min_max(p, goal, at);
    case OP_DIV:
        return try_quotient(p, goal, operand(p, goal, 1, at), at);
    case OP_SHR:
        return last->kind == IR_CONSTANT && last->bits < (uint64_t)scalar_bits(atom->type) &&
               try_quotient(p, goal, poly_constant((wide_int)1 << last->bits), at);
    case OP_REM:
    case OP_MOD:
        return try_remainder(p, goal, at);
    case OP_AND: {
        struct polynomial mask = operand(p, goal, 1, at);
        return prove_premise(p, mask, at) &&
               try_bound(p, goal, goal->side > 0 ? poly_constant(0) : mask, at);
    }
    default:
        return false;
    }
}

static bool try_definition(struct prover *p, const struct goal *goal, struct context *at)
{
    const struct ir_node *atom = goal->atom;
    if (atom->kind == IR_COORDINATE) {
        struct polynomial bound = operand(p, goal, 0, at);
        if (goal->side < 0)
            bound = poly_offset(poly_add(bound, 1, operand(p, goal, 1, at)), -1);
        return try_bound(p, goal, bound, at);
    }
    if (atom->kind == IR_PARAM && atom->index == COUNTER_SLOT) {
        const struct ir_node *end = ir_loop_range(atom->owner)[goal->side < 0];
        struct polynomial bound = exact_value(p->a, end, context_of(p->a, atom));
        return try_bound(p, goal, poly_offset(bound, -(goal->side < 0)), at);
    }
    return atom->kind == IR_OP && try_op(p, goal, at);
}

static bool try_side(struct prover *p, struct goal *goal, int side, struct context *at)
{
    goal->side = side;
    int pending_count = p->pending_count;
    if (try_context(p, goal, at) || try_definition(p, goal, at))
        return true;
    p->pending_count = pending_count;
    struct interval interval = interval_of(p->a, goal->atom);
    return try_bound(p, goal, poly_constant(side > 0 ? interval.lo : interval.hi), at);
}

static bool eliminate(struct prover *p, const struct polynomial *claim, struct context *at)
{
    struct goal goal = {poly_latest_atom(claim)};
    poly_split(claim, goal.atom, &goal.factor, &goal.rest);
    /* The likelier sign first, lest the other be true of this launch by accident. */
    int side = goal.factor.terms[0].coefficient > 0 ? 1 : -1;
    for (int tries = 0; tries < 2; tries++, side = -side)
        if (prove_premise(p, poly_add(poly_constant(0), side, goal.factor), at))
            return try_side(p, &goal, side, at);
    return false;
}

static bool try_guard(struct prover *p, const struct polynomial *claim)
{
    struct guard_term terms[MAX_TERMS];
    struct guard guard;
    if (p->pending_count == MAX_PENDING || !make_guard(p->a->kernel, claim, terms, &guard))
        return false;
    if (guard.holds)
        p->pending[p->pending_count++] = *claim;
    else if (!p->refuted.count && !p->open_premises)
        p->refuted = *claim;
    return guard.holds;
}

static bool prove(struct prover *p, const struct polynomial *claim, struct context *at)
{
    struct interval interval = poly_interval(p->a, claim);
    if (interval.lo >= 0 || interval.hi < 0 || claim->is_too_large)
        return interval.lo >= 0;
    if (--p->fuel < 0 || p->depth == DEEPEST_PROOF)
        return false;
    if (p->may_guard && poly_latest_atom(claim)->is_uniform && try_guard(p, claim))
        return true;
    int pending_count = p->pending_count;
    p->depth++;
    bool holds = eliminate(p, claim, at);
    p->depth--;
    p->pending_count = holds ? p->pending_count : pending_count;
    return holds;
}

static void keep_guard(struct ir_kernel *kernel, const struct polynomial *relation)
{
    struct guard_term terms[MAX_TERMS];
    struct guard guard;
    if (make_guard(kernel, relation, terms, &guard))
        formula_add_guard(kernel->arena, &kernel->formula, guard);
}

bool is_nonnegative(struct analysis *a, struct polynomial claim, struct context *at,
                    enum proof proof)
{
    struct interval interval = poly_interval(a, &claim);
    if (interval.lo >= 0 || interval.hi < 0)
        return interval.lo >= 0;
    struct prover p = {a, .fuel = FUEL};
    if (prove(&p, &claim, at))
        return true;
    if (proof == PROOF_STATIC || !a->kernel->frame)
        return false;
    p.may_guard = true;
    p.fuel = FUEL;
    bool holds = prove(&p, &claim, at);
    for (int i = 0; i < p.pending_count; i++)
        keep_guard(a->kernel, &p.pending[i]);
    if (!holds && proof == PROOF_INSISTENT && p.refuted.count)
        keep_guard(a->kernel, &p.refuted);
    return holds;
}

bool lies_within(struct analysis *a, struct polynomial p, struct interval bounds,
                 struct context *at, enum proof proof)
{
    return is_nonnegative(a, poly_offset(p, -bounds.lo), at, proof) &&
           is_nonnegative(a, poly_offset(poly_negate(p), bounds.hi), at, proof);
}

bool is_below(struct analysis *a, const struct ir_node *x, int gap, const struct ir_node *y,
              struct context *at, enum proof proof)
{
    struct interval left = interval_of(a, x), right = interval_of(a, y);
    if (left.hi + gap <= right.lo || left.lo + gap > right.hi)
        return left.hi + gap <= right.lo;
    /* A polynomial between the type's least value and `y` cannot have wrapped. */
    struct polynomial value = x->kind == IR_CONSTANT ? poly_constant(left.lo) : wrapped_value(a, x);
    struct polynomial room = poly_offset(poly_subtract(exact_value(a, y, at), value), -gap);
    return is_nonnegative(a, poly_offset(value, -type_interval(x->type).lo), at,
                          proof == PROOF_STATIC ? PROOF_GUARDED : proof) &&
           is_nonnegative(a, room, at, proof);
}
