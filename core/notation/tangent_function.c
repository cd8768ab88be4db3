/* The forward derivative of a function: its own statements, with one that updates the tangent
 * before each that changes a varying float. Which variables vary is found by writing the body again
 * until no more do. */
#include "notation/derive.h"

#include <string.h>

struct deriving {
    struct tangents t;
    const struct function *function;
    const struct variable *d_result; /* a procedure's */
    struct map viewed;               /* what each @view names */
    bool has_grown;
};

static bool is_writable(const struct variable *param)
{
    return param->type->kind == TYPE_VIEW && !param->type->read_only;
}

bool is_procedure(const struct function *function)
{
    for (int i = 0; i < function->param_count; i++)
        if (is_writable(function->params[i]))
            return true;
    return false;
}

static struct variable *pair_with_tangent(struct deriving *d, const struct variable *variable)
{
    struct arena *arena = d->t.n->arena;
    struct variable *tangent = arena_copy(arena, variable, sizeof *variable);
    tangent->name = arena_format(arena, "d_%s", variable->name);
    map_put(arena, &d->t.variables, &variable, sizeof variable, tangent);
    return tangent;
}

/* Notes that the variable which holds the place varies. */
static void vary(struct deriving *d, const struct expr *place)
{
    while (place->kind == EXPR_MEMBER || place->kind == EXPR_SUBSCRIPT)
        place = place->operands[0];
    const struct variable *variable = place->variable;
    if (!variable || tangent_variable(&d->t, variable))
        return;
    const struct expr *viewed = map_get(&d->viewed, &variable, sizeof variable);
    if (viewed)
        vary(d, viewed);
    pair_with_tangent(d, variable);
    d->has_grown = true;
}

static bool has_varying_argument(struct deriving *d, const struct expr *call)
{
    for (int i = 0; i < call->operand_count; i++)
        if (tangent_of(&d->t, call->operands[i]))
            return true;
    return false;
}

/* A procedure runs once, for both its values and their tangents. */
static void add_procedure_call(struct deriving *d, struct stmt stmt, stmt_list *out)
{
    struct notation *n = d->t.n;
    const struct expr *call = stmt.value, *d_result = NULL;
    if (!has_varying_argument(d, call)) {
        add_stmt(n, out, stmt);
        return;
    }
    for (int i = 0; i < call->operand_count; i++)
        if (is_writable(call->callee->params[i]) && has_floats(call->operands[i]->type))
            vary(d, call->operands[i]);
    if (has_floats(call->type)) {
        struct variable *tangent = pair_with_tangent(
            d, stmt.variable ? stmt.variable : make_variable(n, "unused", call->type));
        tangent->is_written = true;
        add_stmt(n, out, (struct stmt){STMT_DECLARE, stmt.at, .variable = tangent});
        d_result = make_read(n, tangent);
    }
    stmt.value = tangent_call(&d->t, call, d_result);
    add_stmt(n, out, stmt);
}

static void assign(struct notation *n, const struct expr *place, const struct expr *value,
                   stmt_list *out)
{
    add_stmt(n, out, (struct stmt){STMT_EXPR, n->at, make_assignment(n, place, value)});
}

static void add_assignment(struct deriving *d, const struct stmt *stmt, stmt_list *out)
{
    struct notation *n = d->t.n;
    const struct expr *place = stmt->value->operands[0], *value = assigned_value(n, stmt->value);
    const struct expr *change = tangent_of(&d->t, value);
    if (change)
        vary(d, place);
    const struct expr *d_place = tangent_of(&d->t, place);
    n->at = stmt->at;
    if (d_place)
        assign(n, d_place, change ? change : make_zero(n, value->type), out);
    add_stmt(n, out, *stmt);
}

static void add_declaration(struct deriving *d, const struct stmt *stmt, stmt_list *out)
{
    struct notation *n = d->t.n;
    const struct variable *variable = stmt->variable;
    if (variable->type->kind == TYPE_VIEW)
        map_put(n->arena, &d->viewed, &variable, sizeof variable, (void *)stmt->value);
    const struct expr *change = tangent_of(&d->t, stmt->value);
    if (change)
        vary(d, make_read(n, variable));
    const struct variable *tangent = tangent_variable(&d->t, variable);
    if (tangent)
        add_stmt(n, out, (struct stmt){STMT_DECLARE, stmt->at, change, tangent});
    add_stmt(n, out, *stmt);
}

static void add_return(struct deriving *d, struct stmt stmt, stmt_list *out)
{
    struct notation *n = d->t.n;
    const struct expr *change = tangent_of(&d->t, stmt.value);
    n->at = stmt.at;
    if (stmt.value && !change)
        change = make_zero(n, d->function->result);
    if (d->d_result)
        assign(n,
               d->d_result->type->rank ? make_read(n, d->d_result)
                                       : make_element(n, d->d_result, NULL),
               change, out);
    else if (!is_procedure(d->function))
        stmt.value = change;
    add_stmt(n, out, stmt);
}

static void add_statement(struct deriving *d, const struct stmt *stmt, stmt_list *out);

static const struct stmt *derived_block(struct deriving *d, const struct stmt *stmt)
{
    if (!stmt)
        return NULL;
    stmt_list list = {0};
    if (stmt->kind != STMT_BLOCK)
        add_statement(d, stmt, &list);
    for (int i = 0; stmt->kind == STMT_BLOCK && i < stmt->child_count; i++)
        add_statement(d, stmt->children[i], &list);
    return make_block(d->t.n, &list);
}

static void add_compound(struct deriving *d, struct stmt stmt, stmt_list *out)
{
    stmt_list children = {0};
    for (int i = 0; i < stmt.child_count; i++)
        add_statement(d, stmt.children[i], &children);
    stmt.children = children.items;
    stmt.child_count = children.count;
    stmt.body = derived_block(d, stmt.body);
    stmt.otherwise = derived_block(d, stmt.otherwise);
    stmt.step = derived_block(d, stmt.step);
    add_stmt(d->t.n, out, stmt);
}

static void add_statement(struct deriving *d, const struct stmt *stmt, stmt_list *out)
{
    const struct expr *x = stmt->value;
    if (x && x->kind == EXPR_PRINT)
        return;
    if (x && x->kind == EXPR_CALL && is_procedure(x->callee))
        add_procedure_call(d, *stmt, out);
    else if (x && x->kind == EXPR_ASSIGN)
        add_assignment(d, stmt, out);
    else if (stmt->kind == STMT_DECLARE)
        add_declaration(d, stmt, out);
    else if (stmt->kind == STMT_RETURN)
        add_return(d, *stmt, out);
    else
        add_compound(d, *stmt, out);
}

static const struct variable *result_view(struct notation *n, const struct type *result)
{
    struct variable *view = make_variable(
        n, "d_result",
        type_view(n->arena, type_element(result), result->rank, result->shape, false));
    for (int axis = 0; axis < result->rank; axis++)
        view->extents[axis] = make_long(n, result->shape[axis]);
    view->is_written = true;
    return view;
}

/* A parameter that comes to vary gets its tangent as a local. */
static const struct stmt *derived_body(struct deriving *d, const bool *varies)
{
    const struct function *function = d->function;
    const struct stmt *calm = sequenced(d->t.n, function->body), *body;
    do {
        d->has_grown = false;
        body = derived_block(d, calm);
    } while (d->has_grown);
    stmt_list list = {0};
    for (int i = 0; i < function->param_count; i++) {
        const struct variable *tangent = tangent_variable(&d->t, function->params[i]);
        if (tangent && !varies[i])
            add_stmt(d->t.n, &list, (struct stmt){STMT_DECLARE, function->at, .variable = tangent});
    }
    for (int i = 0; i < body->child_count; i++)
        VEC_PUSH(d->t.n->arena, &list, body->children[i]);
    return make_block(d->t.n, &list);
}

static const struct function *
make_tangent_function(struct notation *n, const struct function *function, const bool *varies)
{
    struct deriving d = {{n, .is_library = function->is_library}, function};
    variable_list params = {0};
    for (int i = 0; i < function->param_count; i++)
        VEC_PUSH(n->arena, &params, function->params[i]);
    for (int i = 0; i < function->param_count; i++) {
        const struct variable *tangent = varies[i] ? pair_with_tangent(&d, params.items[i]) : NULL;
        if (tangent)
            VEC_PUSH(n->arena, &params, tangent);
    }
    if (is_procedure(function) && has_floats(function->result)) {
        d.d_result = result_view(n, function->result);
        VEC_PUSH(n->arena, &params, d.d_result);
    }
    struct function *made = arena_copy(n->arena, function, sizeof *function);
    made->name = arena_format(n->arena, "d_%s", function->name);
    made->params = params.items;
    made->param_count = params.count;
    made->native_count = 0;
    made->body = derived_body(&d, varies);
    return made;
}

const struct function *tangent_function(struct notation *n, const struct function *function,
                                        const bool *varies)
{
    struct text key = {n->arena};
    text_add_bytes(&key, (const char *)&function, sizeof function);
    text_add_bytes(&key, (const char *)varies, (size_t)function->param_count * sizeof *varies);
    const struct function *made = map_get(&n->tangent_functions, key.chars, key.length);
    if (!made) {
        made = make_tangent_function(n, function, varies);
        map_put(n->arena, &n->tangent_functions, key.chars, key.length, (void *)made);
    }
    return made;
}
