/* Makes the expressions of the checked tree. Scalars are folded as they are made; a constant struct
 * or array is evaluated to bytes only when they are asked for. */
#include "lang/checker.h"

#include <string.h>

enum {
    MAX_CONSTANT_MIB = 64
};

void expr_absorb(struct checker *c, struct checked_expr *whole, const struct expr *part)
{
    const struct checked_expr *facts = facts_of(part);
    whole->is_constant &= facts->is_constant;
    whole->has_effects |= facts->has_effects;
    whole->reads_state |= facts->reads_state;
    if (facts->depth >= whole->depth)
        whole->depth = facts->depth + 1;
    checker_note_depth(c, whole->expr.at, whole->depth + c->request->depth - c->entry_depth);
}

struct checked_expr *expr_new(struct checker *c, enum expr_kind kind, const struct type *type,
                              struct location at, const struct expr *const *operands, int count)
{
    struct checked_expr *made = NEW(c->arena, struct checked_expr);
    made->expr = (struct expr){.kind = kind, .type = type, .at = at, .operand_count = count};
    if (count)
        made->expr.operands = arena_copy(c->arena, operands, (size_t)count * sizeof *operands);
    made->is_constant = kind == EXPR_CONSTANT || kind == EXPR_MEMBER || kind == EXPR_SUBSCRIPT ||
                        kind == EXPR_AGGREGATE || (kind == EXPR_OP && count);
    made->has_effects = kind == EXPR_ASSIGN || kind == EXPR_CALL || kind == EXPR_ATOMIC ||
                        kind == EXPR_BARRIER || kind == EXPR_COLLECTIVE || kind == EXPR_PRINT ||
                        kind == EXPR_ASSERT || kind == EXPR_TILE;
    if (type_is_tile(type) && c->function && !is_dead(c))
        c->function->uses_tiles = true;
    made->reads_state = kind == EXPR_POSITION || kind == EXPR_COORDINATE || kind == EXPR_RANGE ||
                        kind == EXPR_IN_RANGE ||
                        (kind == EXPR_SUBSCRIPT && operands[0]->type->kind == TYPE_VIEW);
    for (int i = 0; i < count; i++)
        expr_absorb(c, made, operands[i]);
    return made;
}

struct checked_expr *expr_constant(struct checker *c, struct location at, struct constant value)
{
    struct checked_expr *made = expr_new(c, EXPR_CONSTANT, type_scalar(value.type), at, NULL, 0);
    made->expr.constant = value;
    return made;
}

const struct expr *expr_long(struct checker *c, struct location at, int64_t value)
{
    return &expr_constant(c, at, constant_integer(SCALAR_I64, value))->expr;
}

const struct expr *expr_variable(struct checker *c, struct location at,
                                 const struct variable *variable)
{
    struct checked_expr *made = expr_new(c, EXPR_VARIABLE, variable->type, at, NULL, 0);
    made->expr.variable = variable;
    made->is_constant = variable->data;
    return &expr_fold(c, made)->expr;
}

const struct expr *expr_member(struct checker *c, struct location at, const struct expr *whole,
                               int index)
{
    const struct type *type = whole->type->members[index].type;
    struct checked_expr *made = expr_new(c, EXPR_MEMBER, type, at, &whole, 1);
    made->expr.index = index;
    return &expr_fold(c, made)->expr;
}

struct checked_expr *expr_op(struct checker *c, struct location at, enum op op, enum scalar result,
                             const struct expr *const *operands, int count)
{
    const struct type *type = type_scalar(result);
    int64_t tile_shape[2];
    if (joint_tile_shape(c, at, operands, count, tile_shape))
        type = type_tile(c->arena, result, tile_shape);
    for (int i = 0; i < count; i++) {
        const struct type *shape = operands[i]->type;
        if (type_has_axes(shape))
            type = check_array_type(c, at, type_scalar(result), shape->rank, shape->shape);
    }
    struct checked_expr *made = expr_new(c, EXPR_OP, type, at, operands, count);
    made->expr.op = op;
    if (!made->is_constant || type->kind != TYPE_SCALAR)
        return made;
    struct constant values[MAX_OP_OPERANDS] = {0};
    for (int i = 0; i < count; i++)
        values[i] = operands[i]->constant;
    return expr_constant(c, at, op_evaluate(op, result, values));
}

static char *new_bytes(struct checker *c, struct location at, int64_t size)
{
    c->request->constant_bytes += size;
    if (c->request->constant_bytes > (int64_t)MAX_CONSTANT_MIB << 20)
        fail_at(c->arena, at,
                "constants take more than %d MiB to work out; pass large tables in buffers",
                MAX_CONSTANT_MIB);
    return NEW_ARRAY(c->arena, char, (size_t)size);
}

/* The bytes of a value, or of a view's elements from `axis` on, with no gaps. */
static int64_t dense_size(const struct type *type, int axis)
{
    int64_t size = type_element(type)->size;
    for (; type_has_axes(type) && axis < type->rank; axis++)
        size *= type->shape[axis];
    return size;
}

static const char *evaluate(struct checker *c, const struct expr *expr);

static int64_t bound(const struct expr *given, int64_t otherwise)
{
    return given ? (int64_t)given->constant.bits : otherwise;
}

/* Copies what the subscripts from `axis` on pick out of `from`; gives the end of the copy. */
static char *gather(const struct expr *expr, int axis, const char *from, char *to)
{
    const struct type *array = expr->operands[0]->type;
    if (axis == array->rank)
        return (char *)memcpy(to, from, (size_t)array->element->size) + array->element->size;
    const struct subscript *subscript = &expr->subscripts[axis];
    int64_t start = bound(subscript->start, 0);
    int64_t stop = subscript->is_slice ? bound(subscript->stop, array->shape[axis]) : start + 1;
    for (int64_t i = start; i < stop; i++)
        to = gather(expr, axis + 1, from + i * dense_size(array, axis + 1), to);
    return to;
}

static void evaluate_op(struct checker *c, const struct expr *expr, char *out)
{
    const struct type *element = expr->type->element;
    const char *operands[MAX_OP_OPERANDS];
    for (int i = 0; i < expr->operand_count; i++)
        operands[i] = evaluate(c, expr->operands[i]);
    for (int64_t offset = 0; offset < expr->type->size; offset += element->size) {
        struct constant values[MAX_OP_OPERANDS] = {0};
        for (int i = 0; i < expr->operand_count; i++) {
            const struct type *type = expr->operands[i]->type;
            values[i] = constant_load(type_element(type)->scalar, operands[i]);
            operands[i] += type_has_axes(type) ? type->element->size : 0;
        }
        constant_store(op_evaluate(expr->op, element->scalar, values), out + offset);
    }
}

static const char *evaluate(struct checker *c, const struct expr *expr)
{
    if (expr->kind == EXPR_CONSTANT)
        return (const char *)&expr->constant.bits;
    if (expr->kind == EXPR_VARIABLE)
        return expr->variable->data;
    if (expr->kind == EXPR_MEMBER)
        return evaluate(c, expr->operands[0]) +
               expr->operands[0]->type->members[expr->index].offset;
    char *out = new_bytes(c, expr->at, dense_size(expr->type, 0));
    if (expr->kind == EXPR_SUBSCRIPT)
        gather(expr, 0, evaluate(c, expr->operands[0]), out);
    else if (expr->kind == EXPR_OP)
        evaluate_op(c, expr, out);
    else
        for (int i = 0; i < expr->operand_count; i++)
            memcpy(out + expr->offsets[i], evaluate(c, expr->operands[i]),
                   (size_t)dense_size(expr->operands[i]->type, 0));
    return out;
}

struct checked_expr *expr_fold(struct checker *c, struct checked_expr *made)
{
    const struct expr *expr = &made->expr;
    if (!made->is_constant || expr->type->kind != TYPE_SCALAR)
        return made;
    return expr_constant(c, expr->at, constant_load(expr->type->scalar, evaluate(c, expr)));
}

const void *expr_bytes(struct checker *c, const struct expr *expr, const struct type *type)
{
    const char *bytes = evaluate(c, expr);
    if (expr->type->kind != TYPE_SCALAR || type->kind == TYPE_SCALAR)
        return bytes;
    char *filled = new_bytes(c, expr->at, type->size);
    for (int64_t offset = 0; offset < type->size; offset += expr->type->size)
        memcpy(filled + offset, bytes, (size_t)expr->type->size);
    return filled;
}
