/* Checks an expression: picks the rule for its node, and holds the rules for the simple ones. */
#include "lang/checker.h"

static const struct expr *check_number(struct checker *c, const struct node *node)
{
    struct checked_expr *made = expr_constant(c, node->token->at, node->number);
    made->is_weak = node->token->is_unsuffixed_float;
    return &made->expr;
}

static _Noreturn void fail_uncalled(struct checker *c, const struct node *node)
{
    FAIL(c, node, "'%s' is a function, not a value: call it, as in '%s(...)'", node->token->text,
         node->token->text);
}

static const struct expr *check_builtin_name(struct checker *c, const struct node *node)
{
    struct builtin builtin = builtin_find(node->token->text);
    if (!builtin.kind)
        fail_undeclared(c, node);
    if (builtin.kind != BUILTIN_CONSTANT)
        fail_uncalled(c, node);
    struct checked_expr *made = expr_constant(c, node->token->at, builtin.constant);
    made->is_weak = builtin.is_weak;
    return &made->expr;
}

static const struct expr *check_name(struct checker *c, const struct node *node)
{
    if (!node->symbol)
        return check_builtin_name(c, node);
    if (node->symbol->kind == SYMBOL_FUNCTION)
        fail_uncalled(c, node);
    if (symbol_is_type(node->symbol))
        FAIL(c, node, "expected a value, but '%s' is a type", node->token->text);
    const struct binding *binding = binding_of(c, node->symbol, node->token->at);
    if (binding->constant)
        return &expr_constant(c, node->token->at, binding->constant->constant)->expr;
    const struct expr *value = expr_variable(c, node->token->at, binding->variable);
    bool is_integer =
        value->type->kind == TYPE_SCALAR && scalar_in(value->type->scalar, SCALARS_INTEGER);
    return node->symbol->is_extent && is_integer ? convert_to(c, value, SCALAR_I64) : value;
}

static const struct expr *check_member(struct checker *c, const struct node *node)
{
    const struct expr *expr = check_expr(c, node->children[0]);
    for (;;) {
        int index = check_member_name(c, expr->type, node->token);
        bool is_found = *expr->type->members[index].name;
        expr = expr_member(c, node->token->at, expr, index);
        if (is_found)
            return expr;
    }
}

static const struct expr *check_cast(struct checker *c, const struct node *node)
{
    const struct type *type = check_type(c, node->children[0]);
    if (type->kind == TYPE_VOID)
        FAIL(c, node, "a cast to void must be a whole statement");
    const struct expr *operand = check_expr(c, node->children[1]);
    if (type->kind == TYPE_SCALAR && type_is_tile(operand->type))
        return convert_to(c, operand, type->scalar);
    if (type->kind == TYPE_SCALAR && operand->type->kind == TYPE_ARRAY)
        FAIL(c, node, "cannot cast %s to a scalar: cast it to an array type of the same shape",
             type_text(c, operand->type));
    return convert_implicitly(c, operand, type);
}

static const struct expr *check_literal(struct checker *c, const struct node *node)
{
    const struct type *type;
    return check_initializer(c, node->children[0], node->children[1], &type);
}

const struct expr *check_unevaluated(struct checker *c, const struct node *node)
{
    c->unevaluated++;
    const struct expr *expr = check_expr(c, node);
    c->unevaluated--;
    return expr;
}

const struct expr *check_for_its_type(struct checker *c, const struct node *node)
{
    const struct expr *expr = check_expr(c, node);
    bool is_test = node->kind == NODE_BINARY || node->kind == NODE_LOGICAL ||
                   node->kind == NODE_UNARY ||
                   (node->kind == NODE_CALL && !node->children[0]->symbol &&
                    builtin_find(node->token->text).kind == BUILTIN_OP);
    bool is_bool = expr->type->kind == TYPE_SCALAR && expr->type->scalar == SCALAR_BOOL;
    return is_test && is_bool ? convert_to(c, expr, SCALAR_I32) : expr;
}

const struct expr *check_array_or_row(struct checker *c, const struct node *node)
{
    if (node->kind != NODE_SUBSCRIPT)
        return check_for_its_type(c, node);
    checker_enter(c, node->token->at, COST_NODE);
    const struct expr *expr = check_subscript(c, node, true);
    checker_leave(c, COST_NODE);
    return expr;
}

static const struct type *check_measured_type(struct checker *c, const struct node *node)
{
    if (node_is_type(node))
        return check_value_type(c, node);
    c->unevaluated++;
    const struct expr *expr = check_array_or_row(c, node);
    c->unevaluated--;
    for (int axis = 0; axis < expr->type->rank; axis++)
        if (expr->type->shape[axis] == EXTENT_UNKNOWN)
            FAIL(c, node,
                 "the size of this view is not known at compile time: write '@shape(x, axis)'");
    return value_type(c, expr);
}

static const struct expr *check_sizeof(struct checker *c, const struct node *node)
{
    const struct type *type = check_measured_type(c, node->children[0]);
    int64_t bytes = node->kind == NODE_SIZEOF ? type->size : type->align;
    return &expr_constant(c, node->token->at, constant_integer(SCALAR_U64, bytes))->expr;
}

static const struct expr *check_assert(struct checker *c, const struct node *node)
{
    const struct expr *condition = check_condition(c, node->children[0]);
    struct checked_expr *made =
        expr_new(c, EXPR_ASSERT, type_void(), node->token->at, &condition, 1);
    made->expr.text = node->text;
    return &made->expr;
}

static const struct expr *check_element(struct checker *c, const struct node *node)
{
    return check_subscript(c, node, false);
}

static const struct expr *check_string(struct checker *c, const struct node *node)
{
    FAIL(c, node, "a string is not a value: only @print and @assert take one");
}

static const struct expr *check_order(struct checker *c, const struct node *node)
{
    FAIL(c, node, "'%s' is the last argument of an atomic, as in 'atomic_add(x[i], 1, %s)'",
         node->token->text, node->token->text);
}

static const struct expr *check_pad(struct checker *c, const struct node *node)
{
    FAIL(c, node, "%s", advice_for(c->arena, "@pad"));
}

const struct expr *check_expr(struct checker *c, const struct node *node)
{
    static const struct expr *(*const rules[])(struct checker *, const struct node *) = {
        [NODE_NUMBER] = check_number,
        [NODE_STRING] = check_string,
        [NODE_NAME] = check_name,
        [NODE_UNARY] = check_unary,
        [NODE_BINARY] = check_binary,
        [NODE_LOGICAL] = check_logical,
        [NODE_CONDITIONAL] = check_conditional,
        [NODE_ASSIGN] = check_assignment,
        [NODE_UPDATE] = check_assignment,
        [NODE_CAST] = check_cast,
        [NODE_LITERAL] = check_literal,
        [NODE_SIZEOF] = check_sizeof,
        [NODE_ALIGNOF] = check_sizeof,
        [NODE_CALL] = check_call,
        [NODE_MEMBER] = check_member,
        [NODE_SUBSCRIPT] = check_element,
        [NODE_INDEX] = check_index,
        [NODE_RANGE] = check_range_length,
        [NODE_GROUPS] = check_range_length,
        [NODE_GROUP_SIZE] = check_group_length,
        [NODE_IN_RANGE] = check_in_range,
        [NODE_BARRIER] = check_barrier,
        [NODE_SHAPE] = check_shape,
        [NODE_PRINT] = check_print,
        [NODE_ASSERT] = check_assert,
        [NODE_ORDER] = check_order,
        [NODE_REDUCE] = check_reduction,
        [NODE_PAD] = check_pad,
    };
    if ((int)node->kind >= COUNT_OF(rules))
        FAIL(c, node, "expected an expression here%s",
             node->kind == NODE_BRACES ? ": braces need a type, as in 'float v[2] = {1, 2};'" : "");
    bool is_operator = node->kind == NODE_BINARY || node->kind == NODE_LOGICAL;
    enum depth_cost cost = is_operator ? COST_OPERATOR : COST_NODE;
    checker_enter(c, node->token->at, cost);
    const struct expr *expr = rules[node->kind](c, node);
    checker_leave(c, cost);
    return expr;
}

static const char *advice_on_aggregate(const struct type *type)
{
    if (type_is_tile(type))
        return "a reduction of it, such as 'tile_max(t)', or combine conditions with '&' and '|'";
    if (!type->rank)
        return "one of its members";
    if (type->element == type_scalar(SCALAR_BOOL))
        return "one element, as in 'x[i]', or 'any(x)' or 'all(x)' from <weft/linalg.weft>";
    return "one element, as in 'x[i]'";
}

const struct expr *require_scalar(struct checker *c, const struct node *node,
                                  const struct expr *expr)
{
    const struct type *type = expr->type->rank ? expr->type : value_type(c, expr);
    if (type->kind != TYPE_SCALAR)
        FAIL(c, node, "expected a number, but this is %s; take %s", type_text(c, type),
             advice_on_aggregate(type));
    return expr;
}

const struct expr *check_scalar(struct checker *c, const struct node *node)
{
    return require_scalar(c, node, check_expr(c, node));
}

const struct expr *check_numbers(struct checker *c, const struct node *node)
{
    const struct expr *expr = check_expr(c, node);
    const struct type *type = value_type(c, expr);
    if (type_element(type)->kind != TYPE_SCALAR)
        FAIL(c, node, "expected a number, but this is %s; take %s", type_text(c, type),
             advice_on_aggregate(type));
    return expr;
}

const struct expr *check_condition(struct checker *c, const struct node *node)
{
    return convert_to(c, check_scalar(c, node), SCALAR_BOOL);
}

const struct expr *check_integer(struct checker *c, const struct node *node, const char *what)
{
    const struct expr *expr = check_scalar(c, node);
    if (!scalar_in(expr->type->scalar, SCALARS_BITS))
        FAIL(c, node, "%s must be an integer, but this is %s; convert it with '(long)'", what,
             type_text(c, expr->type));
    return expr;
}

const struct expr *check_long(struct checker *c, const struct node *node, const char *what)
{
    return convert_to(c, check_integer(c, node, what), SCALAR_I64);
}

struct constant check_integer_constant(struct checker *c, const struct node *node, const char *what)
{
    const struct expr *expr = check_integer(c, node, what);
    if (expr->kind != EXPR_CONSTANT)
        FAIL(c, node, "%s must be a constant, known at compile time", what);
    return expr->constant;
}
