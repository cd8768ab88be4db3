#include "notation/notation.h"

#include <string.h>

struct expr *make_expr(struct notation *n, enum expr_kind kind, const struct type *type,
                       const struct expr *const *operands, int count)
{
    struct expr *x = NEW(n->arena, struct expr);
    *x = (struct expr){kind, type, n->at, .operand_count = count};
    if (count)
        x->operands = arena_copy(n->arena, operands, (size_t)count * sizeof *operands);
    return x;
}

const struct expr *make_constant(struct notation *n, struct constant value)
{
    struct expr *x = make_expr(n, EXPR_CONSTANT, type_scalar(value.type), NULL, 0);
    x->constant = value;
    return x;
}

const struct expr *make_number(struct notation *n, enum scalar type, double value)
{
    return make_constant(n, constant_convert(constant_float(SCALAR_F64, value), type));
}

const struct expr *make_long(struct notation *n, int64_t value)
{
    return make_constant(n, constant_integer(SCALAR_I64, value));
}

bool is_number(const struct expr *x, double value)
{
    return x->kind == EXPR_CONSTANT && constant_to_double(x->constant) == value;
}

enum scalar working_scalar(const struct type *type)
{
    return scalar_promoted(type_element(type)->scalar);
}

static const struct type *shaped_like(struct notation *n, const struct type *element,
                                      const struct type *like)
{
    for (int axis = 0; axis < like->rank; axis++)
        if (like->shape[axis] == EXTENT_UNKNOWN)
            fail_at(n->arena, n->at, "this needs a slice whose length is known at compile time");
    return like->rank ? type_array(n->arena, element, like->rank, like->shape) : element;
}

const struct expr *make_zero(struct notation *n, const struct type *type)
{
    type = shaped_like(n, type_element(type), type);
    return type->kind == TYPE_SCALAR ? make_number(n, type->scalar, 0)
                                     : make_expr(n, EXPR_AGGREGATE, type, NULL, 0);
}

struct variable *make_variable(struct notation *n, const char *name, const struct type *type)
{
    return arena_copy(n->arena, &(struct variable){name, n->at, type}, sizeof(struct variable));
}

const struct expr *make_read(struct notation *n, const struct variable *variable)
{
    struct expr *x = make_expr(n, EXPR_VARIABLE, variable->type, NULL, 0);
    x->variable = variable;
    return x;
}

const struct expr *make_element(struct notation *n, const struct variable *array,
                                const struct expr *const *subscripts)
{
    const struct expr *whole = make_read(n, array);
    if (!type_has_axes(array->type))
        return whole;
    struct subscript *each = NEW_ARRAY(n->arena, struct subscript, (size_t)array->type->rank);
    for (int axis = 0; axis < array->type->rank; axis++)
        each[axis] = (struct subscript){.start = subscripts[axis], .at = n->at};
    struct expr *x = make_expr(n, EXPR_SUBSCRIPT, array->type->element, &whole, 1);
    x->subscripts = each;
    return x;
}

const struct expr *make_like(struct notation *n, const struct expr *part, const struct expr *whole)
{
    struct expr *x = arena_copy(n->arena, part, sizeof *part);
    x->operands = arena_copy(n->arena, &whole, sizeof whole);
    if (part->kind == EXPR_SUBSCRIPT && !type_has_axes(part->type))
        x->type = whole->type->element;
    return x;
}

static bool is_negation(const struct expr *x)
{
    return x->kind == EXPR_OP && x->op == OP_NEG;
}

/* These are all exact, in floats too. */
static const struct expr *simplified(struct notation *n, const struct expr *x)
{
    const struct expr *a = x->operands[0], *b = x->operands[x->operand_count - 1];
    if (x->op == OP_NEG && is_negation(a))
        return a->operands[0];
    if ((x->op == OP_MUL || x->op == OP_DIV || x->op == OP_POW) && is_number(b, 1))
        return a;
    if (x->op == OP_MUL && is_number(a, 1))
        return b;
    if (x->op == OP_MUL && (is_number(a, -1) || is_number(b, -1)))
        return make_negation(n, is_number(a, -1) ? b : a);
    if ((x->op == OP_ADD || x->op == OP_SUB) && is_negation(b))
        return make_binary(n, x->op == OP_ADD ? OP_SUB : OP_ADD, a, b->operands[0]);
    return x;
}

static const struct expr *simplified_long(struct notation *n, const struct expr *x)
{
    const struct expr *a = x->operands[0], *b = x->operands[x->operand_count - 1];
    if (x->op == OP_ADD || x->op == OP_SUB || x->op == OP_NEG || x->op == OP_MUL)
        return linear_tidy(n, x);
    if ((x->op == OP_MIN || x->op == OP_MAX) && is_at_least(n, b, a))
        return x->op == OP_MIN ? a : b;
    if ((x->op == OP_MIN || x->op == OP_MAX) && is_at_least(n, a, b))
        return x->op == OP_MIN ? b : a;
    return x->op == OP_MOD && is_number(b, 1) ? make_long(n, 0) : simplified(n, x);
}

const struct expr *make_op(struct notation *n, enum op op, enum scalar result,
                           const struct expr *const *operands)
{
    const struct type *type = type_scalar(result);
    struct constant values[MAX_OP_OPERANDS] = {0};
    int count = op_arity(op), constants = 0;
    for (int i = 0; i < count; i++) {
        if (operands[i]->type->rank)
            type = shaped_like(n, type_scalar(result), operands[i]->type);
        values[i] = operands[i]->constant;
        constants += operands[i]->kind == EXPR_CONSTANT;
    }
    if (constants == count)
        return make_constant(n, op_evaluate(op, result, values));
    struct expr *x = make_expr(n, EXPR_OP, type, operands, count);
    x->op = op;
    return type == type_scalar(SCALAR_I64) ? simplified_long(n, x) : simplified(n, x);
}

const struct expr *make_binary(struct notation *n, enum op op, const struct expr *a,
                               const struct expr *b)
{
    bool compares = op_table[op].form == FORM_COMPARE;
    return make_op(n, op, compares ? SCALAR_BOOL : type_element(a->type)->scalar,
                   (const struct expr *[]){a, b, b});
}

const struct expr *make_negation(struct notation *n, const struct expr *x)
{
    return make_op(n, OP_NEG, type_element(x->type)->scalar, (const struct expr *[]){x, x, x});
}

const struct expr *make_conversion(struct notation *n, const struct expr *x, enum scalar type)
{
    enum scalar from = type_element(x->type)->scalar;
    if (from == type)
        return x;
    if (type == SCALAR_BOOL || (scalar_in(from, SCALARS_HALF) && type != SCALAR_F32))
        x = make_conversion(n, x, working_scalar(x->type));
    if (type == SCALAR_BOOL)
        return make_binary(n, OP_NE, x, make_number(n, working_scalar(x->type), 0));
    return make_op(n, OP_CONVERT, type, (const struct expr *[]){x, x, x});
}

const struct expr *make_spread(struct notation *n, const struct expr *x, const struct type *like)
{
    if (x->type->rank || !like->rank)
        return x;
    const struct expr *wide = make_conversion(n, x, working_scalar(x->type));
    const struct expr *zeros = make_zero(n, shaped_like(n, wide->type, like));
    return make_conversion(n, make_binary(n, OP_ADD, zeros, wide), x->type->scalar);
}

const struct expr *make_choice(struct notation *n, const struct expr *condition,
                               const struct expr *yes, const struct expr *no)
{
    const struct type *element = type_element(yes->type);
    if (condition->type->rank)
        return make_op(n, OP_SELECT, element->scalar, (const struct expr *[]){condition, yes, no});
    yes = make_spread(n, yes, no->type);
    no = make_spread(n, no, yes->type);
    if (condition->kind == EXPR_CONSTANT)
        return condition->constant.bits ? yes : no;
    if (element->kind == TYPE_SCALAR && scalar_in(element->scalar, SCALARS_HALF))
        return make_conversion(n,
                               make_choice(n, condition, make_conversion(n, yes, SCALAR_F32),
                                           make_conversion(n, no, SCALAR_F32)),
                               element->scalar);
    return make_expr(n, EXPR_CONDITIONAL, shaped_like(n, element, yes->type),
                     (const struct expr *[]){condition, yes, no}, 3);
}

const struct expr *make_and(struct notation *n, const struct expr *a, const struct expr *b)
{
    if (!a || !b)
        return a ? a : b;
    return make_choice(n, a, b, make_number(n, SCALAR_BOOL, 0));
}

const struct expr *make_guarded(struct notation *n, const struct expr *guard, const struct expr *x)
{
    return guard ? make_choice(n, guard, x, make_zero(n, x->type)) : x;
}

const struct expr *make_assignment(struct notation *n, const struct expr *place,
                                   const struct expr *value)
{
    return make_expr(n, EXPR_ASSIGN, shaped_like(n, type_element(place->type), place->type),
                     (const struct expr *[]){place, value}, 2);
}

void add_stmt(struct notation *n, stmt_list *out, struct stmt stmt)
{
    const struct stmt *copy = arena_copy(n->arena, &stmt, sizeof stmt);
    VEC_PUSH(n->arena, out, copy);
}

const struct stmt *make_block(struct notation *n, const stmt_list *list)
{
    struct stmt block = {STMT_BLOCK, n->at, .children = list->items, .child_count = list->count};
    return arena_copy(n->arena, &block, sizeof block);
}
