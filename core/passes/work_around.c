/* Keeps a driver's optimizer from drawing wrong conclusions: that x * 0, x / 0 and x - x are 0,
 * that a rounding can be undone, how often a loop runs when its variable wraps, or that all
 * work-items leave a loop together. Each remedy rests on a constant that is passed as an argument.
 */
#include "passes/passes.h"

/* A step that the builder does not see to be constant. */
static struct ir_node *hidden(struct ir_builder *b, const struct ir_node *value)
{
    struct ir_kernel *kernel = b->kernel;
    int constant = formula_constant(kernel->arena, &kernel->formula, ir_constant_of(value));
    struct step copy = {STEP_OP, value->type, OP_BITCAST, {constant}};
    return ir_argument(b, formula_add(kernel->arena, &kernel->formula, copy));
}

/* Everywhere, since a driver follows a zero through variables and private arrays too. */
static void hide_zeros(struct rewriter *rw, struct ir_node *const *values, int count)
{
    for (int i = 0; i < count; i++)
        if (values[i]->kind == IR_CONSTANT && scalar_in(values[i]->type, SCALARS_FLOAT) &&
            constant_to_double(ir_constant_of(values[i])) == 0)
            rewrite_as(rw, values[i], hidden(rw->b, values[i]));
}

/* The variable of a counted loop is known not to wrap. */
static bool may_step_past_end(const struct ir_node *node)
{
    if (!ir_is_op(node, OP_ADD) || node->operands[1]->kind != IR_CONSTANT ||
        !scalar_in(node->type, SCALARS_INTEGER))
        return false;
    const struct ir_node *variable = node->operands[0];
    while (ir_is_op(variable, OP_CONVERT))
        variable = variable->operands[0];
    return variable->kind == IR_PARAM && !variable->owner->control->counter;
}

static struct ir_node *disguised(struct ir_builder *b, struct ir_node *x)
{
    struct ir_node *bits = ir_bitcast(b, x, scalar_integer(scalar_table[x->type].size, false));
    return ir_bitcast(b, ir_binary(b, OP_XOR, bits, hidden(b, ir_like(b, bits, 0))), x->type);
}

static bool disguise(struct rewriter *rw, const struct ir_node *node)
{
    if (node->kind != IR_OP || !scalar_in(node->type, SCALARS_FLOAT))
        return false;
    struct ir_builder *b = rw->b;
    struct ir_node **x = rewritten_operands(rw, node);
    if (node->op == OP_CONVERT && scalar_bits(x[0]->type) >= scalar_bits(node->type))
        return rewrite_as(rw, node, disguised(b, ir_convert(b, x[0], node->type)));
    if ((node->op == OP_SUB || node->op == OP_DIV) && x[0] == x[1])
        return rewrite_as(rw, node, ir_binary(b, node->op, x[0], disguised(b, x[1])));
    return false;
}

/* lavapipe 22 takes a loop's result from the last trip of any work-item, unless it can come from
 * two exits. So each loop gets one more, which is never taken. */
static bool add_false_exit(struct rewriter *rw, const struct ir_node *loop)
{
    struct ir_builder *b = rw->b;
    const struct ir_control *copy = rewrite_begin_loop(rw, loop, NULL);
    rewrite_block(rw, ir_loop_body(loop));
    ir_exit(b, ir_binary_with(b, OP_NE, hidden(b, ir_integer(b, SCALAR_U32, 0)), 0), copy->params);
    rewrite_end_loop(rw, loop);
    return true;
}

/* lavapipe 22 aborts on an integer atomic whose operand it last held as a float. */
static bool hide_atomic_operands(struct rewriter *rw, const struct ir_node *atomic)
{
    struct ir_node **operands = rewritten_operands(rw, atomic);
    for (int i = 1; i < ir_first_subscript(atomic); i++)
        if (ir_is_op(operands[i], OP_BITCAST) && scalar_in(operands[i]->type, SCALARS_INTEGER))
            operands[i] = disguised(rw->b, operands[i]);
    return rewrite_as(rw, atomic, ir_add(rw->b, atomic, operands, atomic->operand_count));
}

/* Where a loop's variable is a subscript, lavapipe 22 may read it after it has its next value. A
 * sum has a register of its own. */
static bool copy_own_subscript(struct rewriter *rw, const struct ir_node *access)
{
    struct ir_node **operands = rewritten_operands(rw, access);
    struct ir_node **offset = &operands[access->operand_count - 1];
    if ((*offset)->kind != IR_CONSTANT)
        *offset = ir_binary(rw->b, OP_ADD, *offset, hidden(rw->b, ir_like(rw->b, *offset, 0)));
    return rewrite_as(rw, access, ir_add(rw->b, access, operands, access->operand_count));
}

static bool is_masked(const struct ir_node *x)
{
    return ir_is_op(x, OP_AND) && x->operands[1]->kind == IR_CONSTANT;
}

static bool is_magnitude(const struct ir_node *x)
{
    return ir_is_op(x, OP_BITCAST) && ir_is_op(x->operands[0], OP_ABS);
}

/* With AVX-512, lavapipe's LLVM can mix up the inputs of a merge of bits under constant masks. */
static bool hide_merged_mask(struct rewriter *rw, const struct ir_node *node)
{
    if (!ir_is_op(node, OP_OR) && !ir_is_op(node, OP_XOR) && !ir_is_op(node, OP_ADD))
        return false;
    int side = is_masked(node->operands[1]);
    const struct ir_node *masked = node->operands[side], *other = node->operands[!side];
    if (!is_masked(masked) || (!is_masked(other) && !is_magnitude(other)))
        return false;
    struct ir_builder *b = rw->b;
    struct ir_node *part =
        ir_binary(b, OP_AND, rewritten(rw, masked->operands[0]), hidden(b, masked->operands[1]));
    return rewrite_as(rw, node, ir_binary(b, node->op, rewritten(rw, other), part));
}

static bool visit(struct rewriter *rw, struct ir_node *node)
{
    hide_zeros(rw, node->operands, node->operand_count);
    for (int region = 0; region < ir_region_count(node); region++)
        hide_zeros(rw, node->control->regions[region].yields, node->control->slot_count);
    if (node->kind == IR_LOOP && !node->control->counter && rw->b->kernel->target->loop_limit)
        return add_false_exit(rw, node);
    if (node->kind == IR_ATOMIC && rw->b->kernel->target->loop_limit)
        return hide_atomic_operands(rw, node);
    if (ir_is_access(node) && node->array->space == SPACE_PRIVATE &&
        rw->b->kernel->target->loop_limit)
        return copy_own_subscript(rw, node);
    if (rw->b->kernel->target->loop_limit && hide_merged_mask(rw, node))
        return true;
    if (!may_step_past_end(node))
        return rw->b->kernel->target->cancels_floats && disguise(rw, node);
    struct ir_node *step = hidden(rw->b, node->operands[1]);
    return rewrite_as(rw, node, ir_binary(rw->b, OP_ADD, rewritten(rw, node->operands[0]), step));
}

bool work_around_optimizer(struct ir_kernel *kernel)
{
    if (kernel->target->misuses_constants)
        rewrite_kernel(kernel, visit, NULL);
    return kernel->target->misuses_constants;
}
