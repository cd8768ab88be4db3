/* Expressions that name memory, and the checks on their subscripts. */
#include "ir/lowering.h"

/* One comparison that also refuses a negative `x`. */
static struct ir_node *compare_unsigned(struct ir_builder *b, enum op op, struct ir_node *x,
                                        struct ir_node *limit)
{
    struct ir_node *left = ir_convert(b, x, SCALAR_U64);
    return ir_binary(b, op, left, ir_convert(b, limit, SCALAR_U64));
}

static struct place lower_index(struct lowering *l, struct place place, struct site site, int axis,
                                const struct subscript *subscript)
{
    struct ir_node *values[] = {lower_scalar(l, subscript->start), place.extents[axis]};
    if (!l->call.is_inbounds) {
        move_to(l, subscript->at);
        struct ir_node *holds = compare_unsigned(l->b, OP_LT, values[0], values[1]);
        site.kind = SITE_INDEX;
        site.value_count = COUNT_OF(values);
        ir_check(l->b, site, holds, values);
        place.is_valid = ir_binary(l->b, OP_AND, place.is_valid, holds);
    }
    return place_at(l, place, axis, values[0]);
}

static struct place lower_slice(struct lowering *l, struct place place, struct site site, int axis,
                                const struct subscript *subscript, int64_t known_length)
{
    struct ir_builder *b = l->b;
    struct ir_node *extent = place.extents[axis];
    struct ir_node *start = subscript->start ? lower_scalar(l, subscript->start) : ir_long(b, 0);
    struct ir_node *stop = subscript->stop ? lower_scalar(l, subscript->stop) : extent;
    if (known_length != EXTENT_UNKNOWN)
        stop = ir_binary_with(b, OP_ADD, start, known_length);
    if (!l->call.is_inbounds && (subscript->start || subscript->stop)) {
        move_to(l, subscript->at);
        struct ir_node *is_ordered = compare_unsigned(b, OP_LE, start, stop);
        struct ir_node *holds =
            ir_binary(b, OP_AND, is_ordered, compare_unsigned(b, OP_LE, stop, extent));
        site.kind = SITE_SLICE;
        site.value_count = 3;
        ir_check(l->b, site, holds, (struct ir_node *[]){start, stop, extent});
        place.is_valid = ir_binary(b, OP_AND, place.is_valid, holds);
    }
    struct ir_node *length = known_length == EXTENT_UNKNOWN ? ir_binary(b, OP_SUB, stop, start)
                                                            : ir_long(b, known_length);
    return place_slice(l, place, axis, start, length);
}

static struct place lower_subscripts(struct lowering *l, const struct expr *expr)
{
    struct place place = lower_place(l, expr->operands[0]);
    struct site site = {.text = place.name ? place.name : "the array", .rank = place.rank};
    for (int open = 0; site.axis < site.rank; site.axis++) {
        const struct subscript *subscript = &expr->subscripts[site.axis];
        if (subscript->is_slice) {
            place = lower_slice(l, place, site, open, subscript, expr->type->shape[open]);
            open++;
        } else {
            place = lower_index(l, place, site, open, subscript);
        }
    }
    return place;
}

const struct variable *own_variable_of(const struct expr *expr)
{
    while (expr->kind == EXPR_MEMBER || expr->kind == EXPR_SUBSCRIPT)
        expr = expr->operands[0];
    const struct variable *variable = expr->kind == EXPR_VARIABLE ? expr->variable : NULL;
    return variable && variable->type->kind != TYPE_VIEW && !variable->is_local ? variable : NULL;
}

struct place lower_place(struct lowering *l, const struct expr *expr)
{
    switch (expr->kind) {
    case EXPR_VARIABLE:
        return bound_to(l, expr->variable).place;
    case EXPR_MEMBER:
        return place_member(l, lower_place(l, expr->operands[0]), expr->index);
    case EXPR_SUBSCRIPT:
        return lower_subscripts(l, expr);
    default:
        return lower_value(l, expr).place;
    }
}
