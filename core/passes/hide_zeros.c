/* Some drivers fold x * 0 and x / 0 to 0, which is wrong for NaN, infinities and signs. There, a
 * float zero in arithmetic is passed as an argument, whose value the driver cannot know. */
#include "passes/passes.h"

static bool is_float_zero(const struct ir_node *value)
{
    return value->kind == IR_CONSTANT && scalar_in(value->type, SCALARS_FLOAT) &&
           constant_to_double(ir_constant_of(value)) == 0;
}

/* A step that the builder does not see to be constant. */
static struct ir_node *hidden(struct ir_builder *b, const struct ir_node *zero)
{
    struct ir_kernel *kernel = b->kernel;
    int constant = formula_constant(kernel->arena, &kernel->formula, ir_constant_of(zero));
    struct step copy = {STEP_OP, zero->type, OP_BITCAST, {constant}};
    return ir_argument(b, formula_add(kernel->arena, &kernel->formula, copy));
}

static bool visit(struct rewriter *rw, struct ir_node *node)
{
    if (node->kind != IR_OP || (node->op > OP_DIV && node->op != OP_FMA))
        return false;
    struct ir_node **operands = rewritten_operands(rw, node);
    for (int i = 0; i < node->operand_count; i++)
        if (is_float_zero(operands[i]))
            operands[i] = hidden(rw->b, operands[i]);
    return rewrite_as(rw, node, ir_add(rw->b, node, operands, node->operand_count));
}

bool hide_zeros(struct ir_kernel *kernel)
{
    if (kernel->target->folds_zeros)
        rewrite_kernel(kernel, visit, NULL);
    return kernel->target->folds_zeros;
}
