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
    const int *use_counts;   /* by id */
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
    if (node->lanes > 1 || node->kind == IR_LANE || node->kind == IR_HARDWARE)
        refuse(t, node);
    if (node->kind == IR_ARGUMENT)
        return t->argument_registers[node->index];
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

/* Adds an instruction that gives the node's value from its first `count` operands. */
static void add_for(struct translator *t, const struct ir_node *node, int count,
                    struct instruction instruction)
{
    instruction.type = node->type;
    instruction.to = register_of(t, node);
    for (int i = 0; i < count; i++)
        instruction.operands[i] = register_of(t, node->operands[i]);
    add(t, instruction);
}

static void translate_op(struct translator *t, const struct ir_node *node)
{
    add_for(t, node, node->operand_count, (struct instruction){DO_OP, .op = node->op});
}

static void translate_coordinate(struct translator *t, const struct ir_node *node)
{
    add_for(
        t, node, 1,
        (struct instruction){DO_OP, .op = OP_ADD, .operands[1] = GROUP_REGISTERS + node->index});
}

static int add_origin(struct translator *t, struct origin origin)
{
    VEC_PUSH(t->arena, &t->program->origins, origin);
    return t->program->origins.count - 1;
}

static bool needs_old_value(const struct translator *t, const struct ir_node *access)
{
    if (access->kind != IR_ATOMIC)
        return access->kind == IR_LOAD;
    return access->atomic == ATOMIC_EXCHANGE ? t->use_counts[access->id] > 0
                                             : access->atomic != ATOMIC_STORE;
}

static void translate_access(struct translator *t, const struct ir_node *node, enum opcode code)
{
    int first = ir_first_subscript(node), rank = node->array->rank;
    if (node->operand_count != first + rank)
        refuse(t, node);
    int *subscripts = NEW_ARRAY(t->arena, int, (size_t)rank);
    for (int axis = 0; axis < rank; axis++)
        subscripts[axis] = register_of(t, node->operands[first + axis]);
    bool is_atomic = code == DO_ATOMIC;
    bool reads = code == DO_LOAD || (is_atomic && node->atomic != ATOMIC_STORE);
    bool writes = code == DO_STORE || (is_atomic && node->atomic != ATOMIC_LOAD);
    bool does_both = node->order == ORDER_ACQ_REL;
    struct origin origin = {
        .at = node->at,
        .array = t->array_numbers[node->array->id],
        .subscripts = subscripts,
        .acquires = is_atomic && reads && (does_both || node->order == ORDER_ACQUIRE),
        .releases = is_atomic && writes && (does_both || node->order == ORDER_RELEASE),
        .overwrites = !reads,
        .needs_old_value = needs_old_value(t, node),
    };
    t->program->arrays.items[origin.array].is_written |= writes;
    t->program->releases |= origin.releases;
    add_for(t, node, first,
            (struct instruction){code, .op = node->atomic, .origin = add_origin(t, origin)});
}

static void translate_stop(struct translator *t, const struct ir_node *node, enum opcode code)
{
    struct instruction stop = {code, .origin = add_origin(t, (struct origin){node->at})};
    if (code == DO_COLLECTIVE)
        stop.op = node->collective;
    add_for(t, node, node->operand_count, stop);
}

static bool is_in_prologue(const struct ir_node *node)
{
    return node->kind == IR_OP && node->is_uniform && !node->block->owner;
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
        if (is_in_prologue(node))
            continue;
        // clang-format off
        switch (node->kind) {
        case IR_OP: translate_op(t, node); break;
        case IR_COORDINATE: translate_coordinate(t, node); break;
        case IR_LOAD: translate_access(t, node, DO_LOAD); break;
        case IR_STORE: translate_access(t, node, DO_STORE); break;
        case IR_ATOMIC: translate_access(t, node, DO_ATOMIC); break;
        case IR_BARRIER: translate_stop(t, node, DO_BARRIER); break;
        case IR_COLLECTIVE: translate_stop(t, node, DO_COLLECTIVE); break;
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

/* The log's arrays have no strides. */
static const int *import_strides(const struct translator *t, const struct ir_array *array)
{
    struct formula *formula = &t->program->formula;
    int *steps = NEW_ARRAY(t->arena, int, (size_t)array->rank);
    for (int axis = 0; axis < array->rank; axis++)
        steps[axis] =
            array->stride_steps
                ? formula_import(t->arena, formula, &t->kernel->formula, array->stride_steps[axis])
                : formula_constant(t->arena, formula, constant_integer(SCALAR_I64, 1));
    return steps;
}

static struct placement place(const struct translator *t, const struct ir_array *array,
                              const struct kernel_interface *interface)
{
    struct placement placement = {
        .name = arena_format(t->arena, "%s", array->name ? array->name : "an array"),
        .space = array->space,
        .element_bytes = scalar_table[array->type].size,
        .rank = array->rank,
        .stride_steps = import_strides(t, array),
        .offset = array->byte_offset,
        .bytes = array->count * scalar_table[array->type].size,
        .is_immutable = array->is_immutable,
        .is_log = array->space == SPACE_GLOBAL && array->param == PARAM_LOG,
    };
    if (array->space == SPACE_PRIVATE) {
        placement.offset = t->program->private_bytes;
        t->program->private_bytes += placement.bytes;
    }
    if (array->space == SPACE_TABLE)
        placement.table = pack_table(t->arena, array);
    while (array->space == SPACE_GLOBAL &&
           interface->buffers.items[placement.buffer] != array->param)
        placement.buffer++;
    VEC_EACH (field, &interface->fields)
        if (field->array == array)
            placement.offset = field->offset;
    return placement;
}

static void translate_interface(struct translator *t)
{
    struct kernel_interface interface = ir_interface(t->arena, t->kernel);
    VEC_EACH (array, &interface.arrays) {
        t->array_numbers[(*array)->id] = t->program->arrays.count;
        VEC_PUSH(t->arena, &t->program->arrays, place(t, *array, &interface));
    }
    VEC_EACH (field, &interface.fields) {
        if (!field->argument)
            continue;
        int to = t->argument_registers[field->argument->index] = new_register(t, field->type, 0);
        VEC_PUSH(t->arena, &t->program->arguments, (struct argument){to, field->offset});
    }
}

static struct program *new_program(struct arena *arena, const struct ir_kernel *kernel)
{
    struct program *program = NEW(arena, struct program);
    program->name = arena_format(arena, "%s", kernel->function->name);
    program->is_grouped = ir_is_grouped(kernel);
    program->rank = kernel->range_rank;
    program->group_items = 1;
    for (int axis = 0; axis < program->rank; axis++) {
        program->group_size[axis] = program->is_grouped ? kernel->function->group_size[axis] : 1;
        program->group_items *= program->group_size[axis];
    }
    return program;
}

const struct program *program_translate(struct arena *arena, const struct ir_kernel *kernel)
{
    struct translator t = {
        .arena = arena,
        .kernel = kernel,
        .program = new_program(arena, kernel),
        .node_registers = NEW_ARRAY(arena, int, (size_t)kernel->body->node_count),
        .argument_registers = NEW_ARRAY(arena, int, (size_t)kernel->formula.steps.count),
        .array_numbers = NEW_ARRAY(arena, int, (size_t)kernel->arrays.count),
        .use_counts = ir_count_uses(arena, kernel->body),
    };
    for (int i = 0; i < FIXED_REGISTERS; i++)
        new_register(&t, SCALAR_I64, 0);
    translate_interface(&t);
    IR_EACH (node, &kernel->body->root)
        if (is_in_prologue(node))
            translate_op(&t, node);
    add(&t, (struct instruction){DO_END});
    translate_block(&t, &kernel->body->root, NO_JUMP);
    add(&t, (struct instruction){DO_END});
    return t.program;
}
