/* Fuses a * b + c. It is done here, and forbidden to the downstream compilers, so that @nofuse
 * holds function by function, and all copies of a body round alike. A product is fused only if all
 * its uses can be, so that no program sees it both rounded and not. */
#include "passes/passes.h"

static bool is_sum(const struct ir_node *node)
{
    return (ir_is_op(node, OP_ADD) || ir_is_op(node, OP_SUB)) && node->may_fuse;
}

/* Which operand of a sum is a product to fuse, or -1. */
static int product_operand(const struct ir_node *sum, const int *other_uses)
{
    for (int i = 0; i < 2; i++) {
        const struct ir_node *x = sum->operands[i];
        if (ir_is_op(x, OP_MUL) && x->may_fuse && other_uses[x->id] == 0 &&
            x->block == sum->block && x != sum->operands[!i])
            return i;
    }
    return -1;
}

static bool visit(struct rewriter *rw, struct ir_node *node)
{
    int side = is_sum(node) ? product_operand(node, rw->pass) : -1;
    if (side < 0)
        return false;
    struct ir_node **factors = rewritten_operands(rw, node->operands[side]);
    struct ir_node *operands[] = {factors[0], factors[1], rewritten(rw, node->operands[!side])};
    if (node->op == OP_SUB)
        operands[side ? 0 : 2] = ir_unary(rw->b, OP_NEG, operands[side ? 0 : 2]);
    return rewrite_as(rw, node, ir_op(rw->b, OP_FMA, node->type, operands));
}

bool fuse_multiply_add(struct ir_kernel *kernel)
{
    if (!kernel->target->has_fma)
        return false;
    int *other_uses = ir_count_uses(kernel->scratch, kernel->body);
    IR_WALK (node, &kernel->body->root)
        for (int i = 0; i < 2 && is_sum(node); i++)
            other_uses[node->operands[i]->id]--;
    rewrite_kernel(kernel, visit, other_uses);
    return true;
}
