/* Finds the test for a tile's being *interior*: in all its columns, each comparison of the
 * coordinate with a launch's sizes (a clamp, a wrap, an edge guard, a bounds check) comes out as it
 * does mid-range. Under that test, decide_comparisons() removes them. */
#include "passes/tile.h"

enum {
    MAX_CONDITIONS = 8,
    MID_RANGE = 1 << 20,
};

struct splitter {
    struct analysis *analysis;
    const struct ir_node *coordinate;             /* the old one */
    struct polynomial conditions[MAX_CONDITIONS]; /* each is non-negative in the interior */
    int condition_count;
    bool has_test; /* one is from more than a clamp */
};

/* The coordinate's coefficient, if all else in `p` is uniform; else 0. */
static wide_int slope_of(const struct splitter *s, const struct polynomial *p)
{
    if (p->is_too_large || poly_latest_atom(p) != s->coordinate || p->terms[0].degree != 1)
        return 0;
    bool rest_is_uniform = p->count == 1 || !p->terms[1].degree || p->terms[1].atoms[0]->is_uniform;
    return rest_is_uniform ? p->terms[0].coefficient : 0;
}

/* The value in the middle of a large range, with extents to match and other arguments small. */
static double mid_range_value(const struct splitter *s, const struct polynomial *p)
{
    double sum = 0;
    for (const struct term *term = p->terms; term < p->terms + p->count; term++) {
        double product = (double)term->coefficient;
        for (int i = 0; i < term->degree; i++) {
            bool is_extent = interval_of(s->analysis, term->atoms[i]).lo >= 0;
            product *= term->atoms[i] == s->coordinate ? MID_RANGE : is_extent ? 2 * MID_RANGE : 1;
        }
        sum += product;
    }
    return sum;
}

static bool can_copy_rest(const struct splitter *s, const struct polynomial *p)
{
    for (const struct term *term = p->terms + 1; term < p->terms + p->count; term++)
        for (int i = 0; i < term->degree; i++)
            if (ir_step_of(s->analysis->kernel, term->atoms[i]) < 0)
                return false;
    return true;
}

/* The least that `p` can be over the trips of the loops whose counters it has, as in a window. */
static struct polynomial over_counters(const struct splitter *s, struct polynomial p)
{
    for (int i = 0; i < p.count && !p.is_too_large; i++) {
        struct term term = p.terms[i];
        const struct ir_node *counter = term.atoms[0];
        if (term.degree != 1 || counter->kind != IR_PARAM || counter->index != COUNTER_SLOT)
            continue;
        bool falls = term.coefficient < 0;
        struct polynomial end = wrapped_value(s->analysis, ir_loop_range(counter->owner)[falls]);
        p = poly_add(p, term.coefficient,
                     poly_subtract(poly_offset(end, -falls), poly_atom(counter)));
        i = -1;
    }
    return p;
}

static void require(struct splitter *s, struct polynomial condition)
{
    condition = over_counters(s, condition);
    if (!slope_of(s, &condition) || is_nonnegative(s->analysis, condition, NULL, PROOF_STATIC) ||
        s->condition_count == MAX_CONDITIONS || !can_copy_rest(s, &condition))
        return;
    for (int i = 0; i < s->condition_count; i++) {
        struct polynomial excess = poly_subtract(condition, s->conditions[i]);
        if (excess.is_too_large || poly_latest_atom(&excess))
            continue;
        if (poly_constant_term(&excess) < 0)
            s->conditions[i] = condition;
        return;
    }
    s->conditions[s->condition_count++] = condition;
}

static void note_comparison(struct splitter *s, const struct ir_node *node)
{
    struct polynomial x = wrapped_value(s->analysis, node->operands[0]);
    struct polynomial y = wrapped_value(s->analysis, node->operands[1]);
    struct polynomial gap = poly_subtract(y, x);
    struct polynomial least = over_counters(s, gap);
    if (!slope_of(s, &least))
        return;
    bool is_less = mid_range_value(s, &least) > 0, picks = node->op == OP_MIN || node->op == OP_MAX;
    s->has_test |= !picks;
    bool is_strict = !picks && node->op != (is_less ? OP_LE : OP_LT);
    require(s, poly_offset(is_less ? gap : poly_negate(gap), -(wide_int)is_strict));
    if (scalar_in(node->operands[0]->type, SCALARS_UNSIGNED))
        require(s, is_less ? x : y);
    if (picks) /* for the outer half of a clamp to see through */
        set_wrapped_value(s->analysis, node, is_less == (node->op == OP_MIN) ? x : y);
}

static void find_conditions(struct splitter *s, const struct rewriter *rw)
{
    IR_WALK (node, &rw->old->root) {
        if (node->kind == IR_COORDINATE && node->index == rw->b->kernel->range_rank - 1)
            s->coordinate = node;
        if (s->coordinate && rw->is_live[node->id] && node->kind == IR_OP &&
            scalar_in(node->operands[0]->type, SCALARS_INTEGER) &&
            (op_table[node->op].form == FORM_COMPARE || node->op == OP_MIN || node->op == OP_MAX))
            note_comparison(s, node);
    }
}

/* Uniform values stand at the top of the body, but have yet to be copied. */
static struct ir_node *copy_uniform(struct rewriter *rw, const struct ir_node *value)
{
    return ir_convert(rw->b, ir_spell_out(rw->b, ir_step_of(rw->b->kernel, value)), SCALAR_I64);
}

/* Whether a condition holds for every lane, which it does if it holds for the worst. */
static struct ir_node *holds_for_tile(struct rewriter *rw, const struct polynomial *condition,
                                      struct ir_node *first, int extent)
{
    struct ir_builder *b = rw->b;
    int64_t slope = (int64_t)condition->terms[0].coefficient;
    struct ir_node *worst = ir_binary_with(b, OP_ADD, first, slope > 0 ? 0 : extent - 1);
    struct ir_node *rest = ir_long(b, 0);
    for (const struct term *term = condition->terms + 1; term < condition->terms + condition->count;
         term++) {
        struct ir_node *product = ir_long(b, (int64_t)-term->coefficient);
        for (int i = 0; i < term->degree; i++)
            product = ir_binary(b, OP_MUL, product, copy_uniform(rw, term->atoms[i]));
        rest = ir_binary(b, OP_ADD, rest, product);
    }
    return ir_binary(b, OP_LE, rest, ir_binary_with(b, OP_MUL, worst, slope));
}

struct ir_node *is_interior(struct rewriter *rw, struct analysis *a, struct ir_node *first,
                            int extent, bool counts_clamps)
{
    struct splitter s = {a};
    find_conditions(&s, rw);
    struct ir_node *holds = ir_bool(rw->b, true);
    for (int i = 0; i < s.condition_count && (counts_clamps || s.has_test); i++)
        holds =
            ir_binary(rw->b, OP_AND, holds, holds_for_tile(rw, &s.conditions[i], first, extent));
    return holds;
}
