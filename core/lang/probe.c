/* Checks a generic function or struct without knowing its generics. Each statement goes to the
 * ordinary checker, which gives up when it meets a generic, or a variable whose declaration it gave
 * up on. Such a statement is still scanned for mistakes that need no types. Branches that a generic
 * might make dead are left alone, so that no valid code is refused. To a function that is checked
 * apart from any kernel, `@groupsize(axis)` is as unknown as a generic. */
#include "lang/checker.h"

struct attempt {
    struct checker *c;
    void (*check)(struct attempt *);
    const struct node *node;
    const struct symbol *symbol;
    const struct expr *result;
    void (*check_decl)(struct checker *, const struct decl *);
    const struct decl *decl;
};

static void run(struct arena *arena, void *context)
{
    (void)arena;
    struct attempt *attempt = context;
    attempt->check(attempt);
}

/* Gives whether the check came to its end. A mistake that it finds is final. */
static bool attempt_check(struct attempt *attempt)
{
    struct checker *c = attempt->c;
    int depth = c->request->depth;
    int unevaluated = c->unevaluated;
    c->request->attempts++;
    weft_status status = arena_try(c->arena, run, attempt);
    c->request->attempts--;
    bool gave_up = c->request->gave_up;
    if (status && !gave_up)
        arena_leave(c->arena);
    c->request->gave_up = false;
    c->request->depth = depth;
    c->unevaluated = unevaluated;
    return !gave_up;
}

void probe_give_up(struct checker *c)
{
    c->request->gave_up = true;
    arena_leave(c->arena);
}

static void try_decl(struct attempt *attempt)
{
    attempt->check_decl(attempt->c, attempt->decl);
}

bool probe_attempt(struct checker *c, void (*check)(struct checker *, const struct decl *),
                   const struct decl *decl)
{
    return attempt_check(&(struct attempt){c, try_decl, .check_decl = check, .decl = decl});
}

static void try_statement(struct attempt *attempt)
{
    stmt_list dropped = {0};
    check_statement(attempt->c, attempt->node, &dropped);
}

static void try_expression(struct attempt *attempt)
{
    attempt->result = check_expr(attempt->c, attempt->node);
}

static void try_index(struct attempt *attempt)
{
    check_integer(attempt->c, attempt->node, "an index");
}

static void try_condition(struct attempt *attempt)
{
    attempt->result = check_condition(attempt->c, attempt->node);
}

static void try_type(struct attempt *attempt)
{
    check_value_type(attempt->c, attempt->node);
}

static void try_param(struct attempt *attempt)
{
    check_param(attempt->c, attempt->symbol);
}

static void try_result(struct attempt *attempt)
{
    check_result(attempt->c);
}

static void try_range(struct attempt *attempt)
{
    check_range(attempt->c);
}

static void try_group_size(struct attempt *attempt)
{
    check_group_size(attempt->c);
}

/* `depth` bounds how many const locals are followed to their initialisers. */
static bool may_fold(const struct node *node, int depth)
{
    if (!node || node_is_type(node) || node->kind == NODE_SIZEOF || node->kind == NODE_ALIGNOF ||
        node->kind == NODE_SHAPE)
        return true;
    if (node->kind == NODE_INDEX || node->kind == NODE_RANGE || node->kind == NODE_GROUPS ||
        node->kind == NODE_IN_RANGE)
        return false;
    if (node->kind == NODE_LOGICAL || node->kind == NODE_CONDITIONAL)
        return may_fold(node->children[0], depth);
    const struct symbol *symbol = node->symbol;
    if (symbol && symbol->kind != SYMBOL_ENUMERATOR && symbol->kind != SYMBOL_GENERIC_INTEGER &&
        !(symbol->kind == SYMBOL_VARIABLE && symbol->is_const))
        return false;
    if (symbol && symbol->kind == SYMBOL_VARIABLE && symbol->level && depth)
        return may_fold(symbol->value, depth - 1);
    for (int i = 0; i < node->count; i++)
        if (!may_fold(node->children[i], depth))
            return false;
    return true;
}

static bool may_be_constant(const struct node *node)
{
    return may_fold(node, 1);
}

static void scan(struct checker *c, const struct node *node);

static void scan_index(struct checker *c, const struct node *node)
{
    node = node->kind == NODE_PAD ? node->children[0] : node;
    if (node->kind == NODE_SLICE || !attempt_check(&(struct attempt){c, try_index, node}))
        scan(c, node);
}

/* A generic type may itself be an array, and add axes, except in a kernel's parameter. */
static void scan_subscripts(struct checker *c, const struct node *node, bool allow_rows)
{
    const struct node *array = node;
    int count = 0;
    bool has_slice = false;
    for (; array->kind == NODE_SUBSCRIPT; array = array->children[0])
        for (int i = 1; i < array->count; i++, count++) {
            has_slice |= array->children[i]->kind == NODE_SLICE;
            scan_index(c, array->children[i]);
        }
    scan(c, array);
    const struct symbol *symbol = array->kind == NODE_NAME ? array->symbol : NULL;
    if (symbol && symbol->kind == SYMBOL_PARAM && symbol->is_view && !c->unevaluated &&
        (count < symbol->rank ? !allow_rows : c->decl->is_kernel && !has_slice))
        check_subscript_count(c, node, count, symbol->rank);
}

static void scan_view_argument(struct checker *c, const struct node *node,
                               const struct symbol *param)
{
    if (node->kind == NODE_SUBSCRIPT)
        scan_subscripts(c, node, true);
    else
        scan(c, node);
    if (!param->is_const)
        check_writable_argument(c, node, param->name);
}

/* `callee` is NULL for a built-in. */
static void scan_call(struct checker *c, const struct node *call, const struct decl *callee)
{
    struct builtin builtin = builtin_find(call->token->text);
    if (!callee && !builtin.kind)
        fail_undeclared(c, call->children[0]);
    if (callee && callee == c->decl && !callee->is_kernel && !c->may_be_dead && !c->unevaluated)
        fail_recursion(c, call->token->at, NULL);
    if (!callee)
        check_builtin_count(c, call, builtin);
    for (int i = 0; i < call->children[0]->count; i++)
        scan(c, call->children[0]->children[i]);
    for (int i = 1; i < call->count; i++)
        if (callee && callee->params.items[i - 1]->is_view)
            scan_view_argument(c, call->children[i], callee->params.items[i - 1]);
        else
            scan(c, call->children[i]);
    if (!callee && builtin.kind == BUILTIN_ATOMIC && builtin.atomic != ATOMIC_LOAD)
        place_write(c, call->children[1]);
}

static void scan_children(struct checker *c, const struct node *node)
{
    bool is_measured = node->kind == NODE_SIZEOF || node->kind == NODE_ALIGNOF;
    c->unevaluated += is_measured;
    for (int i = 0; i < node->count; i++)
        scan(c, node->children[i]);
    c->unevaluated -= is_measured;
}

static void scan(struct checker *c, const struct node *node)
{
    if (!node)
        return;
    if (node->kind == NODE_NAME && (!node->symbol || node->symbol->kind == SYMBOL_FUNCTION))
        check_expr(c, node);
    if (node->kind == NODE_LOGICAL || node->kind == NODE_CONDITIONAL)
        c->may_be_dead |= node->children[0]->kind != NODE_LOGICAL && may_be_constant(node);
    if (node->kind == NODE_SUBSCRIPT)
        scan_subscripts(c, node, false);
    else if (node->kind == NODE_CALL)
        scan_call(c, node, check_callee(c, node));
    else if (node->kind == NODE_LAUNCH)
        scan_call(c, node->children[0], check_launched(c, node->children[0]));
    else
        scan_children(c, node);
    if (node->kind == NODE_DECLARE) {
        scan(c, node->symbol->type);
        scan(c, node->symbol->value);
    } else if (node->kind == NODE_ASSIGN || node->kind == NODE_UPDATE) {
        place_write(c, node->children[0]);
    }
}

static const struct expr *probe_with(struct checker *c, void (*check)(struct attempt *),
                                     const struct node *node)
{
    struct attempt attempt = {c, check, node};
    if (node && !attempt_check(&attempt))
        scan(c, node);
    return attempt.result;
}

bool probe_knows(struct checker *c, const struct node *node)
{
    return probe_with(c, try_expression, node);
}

static void probe_statement(struct checker *c, const struct node *node);

static void probe_children(struct checker *c, const struct node *node, int first)
{
    for (int i = first; i < node->count; i++)
        probe_statement(c, node->children[i]);
}

static void probe_if(struct checker *c, const struct node *node)
{
    const struct expr *condition = probe_with(c, try_condition, node->children[0]);
    if (condition && condition->kind == EXPR_CONSTANT)
        probe_statement(c, node->children[condition->constant.bits ? 1 : 2]);
    else if (condition || !may_be_constant(node->children[0]))
        probe_children(c, node, 1);
    else
        c->may_be_dead = true;
}

static bool may_be_void(const struct node *node)
{
    return node->kind == NODE_CALL || node->kind == NODE_CONDITIONAL || node->kind == NODE_PRINT ||
           node->kind == NODE_ASSERT || node->kind == NODE_BARRIER;
}

static void probe_return(struct checker *c, const struct node *node)
{
    const struct node *value = node->children[0];
    if (value && c->decl->result->kind == NODE_TYPE_VOID && !may_be_void(value))
        fail_void_return(c, node);
    if (c->function->result)
        probe_with(c, try_statement, node);
    else
        probe_with(c, try_expression, value);
}

static void probe_equation(struct checker *c, const struct node *node)
{
    if (node->kind != NODE_EQUATION)
        return;
    bind_indexes(c, node);
    for (int i = 0; i < 2; i++)
        probe_with(c, try_expression, node->children[i]);
    place_write(c, node->children[0]);
    for (int i = 2; i < node->count; i++)
        scan(c, node->children[i]);
}

static void probe_statement(struct checker *c, const struct node *node)
{
    if (!node || node->kind == NODE_BREAK || node->kind == NODE_CONTINUE)
        return;
    if (node->kind == NODE_BLOCK || node->kind == NODE_SEQUENCE) {
        probe_children(c, node, 0);
    } else if (c->decl->is_einsum) {
        probe_equation(c, node);
    } else if (node->kind == NODE_IF) {
        probe_if(c, node);
    } else if (node->kind == NODE_LOOP || node->kind == NODE_SWITCH || node->kind == NODE_CASE) {
        probe_with(c, try_expression, node->children[0]);
        c->may_be_dead |= node->kind != NODE_CASE && may_be_constant(node->children[0]);
        probe_children(c, node, 1);
    } else if (node->kind == NODE_RETURN) {
        probe_return(c, node);
    } else {
        probe_with(c, try_statement, node);
    }
}

static void probe_params(struct checker *c, bool views)
{
    VEC_EACH (param, &c->decl->params)
        if ((*param)->is_view == views)
            attempt_check(&(struct attempt){c, try_param, .symbol = *param});
}

static void probe_function(struct checker *c)
{
    const struct decl *decl = c->decl;
    function_start(c);
    attempt_check(&(struct attempt){c, try_result});
    probe_params(c, false);
    if (!attempt_check(&(struct attempt){c, try_group_size}))
        scan(c, decl->group_size);
    probe_params(c, true);
    probe_with(c, try_range, decl->range);
    probe_statement(c, decl->body);
}

void probe_declaration(struct checker *c, const struct decl *decl)
{
    struct checker probe = checker_for(c, decl);
    probe.is_probe = true;
    VEC_EACH (generic, &decl->generics)
        scan(&probe, (*generic)->value);
    VEC_EACH (field, &decl->members)
        probe_with(&probe, try_type, (*field)->children[0]);
    if (decl->body)
        probe_function(&probe);
}
