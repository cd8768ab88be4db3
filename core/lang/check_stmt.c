/* Checks statements, and follows whether each can be reached. An `if` on a constant drops its dead
 * branch unchecked. Other unreachable code is checked for its types, and then dropped. */
#include "lang/checker.h"

#include <inttypes.h>

struct stmt *stmt_add(struct checker *c, stmt_list *out, enum stmt_kind kind, struct location at)
{
    struct stmt *stmt = NEW(c->arena, struct stmt);
    *stmt = (struct stmt){.kind = kind, .at = at};
    VEC_PUSH(c->arena, out, stmt);
    return stmt;
}

static const struct stmt *block_of(struct checker *c, const struct node *node,
                                   const stmt_list *list)
{
    struct stmt *block = NEW(c->arena, struct stmt);
    *block = (struct stmt){STMT_BLOCK, node->token->at, .children = list->items,
                           .child_count = list->count};
    return block;
}

static void check_sequence(struct checker *c, const struct node *node, stmt_list *out)
{
    for (int i = 0; i < node->count; i++)
        check_statement(c, node->children[i], out);
}

const struct stmt *check_block(struct checker *c, const struct node *node)
{
    stmt_list list = {0};
    if (node->kind == NODE_BLOCK)
        check_sequence(c, node, &list);
    else
        check_statement(c, node, &list);
    return block_of(c, node, &list);
}

static void add_block(struct checker *c, const struct node *node, stmt_list *out)
{
    const struct stmt *block = check_block(c, node);
    VEC_PUSH(c->arena, out, block);
}

static void check_discard(struct checker *c, const struct node *node, stmt_list *out)
{
    const struct node *operand = node->children[0];
    while (operand->kind == NODE_CAST && operand->children[0]->kind == NODE_TYPE_VOID)
        operand = operand->children[1];
    const struct expr *value = check_expr(c, operand);
    if (facts_of(value)->has_effects || facts_of(value)->reads_state)
        stmt_add(c, out, STMT_EXPR, node->token->at)->value = value;
}

static void check_if(struct checker *c, const struct node *node, stmt_list *out)
{
    const struct expr *condition = check_condition(c, node->children[0]);
    if (condition->kind == EXPR_CONSTANT) {
        const struct node *live = node->children[condition->constant.bits ? 1 : 2];
        if (live)
            check_statement(c, live, out);
        return;
    }
    bool was_unreachable = c->is_unreachable;
    struct stmt *stmt = stmt_add(c, out, STMT_IF, node->token->at);
    stmt->value = condition;
    stmt->body = check_block(c, node->children[1]);
    bool body_leaves = c->is_unreachable;
    c->is_unreachable = was_unreachable;
    if (node->children[2])
        stmt->otherwise = check_block(c, node->children[2]);
    c->is_unreachable &= body_leaves;
}

static void check_loop(struct checker *c, const struct node *node, stmt_list *out)
{
    bool was_unreachable = c->is_unreachable;
    const struct expr *condition = node->children[0] ? check_condition(c, node->children[0]) : NULL;
    bool is_constant = !condition || condition->kind == EXPR_CONSTANT;
    bool is_endless = is_constant && (!condition || condition->constant.bits);
    struct stmt *stmt = stmt_add(c, out, STMT_LOOP, node->token->at);
    stmt->value = is_endless ? NULL : condition;
    stmt->tests_last = node->tests_last && !is_endless;
    stmt->unroll = node->unroll;

    struct jump_target target = {c->target, .is_loop = true};
    c->is_unreachable |= is_constant && !is_endless && !node->tests_last;
    stmt->step = node->children[1] ? check_block(c, node->children[1]) : NULL;
    c->target = &target;
    stmt->body = check_block(c, node->children[2]);
    c->target = target.outer;
    bool is_tested =
        node->tests_last ? !c->is_unreachable || target.is_continued : !was_unreachable;
    c->is_unreachable = !target.is_broken && (is_endless || !is_tested);
}

/* A switch, as far as it has been checked. */
struct cases {
    const struct expr *value;
    stmt_list list;
    struct stmt *open; /* the case that statements now join; NULL before the first */
    VEC(struct constant) labels;
    stmt_list body;
    VEC(struct binding *) views; /* declared since the last label */
    struct map seen;
    bool is_unreachable, has_default, has_matched;
};

static void close_case(struct checker *c, const struct node *node, struct cases *cases)
{
    if (cases->open) {
        cases->open->labels = cases->labels.items;
        cases->open->label_count = cases->labels.count;
        cases->open->body = block_of(c, node, &cases->body);
    }
    cases->open = NULL;
    cases->labels = (__typeof__(cases->labels)){0};
    cases->body = (stmt_list){0};
}

/* Gives whether the switch can jump to the label. */
static bool add_label(struct checker *c, const struct node *node, struct cases *cases)
{
    if (!node->children[0]) {
        if (cases->has_default)
            FAIL(c, node, "duplicate 'default' in this switch");
        cases->has_default = cases->open->is_default = true;
        return !cases->has_matched;
    }
    struct constant label = check_integer_constant(c, node->children[0], "a case label");
    label = constant_convert(label, cases->value->type->scalar);
    if (map_get(&cases->seen, &label.bits, sizeof label.bits))
        FAIL(c, node->children[0], "duplicate case %" PRId64 " in this switch",
             (int64_t)label.bits);
    map_put(c->arena, &cases->seen, &label.bits, sizeof label.bits, cases);
    VEC_PUSH(c->arena, &cases->labels, label);
    if (cases->value->kind != EXPR_CONSTANT)
        return true;
    cases->has_matched |= cases->value->constant.bits == label.bits;
    return cases->value->constant.bits == label.bits;
}

static void check_label(struct checker *c, const struct node *node, struct cases *cases)
{
    if (cases->body.count)
        close_case(c, node, cases);
    if (!cases->open)
        cases->open = stmt_add(c, &cases->list, STMT_CASE, node->token->at);
    for (; cases->views.count; cases->views.count--)
        cases->views.items[cases->views.count - 1]->variable = NULL;
    if (add_label(c, node, cases))
        c->is_unreachable = cases->is_unreachable;
}

/* A jump to a later case may pass over a declaration. So one that is never reached moves in front
 * of the switch, and a view ends at the next label. */
static void check_case_item(struct checker *c, const struct node *node, struct cases *cases,
                            stmt_list *before)
{
    bool is_skipped = c->is_unreachable;
    bool declares = node->kind == NODE_SEQUENCE || node->kind == NODE_UNPACK;
    if (!cases->open && !declares)
        FAIL(c, node, "this never runs: a switch starts with 'case' or 'default'");
    check_statement(c, node, &cases->body);
    for (int i = 0; declares && i < node->count; i++) {
        const struct node *child = node->children[i];
        struct binding *binding =
            child->kind == NODE_DECLARE ? binding_slot(c, child->symbol) : NULL;
        if (!binding || !binding->variable || binding->variable->data)
            continue;
        if (child->symbol->is_view) {
            VEC_PUSH(c->arena, &cases->views, binding);
            continue;
        }
        binding->variable->is_written = true;
        if (is_skipped) {
            struct stmt *moved = stmt_add(c, before, STMT_DECLARE, child->token->at);
            moved->variable = binding->variable;
            moved->is_undefined = binding->variable->is_local;
        }
    }
}

static void check_switch(struct checker *c, const struct node *node, stmt_list *out)
{
    const struct expr *value = check_integer(c, node->children[0], "a switch's value");
    struct cases cases = {convert_to(c, value, scalar_promoted(value->type->scalar)),
                          .is_unreachable = c->is_unreachable};
    struct jump_target target = {c->target};
    c->target = &target;
    c->is_unreachable = true;
    for (int i = 1; i < node->count; i++) {
        if (node->children[i]->kind == NODE_CASE)
            check_label(c, node->children[i], &cases);
        else
            check_case_item(c, node->children[i], &cases, out);
    }
    close_case(c, node, &cases);
    c->target = target.outer;
    if (target.is_broken || !(cases.has_default || cases.has_matched))
        c->is_unreachable = cases.is_unreachable;
    struct stmt *stmt = stmt_add(c, out, STMT_SWITCH, node->token->at);
    stmt->value = cases.value;
    stmt->children = cases.list.items;
    stmt->child_count = cases.list.count;
}

static void check_jump(struct checker *c, const struct node *node, stmt_list *out)
{
    bool breaks = node->kind == NODE_BREAK;
    struct jump_target *target = c->target;
    while (!breaks && !target->is_loop)
        target = target->outer;
    *(breaks ? &target->is_broken : &target->is_continued) |= !c->is_unreachable;
    stmt_add(c, out, breaks ? STMT_BREAK : STMT_CONTINUE, node->token->at);
    c->is_unreachable = true;
}

void fail_void_return(struct checker *c, const struct node *node)
{
    FAIL(c, node, "'%s' is void, and cannot return a value; %s", c->function->name,
         c->decl->is_kernel ? "a kernel stores its results in a buffer"
                            : "declare its result's type");
}

static void check_return(struct checker *c, const struct node *node, stmt_list *out)
{
    const struct function *function = c->function;
    const struct expr *value = node->children[0] ? check_expr(c, node->children[0]) : NULL;
    if (function->result->kind != TYPE_VOID) {
        if (!value)
            FAIL(c, node, "'%s' must return a value of type %s", function->name,
                 type_text(c, function->result));
        value = convert_implicitly(c, value, function->result);
    } else if (value) {
        if (value->type->kind != TYPE_VOID)
            fail_void_return(c, node);
        stmt_add(c, out, STMT_EXPR, node->token->at)->value = value;
        value = NULL;
    }
    stmt_add(c, out, STMT_RETURN, node->token->at)->value = value;
    c->is_unreachable = true;
}

static void check_static_assert(struct checker *c, const struct node *node, stmt_list *out)
{
    (void)out;
    const struct expr *condition = check_condition(c, node->children[0]);
    if (condition->kind != EXPR_CONSTANT)
        FAIL(c, node->children[0],
             "static_assert needs a constant; write '@assert' to test as the kernel runs");
    if (!condition->constant.bits)
        FAIL(c, node, "%s%s",
             c->decl && c->decl->symbol->is_library ? "" : "static assertion failed: ", node->text);
}

static void check_declare(struct checker *c, const struct node *node, stmt_list *out)
{
    check_declaration(c, node->symbol, out);
}

void check_statement(struct checker *c, const struct node *node, stmt_list *out)
{
    static void (*const rules[])(struct checker *, const struct node *, stmt_list *) = {
        [NODE_BLOCK] = add_block,       [NODE_SEQUENCE] = check_sequence,
        [NODE_DECLARE] = check_declare, [NODE_UNPACK] = check_unpacking,
        [NODE_DISCARD] = check_discard, [NODE_IF] = check_if,
        [NODE_LOOP] = check_loop,       [NODE_SWITCH] = check_switch,
        [NODE_BREAK] = check_jump,      [NODE_CONTINUE] = check_jump,
        [NODE_RETURN] = check_return,   [NODE_STATIC_ASSERT] = check_static_assert,
        [NODE_LAUNCH] = check_launch,
    };
    stmt_list dropped = {0};
    checker_enter(c, node->token->at, COST_NODE);
    rules[node->kind](c, node, c->is_unreachable ? &dropped : out);
    checker_leave(c, COST_NODE);
}
