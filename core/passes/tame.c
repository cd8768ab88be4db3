/* min() and max() ignore a NaN, which costs a CPU several instructions. But a running minimum that
 * starts as a number is never NaN, and a target may have a shorter way for that. */
#include "passes/passes.h"

#include <math.h>

enum {
    DEEPEST = 8
};

static bool picks(const struct ir_node *node)
{
    return (ir_is_op(node, OP_MIN) || ir_is_op(node, OP_MAX)) &&
           scalar_in(node->type, SCALARS_FLOAT);
}

/* `assumed` is a loop's value, which is a number on every trip if it starts and stays one. */
static bool is_number(const struct ir_node *value, const struct ir_node *assumed, int depth)
{
    if (value->kind == IR_CONSTANT)
        return !isnan(constant_to_double(ir_constant_of(value)));
    if (value == assumed || depth == DEEPEST)
        return value == assumed;
    if (value->kind == IR_PARAM)
        return is_number(value->owner->operands[value->index], assumed, depth + 1) &&
               is_number(ir_loop_body(value->owner)->yields[value->index], value, depth + 1);
    return picks(value) && (is_number(value->operands[0], assumed, depth + 1) ||
                            is_number(value->operands[1], assumed, depth + 1));
}

/* Arithmetic never gives a signalling NaN, but a compiler may drop one that changes nothing else.
 */
static bool is_quiet(const struct ir_node *value)
{
    return value->kind == IR_OP && value->op <= OP_DIV && value->operands[0]->kind != IR_CONSTANT &&
           value->operands[1]->kind != IR_CONSTANT;
}

static bool visit(struct rewriter *rw, struct ir_node *node)
{
    enum op op = node->op == OP_MIN ? OP_TAME_MIN : OP_TAME_MAX;
    if (!picks(node) || !find_spelling(rw->b->kernel->target->dialect->spellings, op_table[op].name,
                                       node->type, node->type, 0))
        return false;
    for (int i = 0; i < 2; i++) {
        const struct ir_node *number = node->operands[i], *other = node->operands[!i];
        if (!is_number(number, NULL, 0))
            continue;
        struct ir_node *x = rewritten(rw, number), *y = rewritten(rw, other);
        if (!is_quiet(other))
            y = ir_select(rw->b, ir_binary(rw->b, OP_EQ, y, y), y, x);
        return rewrite_as(rw, node, ir_binary(rw->b, op, x, y));
    }
    return false;
}

bool tame_min_max(struct ir_kernel *kernel)
{
    IR_WALK (node, &kernel->body->root) {
        if (picks(node)) {
            rewrite_kernel(kernel, visit, NULL);
            return true;
        }
    }
    return false;
}
