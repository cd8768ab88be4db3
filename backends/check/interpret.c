/* Runs a program. Work-items run one after another, in row-major order, so a launch repeats
 * exactly, and an atomic is a load and a store. The program holds its own checks, as the predicates
 * of its accesses. */
#include "backends/check/program.h"

struct machine {
    struct constant *registers;
    char **arrays;
};

/* NULL if the access's predicate is false. */
static char *element_of(const struct machine *machine, const struct instruction *access)
{
    if (!machine->registers[access->operands[0]].bits)
        return NULL;
    int64_t offset = (int64_t)machine->registers[access->operands[1]].bits;
    return machine->arrays[access->array] + offset * scalar_table[access->type].size;
}

static struct constant after_atomic(enum atomic_op atomic, struct constant old,
                                    struct constant first, struct constant second)
{
    static const enum op ops[ATOMIC_COUNT] = {
        [ATOMIC_ADD] = OP_ADD, [ATOMIC_SUB] = OP_SUB, [ATOMIC_MIN] = OP_MIN, [ATOMIC_MAX] = OP_MAX,
        [ATOMIC_AND] = OP_AND, [ATOMIC_OR] = OP_OR,   [ATOMIC_XOR] = OP_XOR,
    };
    if (atomic == ATOMIC_EXCHANGE || atomic == ATOMIC_STORE)
        return first;
    if (atomic == ATOMIC_CAS)
        return old.bits == first.bits ? second : old;
    return op_evaluate(ops[atomic], old.type, (struct constant[]){old, first});
}

static void run_access(const struct machine *machine, const struct instruction *access)
{
    struct constant *registers = machine->registers;
    char *element = element_of(machine, access);
    if (!element) {
        registers[access->to].bits = 0;
        return;
    }
    struct constant value = registers[access->operands[2]];
    if (access->code == DO_STORE) {
        constant_store(value, element);
        return;
    }
    struct constant old = registers[access->to] = constant_load(access->type, element);
    if (access->code == DO_ATOMIC && access->op != ATOMIC_LOAD)
        constant_store(after_atomic(access->op, old, value, registers[access->operands[3]]),
                       element);
}

static void run_op(struct constant *registers, const struct instruction *op)
{
    const int *from = op->operands;
    struct constant operands[] = {registers[from[0]], registers[from[1]], registers[from[2]]};
    registers[op->to] = op_evaluate(op->op, op->type, operands);
}

static void run_code(const struct machine *machine, const struct instruction *code)
{
    struct constant *registers = machine->registers;
    for (const struct instruction *next = code; next->code != DO_END;) {
        const struct instruction *now = next++;
        if (now->code == DO_OP)
            run_op(registers, now);
        else if (now->code == DO_MOVE)
            registers[now->to] = registers[now->operands[0]];
        else if (now->code != DO_JUMP && now->code != DO_JUMP_UNLESS)
            run_access(machine, now);
        else if (now->code == DO_JUMP || !registers[now->operands[0]].bits)
            next = code + now->to;
    }
}

static char *find_array(struct arena *arena, const struct placement *array, char *const *buffers,
                        const void *arguments)
{
    if (array->space == SPACE_PRIVATE)
        return arena_alloc(arena, 1, (size_t)array->bytes);
    if (array->space == SPACE_TABLE)
        return array->table;
    char *start = array->space == SPACE_GLOBAL ? buffers[array->buffer] : (char *)arguments;
    return start ? start + array->bytes : NULL;
}

void program_run(struct arena *arena, const struct program *program, char *const *buffers,
                 const void *arguments, int64_t tile_count)
{
    size_t register_bytes = (size_t)program->registers.count * sizeof(struct constant);
    struct machine machine = {arena_copy(arena, program->registers.items, register_bytes),
                              NEW_ARRAY(arena, char *, (size_t)program->arrays.count)};
    machine.registers[program->tile_count_register].bits = (uint64_t)tile_count;
    for (int i = 0; i < program->arrays.count; i++)
        machine.arrays[i] = find_array(arena, &program->arrays.items[i], buffers, arguments);
    run_code(&machine, program->code.items);
}
