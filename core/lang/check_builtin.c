/* Checks calls of built-in functions, by the tables of operations and atomics. */
#include "lang/checker.h"

#include <math.h>

/* Counting bits and mulhi work in their operands' own width, to which an int constant yields. */
static enum scalar own_width(const struct expr *const *operands, int count)
{
    const struct expr *a = operands[0];
    const struct expr *b = operands[count - 1];
    for (int i = 0; i < 2; i++, a = operands[count - 1], b = operands[0]) {
        enum scalar own = scalar_of(a);
        bool yields = b->kind == EXPR_CONSTANT && b->type->scalar == SCALAR_I32 &&
                      a->kind != EXPR_CONSTANT &&
                      constant_convert(b->constant, own).bits == b->constant.bits;
        if (own != SCALAR_BOOL && (yields || own == scalar_of(b)))
            return own;
    }
    return scalar_common(scalar_of(a), scalar_of(b));
}

static struct common_type working_type(struct checker *c, const struct node *call, unsigned types,
                                       const struct expr *const *operands, int count)
{
    if (__builtin_popcount(types) == 1)
        return (struct common_type){(enum scalar)__builtin_ctz(types)};
    struct common_type common = common_type_of(operands, count);
    if (types == SCALARS_FLOAT && !scalar_in(common.scalar, types))
        return (struct common_type){SCALAR_F64, true};
    if (!scalar_in(common.scalar, types))
        FAIL(c, call,
             "'%s' needs integers, but an argument is %s; use 'bitcast<u32>(x)' to reach the bits",
             call->token->text, scalar_table[common.scalar].c_name);
    return types == SCALARS_INTEGER ? (struct common_type){own_width(operands, count)} : common;
}

/* A call is weak only if it folds: `sin(i * 0.1)` is worked out in double. */
static const struct expr *check_op_call(struct checker *c, const struct node *call,
                                        struct builtin builtin)
{
    enum op_form form = op_table[builtin.op].form;
    int count = op_arity(builtin.op);
    if (form == FORM_QUERY)
        return &expr_op(c, call->token->at, builtin.op, SCALAR_BOOL, NULL, 0)->expr;
    const struct expr *operands[MAX_OP_OPERANDS] = {0};
    int typed_count = form == FORM_WITH_INT ? 1 : count;
    for (int i = 0; i < count; i++)
        operands[i] = check_numbers(c, call->children[1 + i]);
    check_shapes(c, call, operands, count);
    struct common_type common = working_type(c, call, builtin.types, operands, typed_count);
    for (int i = 0; i < typed_count; i++)
        operands[i] = convert_to(c, operands[i], common.scalar);
    if (form == FORM_CAST)
        return operands[0];
    if (form == FORM_WITH_INT)
        operands[1] = convert_to(c, operands[1], SCALAR_I32);
    enum scalar result = form == FORM_TEST     ? SCALAR_BOOL
                         : form == FORM_TO_INT ? SCALAR_I32
                                               : common.scalar;
    struct checked_expr *made = expr_op(c, call->token->at, builtin.op, result, operands, count);
    made->is_weak = common.is_weak && made->expr.kind == EXPR_CONSTANT && result == common.scalar;
    return builtin.gives_long ? convert_to(c, &made->expr, SCALAR_I64) : &made->expr;
}

static enum scalar check_type_argument(struct checker *c, const struct node *call, unsigned types,
                                       const char *usage)
{
    const struct node *name = call->children[0];
    const struct type *type = name->count == 1 ? check_type(c, name->children[0]) : type_void();
    if (type->kind != TYPE_SCALAR || !scalar_in(type->scalar, types))
        FAIL(c, call, "'%s' takes %s", call->token->text, usage);
    return type->scalar;
}

static const struct expr *check_bitcast(struct checker *c, const struct node *call)
{
    enum scalar to = check_type_argument(c, call, SCALARS_NUMBER | SCALARS_HALF,
                                         "one number type, as in 'bitcast<u32>(x)'");
    const struct expr *operand = check_scalar(c, call->children[1]);
    if (facts_of(operand)->is_weak)
        operand = convert_to(c, operand, scalar_table[to].size == 4 ? SCALAR_F32 : SCALAR_F64);
    if (operand->type->size != scalar_table[to].size)
        FAIL(c, call, "bitcast keeps the size, but %s has %d bytes and %s has %d; convert first",
             type_text(c, operand->type), (int)operand->type->size, scalar_table[to].c_name,
             scalar_table[to].size);
    if (operand->type->scalar == SCALAR_BOOL)
        operand = convert_to(c, operand, to);
    if (operand->type->scalar == to)
        return operand;
    return &expr_op(c, call->token->at, OP_BITCAST, to, &operand, 1)->expr;
}

static const struct expr *check_epsilon(struct checker *c, const struct node *call)
{
    static const int fraction_bits[SCALAR_COUNT] = {
        [SCALAR_F16] = 10, [SCALAR_BF16] = 7, [SCALAR_F32] = 23, [SCALAR_F64] = 52};
    enum scalar type = check_type_argument(c, call, SCALARS_FLOAT | SCALARS_HALF,
                                           "one float type, as in 'epsilon<float>()'");
    return &expr_constant(c, call->token->at, constant_float(type, ldexp(1, -fraction_bits[type])))
                ->expr;
}

static const struct expr *check_atomic_place(struct checker *c, const struct node *call,
                                             enum atomic_op atomic)
{
    const struct node *node = call->children[1];
    const struct expr *place = check_scalar(c, node);
    const struct binding *owner = place_owner(c, node);
    const struct variable *variable = owner ? owner->variable : NULL;
    if (!variable || !(variable->is_local || variable->type->kind == TYPE_VIEW))
        FAIL(c, node,
             "'%s' works on an element of a buffer, as in 'x[i]', or on @localmem; a private "
             "variable needs no atomic",
             call->token->text);
    if (!scalar_in(place->type->scalar, atomic_table[atomic].types))
        FAIL(c, node, "'%s' works on 32- and 64-bit integers%s, but this is %s", call->token->text,
             atomic_table[atomic].types & SCALARS_FLOAT ? " and floats" : "",
             type_text(c, place->type));
    if (atomic != ATOMIC_LOAD)
        place_write(c, node);
    return place;
}

static const struct expr *check_atomic(struct checker *c, const struct node *call,
                                       enum atomic_op atomic)
{
    const struct node *last = call->children[call->count - 1];
    enum atomic_order order = last->kind == NODE_ORDER ? last->order : ORDER_RELAXED;
    int count = 1 + atomic_table[atomic].value_count;
    if (order && ((atomic == ATOMIC_LOAD && order != ORDER_ACQUIRE) ||
                  (atomic == ATOMIC_STORE && order != ORDER_RELEASE)))
        FAIL(c, last, "'%s' cannot be %s: write '%s'", call->token->text, last->token->text,
             atomic == ATOMIC_LOAD ? "@acquire" : "@release");
    const struct expr *operands[3] = {check_atomic_place(c, call, atomic)};
    const struct type *type = operands[0]->type;
    for (int i = 1; i < count; i++)
        operands[i] = convert_to(c, check_scalar(c, call->children[1 + i]), type->scalar);
    struct checked_expr *made =
        expr_new(c, EXPR_ATOMIC, atomic == ATOMIC_STORE ? type_void() : type, call->token->at,
                 operands, count);
    made->expr.atomic = atomic;
    made->expr.order = order;
    return &made->expr;
}

void check_builtin_count(struct checker *c, const struct node *call, struct builtin builtin)
{
    int given = call->count - 1;
    if (builtin.kind == BUILTIN_OP)
        check_argument_count(c, call, given, op_arity(builtin.op));
    else if (builtin.kind == BUILTIN_ATOMIC)
        check_argument_count(c, call, given - (call->children[given]->kind == NODE_ORDER),
                             1 + atomic_table[builtin.atomic].value_count);
    else if (builtin.kind == BUILTIN_COLLECTIVE)
        check_argument_count(c, call, given,
                             1 + (collective_table[builtin.collective].form == COLLECTIVE_PICK));
    else if (builtin.kind == BUILTIN_BITCAST || builtin.kind == BUILTIN_EPSILON)
        check_argument_count(c, call, given, builtin.kind == BUILTIN_BITCAST);
}

const struct expr *check_builtin_call(struct checker *c, const struct node *call,
                                      struct builtin builtin)
{
    check_builtin_count(c, call, builtin);
    switch (builtin.kind) {
    case BUILTIN_OP:
        return check_op_call(c, call, builtin);
    case BUILTIN_ATOMIC:
        return check_atomic(c, call, builtin.atomic);
    case BUILTIN_COLLECTIVE:
        return check_collective(c, call, builtin.collective);
    case BUILTIN_TILE:
        return check_tile_call(c, call, builtin);
    case BUILTIN_BITCAST:
        return check_bitcast(c, call);
    case BUILTIN_EPSILON:
        return check_epsilon(c, call);
    default:
        FAIL(c, call, "'%s' is a constant, not a function", call->token->text);
    }
}
