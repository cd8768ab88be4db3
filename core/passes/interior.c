/* Makes the body stand for a tile of consecutive items on the range's last axis: the coordinate
 * becomes the tile's first, plus a lane. One test picks between two copies of it. The edge copy is
 * predicated on the range's end. The interior copy runs where all lanes exist and each comparison
 * of the coordinate with a launch's sizes (a clamp, an edge guard, a bounds check) comes out as it
 * does mid-range; decide_comparisons() then removes those from it. */
#include "passes/analysis.h"
#include "passes/passes.h"

enum {
    MAX_CONDITIONS = 8,
    LARGEST_COPIED_BODY = 4000, /* nodes; a second copy of more costs too much compile time */
    MID_RANGE = 1 << 20,
};

struct splitter {
    struct analysis *analysis;
    const struct ir_node *coordinate;             /* the old one */
    struct polynomial conditions[MAX_CONDITIONS]; /* each is non-negative in the interior */
    int condition_count;
    struct ir_node *item; /* the new coordinate */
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

static void require(struct splitter *s, struct polynomial condition)
{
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
    if (!slope_of(s, &gap))
        return;
    bool is_less = mid_range_value(s, &gap) > 0, picks = node->op == OP_MIN || node->op == OP_MAX;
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
                                      struct ir_node *first)
{
    struct ir_builder *b = rw->b;
    int64_t slope = (int64_t)condition->terms[0].coefficient;
    struct ir_node *worst = ir_binary_with(b, OP_ADD, first, slope > 0 ? 0 : b->kernel->lanes - 1);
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

static bool visit(struct rewriter *rw, struct ir_node *node)
{
    const struct splitter *s = rw->pass;
    return node == s->coordinate && rewrite_as(rw, node, s->item);
}

bool split_interior(struct ir_kernel *kernel)
{
    struct splitter s = {analyse(kernel)};
    struct rewriter rw;
    struct ir_builder *b = &rw.builder;
    rewriter_start(&rw, kernel, visit, &s);
    find_conditions(&s, &rw);

    struct ir_node *first = ir_coordinate(b, kernel->range_rank - 1);
    struct ir_node *end = ir_binary(b, OP_ADD, first->operands[0], first->operands[1]);
    struct ir_node *lane =
        ir_add(b, &(struct ir_node){IR_LANE, SCALAR_I64, .index = kernel->lanes}, NULL, 0);
    s.item = ir_binary(b, OP_ADD, first, lane);
    struct ir_node *left = ir_binary(b, OP_SUB, end, first);
    struct ir_node *is_interior = ir_binary_with(b, OP_GE, left, kernel->lanes);
    for (int i = 0; i < s.condition_count; i++)
        is_interior =
            ir_binary(b, OP_AND, is_interior, holds_for_tile(&rw, &s.conditions[i], first));
    bool is_copied = rw.old->node_count <= LARGEST_COPIED_BODY;

    ir_begin_if(b, ir_unary(b, OP_NOT, is_copied ? is_interior : ir_bool(b, false)));
    b->block->owner->control->is_rare = is_copied;
    ir_begin_if(b, ir_binary(b, OP_LT, lane, left));
    rewrite_block(&rw, &rw.old->root);
    ir_end_then(b);
    ir_begin_else(b, NULL, 0);
    if (is_copied)
        rewrite_block(&rw, &rw.old->root);
    ir_end_if(b, NULL);
    rewriter_finish(&rw);
    return true;
}
