/* Algebra that holds for all operands, applied to each node as it is built. Float arithmetic
 * keeps its every bit. */
#include "ir/builder.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

static bool is_constant(const struct ir_node *node)
{
    return node->kind == IR_CONSTANT;
}

static bool is_all_ones(const struct ir_node *node)
{
    return is_constant(node) && node->bits == constant_from_bits(node->type, UINT64_MAX).bits;
}

static bool selects_constants(const struct ir_node *node)
{
    return ir_is_op(node, OP_SELECT) && is_constant(node->operands[1]) &&
           is_constant(node->operands[2]);
}

static void swap_operands(struct ir_node *node)
{
    struct ir_node *first = node->operands[0];
    node->operands[0] = node->operands[1];
    node->operands[1] = first;
}

static bool commutes(enum op op)
{
    return op == OP_ADD || op == OP_MUL || op == OP_AND || op == OP_OR || op == OP_XOR ||
           op == OP_EQ || op == OP_NE || op == OP_MIN || op == OP_MAX;
}

/* No > or >=, and a constant on the right where the order is free. */
static void standardise(struct ir_node *node)
{
    if (node->op == OP_GT || node->op == OP_GE) {
        node->op = node->op == OP_GT ? OP_LT : OP_LE;
        swap_operands(node);
    } else if (commutes(node->op) && is_constant(node->operands[0])) {
        swap_operands(node);
    }
}

static struct ir_node *fold_constants(struct ir_builder *b, const struct ir_node *node)
{
    struct constant operands[MAX_OP_OPERANDS];
    for (int i = 0; i < node->operand_count; i++) {
        if (!is_constant(node->operands[i]))
            return NULL;
        operands[i] = ir_constant_of(node->operands[i]);
    }
    return ir_constant(b, op_evaluate(node->op, node->type, operands), node->lanes);
}

/* op(c ? 1 : 2, 3) is c ? op(1, 3) : op(2, 3). This undoes a bool's trip through an integer. */
static struct ir_node *fold_into_select(struct ir_builder *b, const struct ir_node *node)
{
    struct ir_node *const *x = node->operands;
    bool applies =
        op_table[node->op].form == FORM_COMPARE ? is_constant(x[1]) : node->op == OP_CONVERT;
    if (!applies || !selects_constants(x[0]))
        return NULL;
    struct ir_node *sides[2];
    for (int side = 0; side < 2; side++) {
        struct ir_node *operands[] = {x[0]->operands[1 + side], x[node->operand_count - 1]};
        sides[side] = ir_op(b, node->op, node->type, operands);
    }
    return ir_select(b, x[0]->operands[0], sides[0], sides[1]);
}

static struct ir_node *select_bools(struct ir_builder *b, struct ir_node *c, struct ir_node *x,
                                    struct ir_node *y)
{
    if (ir_is_constant(x, 1))
        return ir_binary(b, OP_OR, c, y);
    if (ir_is_constant(y, 0))
        return ir_binary(b, OP_AND, c, x);
    struct ir_node *not_c = ir_unary(b, OP_NOT, c);
    if (ir_is_constant(y, 1))
        return ir_binary(b, OP_OR, not_c, x);
    struct ir_node *otherwise = ir_binary(b, OP_AND, not_c, y);
    return ir_binary(b, OP_OR, ir_binary(b, OP_AND, c, x), otherwise);
}

static struct ir_node *fold_select(struct ir_builder *b, struct ir_node *c, struct ir_node *x,
                                   struct ir_node *y)
{
    if (is_constant(c))
        return c->bits ? x : y;
    if (x == y || y->kind == IR_UNDEFINED)
        return x;
    if (x->kind == IR_UNDEFINED)
        return y;
    if (ir_is_op(c, OP_NOT))
        return ir_select(b, c->operands[0], y, x);
    if (ir_is_op(x, OP_SELECT) && x->operands[0] == c)
        return ir_select(b, c, x->operands[1], y);
    if (ir_is_op(y, OP_SELECT) && y->operands[0] == c)
        return ir_select(b, c, x, y->operands[2]);
    return x->type == SCALAR_BOOL ? select_bools(b, c, x, y) : NULL;
}

static bool holds_all_of(enum scalar to, enum scalar from)
{
    if (scalar_in(to, SCALARS_INTEGER) && scalar_in(from, SCALARS_INTEGER))
        return scalar_bits(to) > scalar_bits(from) &&
               (scalar_in(to, SCALARS_SIGNED) || scalar_in(from, SCALARS_UNSIGNED));
    return to == SCALAR_F64 && from == SCALAR_F32;
}

static struct ir_node *fold_convert(struct ir_builder *b, struct ir_node *x, enum scalar to)
{
    if (x->type == to)
        return x;
    if (x->type == SCALAR_BOOL) {
        struct ir_node like = {.type = to, .lanes = x->lanes};
        struct ir_node *one = ir_like(b, &like, 1);
        return ir_select(b, x, one, ir_like(b, &like, 0));
    }
    if (to == SCALAR_BOOL) {
        x = scalar_in(x->type, SCALARS_HALF) ? ir_convert(b, x, SCALAR_F32) : x;
        return ir_binary_with(b, OP_NE, x, 0);
    }
    /* Legalising splits other conversions into the steps that targets have. */
    if (!ir_is_op(x, OP_CONVERT) || !scalar_in(to, SCALARS_INTEGER) ||
        !scalar_in(x->type, SCALARS_INTEGER) || !scalar_in(x->operands[0]->type, SCALARS_INTEGER))
        return NULL;
    if (scalar_bits(to) <= scalar_bits(x->type) || holds_all_of(x->type, x->operands[0]->type))
        return ir_convert(b, x->operands[0], to);
    return NULL;
}

/* (long)x < 5 is x < 5. */
static struct ir_node *fold_widened_comparison(struct ir_builder *b, const struct ir_node *node)
{
    int side = is_constant(node->operands[0]);
    const struct ir_node *wide = node->operands[side], *limit = node->operands[!side];
    if (!is_constant(limit) || !ir_is_op(wide, OP_CONVERT))
        return NULL;
    struct ir_node *x = wide->operands[0], *operands[2];
    struct constant narrow = constant_convert(ir_constant_of(limit), x->type);
    if (scalar_bits(x->type) < 32 || !holds_all_of(wide->type, x->type) ||
        constant_convert(narrow, wide->type).bits != limit->bits)
        return NULL;
    operands[side] = x;
    operands[!side] = ir_constant(b, narrow, x->lanes);
    return ir_op(b, node->op, SCALAR_BOOL, operands);
}

static bool is_bool_as_integer(const struct ir_node *x)
{
    return selects_constants(x) && (x->operands[1]->bits | x->operands[2]->bits) == 1;
}

/* C promotes bools for & | ^ == and !=, but they can stay bools. */
static struct ir_node *fold_promoted_bools(struct ir_builder *b, const struct ir_node *node)
{
    bool compares = node->op == OP_EQ || node->op == OP_NE;
    if ((!compares && (node->op < OP_AND || node->op > OP_XOR)) ||
        !is_bool_as_integer(node->operands[0]) || !is_bool_as_integer(node->operands[1]))
        return NULL;
    struct ir_node *x = ir_convert(b, node->operands[0], SCALAR_BOOL);
    struct ir_node *y = ir_convert(b, node->operands[1], SCALAR_BOOL);
    struct ir_node *result = ir_binary(b, compares ? OP_XOR : node->op, x, y);
    return ir_convert(b, node->op == OP_EQ ? ir_unary(b, OP_NOT, result) : result, node->type);
}

static struct ir_node *fold_bitcast(struct ir_builder *b, struct ir_node *x, enum scalar to)
{
    if (x->type == to || (scalar_in(x->type, SCALARS_INTEGER) && scalar_in(to, SCALARS_INTEGER)))
        return ir_convert(b, x, to);
    return ir_is_op(x, OP_BITCAST) ? ir_bitcast(b, x->operands[0], to) : NULL;
}

static struct ir_node *fold_same_operands(struct ir_builder *b, const struct ir_node *node)
{
    enum op op = node->op;
    if (op == OP_AND || op == OP_OR || op == OP_MIN || op == OP_MAX)
        return node->operands[0];
    if (op == OP_SUB || op == OP_XOR || op == OP_NE || op == OP_LT)
        return ir_like(b, node, 0);
    return op == OP_EQ || op == OP_LE ? ir_like(b, node, 1) : NULL;
}

static bool is_identity(enum op op, const struct ir_node *y)
{
    if (op == OP_ADD || op == OP_OR || op == OP_XOR || op == OP_SHL || op == OP_SHR)
        return y->bits == 0;
    if (op == OP_REM)
        return y->bits == 0;
    return op == OP_AND ? is_all_ones(y) : (op == OP_MUL || op == OP_DIV) && y->bits == 1;
}

static struct ir_node *fold_right_constant(struct ir_builder *b, enum op op, struct ir_node *x,
                                           struct ir_node *y)
{
    if (is_identity(op, y))
        return x;
    if (((op == OP_MUL || op == OP_AND || op == OP_DIV) && y->bits == 0) ||
        (op == OP_OR && is_all_ones(y)))
        return y;
    if (op == OP_SUB)
        return ir_binary(b, OP_ADD, x, ir_unary(b, OP_NEG, y));
    if ((op == OP_ADD || op == OP_MUL || op == OP_AND) && ir_is_op(x, op) &&
        is_constant(x->operands[1]))
        return ir_binary(b, op, x->operands[0], ir_binary(b, op, x->operands[1], y));
    return NULL;
}

static bool is_not_of(const struct ir_node *x, const struct ir_node *y)
{
    return ir_is_op(x, OP_NOT) && x->operands[0] == y;
}

static struct ir_node *fold_integers(struct ir_builder *b, const struct ir_node *node)
{
    struct ir_node *x = node->operands[0], *y = node->operands[1];
    if (x == y)
        return fold_same_operands(b, node);
    if (op_table[node->op].form == FORM_COMPARE && (is_constant(x) || is_constant(y)))
        return fold_widened_comparison(b, node);
    if (is_constant(y))
        return fold_right_constant(b, node->op, x, y);
    if ((node->op == OP_AND || node->op == OP_OR) && (is_not_of(x, y) || is_not_of(y, x)))
        return ir_like(b, node, node->op == OP_AND ? 0 : -1);
    return fold_promoted_bools(b, node);
}

/* Dividing by a power of two is multiplying by another, to the last bit. */
static struct ir_node *fold_float_division(struct ir_builder *b, struct ir_node *x,
                                           struct ir_node *y)
{
    int exponent;
    if (!is_constant(y) || fabs(frexp(constant_to_double(ir_constant_of(y)), &exponent)) != 0.5 ||
        abs(exponent) > FLT_MAX_EXP - 4)
        return NULL;
    struct constant inverse = constant_float(y->type, 1 / constant_to_double(ir_constant_of(y)));
    struct ir_node like = {IR_OP, x->type, x->lanes, .op = OP_MUL};
    return ir_add(b, &like, IR_OPERANDS(x, ir_constant(b, inverse, y->lanes)));
}

static struct ir_node *fold_op(struct ir_builder *b, struct ir_node *node)
{
    struct ir_node **x = node->operands;
    if (node->op == OP_HAS_FMA)
        return ir_bool(b, b->kernel->target && b->kernel->target->has_fma);
    if (node->op == OP_IS_FASTMATH)
        return ir_bool(b, b->kernel->function->fastmath);
    standardise(node);
    struct ir_node *folded = fold_constants(b, node);
    folded = folded ? folded : fold_into_select(b, node);
    if (folded)
        return folded;
    if (node->op == OP_DIV && scalar_in(node->type, SCALARS_FLOAT))
        return fold_float_division(b, x[0], x[1]);
    switch (node->op) {
    case OP_SELECT:
        return fold_select(b, x[0], x[1], x[2]);
    case OP_CONVERT:
        return fold_convert(b, x[0], node->type);
    case OP_BITCAST:
        return fold_bitcast(b, x[0], node->type);
    case OP_CLAMP:
        return ir_binary(b, OP_MIN, ir_binary(b, OP_MAX, x[0], x[1]), x[2]);
    case OP_NOT:
    case OP_NEG:
        return ir_is_op(x[0], node->op) ? x[0]->operands[0] : NULL;
    default:
        return node->operand_count == 2 && scalar_in(x[0]->type, SCALARS_BITS)
                   ? fold_integers(b, node)
                   : NULL;
    }
}

static struct ir_node *fold_load(struct ir_builder *b, const struct ir_node *load)
{
    const struct ir_array *array = load->array;
    if (ir_is_constant(load->operands[0], 0))
        return ir_like(b, load, 0);
    if (!array->values || load->lanes > 1 || load->operand_count != 1 + array->rank)
        return NULL;
    int64_t element = ir_constant_element(array, load->operands + 1);
    if (element < 0)
        return NULL;
    struct ir_kernel *kernel = b->kernel;
    uint64_t bits = array->values[element];
    struct ir_node *value = array->space == SPACE_TABLE
                                ? ir_constant(b, (struct constant){array->type, bits}, 1)
                                : ir_argument(b, formula_frame(kernel->arena, &kernel->formula,
                                                               array->type, (int64_t)bits));
    value->name = value->kind == IR_ARGUMENT ? array->name : NULL;
    return ir_select(b, load->operands[0], value, ir_like(b, load, 0));
}

/* A vector's lanes are all one value. */
static struct ir_node *common_lane(struct ir_builder *b, struct ir_node *vector)
{
    if (is_constant(vector))
        return ir_constant(b, ir_constant_of(vector), 1);
    return vector->kind == IR_BROADCAST ? vector->operands[0] : NULL;
}

struct ir_node *ir_fold(struct ir_builder *b, struct ir_node *node)
{
    switch (node->kind) {
    case IR_OP:
        return fold_op(b, node);
    case IR_LOAD:
        return fold_load(b, node);
    case IR_CONDITION:
        return node->operands[0]->is_uniform ? node->operands[0] : NULL;
    case IR_BROADCAST:
        if (node->operands[0]->kind == IR_UNDEFINED)
            return ir_undefined(b, node->type, node->lanes);
        return is_constant(node->operands[0])
                   ? ir_constant(b, ir_constant_of(node->operands[0]), node->lanes)
                   : NULL;
    case IR_FIRST:
        return is_constant(node->operands[0]) ? ir_like(b, node, 0) : NULL;
    case IR_EXTRACT:
    case IR_ANY:
        return common_lane(b, node->operands[0]);
    default:
        return NULL;
    }
}
