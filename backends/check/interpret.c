/* Runs one work-item. Nothing else runs meanwhile, so an atomic is a load and a store. The program
 * holds its own checks, as the predicates of its accesses. */
#include "backends/check/races.h"

static char *element_of(const struct machine *machine, const struct item *item,
                        const struct origin *origin)
{
    const struct placement *placement = &machine->program->arrays.items[origin->array];
    const struct array *array = &machine->arrays[origin->array];
    uint64_t offset = 0;
    for (int axis = 0; axis < placement->rank; axis++)
        offset += item->registers[origin->subscripts[axis]].bits * array->byte_strides[axis];
    bool is_private = placement->space == SPACE_PRIVATE;
    return (is_private ? item->private_memory + placement->offset : array->start) + (int64_t)offset;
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
        return second;
    return op_evaluate(ops[atomic], old.type, (struct constant[]){old, first});
}

/* A compare-and-swap that fails only reads. */
static enum access_kind run_atomic(struct constant *registers, const struct instruction *atomic,
                                   char *element)
{
    struct constant old = registers[atomic->to] = constant_load(atomic->type, element);
    struct constant value = registers[atomic->operands[1]];
    if (atomic->op == ATOMIC_LOAD || (atomic->op == ATOMIC_CAS && old.bits != value.bits))
        return ACCESS_ATOMIC_READ;
    constant_store(after_atomic(atomic->op, old, value, registers[atomic->operands[2]]), element);
    return ACCESS_ATOMIC_WRITE;
}

static void run_access(const struct machine *machine, const struct item *item,
                       const struct instruction *access)
{
    struct constant *registers = item->registers;
    if (!registers[access->operands[0]].bits) {
        registers[access->to].bits = 0;
        return;
    }
    char *element = element_of(machine, item, &machine->program->origins.items[access->origin]);
    enum access_kind kind = access->code == DO_LOAD ? ACCESS_READ : ACCESS_WRITE;
    if (access->code == DO_LOAD)
        registers[access->to] = constant_load(access->type, element);
    else if (access->code == DO_STORE)
        constant_store(registers[access->operands[1]], element);
    else
        kind = run_atomic(registers, access, element);
    races_note(machine->races, access->origin, kind, element);
}

static void run_op(struct constant *registers, const struct instruction *op)
{
    const int *from = op->operands;
    struct constant operands[] = {registers[from[0]], registers[from[1]], registers[from[2]]};
    registers[op->to] = op_evaluate(op->op, op->type, operands);
}

const struct instruction *run_turn(const struct machine *machine, struct item *item)
{
    struct constant *registers = item->registers;
    const struct instruction *next = item->next;
    while (next->code < DO_BARRIER) {
        const struct instruction *now = next++;
        if (now->code == DO_OP)
            run_op(registers, now);
        else if (now->code == DO_MOVE)
            registers[now->to] = registers[now->operands[0]];
        else if (now->code != DO_JUMP && now->code != DO_JUMP_UNLESS)
            run_access(machine, item, now);
        else if (now->code == DO_JUMP || !registers[now->operands[0]].bits)
            next = machine->program->code.items + now->to;
    }
    item->next = next + 1;
    return next;
}
