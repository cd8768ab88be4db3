/* Makes float-to-integer conversion saturate, on targets whose own is undefined out of range. Such
 * a value never reaches the conversion: clang lets an undefined result spread through the bit
 * operations that a vector's select is made of. */
#include "passes/passes.h"

#include <math.h>

static struct ir_node *float_like(struct ir_builder *b, const struct ir_node *x, double value)
{
    return ir_constant(b, constant_float(x->type, value), x->lanes);
}

static struct ir_node *saturate(struct ir_builder *b, struct ir_node *x, enum scalar to)
{
    bool is_signed = scalar_in(to, SCALARS_SIGNED);
    double limit = ldexp(1, scalar_bits(to) - is_signed);
    struct ir_node *top = float_like(b, x, limit),
                   *bottom = float_like(b, x, is_signed ? -limit : 0);
    struct ir_node *fits =
        ir_binary(b, OP_AND, ir_binary(b, OP_GT, x, bottom), ir_binary(b, OP_LT, x, top));
    struct ir_node *value = ir_convert(b, ir_select(b, fits, x, float_like(b, x, 0)),
                                       scalar_bits(to) < 32 ? SCALAR_I32 : to);
    struct ir_node *greatest = ir_like(b, value, (int64_t)constant_max(to).bits);
    value = ir_select(b, ir_binary(b, OP_GE, x, top), greatest, value);
    if (is_signed) {
        struct ir_node *least = ir_like(b, value, (int64_t)constant_min(to).bits);
        value = ir_select(b, ir_binary(b, OP_LE, x, bottom), least, value);
    }
    return ir_convert(b, value, to);
}

static bool is_unsaturated(const struct ir_kernel *kernel, const struct ir_node *node)
{
    return ir_is_op(node, OP_CONVERT) && scalar_in(node->type, SCALARS_INTEGER) &&
           scalar_in(node->operands[0]->type, SCALARS_FLOAT) &&
           !find_spelling(kernel->target->dialect->spellings, "saturate", node->type,
                          node->operands[0]->type, node->lanes > 1 ? SPELL_VECTOR : 0);
}

static bool visit(struct rewriter *rw, struct ir_node *node)
{
    return is_unsaturated(rw->b->kernel, node) &&
           rewrite_as(rw, node, saturate(rw->b, rewritten(rw, node->operands[0]), node->type));
}

bool saturate_conversions(struct ir_kernel *kernel)
{
    rewrite_kernel(kernel, visit, NULL);
    return true;
}
