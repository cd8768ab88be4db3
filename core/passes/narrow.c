/* Does 64-bit arithmetic in 32 bits where the values fit. Indexes are `long`, but 64 bits take a
 * GPU two instructions, and halve a vector's lanes. Sums and products need no proof, since their
 * low bits depend only on their operands' low bits; comparisons, divisions and conversions do. */
#include "passes/analysis.h"
#include "passes/passes.h"

enum {
    DEEPEST = 32
};

struct narrower {
    struct analysis *analysis;
    struct ir_node **low_halves; /* by old id */
};

static bool is_long(const struct ir_node *value)
{
    return value->type == SCALAR_I64 || value->type == SCALAR_U64;
}

static bool keeps_low_bits(const struct ir_node *node)
{
    enum op op = node->op;
    return node->kind == IR_OP &&
           (op == OP_ADD || op == OP_SUB || op == OP_MUL || op == OP_NEG || op == OP_AND ||
            op == OP_OR || op == OP_XOR || op == OP_NOT || op == OP_SELECT);
}

/* The low 32 bits of an old value, as an int. */
static struct ir_node *low_half(struct rewriter *rw, const struct ir_node *old, int depth)
{
    struct ir_node **known = &((struct narrower *)rw->pass)->low_halves[old->id];
    if (*known && (*known)->block->is_open)
        return *known;
    if (ir_is_op(old, OP_CONVERT) && is_long(old->operands[0]) && depth < DEEPEST)
        return low_half(rw, old->operands[0], depth + 1);
    if (!is_long(old) || !keeps_low_bits(old) || depth == DEEPEST)
        return ir_convert(rw->b, rewritten(rw, old), SCALAR_I32);
    struct ir_node *operands[MAX_OP_OPERANDS];
    for (int i = 0; i < old->operand_count; i++)
        operands[i] = is_long(old->operands[i]) ? low_half(rw, old->operands[i], depth + 1)
                                                : rewritten(rw, old->operands[i]);
    return *known = ir_op(rw->b, old->op, SCALAR_I32, operands);
}

/* Whether the value, taken as a long, is an int of at least `least`. */
static bool fits(struct rewriter *rw, const struct ir_node *value, int64_t least,
                 const struct ir_node *user)
{
    struct analysis *a = ((struct narrower *)rw->pass)->analysis;
    struct interval known = interval_of(a, value), wanted = {least, INT32_MAX};
    if (known.lo >= wanted.lo && known.hi <= wanted.hi)
        return true;
    /* Only vectors gain enough to be worth a test at each launch. */
    enum proof proof = rw->b->kernel->lanes > 1 ? PROOF_GUARDED : PROOF_STATIC;
    return lies_within(a, wrapped_value(a, value), wanted, context_of(a, user), proof);
}

static bool all_fit(struct rewriter *rw, const struct ir_node *node, int64_t least)
{
    for (int i = 0; i < node->operand_count; i++)
        if (!fits(rw, node->operands[i], least, node))
            return false;
    return true;
}

/* The type in which the operation gives the same result, or its own. */
static enum scalar narrowest_type(struct rewriter *rw, const struct ir_node *node)
{
    const struct ir_node *x = node->operands[0];
    bool is_unsigned = x->type == SCALAR_U64;
    enum op op = node->op;
    /* Sign extension keeps the unsigned order too. */
    if (op_table[op].form == FORM_COMPARE && all_fit(rw, node, INT32_MIN))
        return is_unsigned ? SCALAR_U32 : SCALAR_I32;
    bool is_exact =
        op == OP_MIN || op == OP_MAX || op == OP_DIV || op == OP_REM || op == OP_CONVERT ||
        (op == OP_SHR && node->operands[1]->kind == IR_CONSTANT && node->operands[1]->bits < 32);
    /* Without INT32_MIN, no quotient overflows. */
    return is_exact && all_fit(rw, node,
                               is_unsigned    ? 0
                               : op == OP_DIV ? -INT32_MAX
                                              : INT32_MIN)
               ? SCALAR_I32
               : x->type;
}

static bool narrow_op(struct rewriter *rw, const struct ir_node *node)
{
    struct ir_builder *b = rw->b;
    if (node->op == OP_CONVERT && scalar_in(node->type, SCALARS_INTEGER))
        return !is_long(node) &&
               rewrite_as(rw, node, ir_convert(b, low_half(rw, node->operands[0], 0), node->type));
    enum scalar type = narrowest_type(rw, node);
    if (type == node->operands[0]->type)
        return false;
    struct ir_node *operands[MAX_OP_OPERANDS];
    for (int i = 0; i < node->operand_count; i++)
        operands[i] = ir_convert(b, low_half(rw, node->operands[i], 0), type);
    struct ir_node *result = ir_op(b, node->op, is_long(node) ? type : node->type, operands);
    return rewrite_as(rw, node, ir_convert(b, result, node->type));
}

static bool narrow_counter(struct rewriter *rw, const struct ir_node *loop)
{
    struct ir_node **old = ir_loop_range(loop), *range[3];
    struct analysis *a = ((struct narrower *)rw->pass)->analysis;
    wide_int overshoot = interval_of(a, old[2]).hi - 1;
    if (overshoot > 0 && interval_of(a, old[1]).hi + overshoot > INT32_MAX)
        return false;
    for (int i = 0; i < 3; i++) {
        if (!fits(rw, old[i], INT32_MIN, loop))
            return false;
        range[i] = low_half(rw, old[i], 0);
    }
    struct ir_node *counter = rewrite_begin_loop(rw, loop, range)->counter;
    rewrite_as(rw, loop->control->counter, ir_convert(rw->b, counter, SCALAR_I64));
    rewrite_block(rw, ir_loop_body(loop));
    rewrite_end_loop(rw, loop);
    return true;
}

static bool visit(struct rewriter *rw, struct ir_node *node)
{
    if (node->kind == IR_LOOP && node->control->counter)
        return narrow_counter(rw, node);
    return node->kind == IR_OP && is_long(node->operands[0]) && narrow_op(rw, node);
}

bool narrow_integers(struct ir_kernel *kernel)
{
    size_t count = (size_t)kernel->body->node_count;
    struct narrower narrower = {analyse(kernel),
                                NEW_ARRAY(kernel->scratch, struct ir_node *, count)};
    rewrite_kernel(kernel, visit, &narrower);
    return true;
}
