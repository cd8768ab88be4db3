/* Settles the integer comparisons, minimums and maximums whose outcome the analysis can prove. A
 * bounds check is such a comparison, so this is what removes checks: at compile time, or, through
 * guards, once for each launch. */
#include "passes/analysis.h"
#include "passes/passes.h"

/* A bound on the conjunctions followed from one use. */
enum {
    FUEL = 32
};

struct decider {
    struct analysis *analysis;
    bool did_decide;
};

static bool compares_integers(const struct ir_node *node)
{
    return node->kind == IR_OP && op_table[node->op].form == FORM_COMPARE &&
           scalar_in(node->operands[0]->type, SCALARS_INTEGER);
}

/* Whether the comparison is sure to give `outcome`. */
static bool always_gives(struct analysis *a, const struct ir_node *comparison, bool outcome,
                         struct context *at, enum proof proof)
{
    const struct ir_node *x = comparison->operands[0], *y = comparison->operands[1];
    if (comparison->op == OP_LT || comparison->op == OP_LE) {
        int gap = (comparison->op == OP_LT) == outcome;
        return outcome ? is_below(a, x, gap, y, at, proof) : is_below(a, y, gap, x, at, proof);
    }
    if ((comparison->op == OP_EQ) == outcome)
        return is_below(a, x, 0, y, at, proof) && is_below(a, y, 0, x, at, proof);
    return is_below(a, x, 1, y, at, proof) || is_below(a, y, 1, x, at, proof);
}

static struct ir_node *settle(struct rewriter *rw, struct ir_node *value)
{
    ((struct decider *)rw->pass)->did_decide = true;
    return value;
}

/* The new value of a predicate, without the parts that hold where `user` stands. A comparison may
 * have been shared with, or moved to, a place where less is known. */
static struct ir_node *what_may_fail(struct rewriter *rw, const struct ir_node *predicate,
                                     const struct ir_node *user, int *fuel)
{
    struct analysis *a = ((struct decider *)rw->pass)->analysis;
    struct ir_node *value = rewritten(rw, predicate);
    if (value->kind == IR_CONSTANT || --*fuel < 0)
        return value;
    if (ir_is_op(predicate, OP_AND) || ir_is_op(predicate, OP_OR)) {
        struct ir_node *first = what_may_fail(rw, predicate->operands[0], user, fuel);
        return ir_binary(rw->b, predicate->op, first,
                         what_may_fail(rw, predicate->operands[1], user, fuel));
    }
    if (compares_integers(predicate) &&
        always_gives(a, predicate, true, context_of(a, user), PROOF_INSISTENT))
        return settle(rw, ir_bool(rw->b, true));
    return value;
}

static bool decide_predicate(struct rewriter *rw, const struct ir_node *node)
{
    struct ir_node **operands = rewritten_operands(rw, node);
    int fuel = FUEL;
    operands[0] = what_may_fail(rw, node->operands[0], node, &fuel);
    return rewrite_as(rw, node, ir_add(rw->b, node, operands, node->operand_count));
}

static bool decide_min_max(struct rewriter *rw, struct analysis *a, const struct ir_node *node)
{
    for (int i = 0; i < 2; i++)
        if (is_below(a, node->operands[i], 0, node->operands[!i], context_of(a, node),
                     PROOF_STATIC))
            return rewrite_as(
                rw, node, settle(rw, rewritten(rw, node->operands[node->op == OP_MIN ? i : !i])));
    return false;
}

/* A wrapped edge, mod(i - 1, n), is at most one period out, and so needs no division. With
 * `is_raised`, that is once a period has been taken off, as (i + 1 + n) % n needs. */
static bool decide_mod(struct rewriter *rw, struct analysis *a, const struct ir_node *node,
                       bool is_raised)
{
    struct context *at = context_of(a, node);
    struct polynomial x = exact_value(a, node->operands[0], at);
    struct polynomial n = exact_value(a, node->operands[1], at);
    x = is_raised ? poly_subtract(x, n) : x;
    struct polynomial room = poly_offset(poly_subtract(n, x), -1);
    if (!is_nonnegative(a, poly_add(x, 1, n), at, PROOF_GUARDED) ||
        !is_nonnegative(a, poly_add(room, 1, n), at, PROOF_GUARDED))
        return false;
    struct ir_builder *b = rw->b;
    struct ir_node **new = rewritten_operands(rw, node), *period = new[1];
    struct ir_node *near = is_raised ? ir_binary(b, OP_SUB, new[0], period) : new[0], *value = near;
    if (!is_nonnegative(a, room, at, PROOF_STATIC))
        value = ir_select(b, ir_binary(b, OP_LT, near, period), value,
                          ir_binary(b, OP_SUB, near, period));
    if (!is_nonnegative(a, x, at, PROOF_STATIC))
        value = is_raised ? ir_select(b, ir_binary(b, OP_LT, new[0], period), new[0], value)
                          : ir_select(b, ir_binary_with(b, OP_LT, near, 0),
                                      ir_binary(b, OP_ADD, near, period), value);
    return rewrite_as(rw, node, settle(rw, value));
}

/* So is (i + n - 1) % n, which is the same while it is not negative. */
static bool is_wrap(struct analysis *a, const struct ir_node *node)
{
    if ((!ir_is_op(node, OP_MOD) && !ir_is_op(node, OP_REM)) || node->is_uniform ||
        !scalar_in(node->type, SCALARS_INTEGER) || node->operands[1]->kind == IR_CONSTANT)
        return false;
    struct context *at = context_of(a, node);
    return node->op == OP_MOD ||
           is_nonnegative(a, exact_value(a, node->operands[0], at), at, PROOF_GUARDED);
}

static bool holds_loop(const struct ir_node *branch)
{
    for (int region = 0; region < 2; region++)
        IR_WALK (node, &branch->control->regions[region])
            if (node->kind == IR_LOOP)
                return true;
    return false;
}

/* Whether a test such as `i < m && j < n`, or its opposite, is settled by the launch's sizes. */
static bool is_settled(struct analysis *a, const struct ir_node *test, bool outcome,
                       struct context *at, int *fuel)
{
    if (--*fuel < 0 || test->is_uniform)
        return false;
    if (ir_is_op(test, OP_NOT))
        return is_settled(a, test->operands[0], !outcome, at, fuel);
    if (ir_is_op(test, outcome ? OP_AND : OP_OR))
        return is_settled(a, test->operands[0], outcome, at, fuel) &&
               is_settled(a, test->operands[1], outcome, at, fuel);
    return compares_integers(test) && always_gives(a, test, outcome, at, PROOF_GUARDED);
}

/* Such a test is a habit from other languages, and would keep items from sharing the loop. */
static void decide_range_test(struct rewriter *rw, struct analysis *a, const struct ir_node *branch)
{
    const struct ir_node *test = branch->operands[0];
    if (branch->block->owner || ir_is_grouped(a->kernel) || !holds_loop(branch))
        return;
    for (int outcome = 0; outcome < 2; outcome++) {
        int fuel = FUEL;
        if (is_settled(a, test, outcome, NULL, &fuel))
            rewrite_as(rw, test, settle(rw, ir_bool(rw->b, outcome)));
    }
}

static bool visit(struct rewriter *rw, struct ir_node *node)
{
    struct analysis *a = ((struct decider *)rw->pass)->analysis;
    if (ir_is_access(node) || node->kind == IR_CHECK)
        return decide_predicate(rw, node);
    if ((ir_is_op(node, OP_MIN) || ir_is_op(node, OP_MAX)) &&
        scalar_in(node->type, SCALARS_INTEGER))
        return decide_min_max(rw, a, node);
    if (is_wrap(a, node))
        return decide_mod(rw, a, node, false) ||
               (scalar_in(node->type, SCALARS_SIGNED) && decide_mod(rw, a, node, true));
    if (node->kind == IR_IF)
        decide_range_test(rw, a, node);
    for (int outcome = 1; outcome >= 0 && compares_integers(node); outcome--)
        if (always_gives(a, node, outcome, context_of(a, node), PROOF_STATIC))
            return rewrite_as(rw, node, settle(rw, ir_bool(rw->b, outcome)));
    return false;
}

bool decide_comparisons(struct ir_kernel *kernel)
{
    struct decider decider = {analyse(kernel)};
    rewrite_kernel(kernel, visit, &decider);
    return decider.did_decide;
}
