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

static bool visit(struct rewriter *rw, struct ir_node *node)
{
    struct analysis *a = ((struct decider *)rw->pass)->analysis;
    if (ir_is_access(node) || node->kind == IR_CHECK)
        return decide_predicate(rw, node);
    if ((ir_is_op(node, OP_MIN) || ir_is_op(node, OP_MAX)) &&
        scalar_in(node->type, SCALARS_INTEGER))
        return decide_min_max(rw, a, node);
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
