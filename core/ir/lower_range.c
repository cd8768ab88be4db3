/* A work-item's place in its range and in its group, and what it does together with that group. */
#include "ir/lowering.h"

static int rank_of(const struct ir_builder *b)
{
    return b->child ? b->child->rank : b->kernel->range_rank;
}

static struct ir_node *lo_of(struct ir_builder *b, int axis)
{
    return b->child ? b->child->los[axis] : ir_spell_out(b, b->kernel->lo_steps[axis]);
}

static struct ir_node *length_in(struct ir_builder *b, enum index_scope scope, int axis)
{
    int group_size = b->kernel->function->group_size[axis];
    if (scope == INDEX_LOCAL)
        return ir_long(b, group_size);
    struct ir_node *length =
        b->child ? b->child->lengths[axis] : ir_spell_out(b, b->kernel->length_steps[axis]);
    return scope == INDEX_GROUP ? ir_divide_up(b, length, ir_long(b, group_size)) : length;
}

static struct ir_node *coordinate_in(struct ir_builder *b, enum index_scope scope, int axis)
{
    if (scope == INDEX_LOCAL)
        return ir_local_coordinate(b, axis);
    if (b->child)
        return (scope == INDEX_GROUP ? b->child->blocks : b->child->coordinates)[axis];
    return scope == INDEX_GROUP ? ir_group_coordinate(b, axis) : ir_coordinate(b, axis);
}

/* The coordinate, counted from the start of its axis. */
static struct ir_node *offset_in(struct ir_builder *b, enum index_scope scope, int axis)
{
    struct ir_node *coordinate = coordinate_in(b, scope, axis);
    if (scope != INDEX_GLOBAL)
        return coordinate;
    return ir_binary(b, OP_SUB, coordinate, lo_of(b, axis));
}

static struct ir_node *is_in_range(struct ir_builder *b)
{
    const struct function *kernel = b->kernel->function;
    struct ir_node *holds = ir_bool(b, true);
    for (int axis = 0; axis < kernel->group_rank; axis++) {
        if (kernel->group_size[axis] == 1)
            continue;
        struct ir_node *offset = offset_in(b, INDEX_GLOBAL, axis);
        holds = ir_binary(b, OP_AND, holds,
                          ir_binary(b, OP_LT, offset, length_in(b, INDEX_GLOBAL, axis)));
    }
    return holds;
}

static struct ir_node *range_size(struct ir_builder *b)
{
    struct ir_node *size = ir_long(b, 1);
    for (int axis = 0; axis < rank_of(b); axis++)
        size = ir_binary(b, OP_MUL, size, length_in(b, INDEX_GLOBAL, axis));
    return size;
}

static struct ir_node *position_in(struct ir_builder *b, enum index_scope scope)
{
    if (rank_of(b) == 1)
        return coordinate_in(b, scope, 0);
    struct ir_node *position = ir_long(b, 0);
    for (int axis = 0; axis < rank_of(b); axis++) {
        coordinate_in(b, scope, axis); /* in order, so that the last axis is the latest atom */
        position = ir_binary(b, OP_MUL, position, length_in(b, scope, axis));
        position = ir_binary(b, OP_ADD, position, offset_in(b, scope, axis));
    }
    if (scope != INDEX_GLOBAL || !ir_is_grouped(b->kernel))
        return position;
    struct ir_node *is_real = is_in_range(b);
    return ir_select(b, is_real, position, range_size(b));
}

struct ir_node *lower_range_query(struct ir_builder *b, const struct expr *expr)
{
    switch (expr->kind) {
    case EXPR_POSITION:
        return position_in(b, expr->scope);
    case EXPR_COORDINATE:
        return coordinate_in(b, expr->scope, expr->index);
    case EXPR_RANGE:
        return length_in(b, expr->scope, expr->index);
    default:
        return is_in_range(b);
    }
}

/* An item that the group does not have is a fault, and stands for its first. */
static struct ir_node *checked_item(struct lowering *l, struct ir_node *item)
{
    struct ir_builder *b = l->b;
    struct ir_node *values[] = {item, ir_long(b, ir_group_items(b->kernel))};
    struct ir_node *exists =
        ir_binary_with(b, OP_LT, ir_convert(b, item, SCALAR_U64), ir_group_items(b->kernel));
    if (!l->call.is_inbounds)
        ir_check(b, (struct site){SITE_INDEX, .text = "the group", .value_count = COUNT_OF(values)},
                 exists, values);
    return ir_select(b, exists, item, ir_long(b, 0));
}

struct ir_node *lower_collective(struct lowering *l, const struct expr *expr)
{
    struct ir_node *x = lower_scalar(l, expr->operands[0]);
    struct ir_node *item = expr->operand_count > 1 ? lower_scalar(l, expr->operands[1]) : NULL;
    move_to(l, expr->at);
    if (item) {
        item = collective_table[expr->collective].is_subgroup
                   ? ir_binary_with(l->b, OP_AND, item, SUBGROUP_ITEMS - 1)
                   : checked_item(l, item);
        item = ir_convert(l->b, item, SCALAR_I32);
    }
    return ir_collective(l->b, expr->collective, x, item);
}

/* Equal comparisons become one node, so only a node of its own can say which test is to blame. */
struct ir_node *as_condition(struct lowering *l, struct ir_node *value, struct location at)
{
    struct ir_builder *b = l->b;
    if (!ir_is_grouped(b->kernel) || l->is_library || b->speculates)
        return value;
    move_to(l, at);
    return ir_add(b, &(struct ir_node){IR_CONDITION, SCALAR_BOOL, .index = (int)b->at.offset},
                  &value, 1);
}

struct ir_node *lower_condition(struct lowering *l, const struct expr *expr)
{
    return as_condition(l, lower_scalar(l, expr), expr->at);
}
