/* Turns "add this term to the element that was read" into a reduction over that array's own
 * indexes. A subscript that reaches no element twice can stand on the left as it is. For a window,
 * or a wrapped or clamped edge, the axis gets a new index, and the subscript is solved for one of
 * the old. Any other leaves a scatter. */
#include "notation/derive.h"

struct transposing {
    struct notation *n;
    struct equation e;
    const struct equation *original;
    const struct expr *guard;
    const struct expr *subscripts[MAX_RANK];
    bool is_done[MAX_RANK], is_in_range[MAX_RANK];
    bool may_be_out_of_range; /* for values at which the term is 0 */
    int rank;
};

/* Whether it is not yet on the left. */
static bool is_free(const struct transposing *t, const struct index *index)
{
    for (int axis = 0; axis < t->rank; axis++)
        if (t->is_done[axis] && uses(t->subscripts[axis], index->variable))
            return false;
    return true;
}

static void replace_everywhere(struct transposing *t, const struct expr *old,
                               const struct expr *with)
{
    t->e.term = replace(t->n, t->e.term, old, with);
    t->guard = replace(t->n, t->guard, old, with);
    for (int axis = 0; axis < t->rank; axis++)
        t->subscripts[axis] = replace(t->n, t->subscripts[axis], old, with);
}

static void require(struct transposing *t, enum op op, const struct expr *a, const struct expr *b)
{
    t->guard = make_and(t->n, t->guard, make_binary(t->n, op, a, b));
}

/* A size that `x` never exceeds, or never falls below; NULL if none is known. */
static const struct expr *bound_of(struct transposing *t, const struct expr *x, bool is_upper)
{
    const struct expr *span[2];
    if (find_span(t->n, &t->e, x, &span[0], &span[1]))
        return span[is_upper];
    if (x->kind != EXPR_OP || (x->op != OP_MIN && x->op != OP_MAX))
        return NULL;
    const struct expr *a = bound_of(t, x->operands[0], is_upper);
    const struct expr *b = bound_of(t, x->operands[1], is_upper);
    if (a && b)
        return make_binary(t->n, x->op, a, b);
    return (x->op == OP_MIN) != is_upper ? NULL : a ? a : b;
}

/* Any index may end on the left, where its range must be fixed. One that depends on the others is
 * counted from its start if its length is fixed, and otherwise takes every value that it might. */
static void fix_range(struct transposing *t, struct index *index)
{
    struct notation *n = t->n;
    const struct expr *value = make_read(n, index->variable);
    struct index fixed = {index->variable, make_long(n, 0),
                          make_binary(n, OP_SUB, index->hi, index->lo)};
    if (is_size(n, fixed.hi)) {
        replace_everywhere(t, value, make_binary(n, OP_ADD, index->lo, value));
        *index = fixed;
        return;
    }
    require(t, OP_GE, value, index->lo);
    require(t, OP_LT, value, index->hi);
    fixed.hi = plain_extent(n, t->original, index);
    if (!fixed.hi)
        fixed = (struct index){index->variable, bound_of(t, index->lo, false),
                               bound_of(t, index->hi, true)};
    if (!fixed.lo || !fixed.hi)
        fail_at(n->arena, index->variable->at,
                "a gradient needs limits for the range of the index '%s'; show them, as in "
                "'max(lo, 0):min(hi, n)'",
                index->variable->name);
    *index = fixed;
}

/* A subscript as `mod(inner, period)`, or as `inner` held to either end of its axis. */
struct edge_rule {
    const struct expr *inner, *period;
    bool holds_low, holds_high;
};

static struct edge_rule edge_rule_of(struct transposing *t, const struct expr *x,
                                     const struct expr *extent)
{
    struct notation *n = t->n;
    struct edge_rule rule = {x};
    const struct expr *last = plus(n, extent, -1);
    if (x->kind != EXPR_OP)
        return rule;
    /* `%` differs from mod only where it is out of range. */
    bool wraps = x->op == OP_MOD || (x->op == OP_REM && !t->may_be_out_of_range);
    if (wraps && same_size(n, plus(n, x->operands[1], 0), extent))
        return (struct edge_rule){x->operands[0], extent};
    if (x->op == OP_CLAMP && is_number(x->operands[1], 0) &&
        same_expr(plus(n, x->operands[2], 0), last))
        return (struct edge_rule){x->operands[0], NULL, true, true};
    for (int i = 0; i < 2 && (x->op == OP_MIN || x->op == OP_MAX); i++) {
        struct edge_rule within = edge_rule_of(t, x->operands[!i], extent);
        if (within.period ||
            !same_expr(plus(n, x->operands[i], 0), x->op == OP_MIN ? last : make_long(n, 0)))
            continue;
        *(x->op == OP_MIN ? &within.holds_high : &within.holds_low) = true;
        return within;
    }
    return rule;
}

static bool was_on_left(const struct transposing *t, const struct index *index)
{
    return uses(t->original->target, index->variable);
}

/* Solving for the longest index leaves the shortest loops. */
static struct index *choose_pivot(struct transposing *t, const struct expr *x)
{
    struct index *best = NULL;
    int best_score = -1;
    VEC_EACH (index, &t->e.indexes) {
        int score = 2 * (length_of(t->n, index)->kind != EXPR_CONSTANT) + was_on_left(t, index);
        if (is_free(t, index) && uses(x, index->variable) && score > best_score) {
            best = index;
            best_score = score;
        }
    }
    return best;
}

static void eliminate(struct transposing *t, const struct variable *pivot, const struct expr *value)
{
    replace_everywhere(t, make_read(t->n, pivot), value);
    int kept = 0;
    VEC_EACH (index, &t->e.indexes)
        if (index->variable != pivot)
            t->e.indexes.items[kept++] = *index;
    t->e.indexes.count = kept;
}

/* `step * pivot`, for the subscript to have this value. */
static const struct expr *distance_to(struct notation *n, struct slope slope,
                                      const struct expr *value)
{
    const struct expr *distance = make_binary(n, OP_SUB, value, slope.rest);
    return slope.is_falling ? make_negation(n, distance) : distance;
}

static void solve_for(struct transposing *t, struct index pivot, struct slope slope,
                      const struct expr *value)
{
    struct notation *n = t->n;
    const struct expr *distance = distance_to(n, slope, value), *later = t->guard;
    const struct expr *solution = make_binary(n, OP_DIV, distance, slope.step);
    t->guard = NULL;
    if (!is_number(slope.step, 1))
        require(t, OP_EQ, make_binary(n, OP_REM, distance, slope.step), make_long(n, 0));
    require(t, OP_GE, solution, pivot.lo);
    require(t, OP_LT, solution, pivot.hi);
    t->guard = make_and(n, t->guard, later);
    eliminate(t, pivot.variable, solution);
}

/* The values of the inner subscript that its edge rule takes to `place`, with an index for them. */
static const struct expr *preimage(struct transposing *t, struct edge_rule rule,
                                   const struct expr *place, const struct expr *const *span,
                                   const struct expr *extent)
{
    struct notation *n = t->n;
    if (rule.period) {
        const struct expr *lap = add_index(n, &t->e, "lap", floor_divide(n, span[0], rule.period),
                                           plus(n, floor_divide(n, span[1], rule.period), 1));
        return make_binary(n, OP_ADD, place, make_binary(n, OP_MUL, lap, rule.period));
    }
    const struct expr *lo = place, *hi = plus(n, place, 1);
    if (rule.holds_low)
        lo = make_choice(n, make_binary(n, OP_EQ, place, make_long(n, 0)), span[0], lo);
    if (rule.holds_high)
        hi = make_choice(n, make_binary(n, OP_EQ, hi, extent), plus(n, span[1], 1), hi);
    return rule.holds_low || rule.holds_high ? add_index(n, &t->e, "u", lo, hi) : place;
}

/* Gives the axis an index of its own, which is then in range. */
static const struct expr *open_axis(struct transposing *t, int axis, const struct expr *extent)
{
    struct notation *n = t->n;
    const struct expr *place = add_index(n, &t->e, "s", make_long(n, 0), extent);
    const struct expr *old = t->subscripts[axis], *holds = make_number(n, SCALAR_BOOL, 1);
    replace_everywhere(t, make_binary(n, OP_GE, old, make_long(n, 0)), holds);
    replace_everywhere(t, make_binary(n, OP_LT, old, extent), holds);
    replace_everywhere(t, old, place);
    t->is_in_range[axis] = true;
    return place;
}

static void solve_axis(struct transposing *t, int axis, const struct expr *extent)
{
    struct notation *n = t->n;
    struct edge_rule rule = edge_rule_of(t, t->subscripts[axis], extent);
    const struct expr *span[2];
    struct slope slope;
    if (!choose_pivot(t, rule.inner) || !find_span(n, &t->e, rule.inner, &span[0], &span[1]))
        return;
    struct index pivot = *choose_pivot(t, rule.inner);
    find_slope(n, rule.inner, pivot.variable, &slope);
    const struct expr *place = open_axis(t, axis, extent);
    if (rule.period && is_number(slope.step, 1) &&
        same_size(n, make_binary(n, OP_SUB, pivot.hi, pivot.lo), rule.period)) {
        const struct expr *offset = make_binary(n, OP_SUB, distance_to(n, slope, place), pivot.lo);
        eliminate(t, pivot.variable,
                  make_binary(n, OP_ADD, pivot.lo, make_binary(n, OP_MOD, offset, rule.period)));
    } else {
        solve_for(t, pivot, slope, preimage(t, rule, place, span, extent));
    }
}

static void transpose_axis(struct transposing *t, int axis)
{
    struct notation *n = t->n;
    const struct expr *subscript = t->subscripts[axis];
    const struct expr *extent = extent_of(n, t->e.target->operands[0], axis);
    bool is_known[MAX_STEP_INDEXES] = {0}, has_varying_range = false;
    int left_count = 0;
    VEC_EACH (index, &t->e.indexes) {
        is_known[index - t->e.indexes.items] = !is_free(t, index);
        left_count += !is_free(t, index) || uses(subscript, index->variable);
        if (!is_free(t, index) || !uses(subscript, index->variable))
            continue;
        has_varying_range |= !has_fixed_range(n, index);
        t->is_in_range[axis] =
            subscript->variable && is_number(index->lo, 0) && same_size(n, index->hi, extent);
    }
    if (has_varying_range) {
        const struct expr *earlier = t->guard;
        t->subscripts[axis] = add_index(n, &t->e, "s", make_long(n, 0), extent);
        t->guard = make_and(n, earlier, make_binary(n, OP_EQ, subscript, t->subscripts[axis]));
    } else if (left_count + t->rank - axis - 1 > MAX_RANK ||
               !settle_indexes(n, &t->e, subscript, is_known)) {
        solve_axis(t, axis, extent);
    }
    t->is_done[axis] = true;
}

struct equation transposed(struct notation *n, struct equation e, const struct equation *original,
                           bool may_be_out_of_range)
{
    struct transposing t = {n, e, original, .may_be_out_of_range = may_be_out_of_range,
                            target_of(&e)->type->rank};
    for (int axis = 0; axis < t.rank; axis++)
        t.subscripts[axis] = e.target->subscripts[axis].start;
    VEC_EACH (index, &t.e.indexes)
        if (!has_fixed_range(n, index)) {
            fix_range(&t, index);
            t.may_be_out_of_range = true;
        }
    for (int axis = 0; axis < t.rank; axis++)
        if (t.subscripts[axis]->variable)
            transpose_axis(&t, axis);
    for (int axis = 0; axis < t.rank; axis++)
        if (!t.is_done[axis])
            transpose_axis(&t, axis);
    n->at = e.target->at;
    t.e.term = make_guarded(n, t.guard, t.e.term);
    t.e.target = make_element(n, target_of(&e), t.subscripts);
    for (int axis = 0; axis < t.rank; axis++)
        ((struct subscript *)t.e.target->subscripts)[axis].is_padded =
            (t.may_be_out_of_range || t.guard) && !t.is_in_range[axis];
    return t.e;
}
