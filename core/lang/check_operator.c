/* Checks operators and assignments. Scalars follow C, and arrays go element by element. A
 * constant condition keeps only the operand that it picks. */
#include "lang/checker.h"

static const char *integer_advice(enum op op)
{
    if (op == OP_REM)
        return "write 'fmod(x, y)' or 'mod(x, y)'";
    return op == OP_XOR ? "write 'pow(x, y)' for a power"
                        : "use 'bitcast<u32>(x)' to reach the bits";
}

static void check_operand(struct checker *c, const struct node *node, const struct expr *operand)
{
    const struct type *type = value_type(c, operand);
    const char *text = node->token->text;
    if (type_element(type)->kind != TYPE_SCALAR)
        FAIL(c, node, "'%s' does not apply to %s; apply it to each member", text,
             type_text(c, type));
    if (!scalar_in(scalar_promoted(type_element(type)->scalar), op_table[node->op].types))
        FAIL(c, node, "'%s' needs integers, but an operand is %s; %s", text, type_text(c, type),
             integer_advice(node->op));
}

void check_shapes(struct checker *c, const struct node *node, const struct expr *const *operands,
                  int count)
{
    const struct type *first = NULL;
    if (joint_tile_shape(c, node->token->at, operands, count, (int64_t[2]){0}))
        return;
    for (int i = 0; i < count; i++) {
        const struct type *type = operands[i]->type;
        if (type->rank && first && !shapes_equal(first, type))
            FAIL(c, node, "shapes must match, but '%s' has %s and %s", node->token->text,
                 type_text(c, first), type_text(c, type));
        first = type->rank ? type : first;
    }
}

static const struct expr *apply(struct checker *c, const struct node *node,
                                const struct expr **operands, int count)
{
    for (int i = 0; i < count; i++)
        check_operand(c, node, operands[i]);
    check_shapes(c, node, operands, count);
    bool is_shift = node->op == OP_SHL || node->op == OP_SHR;
    bool compares = op_table[node->op].form == FORM_COMPARE;
    struct common_type common = common_type_of(operands, is_shift ? 1 : count);
    for (int i = 0; i < count; i++)
        operands[i] = convert_to_common(c, operands[i], common);
    struct checked_expr *made = expr_op(c, node->token->at, node->op,
                                        compares ? SCALAR_BOOL : common.scalar, operands, count);
    made->is_weak = common.is_weak && !compares;
    return &made->expr;
}

const struct expr *check_unary(struct checker *c, const struct node *node)
{
    if (node->op == OP_EQ) {
        const struct expr *condition =
            convert_to(c, check_numbers(c, node->children[0]), SCALAR_BOOL);
        return &expr_op(c, node->token->at, OP_NOT, SCALAR_BOOL, &condition, 1)->expr;
    }
    const struct expr *operand = check_expr(c, node->children[0]);
    if (node->op != OP_ADD)
        return apply(c, node, &operand, 1);
    check_operand(c, node, operand);
    return convert_to_common(c, operand, common_type_of(&operand, 1));
}

const struct expr *check_binary(struct checker *c, const struct node *node)
{
    const struct expr *operands[2];
    operands[0] = check_expr(c, node->children[0]);
    operands[1] = check_expr(c, node->children[1]);
    return apply(c, node, operands, 2);
}

static bool is_always(const struct expr *condition, bool value)
{
    return condition->kind == EXPR_CONSTANT && condition->constant.bits == value;
}

static const struct expr *choose(struct checker *c, const struct node *node,
                                 const struct expr *condition, const struct expr *left,
                                 const struct expr *right)
{
    if (condition->kind == EXPR_CONSTANT)
        return condition->constant.bits ? left : right;
    const struct type *type = left->type->kind == TYPE_VOID ? left->type : value_type(c, left);
    struct checked_expr *made = expr_new(c, EXPR_CONDITIONAL, type, node->token->at,
                                         (const struct expr *[]){condition, left, right}, 3);
    made->is_weak = facts_of(left)->is_weak;
    return &made->expr;
}

const struct expr *check_logical(struct checker *c, const struct node *node)
{
    bool deciding = node->op == OP_OR;
    const struct expr *left = check_condition(c, node->children[0]);
    c->unevaluated += is_always(left, deciding);
    const struct expr *right = check_condition(c, node->children[1]);
    c->unevaluated -= is_always(left, deciding);
    const struct expr *decided =
        &expr_constant(c, node->token->at, constant_integer(SCALAR_BOOL, deciding))->expr;
    return deciding ? choose(c, node, left, decided, right) : choose(c, node, left, right, decided);
}

/* Brings both sides of a `?:` to one type. */
static void unify_sides(struct checker *c, const struct node *node, const struct expr **sides)
{
    if (sides[0]->type->kind == TYPE_VOID && sides[1]->type->kind == TYPE_VOID)
        return;
    const struct type *left = value_type(c, sides[0]);
    const struct type *right = value_type(c, sides[1]);
    int64_t shape[2];
    if (joint_tile_shape(c, node->token->at, sides, 2, shape)) {
        enum scalar element = scalar_of(sides[0]) == scalar_of(sides[1])
                                  ? scalar_of(sides[0])
                                  : common_type_of(sides, 2).scalar;
        for (int i = 0; i < 2; i++)
            sides[i] = convert_to_tile(c, sides[i], type_tile(c->arena, element, shape));
        return;
    }
    if (type_equal(left, right) && left->kind != TYPE_SCALAR && !facts_of(sides[0])->is_weak &&
        !facts_of(sides[1])->is_weak)
        return;
    if (type_element(left)->kind != TYPE_SCALAR || type_element(right)->kind != TYPE_SCALAR ||
        !shapes_equal(left, right))
        FAIL(c, node, "the two sides of '?:' must have one type, but are %s and %s",
             type_text(c, left), type_text(c, right));
    struct common_type common = common_type_of(sides, 2);
    for (int i = 0; i < 2; i++)
        sides[i] = convert_to_common(c, sides[i], common);
}

/* `?:` on a tile. */
static const struct expr *select_elements(struct checker *c, const struct node *node,
                                          const struct expr *mask)
{
    const struct expr *operands[3] = {convert_to(c, mask, SCALAR_BOOL)};
    for (int i = 1; i < 3; i++)
        operands[i] = check_numbers(c, node->children[i]);
    struct common_type common = common_type_of(operands + 1, 2);
    for (int i = 1; i < 3; i++)
        operands[i] = convert_to_common(c, operands[i], common);
    struct checked_expr *made = expr_op(c, node->token->at, OP_SELECT, common.scalar, operands, 3);
    made->is_weak = common.is_weak;
    return &made->expr;
}

const struct expr *check_conditional(struct checker *c, const struct node *node)
{
    const struct expr *condition = check_expr(c, node->children[0]);
    if (type_is_tile(condition->type))
        return select_elements(c, node, condition);
    condition = convert_to(c, require_scalar(c, node->children[0], condition), SCALAR_BOOL);
    const struct expr *sides[2];
    for (int i = 0; i < 2; i++) {
        const struct node *side = node->children[1 + i];
        sides[i] = is_always(condition, i) ? check_unevaluated(c, side) : check_expr(c, side);
    }
    unify_sides(c, node, sides);
    return choose(c, node, condition, sides[0], sides[1]);
}

static const struct expr *check_updated_value(struct checker *c, const struct node *node,
                                              const struct type *type)
{
    struct location at = node->token->at;
    const struct expr *operands[2];
    operands[0] = &expr_new(c, EXPR_OLD_VALUE, type, at, NULL, 0)->expr;
    operands[1] = node->children[1] ? check_expr(c, node->children[1])
                                    : &expr_constant(c, at, constant_integer(SCALAR_I32, 1))->expr;
    return apply(c, node, operands, 2);
}

static void reject_const_member(struct checker *c, const struct expr *place)
{
    for (; place->kind == EXPR_MEMBER || place->kind == EXPR_SUBSCRIPT;
         place = place->operands[0]) {
        const struct member *members = place->operands[0]->type->members;
        if (place->kind == EXPR_MEMBER && members[place->index].is_const)
            fail_at(
                c->arena, place->at,
                "cannot write to the member '%s': it is const, and so read-only; remove 'const' "
                "from its declaration",
                members[place->index].name);
    }
}

const struct expr *check_assignment(struct checker *c, const struct node *node)
{
    const struct expr *operands[2];
    operands[0] = check_expr(c, node->children[0]);
    place_write(c, node->children[0]);
    reject_const_member(c, operands[0]);
    const struct type *type = value_type(c, operands[0]);
    const struct expr *value = node->kind == NODE_UPDATE ? check_updated_value(c, node, type)
                                                         : check_expr(c, node->children[1]);
    operands[1] = convert_for_store(c, value, type);
    struct checked_expr *made = expr_new(c, EXPR_ASSIGN, type, node->token->at, operands, 2);
    made->expr.gives_old = node->is_postfix;
    return &made->expr;
}
