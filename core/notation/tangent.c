/* The forward derivative of an expression, which has no side effects. */
#include "notation/derive.h"

enum {
    LONGEST_REPEATED = 64 /* parts of an expression */
};

bool has_floats(const struct type *type)
{
    type = type_element(type);
    for (int i = 0; i < type->member_count; i++)
        if (has_floats(type->members[i].type))
            return true;
    return type->kind == TYPE_SCALAR && scalar_in(type->scalar, SCALARS_FLOAT | SCALARS_HALF);
}

const struct variable *tangent_variable(const struct tangents *t, const struct variable *variable)
{
    return map_get(&t->variables, &variable, sizeof variable);
}

static const struct function *find_rule(struct notation *n, const struct expr *x, int operand)
{
    if (!n->slopes)
        n->slopes = unit_parse_library(n->arena, "math/slopes.weft");
    const char *name = op_table[x->op].name;
    const struct function *rule = unit_function(
        n->arena, n->slopes, arena_format(n->arena, "weft_%s_%c", name, 'x' + operand),
        type_element(x->type));
    if (!rule)
        fail_at(n->arena, x->at, "'%s' has no derivative", name);
    return rule;
}

struct pasting {
    const struct function *rule;
    const struct expr *arguments[MAX_OP_OPERANDS + 1];
};

static const struct expr *paste(struct notation *n, const struct expr *x, void *context)
{
    const struct pasting *pasting = context;
    if (x->kind == EXPR_CALL && pasting->arguments[0]->type->rank)
        fail_at(n->arena, n->at, "this has a derivative only for one element at a time");
    for (int i = 0; i < pasting->rule->param_count; i++)
        if (x->variable == pasting->rule->params[i])
            return pasting->arguments[i];
    return x->kind == EXPR_CONSTANT ? make_constant(n, x->constant) : NULL;
}

static const struct expr *apply_rule(struct notation *n, const struct expr *x, int operand,
                                     const struct expr *change)
{
    struct pasting pasting = {find_rule(n, x, operand), .arguments[MAX_OP_OPERANDS] = change};
    for (int i = 0; i < x->operand_count; i++)
        pasting.arguments[i] = make_conversion(n, x->operands[i], type_element(x->type)->scalar);
    n->keeps_location = true;
    const struct expr *made = rewrite(n, pasting.rule->body->children[0]->value, paste, &pasting);
    n->keeps_location = false;
    return is_number(made, 0) ? NULL : made;
}

bool may_be_steep(const struct expr *x)
{
    static const bool is_steep[OP_COUNT] = {
        [OP_SQRT] = true, [OP_RSQRT] = true, [OP_CBRT] = true,  [OP_LOG] = true,
        [OP_LOG2] = true, [OP_LOG10] = true, [OP_LOG1P] = true, [OP_ASIN] = true,
        [OP_ACOS] = true, [OP_ACOSH] = true, [OP_ATANH] = true, [OP_POW] = true,
    };
    return x->kind == EXPR_OP && is_steep[x->op] &&
           !(x->op == OP_POW && is_number(x->operands[1], 2));
}

static bool is_past_limit(const struct expr *x, const void *countdown)
{
    (void)x;
    return --*(int *)countdown < 0;
}

/* No change gives none, even where the slope is infinite, as in sqrt(max(x, 0)). The test repeats
 * the change, so a long one goes without. */
static const struct expr *apply_rule_safely(struct notation *n, const struct expr *x, int operand,
                                            const struct expr *change)
{
    const struct expr *made = apply_rule(n, x, operand, change);
    if (!made || !may_be_steep(x) || find_part(change, is_past_limit, &(int){LONGEST_REPEATED}))
        return made;
    return make_choice(n, make_conversion(n, change, SCALAR_BOOL), made,
                       make_number(n, working_scalar(x->type), 0));
}

static const struct expr *tangent_of_op(struct tangents *t, const struct expr *x)
{
    struct notation *n = t->n;
    if (x->op == OP_BITCAST && !has_floats(x->operands[0]->type) && t->variables.count &&
        !t->is_library)
        fail_at(n->arena, x->at, "a float that is made from bits has no derivative");
    const struct expr *sum = NULL;
    for (int i = 0; i < x->operand_count; i++) {
        const struct expr *change = tangent_of(t, x->operands[i]);
        n->at = x->at;
        if (change && x->op == OP_CONVERT)
            return make_conversion(n, change, type_element(x->type)->scalar);
        change = change ? apply_rule_safely(n, x, i, change) : NULL;
        sum = sum && change ? make_binary(n, OP_ADD, sum, change) : sum ? sum : change;
    }
    return sum ? make_spread(n, sum, x->type) : NULL;
}

static const struct expr *tangent_of_choice(struct tangents *t, const struct expr *x)
{
    const struct expr *yes = tangent_of(t, x->operands[1]), *no = tangent_of(t, x->operands[2]);
    if (!yes && !no)
        return NULL;
    t->n->at = x->at;
    return make_choice(t->n, x->operands[0], yes ? yes : make_zero(t->n, no->type),
                       no ? no : make_zero(t->n, yes->type));
}

static const struct expr *tangent_of_aggregate(struct tangents *t, const struct expr *x)
{
    struct arena *arena = t->n->arena;
    const struct expr **parts = NEW_ARRAY(arena, const struct expr *, (size_t)x->operand_count);
    bool varies = false;
    for (int i = 0; i < x->operand_count; i++) {
        parts[i] = tangent_of(t, x->operands[i]);
        varies |= parts[i] != NULL;
        parts[i] = parts[i] ? parts[i] : make_zero(t->n, x->operands[i]->type);
    }
    struct expr *made = arena_copy(arena, x, sizeof *x);
    made->operands = parts;
    return varies ? made : NULL;
}

const struct expr *tangent_call(struct tangents *t, const struct expr *call,
                                const struct expr *d_result)
{
    struct notation *n = t->n;
    int count = call->operand_count;
    bool *varies = NEW_ARRAY(n->arena, bool, (size_t)count), any_varies = false;
    const struct expr **changes = NEW_ARRAY(n->arena, const struct expr *, (size_t)count);
    expr_list arguments = {0};
    for (int i = 0; i < count; i++) {
        VEC_PUSH(n->arena, &arguments, call->operands[i]);
        changes[i] = tangent_of(t, call->operands[i]);
        any_varies |= varies[i] = changes[i];
    }
    if (!any_varies)
        return NULL;
    const struct function *rule = function_change_rule(n->arena, call->callee);
    for (int i = 0; i < count; i++)
        if (changes[i] || rule)
            VEC_PUSH(n->arena, &arguments,
                     changes[i] ? changes[i] : make_zero(n, call->callee->params[i]->type));
    if (d_result)
        VEC_PUSH(n->arena, &arguments, d_result);
    const struct function *callee = rule ? rule : tangent_function(n, call->callee, varies);
    n->at = call->at;
    struct expr *made = make_expr(n, EXPR_CALL, call->type, arguments.items, arguments.count);
    made->callee = callee;
    return made;
}

static const struct expr *tangent_of_part(struct tangents *t, const struct expr *x)
{
    /* An element of the seeded variable is an access of its own. */
    bool is_access = t->access && x->operands[0]->kind == EXPR_VARIABLE;
    const struct expr *whole = is_access ? NULL : tangent_of(t, x->operands[0]);
    return whole ? make_like(t->n, x, whole) : NULL;
}

const struct expr *tangent_of(struct tangents *t, const struct expr *x)
{
    if (!x || !has_floats(x->type))
        return NULL;
    if (t->access && same_expr(x, t->access))
        return t->seed;
    t->n->at = x->at;
    switch (x->kind) {
    case EXPR_VARIABLE:
        return tangent_variable(t, x->variable) ? make_read(t->n, tangent_variable(t, x->variable))
                                                : NULL;
    case EXPR_MEMBER:
    case EXPR_SUBSCRIPT:
        return tangent_of_part(t, x);
    case EXPR_OP:
        return x->op == OP_SELECT ? tangent_of_choice(t, x) : tangent_of_op(t, x);
    case EXPR_CONDITIONAL:
        return tangent_of_choice(t, x);
    case EXPR_AGGREGATE:
        return tangent_of_aggregate(t, x);
    case EXPR_CALL:
        return tangent_call(t, x, NULL);
    default:
        return NULL;
    }
}
