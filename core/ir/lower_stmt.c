/* Statements. `break`, `continue` and `return` set a flag; what follows a statement that may have
 * jumped runs under a test of the flags, or in a loop's own body, after an exit. */
#include "ir/lowering.h"

#define JUMP_SET(jump) (1U << (jump))

enum {
    MAX_BRANCH_DEPTH = 2048,
    /* Loops cannot be printed without braces, which some backends' compilers limit. */
    MAX_LOOP_DEPTH = 64
};

static const unsigned leaving_jumps = JUMP_SET(JUMP_BREAK) | JUMP_SET(JUMP_RETURN);

const struct ir_array *new_flag(struct lowering *l, const char *name)
{
    const struct ir_array *flag = ir_variable(l->b, name, SCALAR_BOOL);
    ir_set(l->b, flag, ir_bool(l->b, false));
    return flag;
}

static struct ir_node *has_jumped(struct lowering *l, unsigned jumps)
{
    struct ir_node *any = ir_bool(l->b, false);
    for (int jump = 0; jump < JUMP_COUNT; jump++)
        if (jumps & JUMP_SET(jump))
            any = ir_binary(l->b, OP_OR, any, ir_get(l->b, l->call.flags[jump]));
    return any;
}

/* In a loop's own body, turns the jumps that leave it into an exit. Gives those that remain. */
static unsigned take_exits(struct lowering *l, unsigned jumps)
{
    if (l->b->block != l->call.loop_body || !(jumps & leaving_jumps))
        return jumps;
    ir_exit(l->b, has_jumped(l, jumps & leaving_jumps), NULL);
    return jumps & ~leaving_jumps;
}

static unsigned lower_block(struct lowering *l, const struct stmt *block)
{
    unsigned all_jumps = 0, pending = 0;
    int guards = 0;
    for (int i = 0; i < block->child_count; i++) {
        if (pending) {
            bool is_in_case = l->b->block == l->call.case_body;
            ir_begin_if(l->b, ir_unary(l->b, OP_NOT, has_jumped(l, pending)));
            l->call.case_body = is_in_case ? l->b->block : l->call.case_body;
            guards++;
        }
        unsigned jumps = lower_statement(l, block->children[i]);
        all_jumps |= jumps;
        pending = take_exits(l, jumps);
    }
    for (; guards > 0; guards--) {
        bool is_in_case = l->b->block == l->call.case_body;
        ir_end_then(l->b);
        l->call.case_body = is_in_case ? l->b->block : l->call.case_body;
    }
    return all_jumps;
}

/* A later case may see a tile whose declaration was jumped over. So it is made, as zeros, before
 * the switch, and bound to that declaration. */
static void make_case_tiles(struct lowering *l, const struct stmt *stmt)
{
    for (int i = 0; stmt->kind == STMT_BLOCK && i < stmt->child_count; i++)
        make_case_tiles(l, stmt->children[i]);
    if (stmt->kind != STMT_DECLARE || !type_is_tile(stmt->variable->type))
        return;
    struct binding made = new_tile_variable(l);
    tile_assign(l, made, stmt->variable->type, NULL);
    map_put(l->b->arena, &l->bindings, &stmt, sizeof stmt,
            arena_copy(l->b->arena, &made, sizeof made));
}

static void declare_case_tile(struct lowering *l, const struct stmt *stmt, struct binding made)
{
    tile_assign(l, made, stmt->variable->type, stmt->value ? lower_tile(l, stmt->value) : NULL);
    bind_to(l, stmt->variable, made);
}

static void lower_declaration(struct lowering *l, const struct stmt *stmt)
{
    const struct variable *variable = stmt->variable;
    const struct binding *case_tile = map_get(&l->bindings, &stmt, sizeof stmt);
    if (variable->data)
        return;
    if (case_tile)
        declare_case_tile(l, stmt, *case_tile);
    else if (variable->type->kind == TYPE_VIEW)
        bind_to(l, variable, (struct binding){.place = lower_place(l, stmt->value)});
    else if (variable->is_local)
        bind_to(l, variable,
                (struct binding){.place = place_local(l, variable->name, variable->type)});
    else if (stmt->is_undefined && !type_is_tile(variable->type))
        bind_to(l, variable,
                (struct binding){.place = place_private(l, variable->name, variable->type)});
    else
        bind_initialised(l, variable,
                         stmt->value ? lower_value(l, stmt->value) : (struct binding){0});
}

static unsigned lower_if(struct lowering *l, const struct stmt *stmt)
{
    ir_begin_if(l->b, lower_condition(l, stmt->value));
    unsigned jumps = lower_statement(l, stmt->body);
    ir_begin_else(l->b, NULL, 0);
    jumps |= stmt->otherwise ? lower_statement(l, stmt->otherwise) : 0;
    ir_end_if(l->b, NULL);
    return jumps;
}

static bool is_logical_and(const struct expr *expr)
{
    return expr->kind == EXPR_CONDITIONAL && expr->operands[2]->kind == EXPR_CONSTANT &&
           expr->operands[2]->constant.bits == 0;
}

/* Each side of && gets an exit of its own, so that `k < n && ...` is seen to count. */
static void exit_unless(struct lowering *l, const struct expr *condition)
{
    if (condition && is_logical_and(condition)) {
        exit_unless(l, condition->operands[0]);
        exit_unless(l, condition->operands[1]);
    } else if (condition) {
        ir_exit(l->b, ir_unary(l->b, OP_NOT, lower_condition(l, condition)), NULL);
    }
}

static unsigned lower_loop(struct lowering *l, const struct stmt *stmt)
{
    struct activation outer = l->call;
    if (++l->loop_depth > MAX_LOOP_DEPTH)
        fail_at(l->b->arena, stmt->at,
                "loops are nested more than %d deep here, counting those around each call",
                MAX_LOOP_DEPTH);
    ir_begin_loop(l->b, NULL, 0, NULL)->wants_unroll = stmt->unroll;
    exit_unless(l, stmt->tests_last ? NULL : stmt->value);
    l->call.loop_body = l->b->block;
    l->call.flags[JUMP_BREAK] = new_flag(l, "broke");
    l->call.flags[JUMP_CONTINUE] = new_flag(l, "continued");
    unsigned jumps = lower_statement(l, stmt->body);
    take_exits(l, jumps);
    if (stmt->step)
        lower_statement(l, stmt->step);
    exit_unless(l, stmt->tests_last ? stmt->value : NULL);
    ir_end_loop(l->b, NULL);
    l->loop_depth--;
    l->call = outer;
    return jumps & JUMP_SET(JUMP_RETURN);
}

static struct ir_node *has_label(struct lowering *l, const struct stmt *arm, struct ir_node *value)
{
    struct ir_node *matches = ir_bool(l->b, false);
    for (int i = 0; i < arm->label_count; i++) {
        struct ir_node *label = ir_constant(l->b, arm->labels[i], 1);
        matches = ir_binary(l->b, OP_OR, matches, ir_binary(l->b, OP_EQ, value, label));
    }
    return matches;
}

static struct ir_node *starts_at(struct lowering *l, const struct stmt *stmt,
                                 const struct stmt *arm, struct ir_node *value)
{
    if (!arm->is_default)
        return has_label(l, arm, value);
    struct ir_node *elsewhere = ir_bool(l->b, false);
    for (int i = 0; i < stmt->child_count; i++)
        if (stmt->children[i] != arm)
            elsewhere = ir_binary(l->b, OP_OR, elsewhere, has_label(l, stmt->children[i], value));
    return ir_unary(l->b, OP_NOT, elsewhere);
}

static bool ends_in_jump(const struct stmt *stmt)
{
    if (!stmt)
        return false;
    if (stmt->kind == STMT_BLOCK)
        return stmt->child_count > 0 && ends_in_jump(stmt->children[stmt->child_count - 1]);
    if (stmt->kind == STMT_IF)
        return ends_in_jump(stmt->body) && ends_in_jump(stmt->otherwise);
    return stmt->kind == STMT_BREAK || stmt->kind == STMT_CONTINUE || stmt->kind == STMT_RETURN;
}

static unsigned lower_switch(struct lowering *l, const struct stmt *stmt)
{
    struct ir_builder *b = l->b;
    struct ir_node *value = lower_scalar(l, stmt->value), *falls = ir_bool(b, false);
    for (int i = 0; i + 1 < stmt->child_count; i++)
        if (stmt->children[i]->body)
            make_case_tiles(l, stmt->children[i]->body);
    struct activation outer = l->call;
    l->call.loop_body = NULL;
    l->call.flags[JUMP_BREAK] = new_flag(l, "broke");
    l->call.switch_block = b->block;
    unsigned all_jumps = 0;
    for (int i = 0; i < stmt->child_count; i++) {
        const struct stmt *arm = stmt->children[i];
        struct ir_node *starts = as_condition(l, starts_at(l, stmt, arm, value), stmt->value->at);
        ir_begin_if(b, ir_binary(b, OP_OR, falls, starts));
        l->call.case_body = b->block;
        unsigned jumps = arm->body ? lower_statement(l, arm->body) : 0;
        all_jumps |= jumps;
        falls =
            ends_in_jump(arm->body) ? ir_bool(b, false) : ir_unary(b, OP_NOT, has_jumped(l, jumps));
        ir_begin_else(b, &falls, 1);
        falls = ir_bool(b, false);
        ir_end_if(b, &falls);
    }
    l->call = outer;
    return all_jumps & ~JUMP_SET(JUMP_BREAK);
}

/* An array, struct or tile that is returned under no condition is handed over where it lies. */
static void lower_result(struct lowering *l, const struct expr *expr)
{
    bool hands_over = l->b->block == l->call.body && expr->type->kind != TYPE_SCALAR;
    const struct variable *own = expr->kind == EXPR_VARIABLE ? own_variable_of(expr) : NULL;
    own = type_is_tile(expr->type) ? NULL : own;
    struct binding value = hands_over && own && own->is_written
                               ? (struct binding){.place = lower_place(l, expr), .is_spare = true}
                               : lower_value(l, expr);
    if (hands_over)
        l->call.result = value;
    else if (l->call.result.tile_variable)
        tile_assign(l, l->call.result, expr->type, value.value);
    else if (l->call.result.place.storage)
        place_assign(l, l->call.result.place, value);
}

static unsigned lower_jump(struct lowering *l, enum jump jump, const struct expr *result)
{
    if (result)
        lower_result(l, result);
    ir_set(l->b, l->call.flags[jump], ir_bool(l->b, true));
    return JUMP_SET(jump);
}

unsigned lower_statement(struct lowering *l, const struct stmt *stmt)
{
    move_to(l, stmt->at);
    if (l->b->block->depth > MAX_BRANCH_DEPTH)
        fail_at(l->b->arena, stmt->at,
                "this is nested in more than %d conditions, counting each earlier 'else if', "
                "'return' and 'continue'; use a switch or a table, or split the function",
                MAX_BRANCH_DEPTH);
    switch (stmt->kind) {
    case STMT_BLOCK:
        return lower_block(l, stmt);
    case STMT_IF:
        return lower_if(l, stmt);
    case STMT_LOOP:
        return lower_loop(l, stmt);
    case STMT_SWITCH:
        return lower_switch(l, stmt);
    case STMT_BREAK:
        return lower_jump(l, JUMP_BREAK, NULL);
    case STMT_CONTINUE:
        return lower_jump(l, JUMP_CONTINUE, NULL);
    case STMT_RETURN:
        return lower_jump(l, JUMP_RETURN, stmt->value);
    case STMT_LAUNCH:
        lower_launch(l, stmt->launch);
        return 0;
    case STMT_DECLARE:
        lower_declaration(l, stmt);
        return 0;
    default:
        lower_value(l, stmt->value);
        return 0;
    }
}
