/* From the IR to instructions. Each value has a register of its own, and regions become jumps. A
 * loop's results share the registers of the values that it carries. */
#include "backends/check/program.h"

#include "ir/interface.h"

_Static_assert(OP_COUNT <= UINT8_MAX, "an instruction keeps its operation in a byte");

enum {
    NO_JUMP = -1
};

struct translator {
    struct arena *arena;
    const struct ir_kernel *kernel;
    struct program *program;
    int *node_registers;     /* by id; 0 until it has one */
    int *argument_registers; /* by step */
    int *array_numbers;      /* by id */
};

static _Noreturn void refuse(const struct translator *t, const struct ir_node *node)
{
    arena_fail(t->arena, WEFT_ERROR_SYSTEM,
               "%s: the interpreter cannot run node %d, of kind %d, which is a bug in Weft",
               t->kernel->function->name, node->id, (int)node->kind);
}

static int new_register(struct translator *t, enum scalar type, uint64_t bits)
{
    VEC_PUSH(t->arena, &t->program->registers, (struct constant){type, bits});
    return t->program->registers.count - 1;
}

static int assign_register(struct translator *t, const struct ir_node *node)
{
    if (node->lanes > 1 || node->kind == IR_LANE ||
        (node->kind == IR_HARDWARE && node->index < HARDWARE_FIRST_TILE))
        refuse(t, node);
    if (node->kind == IR_ARGUMENT)
        return t->argument_registers[node->index];
    if (node->kind == IR_HARDWARE && node->index == HARDWARE_LAST_TILE)
        return t->program->tile_count_register;
    return new_register(t, node->type, node->kind == IR_CONSTANT ? node->bits : 0);
}

static int register_of(struct translator *t, const struct ir_node *node)
{
    if (node->kind == IR_RESULT && node->owner->kind == IR_LOOP)
        node = node->owner->control->params[node->index];
    if (!t->node_registers[node->id])
        t->node_registers[node->id] = assign_register(t, node);
    return t->node_registers[node->id];
}

static int add(struct translator *t, struct instruction instruction)
{
    VEC_PUSH(t->arena, &t->program->code, instruction);
    return t->program->code.count - 1;
}

static int add_move(struct translator *t, int to, int from)
{
    add(t, (struct instruction){DO_MOVE, .to = to, .operands = {from}});
    return to;
}

/* Jumps that wait for the same target form a list through `to`. */
static int add_jump(struct translator *t, int others)
{
    return add(t, (struct instruction){DO_JUMP, .to = others});
}

static int add_jump_unless(struct translator *t, int condition)
{
    return add(t, (struct instruction){DO_JUMP_UNLESS, .to = NO_JUMP, .operands = {condition}});
}

/* Aims a list of jumps at the next instruction. */
static void land(struct translator *t, int jumps)
{
    while (jumps != NO_JUMP) {
        struct instruction *jump = &t->program->code.items[jumps];
        jumps = jump->to;
        jump->to = t->program->code.count;
    }
}

/* All at once: a value that is itself one of the variables is saved first. */
static void assign_slots(struct translator *t, struct ir_node *const *variables,
                         struct ir_node *const *values, int count)
{
    int *sources = NEW_ARRAY(t->arena, int, (size_t)count);
    for (int slot = 0; slot < count; slot++) {
        const struct ir_node *value = values[slot];
        sources[slot] = register_of(t, value);
        if (value != variables[slot] && value->kind == IR_PARAM &&
            value->owner == variables[slot]->owner)
            sources[slot] = add_move(t, new_register(t, value->type, 0), sources[slot]);
    }
    for (int slot = 0; slot < count; slot++)
        if (values[slot] != variables[slot])
            add_move(t, register_of(t, variables[slot]), sources[slot]);
}

static void translate_op(struct translator *t, const struct ir_node *node)
{
    struct instruction op = {DO_OP, node->type, node->op, .to = register_of(t, node)};
    for (int i = 0; i < node->operand_count; i++)
        op.operands[i] = register_of(t, node->operands[i]);
    add(t, op);
}

static void translate_access(struct translator *t, const struct ir_node *node, enum opcode code)
{
    int offset = ir_first_subscript(node);
    if (node->operand_count != offset + 1)
        refuse(t, node);
    struct instruction access = {code, node->type, node->atomic, t->array_numbers[node->array->id],
                                 register_of(t, node)};
    access.operands[0] = register_of(t, node->operands[0]);
    access.operands[1] = register_of(t, node->operands[offset]);
    for (int i = 1; i < offset; i++)
        access.operands[1 + i] = register_of(t, node->operands[i]);
    add(t, access);
}

static int translate_block(struct translator *t, const struct ir_block *block, int exits);

static void translate_if(struct translator *t, const struct ir_node *node)
{
    const struct ir_control *control = node->control;
    int pending = add_jump_unless(t, register_of(t, node->operands[0]));
    for (int region = 0; region < 2; region++) {
        if (region == 1) {
            int past_else = add_jump(t, NO_JUMP);
            land(t, pending);
            pending = past_else;
        }
        translate_block(t, &control->regions[region], NO_JUMP);
        assign_slots(t, control->results, control->regions[region].yields, control->slot_count);
    }
    land(t, pending);
}

static void add_counting(struct translator *t, enum op op, enum scalar type, int to,
                         const struct ir_node *loop)
{
    int counter = register_of(t, loop->control->counter);
    int other = register_of(t, ir_loop_range(loop)[op == OP_LT ? 1 : 2]);
    add(t, (struct instruction){DO_OP, type, op, .to = to, .operands = {counter, other}});
}

static void translate_loop(struct translator *t, const struct ir_node *loop)
{
    const struct ir_control *control = loop->control;
    const struct ir_node *counter = control->counter;
    assign_slots(t, control->params, loop->operands, control->slot_count);
    if (counter)
        add_move(t, register_of(t, counter), register_of(t, ir_loop_range(loop)[0]));
    int top = t->program->code.count, exits = NO_JUMP;
    if (counter) {
        int goes_on = new_register(t, SCALAR_BOOL, 0);
        add_counting(t, OP_LT, SCALAR_BOOL, goes_on, loop);
        exits = add_jump_unless(t, goes_on);
    }
    exits = translate_block(t, ir_loop_body(loop), exits);
    assign_slots(t, control->params, ir_loop_body(loop)->yields, control->slot_count);
    if (counter)
        add_counting(t, OP_ADD, counter->type, register_of(t, counter), loop);
    add(t, (struct instruction){DO_JUMP, .to = top});
    land(t, exits);
}

static int translate_exit(struct translator *t, const struct ir_node *exit, int exits)
{
    const struct ir_control *control = exit->block->owner->control;
    int stays = add_jump_unless(t, register_of(t, exit->operands[0]));
    assign_slots(t, control->params, exit->operands + 1, control->slot_count);
    exits = add_jump(t, exits);
    land(t, stays);
    return exits;
}

/* Adds the jumps out of the loop whose body this is to `exits`. */
static int translate_block(struct translator *t, const struct ir_block *block, int exits)
{
    IR_EACH (node, block) {
        // clang-format off
        switch (node->kind) {
        case IR_OP: translate_op(t, node); break;
        case IR_LOAD: translate_access(t, node, DO_LOAD); break;
        case IR_STORE: translate_access(t, node, DO_STORE); break;
        case IR_ATOMIC: translate_access(t, node, DO_ATOMIC); break;
        case IR_IF: translate_if(t, node); break;
        case IR_LOOP: translate_loop(t, node); break;
        case IR_EXIT: exits = translate_exit(t, node, exits); break;
        case IR_DECLARE: break;
        default: refuse(t, node);
        }
        // clang-format on
    }
    return exits;
}

static char *pack_table(struct arena *arena, const struct ir_array *table)
{
    int64_t size = scalar_table[table->type].size;
    char *bytes = arena_alloc(arena, (size_t)table->count, (size_t)size);
    for (int64_t i = 0; i < table->count; i++)
        constant_store((struct constant){table->type, table->values[i]}, bytes + i * size);
    return bytes;
}

static struct placement place(struct arena *arena, const struct ir_array *array,
                              const struct kernel_interface *interface)
{
    struct placement placement = {array->space, .bytes = array->byte_offset};
    if (array->space == SPACE_PRIVATE)
        placement.bytes = array->count * scalar_table[array->type].size;
    if (array->space == SPACE_TABLE)
        placement.table = pack_table(arena, array);
    while (array->space == SPACE_GLOBAL &&
           interface->buffers.items[placement.buffer] != array->param)
        placement.buffer++;
    VEC_EACH (field, &interface->fields)
        if (field->array == array)
            placement.bytes = field->offset;
    return placement;
}

static int add_array(struct translator *t, struct placement placement)
{
    VEC_PUSH(t->arena, &t->program->arrays, placement);
    return t->program->arrays.count - 1;
}

/* A scalar argument is read once, as an array of one element. */
static void load_argument(struct translator *t, const struct field *field)
{
    int array = add_array(t, (struct placement){SPACE_ARGUMENT, .bytes = field->offset});
    int to = t->argument_registers[field->argument->index] = new_register(t, field->type, 0);
    int always = new_register(t, SCALAR_BOOL, 1);
    add(t, (struct instruction){DO_LOAD, field->type, 0, array, to, {always}});
}

const struct program *program_translate(struct arena *arena, const struct ir_kernel *kernel)
{
    struct translator t = {
        .arena = arena,
        .kernel = kernel,
        .program = NEW(arena, struct program),
        .node_registers = NEW_ARRAY(arena, int, (size_t)kernel->body->node_count),
        .argument_registers = NEW_ARRAY(arena, int, (size_t)kernel->formula.steps.count),
        .array_numbers = NEW_ARRAY(arena, int, (size_t)kernel->arrays.count),
    };
    new_register(&t, SCALAR_I64, 0); /* register 0 stays 0 */
    t.program->tile_count_register = new_register(&t, SCALAR_I64, 0);
    struct kernel_interface interface = ir_interface(arena, kernel);
    VEC_EACH (array, &interface.arrays)
        t.array_numbers[(*array)->id] = add_array(&t, place(arena, *array, &interface));
    VEC_EACH (field, &interface.fields)
        if (field->argument)
            load_argument(&t, field);
    translate_block(&t, &kernel->body->root, NO_JUMP);
    add(&t, (struct instruction){DO_END});
    return t.program;
}
