/* Expressions on tiles. Each operation becomes one IR_TILE, and a tile that changes lives in a
 * numbered variable, so that no slot of an `if` or a loop holds one. */
#include "ir/lowering.h"

static struct ir_node *add_step(struct lowering *l, struct tile_step step, enum op op,
                                const struct type *type, struct ir_node *const *operands, int count)
{
    for (enum side side = ROWS; side < SIDES; side++)
        step.shape[side] = type_is_tile(type) ? (int)type->shape[side] : 1;
    struct ir_node like = {IR_TILE, type_element(type)->scalar, .op = op,
                           .may_fuse = l->b->may_fuse,
                           .tile = arena_copy(l->b->kernel->arena, &step, sizeof step)};
    return ir_add(l->b, &like, operands, count);
}

struct binding new_tile_variable(struct lowering *l)
{
    return (struct binding){.tile_variable = ++l->b->kernel->tile_variable_count};
}

void tile_assign(struct lowering *l, struct binding variable, const struct type *type,
                 struct ir_node *value)
{
    if (!value) {
        value = ir_integer(l->b, type->element->scalar, 0);
        value = add_step(l, (struct tile_step){TILE_SPREAD}, 0, type, &value, 1);
    }
    add_step(l, (struct tile_step){TILE_SET, .variable = variable.tile_variable}, 0, type, &value,
             1);
}

struct ir_node *tile_read(struct lowering *l, struct binding from, const struct type *type)
{
    if (from.value)
        return from.value;
    return add_step(l, (struct tile_step){TILE_GET, .variable = from.tile_variable}, 0, type, NULL,
                    0);
}

static struct ir_node *lower_operation(struct lowering *l, const struct expr *expr, enum tile_op op)
{
    struct ir_node *operands[MAX_OP_OPERANDS];
    for (int i = 0; i < expr->operand_count; i++)
        operands[i] = lower_scalar(l, expr->operands[i]);
    move_to(l, expr->at);
    return add_step(l, (struct tile_step){op, .side = (enum side)expr->index}, expr->op, expr->type,
                    operands, expr->operand_count);
}

static bool is_product(const struct expr *expr, const struct type *type)
{
    return expr->kind == EXPR_TILE && expr->tile_op == TILE_MATMUL && type_equal(expr->type, type);
}

/* A product starts from what it is added to. */
static struct ir_node *lower_map(struct lowering *l, const struct expr *expr)
{
    const struct expr *const *terms = expr->operands;
    if (expr->op != OP_ADD ||
        !(is_product(terms[0], expr->type) || is_product(terms[1], expr->type)))
        return lower_operation(l, expr, TILE_MAP);
    int product = is_product(terms[1], expr->type);
    struct ir_node *operands[3];
    for (int term = 0; term < 2; term++) {
        if (term != product)
            operands[2] = lower_scalar(l, terms[term]);
        for (int i = 0; i < 2 && term == product; i++)
            operands[i] = lower_scalar(l, terms[term]->operands[i]);
    }
    move_to(l, terms[product]->at);
    return add_step(l, (struct tile_step){TILE_MATMUL}, 0, expr->type, operands, 3);
}

static void require_shared_memory(struct lowering *l, const struct expr *expr, struct place place)
{
    enum ir_space space = place.storage->array->space;
    if (space != SPACE_GLOBAL && space != SPACE_LOCAL)
        fail_at(l->b->arena, l->b->at,
                "%s needs a buffer or @localmem, but this array is the work-item's own or a "
                "constant; pass it in a buffer",
                expr->tile_op == TILE_LOAD ? "tile_load" : "tile_store");
}

static struct ir_node *lower_access(struct lowering *l, const struct expr *expr)
{
    struct place place = lower_place(l, expr->operands[0]);
    const struct expr *value = expr->operands[1 + place.rank];
    const struct type *type = expr->tile_op == TILE_LOAD ? expr->type : value->type;
    struct tile_step step = {expr->tile_op, .array = place.storage->array};
    int count = TILE_STARTS + place.start_count;
    struct ir_node **operands = NEW_ARRAY(l->b->arena, struct ir_node *, (size_t)count);
    enum side unused = place.rank == 2 ? SIDES : type->shape[ROWS] > 1 ? COLUMNS : ROWS;
    for (int side = ROWS, axis = 0; side < SIDES; side++) {
        bool is_used = side != (int)unused;
        step.axes[side] = is_used ? place.axes[axis] : -1;
        operands[TILE_EXTENTS + side] = is_used ? place.extents[axis] : ir_long(l->b, 1);
        operands[TILE_CORNER + side] =
            is_used ? lower_scalar(l, expr->operands[++axis]) : ir_long(l->b, 0);
    }
    operands[TILE_IS_VALID] = place.is_valid;
    operands[TILE_VALUE] = lower_scalar(l, value);
    copy_values(operands + TILE_STARTS, place.starts, place.start_count);
    move_to(l, expr->at);
    require_shared_memory(l, expr, place);
    return add_step(l, step, 0, type, operands, count);
}

static struct ir_node *lower_choice(struct lowering *l, const struct expr *expr)
{
    struct binding result = new_tile_variable(l);
    ir_begin_if(l->b, lower_condition(l, expr->operands[0]));
    tile_assign(l, result, expr->type, lower_tile(l, expr->operands[1]));
    ir_begin_else(l->b, NULL, 0);
    tile_assign(l, result, expr->type, lower_tile(l, expr->operands[2]));
    ir_end_if(l->b, NULL);
    return tile_read(l, result, expr->type);
}

static struct ir_node *lower_assignment(struct lowering *l, const struct expr *expr)
{
    struct binding target = bound_to(l, expr->operands[0]->variable);
    struct ir_node *old = expr->gives_old ? tile_read(l, target, expr->type) : NULL;
    const struct binding *outer = l->old_value;
    l->old_value = &target;
    struct ir_node *value = lower_tile(l, expr->operands[1]);
    l->old_value = outer;
    move_to(l, expr->at);
    tile_assign(l, target, expr->type, value);
    return old ? old : value;
}

struct ir_node *lower_tile(struct lowering *l, const struct expr *expr)
{
    switch (expr->kind) {
    case EXPR_VARIABLE:
        move_to(l, expr->at);
        return tile_read(l, bound_to(l, expr->variable), expr->type);
    case EXPR_OLD_VALUE:
        return tile_read(l, *l->old_value, expr->type);
    case EXPR_OP:
        return lower_map(l, expr);
    case EXPR_CONDITIONAL:
        return lower_choice(l, expr);
    case EXPR_ASSIGN:
        return lower_assignment(l, expr);
    case EXPR_CALL:
        return lower_call(l, expr).value;
    default:
        return expr->tile_op == TILE_LOAD || expr->tile_op == TILE_STORE
                   ? lower_access(l, expr)
                   : lower_operation(l, expr, expr->tile_op);
    }
}
