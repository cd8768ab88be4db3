/* A derivative repeats expressions, and must see each change of a variable. So changes that are
 * made inside an expression move to statements of their own, in the order of evaluation. */
#include "notation/derive.h"

static bool is_effect(const struct expr *x, const void *context)
{
    (void)context;
    return x->kind == EXPR_ASSIGN || (x->kind == EXPR_CALL && is_procedure(x->callee));
}

static bool has_effects(const struct expr *x)
{
    return find_part(x, is_effect, NULL);
}

static bool has_effects_from(const struct expr *x, int first_part)
{
    for (int i = first_part; i < part_count(x); i++)
        if (has_effects(part_at(x, i)))
            return true;
    return false;
}

/* Its value now. */
static const struct expr *held(struct notation *n, const struct expr *x, stmt_list *out)
{
    if (!x || x->kind == EXPR_CONSTANT)
        return x;
    n->at = x->at;
    struct variable *variable = make_variable(n, "held", make_zero(n, x->type)->type);
    add_stmt(n, out, (struct stmt){STMT_DECLARE, x->at, x, variable});
    return make_read(n, variable);
}

/* The same place, whatever changes later. */
static const struct expr *pinned(struct notation *n, const struct expr *x, stmt_list *out)
{
    if (x->kind != EXPR_SUBSCRIPT && x->kind != EXPR_MEMBER)
        return x->kind == EXPR_VARIABLE ? x : held(n, x, out);
    const struct expr **parts = NEW_ARRAY(n->arena, const struct expr *, (size_t)part_count(x));
    for (int i = 0; i < part_count(x); i++)
        parts[i] = (i ? held : pinned)(n, part_at(x, i), out);
    return with_parts(n, x, parts);
}

static bool is_place_part(const struct expr *x, int index)
{
    if (x->kind == EXPR_CALL)
        return x->callee->params[index]->type->kind == TYPE_VIEW;
    return !index &&
           (x->kind == EXPR_SUBSCRIPT || x->kind == EXPR_MEMBER || x->kind == EXPR_ASSIGN);
}

static const struct expr *calmed(struct notation *n, const struct expr *x, stmt_list *out);

static const struct expr *with_calm_parts(struct notation *n, const struct expr *x, stmt_list *out)
{
    if (!has_effects_from(x, 0))
        return x;
    const struct expr **parts = NEW_ARRAY(n->arena, const struct expr *, (size_t)part_count(x));
    for (int i = 0; i < part_count(x); i++) {
        parts[i] = calmed(n, part_at(x, i), out);
        if (has_effects_from(x, i + 1))
            parts[i] = (is_place_part(x, i) ? pinned : held)(n, parts[i], out);
    }
    return with_parts(n, x, parts);
}

static const struct expr *name_old_value(struct notation *n, const struct expr *x, void *place)
{
    (void)n;
    return x->kind == EXPR_OLD_VALUE ? place : x->kind == EXPR_ASSIGN ? x : NULL;
}

const struct expr *assigned_value(struct notation *n, const struct expr *assignment)
{
    return rewrite(n, assignment->operands[1], name_old_value, (void *)assignment->operands[0]);
}

static const struct expr *calm_assignment(struct notation *n, const struct expr *x, stmt_list *out)
{
    const struct expr *place = pinned(n, calmed(n, x->operands[0], out), out);
    const struct expr *result = x->gives_old ? held(n, place, out) : place;
    const struct expr *value =
        calmed(n, assigned_value(n, make_assignment(n, place, x->operands[1])), out);
    n->at = x->at;
    add_stmt(n, out, (struct stmt){STMT_EXPR, x->at, make_assignment(n, place, value)});
    return result;
}

static const struct expr *calm_choice(struct notation *n, const struct expr *x, stmt_list *out)
{
    struct stmt branch = {STMT_IF, x->at, calmed(n, x->operands[0], out)};
    struct variable *chosen = make_variable(n, "chosen", x->type);
    chosen->is_written = true;
    if (x->type->kind != TYPE_VOID)
        add_stmt(n, out, (struct stmt){STMT_DECLARE, x->at, .variable = chosen});
    for (int i = 1; i <= 2; i++) {
        stmt_list side = {0};
        const struct expr *value = calmed(n, x->operands[i], &side);
        if (value && x->type->kind != TYPE_VOID)
            value = make_assignment(n, make_read(n, chosen), value);
        if (value)
            add_stmt(n, &side, (struct stmt){STMT_EXPR, x->at, value});
        *(i == 1 ? &branch.body : &branch.otherwise) = make_block(n, &side);
    }
    add_stmt(n, out, branch);
    return x->type->kind == TYPE_VOID ? NULL : make_read(n, chosen);
}

/* What stands for `x` once its effects have been added to `out`; NULL if nothing need. */
static const struct expr *calmed(struct notation *n, const struct expr *x, stmt_list *out)
{
    if (!has_effects(x))
        return x;
    if (x->kind == EXPR_ASSIGN)
        return calm_assignment(n, x, out);
    if (x->kind == EXPR_CONDITIONAL && has_effects_from(x, 1))
        return calm_choice(n, x, out);
    x = with_calm_parts(n, x, out);
    if (!is_effect(x, NULL))
        return x;
    if (x->type->kind != TYPE_VOID)
        return held(n, x, out);
    add_stmt(n, out, (struct stmt){STMT_EXPR, x->at, x});
    return NULL;
}

/* Moves the loop's test to the start of its body, where a do-while skips it once. */
static void test_in_body(struct notation *n, struct stmt *loop, stmt_list *before)
{
    static const struct stmt leave = {STMT_BREAK};
    stmt_list test = {0}, body = {0};
    const struct expr *stops = make_op(
        n, OP_NOT, SCALAR_BOOL, (const struct expr *[]){calmed(n, loop->value, &test), 0, 0});
    add_stmt(n, &test, (struct stmt){STMT_IF, loop->at, stops, .body = &leave});
    struct variable *has_run = make_variable(n, "has_run", stops->type);
    has_run->is_written = true;
    const struct expr *flag = make_read(n, has_run), *yes = make_number(n, SCALAR_BOOL, 1);
    add_stmt(n, before,
             (struct stmt){STMT_DECLARE, loop->at, loop->tests_last ? NULL : yes, has_run});
    add_stmt(n, &body, (struct stmt){STMT_IF, loop->at, flag, .body = make_block(n, &test)});
    add_stmt(n, &body, (struct stmt){STMT_EXPR, loop->at, make_assignment(n, flag, yes)});
    add_stmt(n, &body, *loop->body);
    *loop = (struct stmt){STMT_LOOP, loop->at, .body = make_block(n, &body), .step = loop->step};
}

static void add_sequenced(struct notation *n, struct stmt stmt, stmt_list *out)
{
    n->at = stmt.at;
    stmt_list children = {0};
    for (int i = 0; i < stmt.child_count; i++)
        add_sequenced(n, *stmt.children[i], &children);
    stmt.children = children.items;
    stmt.child_count = children.count;
    stmt.body = sequenced(n, stmt.body);
    stmt.otherwise = sequenced(n, stmt.otherwise);
    stmt.step = sequenced(n, stmt.step);
    bool is_alone = stmt.kind == STMT_EXPR && !has_effects_from(stmt.value, 0);
    if (stmt.kind == STMT_LOOP && has_effects(stmt.value))
        test_in_body(n, &stmt, out);
    else if (!is_alone)
        stmt.value = calmed(n, stmt.value, out);
    if (is_alone || stmt.kind != STMT_EXPR)
        add_stmt(n, out, stmt);
}

const struct stmt *sequenced(struct notation *n, const struct stmt *stmt)
{
    stmt_list list = {0};
    if (stmt)
        add_sequenced(n, *stmt, &list);
    return !stmt ? NULL : stmt->kind == STMT_BLOCK ? list.items[0] : make_block(n, &list);
}
