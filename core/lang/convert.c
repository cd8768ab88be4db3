/* Conversions: C's, and the rule for weak floats. An expression made only of unsuffixed float
 * literals and integers is built in double and marked weak. When it meets a float type it is
 * rebuilt in that type, by which time its constant parts have been folded in double. */
#include "lang/checker.h"

#include <string.h>

enum scalar scalar_of(const struct expr *expr)
{
    return type_element(expr->type)->scalar;
}

struct common_type common_type_of(const struct expr *const *operands, int count)
{
    enum scalar strong = SCALAR_I32;
    int weak = 0;
    int weak_floats = 0;
    for (int i = 0; i < count; i++) {
        if (!facts_of(operands[i])->is_weak)
            strong = scalar_common(strong, scalar_of(operands[i]));
        weak += facts_of(operands[i])->is_weak;
        weak_floats += facts_of(operands[i])->is_weak && scalar_of(operands[i]) == SCALAR_F32;
    }
    if (!weak || scalar_in(strong, SCALARS_FLOAT))
        return (struct common_type){strong, false};
    return (struct common_type){weak_floats == count ? SCALAR_F32 : SCALAR_F64, true};
}

/* Rebuilds a weak expression in a float type. */
static const struct expr *settle(struct checker *c, const struct expr *expr, struct common_type to)
{
    struct checked_expr *made;
    const struct expr *operands[3];
    if (expr->kind == EXPR_CONSTANT) {
        made = expr_constant(c, expr->at, constant_convert(expr->constant, to.scalar));
    } else if (expr->kind == EXPR_OP && expr->op == OP_CONVERT) {
        made = expr_op(c, expr->at, OP_CONVERT, to.scalar, expr->operands, 1);
    } else if (expr->kind == EXPR_OP) {
        for (int i = 0; i < expr->operand_count; i++)
            operands[i] = expr->op == OP_SELECT && i == 0 ? expr->operands[0]
                                                          : settle(c, expr->operands[i], to);
        made = expr_op(c, expr->at, expr->op, to.scalar, operands, expr->operand_count);
    } else {
        operands[0] = expr->operands[0];
        operands[1] = settle(c, expr->operands[1], to);
        operands[2] = settle(c, expr->operands[2], to);
        made = expr_new(c, EXPR_CONDITIONAL, operands[1]->type, expr->at, operands, 3);
    }
    made->is_weak = to.is_weak;
    return &made->expr;
}

const struct expr *convert_to(struct checker *c, const struct expr *expr, enum scalar scalar)
{
    if (facts_of(expr)->is_weak) {
        bool meets_float = scalar_in(scalar, SCALARS_FLOAT | SCALARS_HALF);
        bool keeps_type = !meets_float || expr->kind == EXPR_CONSTANT;
        expr = settle(c, expr,
                      (struct common_type){keeps_type ? scalar_of(expr) : scalar_promoted(scalar)});
    }
    if (scalar_of(expr) == scalar)
        return expr;
    if (scalar_in(scalar_of(expr), SCALARS_HALF) && scalar != SCALAR_F32)
        expr = convert_to(c, expr, SCALAR_F32);
    if (scalar != SCALAR_BOOL)
        return &expr_op(c, expr->at, OP_CONVERT, scalar, &expr, 1)->expr;
    expr = convert_to(c, expr, scalar_promoted(scalar_of(expr)));
    const struct expr *zero =
        &expr_constant(c, expr->at, constant_integer(scalar_of(expr), 0))->expr;
    return &expr_op(c, expr->at, OP_NE, SCALAR_BOOL, (const struct expr *[]){expr, zero}, 2)->expr;
}

const struct expr *convert_to_common(struct checker *c, const struct expr *expr,
                                     struct common_type common)
{
    if (!common.is_weak)
        return convert_to(c, expr, common.scalar);
    if (facts_of(expr)->is_weak)
        return scalar_of(expr) == common.scalar ? expr : settle(c, expr, common);
    struct checked_expr *made = expr_op(c, expr->at, OP_CONVERT, common.scalar, &expr, 1);
    made->is_weak = true;
    return &made->expr;
}

static const char *view_name(const struct expr *view)
{
    while (view->kind == EXPR_SUBSCRIPT)
        view = view->operands[0];
    return view->kind == EXPR_VARIABLE ? view->variable->name : "x";
}

const struct type *value_type(struct checker *c, const struct expr *expr)
{
    const struct type *type = expr->type;
    if (type->kind == TYPE_VOID)
        fail_at(c->arena, expr->at, "this gives no value: its type is void");
    if (type->kind != TYPE_VIEW)
        return type;
    const char *name = view_name(expr);
    if (!type->rank)
        fail_at(c->arena, expr->at, "'%s' is a view of rank 0: write '%s[]' for its element", name,
                name);
    for (int axis = 0; axis < type->rank; axis++)
        if (type->shape[axis] == EXTENT_UNKNOWN)
            fail_at(c->arena, expr->at,
                    "this view of '%s' is not a value, as its shape, %s, is not known at compile "
                    "time; take its elements in a loop, give the slice a constant length as in "
                    "'i:i + 3', or name it with '@view'",
                    name, type_text(c, type));
    return check_array_type(c, expr->at, type->element, type->rank, type->shape);
}

const struct type *inferred_type(struct checker *c, const struct expr *expr)
{
    const struct type *type = value_type(c, expr);
    bool is_half = type->kind == TYPE_SCALAR && scalar_in(type->scalar, SCALARS_HALF);
    return is_half ? type_scalar(SCALAR_F32) : type;
}

bool shapes_equal(const struct type *a, const struct type *b)
{
    return a->rank == b->rank && !memcmp(a->shape, b->shape, (size_t)a->rank * sizeof *a->shape);
}

const struct expr *convert_implicitly(struct checker *c, const struct expr *expr,
                                      const struct type *type)
{
    if (type_is_tile(type))
        return convert_to_tile(c, expr, type);
    if (expr->type->kind == TYPE_VIEW && expr->type->rank && type->kind != TYPE_ARRAY)
        fail_at(c->arena, expr->at,
                "expected %s, but this is an array, %s; subscript it, as in '%s[i]'",
                type_text(c, type), type_text(c, expr->type), view_name(expr));
    const struct type *from = value_type(c, expr);
    if (!shapes_equal(from, type) && from->rank && type->rank)
        fail_at(c->arena, expr->at, "shapes must match: expected %s, but this is %s",
                type_text(c, type), type_text(c, from));
    if (from->rank == type->rank && !type_is_tile(from) &&
        type_element(from)->kind == TYPE_SCALAR && type_element(type)->kind == TYPE_SCALAR)
        return convert_to(c, expr, type_element(type)->scalar);
    if (!type_equal(from, type))
        fail_at(c->arena, expr->at, "expected %s, but this is %s", type_text(c, type),
                type_text(c, from));
    return expr;
}

const struct expr *convert_for_store(struct checker *c, const struct expr *expr,
                                     const struct type *type)
{
    bool fills = expr->type->kind == TYPE_SCALAR && type_element(type)->kind == TYPE_SCALAR &&
                 !type_is_tile(type);
    return convert_implicitly(c, expr, fills ? type_element(type) : type);
}
