/* Expressions. A scalar becomes a value; a struct or an array becomes a private temporary. */
#include "ir/lowering.h"

void move_to(struct lowering *l, struct location at)
{
    if (!l->call.keeps_location && at.source)
        l->b->at = at;
}

static struct binding scalar(struct ir_node *value)
{
    return (struct binding){value};
}

static bool is_scalar(const struct type *type)
{
    return type->kind == TYPE_SCALAR;
}

struct binding read_place(struct lowering *l, struct place place, const struct type *type)
{
    if (is_scalar(type))
        return scalar(place_load(l, place));
    struct binding original = {.place = place};
    if (place_is_immutable(place))
        return original;
    struct place copy = place_private(l, NULL, type);
    place_assign(l, copy, original);
    return (struct binding){.place = copy, .is_spare = true};
}

static struct binding lower_read(struct lowering *l, const struct expr *expr)
{
    if (expr->kind == EXPR_VARIABLE && bound_to(l, expr->variable).value)
        return bound_to(l, expr->variable);
    struct place place = lower_place(l, expr);
    move_to(l, expr->at);
    const struct variable *owner = own_variable_of(expr);
    if (!is_scalar(expr->type) && owner && !owner->is_written)
        return (struct binding){.place = place};
    return read_place(l, place, expr->type);
}

static struct ir_node *apply(struct lowering *l, enum op op, enum scalar type,
                             const struct binding *operands)
{
    struct ir_node **values = NEW_ARRAY(l->b->arena, struct ir_node *, MAX_OP_OPERANDS);
    for (int i = 0; i < op_arity(op); i++)
        values[i] = operands[i].value ? operands[i].value : place_load(l, operands[i].place);
    bool divides =
        (op == OP_DIV || op == OP_REM || op == OP_MOD) && scalar_in(type, SCALARS_INTEGER);
    if (divides && checks_everything(l))
        ir_check(l->b, (struct site){SITE_DIVISION}, ir_binary_with(l->b, OP_NE, values[1], 0),
                 NULL);
    return ir_op(l->b, op, type, values);
}

static struct binding lower_op(struct lowering *l, const struct expr *expr)
{
    struct binding *operands = NEW_ARRAY(l->b->arena, struct binding, (size_t)expr->operand_count);
    for (int i = 0; i < expr->operand_count; i++)
        operands[i] = lower_value(l, expr->operands[i]);
    move_to(l, expr->at);
    if (is_scalar(expr->type))
        return scalar(apply(l, expr->op, expr->type->scalar, operands));
    struct place result = place_private(l, NULL, expr->type), element = result;
    place_begin_elements(l, &element, operands, expr->operand_count);
    place_store(l, element, apply(l, expr->op, element.element->scalar, operands));
    place_end_elements(l, result.rank);
    return (struct binding){.place = result, .is_spare = true};
}

static struct binding lower_conditional(struct lowering *l, const struct expr *expr)
{
    struct binding result = {0};
    if (!is_scalar(expr->type) && expr->type->kind != TYPE_VOID)
        result.place = place_private(l, NULL, expr->type);
    ir_begin_if(l->b, lower_condition(l, expr->operands[0]));
    for (int side = 1; side <= 2; side++) {
        struct binding value = lower_value(l, expr->operands[side]);
        if (result.place.storage)
            place_assign(l, result.place, value);
        result.value = value.value;
        if (side == 1)
            ir_begin_else(l->b, &result.value, is_scalar(expr->type));
    }
    move_to(l, expr->at);
    ir_end_if(l->b, &result.value);
    return result;
}

/* A value that is about to be stored to `target`, and so needs no copy if they cannot overlap. */
static struct binding lower_source(struct lowering *l, const struct expr *expr, struct place target)
{
    bool is_place =
        expr->kind == EXPR_VARIABLE || expr->kind == EXPR_MEMBER || expr->kind == EXPR_SUBSCRIPT;
    if (!is_place || is_scalar(expr->type))
        return lower_value(l, expr);
    struct place place = lower_place(l, expr);
    move_to(l, expr->at);
    if (place.storage != target.storage && (place_is_private(place) || place_is_private(target)))
        return (struct binding){.place = place};
    return read_place(l, place, expr->type);
}

static struct binding lower_assign(struct lowering *l, const struct expr *expr)
{
    const struct type *type = expr->operands[0]->type;
    struct binding target = {.place = lower_place(l, expr->operands[0])};
    struct binding old = expr->gives_old ? read_place(l, target.place, type) : (struct binding){0};
    const struct binding *outer = l->old_value;
    l->old_value = &target;
    struct binding value = lower_source(l, expr->operands[1], target.place);
    l->old_value = outer;
    move_to(l, expr->at);
    place_assign(l, target.place, value);
    if (expr->gives_old)
        return old;
    return is_scalar(type) ? value : read_place(l, target.place, type);
}

static bool is_whole(struct place place, const struct type *type)
{
    const struct type *element = type->element ? type->element : type;
    return place.rank == (type->element ? type->rank : 0) && place.element->kind == element->kind &&
           (is_scalar(element) || place.element == element ||
            (place.element->member_count == element->member_count &&
             place.element->members == element->members));
}

/* The part of a private place that has the type `type` and starts at the byte `offset`. */
static struct place part_at(struct lowering *l, struct place place, int64_t offset,
                            const struct type *type)
{
    while (offset != 0 || !is_whole(place, type)) {
        if (place.rank > 0) {
            int64_t row = place.element->size;
            for (int axis = 1; axis < place.rank; axis++)
                row *= (int64_t)place.extents[axis]->bits;
            place = place_at(l, place, 0, ir_long(l->b, offset / row));
            offset %= row;
        } else {
            int member = place.element->member_count - 1;
            while (place.element->members[member].offset > offset)
                member--;
            offset -= place.element->members[member].offset;
            place = place_member(l, place, member);
        }
    }
    return place;
}

static struct binding lower_aggregate(struct lowering *l, const struct expr *expr)
{
    struct place result = place_private(l, NULL, expr->type);
    place_assign(l, result, (struct binding){0});
    for (int i = 0; i < expr->operand_count; i++) {
        struct binding value = lower_value(l, expr->operands[i]);
        place_assign(l, part_at(l, result, expr->offsets[i], expr->operands[i]->type), value);
    }
    return (struct binding){.place = result, .is_spare = true};
}

static struct ir_node **lower_scalars(struct lowering *l, const struct expr *const *exprs,
                                      int count)
{
    struct ir_node **values = NEW_ARRAY(l->b->arena, struct ir_node *, (size_t)count);
    for (int i = 0; i < count; i++)
        values[i] = lower_scalar(l, exprs[i]);
    return values;
}

static struct ir_node *lower_atomic(struct lowering *l, const struct expr *expr)
{
    struct place place = lower_place(l, expr->operands[0]);
    struct ir_node **values = lower_scalars(l, expr->operands + 1, expr->operand_count - 1);
    move_to(l, expr->at);
    enum ir_space space = place.storage ? place.storage->array->space : SPACE_PRIVATE;
    if (space != SPACE_GLOBAL && space != SPACE_LOCAL)
        fail_at(l->b->arena, l->b->at,
                "%s needs an element of a buffer or of local memory, but this memory is the "
                "work-item's own; update it with ordinary arithmetic",
                atomic_table[expr->atomic].name);
    struct ir_node like = {IR_ATOMIC, .atomic = expr->atomic, .order = expr->order};
    return place_access(l, place, like, values, expr->operand_count - 1);
}

static void lower_print(struct lowering *l, const struct expr *expr)
{
    int count = expr->operand_count;
    struct ir_node **values = lower_scalars(l, expr->operands, count);
    enum scalar *types = NEW_ARRAY(l->b->kernel->arena, enum scalar, (size_t)count);
    for (int i = 0; i < count; i++)
        types[i] = values[i]->type;
    move_to(l, expr->at);
    struct site site = {SITE_PRINT, .text = expr->text, .value_count = count, .value_types = types};
    ir_add(l->b, &(struct ir_node){IR_PRINT, .site = ir_add_site(l->b, site)}, values, count);
}

static void lower_assert(struct lowering *l, const struct expr *expr)
{
    struct ir_node *holds = lower_scalar(l, expr->operands[0]);
    move_to(l, expr->at);
    ir_check(l->b, (struct site){SITE_ASSERT, .text = expr->text}, holds, NULL);
}

/* The expressions that give a scalar or nothing, and need no place for it. */
static struct ir_node *lower_builtin(struct lowering *l, const struct expr *expr)
{
    switch (expr->kind) {
    case EXPR_CONSTANT:
        return ir_constant(l->b, expr->constant, 1);
    case EXPR_POSITION:
    case EXPR_COORDINATE:
    case EXPR_RANGE:
    case EXPR_IN_RANGE:
        return lower_range_query(l->b, expr);
    case EXPR_BARRIER:
        move_to(l, expr->at);
        ir_barrier(l->b, true);
        return NULL;
    case EXPR_COLLECTIVE:
        return lower_collective(l, expr);
    case EXPR_SHAPE:
        return lower_place(l, expr->operands[0]).extents[expr->index];
    case EXPR_ATOMIC:
        return lower_atomic(l, expr);
    case EXPR_PRINT:
        lower_print(l, expr);
        return NULL;
    default:
        lower_assert(l, expr);
        return NULL;
    }
}

struct binding lower_value(struct lowering *l, const struct expr *expr)
{
    if (expr->kind == EXPR_TILE || type_is_tile(expr->type))
        return scalar(lower_tile(l, expr));
    switch (expr->kind) {
    case EXPR_VARIABLE:
    case EXPR_MEMBER:
    case EXPR_SUBSCRIPT:
        return lower_read(l, expr);
    case EXPR_OP:
        return lower_op(l, expr);
    case EXPR_CONDITIONAL:
        return lower_conditional(l, expr);
    case EXPR_ASSIGN:
        return lower_assign(l, expr);
    case EXPR_OLD_VALUE:
        return read_place(l, l->old_value->place, expr->type);
    case EXPR_AGGREGATE:
        return lower_aggregate(l, expr);
    case EXPR_CALL:
        return lower_call(l, expr);
    default:
        return scalar(lower_builtin(l, expr));
    }
}

struct ir_node *lower_scalar(struct lowering *l, const struct expr *expr)
{
    return lower_value(l, expr).value;
}
