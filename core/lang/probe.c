/* Checks a generic function or struct without knowing its generics. Each statement goes to the
 * ordinary checker, which gives up when it meets a generic, or a variable whose declaration it gave
 * up on. Such a statement is still scanned for mistakes that need no types. Branches that a generic
 * might make dead are left alone, so that no valid code is refused. */
#include "lang/checker.h"

struct attempt {
    struct checker *c;
    void (*check)(struct attempt *);
    const struct node *node;
    const struct symbol *symbol;
    const struct expr *result;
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
    weft_status status = arena_try(c->arena, run, attempt);
    bool gave_up = c->request->gave_up;
    if (status && !gave_up)
        arena_leave(c->arena);
    c->request->gave_up = false;
    c->request->depth = depth;
    c->unevaluated = 0;
    return !gave_up;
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

static bool may_be_constant(const struct node *node)
{
    if (!node || node_is_type(node) || node->kind == NODE_SIZEOF || node->kind == NODE_ALIGNOF ||
        node->kind == NODE_SHAPE)
        return true;
    if (node->kind == NODE_INDEX || node->kind == NODE_RANGE)
        return false;
    if (node->kind == NODE_LOGICAL || node->kind == NODE_CONDITIONAL)
        return may_be_constant(node->children[0]);
    const struct symbol *symbol = node->symbol;
    if (symbol && symbol->kind != SYMBOL_ENUMERATOR && symbol->kind != SYMBOL_GENERIC_INTEGER &&
        !(symbol->kind == SYMBOL_VARIABLE && symbol->is_const))
        return false;
    for (int i = 0; i < node->count; i++)
        if (!may_be_constant(node->children[i]))
            return false;
    return true;
}

static void scan(struct checker *c, const struct node *node);

/* A generic type may itself be an array, and add axes, except in a kernel's parameter. */
static void scan_subscripts(struct checker *c, const struct node *node)
{
    const struct node *array = node;
    int count = 0;
    bool has_slice = false;
    for (; array->kind == NODE_SUBSCRIPT; array = array->children[0])
        for (int i = 1; i < array->count; i++, count++) {
            has_slice |= array->children[i]->kind == NODE_SLICE;
            scan(c, array->children[i]);
        }
    scan(c, array);
    const struct symbol *symbol = array->kind == NODE_NAME ? array->symbol : NULL;
    if (symbol && symbol->kind == SYMBOL_PARAM && symbol->is_view && !c->unevaluated &&
        (count < symbol->rank || (c->decl->is_kernel && !has_slice)))
        check_subscript_count(c, node, count, symbol->rank);
}

static void scan(struct checker *c, const struct node *node)
{
    if (!node)
        return;
    if (node->kind == NODE_SUBSCRIPT) {
        scan_subscripts(c, node);
        return;
    }
    if (node->kind == NODE_NAME && !node->symbol && !builtin_find(node->token->text).kind)
        fail_undeclared(c, node);
    if (node->kind == NODE_LOGICAL || node->kind == NODE_CONDITIONAL)
        c->may_be_dead |= node->children[0]->kind != NODE_LOGICAL && may_be_constant(node);
    bool is_measured = node->kind == NODE_SIZEOF || node->kind == NODE_ALIGNOF;
    c->unevaluated += is_measured;
    for (int i = 0; i < node->count; i++)
        scan(c, node->children[i]);
    c->unevaluated -= is_measured;
    if (node->kind == NODE_DECLARE) {
        scan(c, node->symbol->type);
        scan(c, node->symbol->value);
    } else if (node->kind == NODE_CALL) {
        if (check_callee(c, node) == c->decl && !c->may_be_dead && !c->unevaluated)
            fail_recursion(c, node->token->at, NULL);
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

static void probe_statement(struct checker *c, const struct node *node)
{
    if (!node || node->kind == NODE_BREAK || node->kind == NODE_CONTINUE)
        return;
    if (node->kind == NODE_BLOCK || node->kind == NODE_SEQUENCE) {
        probe_children(c, node, 0);
    } else if (node->kind == NODE_IF) {
        probe_if(c, node);
    } else if (node->kind == NODE_LOOP || node->kind == NODE_SWITCH || node->kind == NODE_CASE) {
        probe_with(c, try_expression, node->children[0]);
        c->may_be_dead |= node->kind != NODE_CASE && may_be_constant(node->children[0]);
        probe_children(c, node, 1);
    } else if (node->kind == NODE_RETURN && !c->function->result) {
        probe_with(c, try_expression, node->children[0]);
    } else {
        probe_with(c, try_statement, node);
    }
}

static void probe_function(struct checker *c)
{
    const struct decl *decl = c->decl;
    function_start(c);
    attempt_check(&(struct attempt){c, try_result});
    for (int views = 0; views < 2; views++)
        VEC_EACH (param, &decl->params)
            if ((*param)->is_view == views)
                attempt_check(&(struct attempt){c, try_param, .symbol = *param});
    probe_with(c, try_range, decl->range);
    probe_statement(c, decl->body);
}

void probe_generic(struct checker *c, const struct decl *decl)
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
