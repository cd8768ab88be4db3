/* Short ways to ask the builder for the common nodes. */
#include "ir/builder.h"

struct ir_node *ir_constant(struct ir_builder *b, struct constant value, int lanes)
{
    return ir_add(b, &(struct ir_node){IR_CONSTANT, value.type, lanes, .bits = value.bits}, NULL,
                  0);
}

struct ir_node *ir_integer(struct ir_builder *b, enum scalar type, int64_t value)
{
    return ir_constant(b, constant_integer(type, value), 1);
}

struct ir_node *ir_long(struct ir_builder *b, int64_t value)
{
    return ir_integer(b, SCALAR_I64, value);
}

struct ir_node *ir_bool(struct ir_builder *b, bool value)
{
    return ir_constant(b, (struct constant){SCALAR_BOOL, value}, 1);
}

struct ir_node *ir_like(struct ir_builder *b, const struct ir_node *like, int64_t value)
{
    return ir_constant(b, constant_integer(like->type, value), like->lanes);
}

struct ir_node *ir_undefined(struct ir_builder *b, enum scalar type, int lanes)
{
    return ir_add(b, &(struct ir_node){IR_UNDEFINED, type, lanes}, NULL, 0);
}

struct ir_node *ir_argument(struct ir_builder *b, int step)
{
    const struct step *source = &b->kernel->formula.steps.items[step];
    if (source->kind == STEP_CONSTANT)
        return ir_constant(b, (struct constant){source->type, source->bits}, 1);
    return ir_add(b, &(struct ir_node){IR_ARGUMENT, source->type, .index = step}, NULL, 0);
}

struct ir_node *ir_spell_out(struct ir_builder *b, int step)
{
    struct step source = b->kernel->formula.steps.items[step];
    if (source.kind != STEP_OP)
        return ir_argument(b, step);
    struct ir_node **operands = NEW_ARRAY(b->arena, struct ir_node *, MAX_OP_OPERANDS);
    for (int i = 0; i < op_arity(source.op); i++)
        operands[i] = ir_spell_out(b, source.operands[i]);
    return ir_op(b, source.op, source.type, operands);
}

struct ir_node *ir_frame_word(struct ir_builder *b, int word)
{
    struct ir_kernel *kernel = b->kernel;
    int64_t byte = word * (int64_t)sizeof(int64_t);
    return ir_argument(b, formula_frame(kernel->arena, &kernel->formula, SCALAR_I64, byte));
}

struct ir_node *ir_on_host(struct ir_builder *b, struct ir_node *value)
{
    int step = ir_step_of(b->kernel, value);
    return step < 0 ? value : ir_argument(b, step);
}

struct ir_node *ir_hardware(struct ir_builder *b, enum hardware_id id)
{
    enum scalar type = id < HARDWARE_FIRST_TILE ? SCALAR_U32 : SCALAR_I64;
    return ir_add(b, &(struct ir_node){IR_HARDWARE, type, .index = (int)id}, NULL, 0);
}

static struct ir_node *place_on_axis(struct ir_builder *b, int axis, struct ir_node *lo,
                                     struct ir_node *length)
{
    return ir_add(b, &(struct ir_node){IR_COORDINATE, SCALAR_I64, .index = axis},
                  IR_OPERANDS(lo, length));
}

struct ir_node *ir_coordinate(struct ir_builder *b, int axis)
{
    struct ir_node *lo = ir_spell_out(b, b->kernel->lo_steps[axis]);
    if (!ir_is_grouped(b->kernel))
        return place_on_axis(b, axis, lo, ir_spell_out(b, b->kernel->length_steps[axis]));
    struct ir_node *first = ir_binary_with(b, OP_MUL, ir_group_coordinate(b, axis),
                                           b->kernel->function->group_size[axis]);
    first = ir_binary(b, OP_ADD, first, lo);
    return ir_binary(b, OP_ADD, first, ir_local_coordinate(b, axis));
}

struct ir_node *ir_group_count(struct ir_builder *b, int axis)
{
    struct ir_node *length = ir_spell_out(b, b->kernel->length_steps[axis]);
    return ir_divide_up(b, length, ir_long(b, b->kernel->function->group_size[axis]));
}

struct ir_node *ir_group_coordinate(struct ir_builder *b, int axis)
{
    struct ir_node *count = ir_group_count(b, axis);
    return place_on_axis(b, axis, ir_long(b, 0), count);
}

struct ir_node *ir_local_coordinate(struct ir_builder *b, int axis)
{
    int size = b->kernel->function->group_size[axis];
    struct ir_node *zero = ir_long(b, 0);
    return size == 1 ? zero : place_on_axis(b, LOCAL_AXIS + axis, zero, ir_long(b, size));
}

struct ir_node *ir_position_in_group(struct ir_builder *b, struct ir_node *const *coordinates)
{
    const struct function *kernel = b->kernel->function;
    struct ir_node *position = ir_long(b, 0);
    for (int axis = 0; axis < kernel->group_rank; axis++) {
        position = ir_binary_with(b, OP_MUL, position, kernel->group_size[axis]);
        if (coordinates[axis])
            position = ir_binary(b, OP_ADD, position, coordinates[axis]);
    }
    return position;
}

struct ir_node *ir_op(struct ir_builder *b, enum op op, enum scalar type,
                      struct ir_node *const *operands)
{
    int count = op_arity(op);
    struct ir_node like = {IR_OP, type, count ? operands[0]->lanes : 1, .op = op};
    like.may_fuse = b->may_fuse && scalar_in(type, SCALARS_FLOAT) && op <= OP_MUL;
    return ir_add(b, &like, operands, count);
}

struct ir_node *ir_unary(struct ir_builder *b, enum op op, struct ir_node *x)
{
    enum op_form form = op_table[op].form;
    enum scalar type = form == FORM_TEST ? SCALAR_BOOL : x->type;
    return ir_op(b, op, form == FORM_TO_INT ? SCALAR_I32 : type, &x);
}

struct ir_node *ir_binary(struct ir_builder *b, enum op op, struct ir_node *x, struct ir_node *y)
{
    enum scalar type = op_table[op].form == FORM_COMPARE ? SCALAR_BOOL : x->type;
    return ir_op(b, op, type, (struct ir_node *[]){x, y});
}

struct ir_node *ir_binary_with(struct ir_builder *b, enum op op, struct ir_node *x, int64_t y)
{
    return ir_binary(b, op, x, ir_like(b, x, y));
}

struct ir_node *ir_select(struct ir_builder *b, struct ir_node *condition, struct ir_node *x,
                          struct ir_node *y)
{
    return ir_op(b, OP_SELECT, x->type, (struct ir_node *[]){condition, x, y});
}

struct ir_node *ir_convert(struct ir_builder *b, struct ir_node *x, enum scalar type)
{
    return ir_op(b, OP_CONVERT, type, &x);
}

struct ir_node *ir_bitcast(struct ir_builder *b, struct ir_node *x, enum scalar type)
{
    return ir_op(b, OP_BITCAST, type, &x);
}

struct ir_node *ir_broadcast(struct ir_builder *b, struct ir_node *x, int lanes)
{
    return x->lanes == lanes ? x
                             : ir_add(b, &(struct ir_node){IR_BROADCAST, x->type, lanes}, &x, 1);
}

struct ir_node *ir_divide_up(struct ir_builder *b, struct ir_node *x, struct ir_node *y)
{
    return ir_binary(b, OP_DIV, ir_binary(b, OP_ADD, x, ir_binary_with(b, OP_SUB, y, 1)), y);
}

void ir_barrier(struct ir_builder *b, bool orders_global)
{
    ir_add(b, &(struct ir_node){IR_BARRIER, .orders_global = orders_global}, NULL, 0);
}

struct ir_node *ir_collective(struct ir_builder *b, enum collective collective, struct ir_node *x,
                              struct ir_node *item)
{
    enum scalar type = collective == SUBGROUP_BALLOT ? SCALAR_U32 : x->type;
    return ir_add(b, &(struct ir_node){IR_COLLECTIVE, type, .collective = collective},
                  (struct ir_node *[]){x, item}, item ? 2 : 1);
}

void ir_declare(struct ir_builder *b, const struct ir_array *array, struct ir_block *in)
{
    ir_append(in, ir_new_node(b, &(struct ir_node){IR_DECLARE, .array = array}, NULL, 0));
}

const struct ir_array *ir_variable(struct ir_builder *b, const char *name, enum scalar type)
{
    const struct ir_array *variable =
        ir_add_dense_array(b->kernel, name, SPACE_PRIVATE, type, 0, NULL);
    ir_declare(b, variable, b->block);
    return variable;
}

struct ir_node *ir_get(struct ir_builder *b, const struct ir_array *variable)
{
    struct ir_node like = {IR_LOAD, variable->type, .array = variable};
    return ir_add(b, &like, IR_OPERANDS(ir_bool(b, true)));
}

void ir_set(struct ir_builder *b, const struct ir_array *variable, struct ir_node *value)
{
    struct ir_node like = {IR_STORE, variable->type, .array = variable};
    struct ir_node *always = ir_bool(b, true);
    ir_add(b, &like, IR_OPERANDS(always, value));
}

enum {
    MAX_FAULT_VALUES = 3
};

int ir_add_site(struct ir_builder *b, struct site site)
{
    struct ir_kernel *kernel = b->kernel;
    site.at = b->at;
    VEC_PUSH(kernel->arena, &kernel->sites, site);
    return kernel->sites.count - 1;
}

void ir_check(struct ir_builder *b, struct site site, struct ir_node *holds,
              struct ir_node *const *values)
{
    static const enum scalar longs[MAX_FAULT_VALUES] = {SCALAR_I64, SCALAR_I64, SCALAR_I64};
    if (ir_is_constant(ir_refine(b, holds), 1))
        return;
    struct ir_node *operands[1 + MAX_FAULT_VALUES + MAX_RANK] = {holds};
    int count = 1;
    for (int i = 0; i < site.value_count; i++)
        operands[count++] = values[i];
    site.item_rank = b->child ? b->child->rank : b->kernel->range_rank;
    for (int axis = 0; axis < site.item_rank; axis++)
        operands[count++] = b->child ? b->child->coordinates[axis] : ir_coordinate(b, axis);
    site.value_types = longs;
    ir_add(b, &(struct ir_node){IR_CHECK, .site = ir_add_site(b, site)}, operands, count);
}
