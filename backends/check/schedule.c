/* Walks the range. Groups run one after another, in row-major order, and a group's items take turns
 * in that order from one barrier or collective to the next. So a launch repeats exactly. */
#include "backends/check/finding.h"
#include "backends/check/races.h"
#include "runtime/heap.h"

static char *find_start(const struct machine *machine, const struct placement *array)
{
    if (array->space == SPACE_LOCAL)
        return arena_alloc(machine->arena, 1, (size_t)array->bytes);
    if (array->space == SPACE_ARGUMENT)
        return (char *)machine->dispatch->arguments + array->offset;
    if (array->space != SPACE_GLOBAL)
        return array->table;
    char *buffer = heap_pointer(machine->buffers[array->buffer]);
    return buffer ? buffer + array->offset : NULL;
}

static void find_arrays(struct machine *machine)
{
    const struct program *program = machine->program;
    uint64_t *steps = NEW_ARRAY(machine->arena, uint64_t, (size_t)program->formula.steps.count);
    formula_run(&program->formula, 0, program->formula.steps.count, machine->dispatch->frame,
                steps);
    machine->arrays = NEW_ARRAY(machine->arena, struct array, (size_t)program->arrays.count);
    for (int i = 0; i < program->arrays.count; i++) {
        const struct placement *array = &program->arrays.items[i];
        uint64_t *strides = NEW_ARRAY(machine->arena, uint64_t, (size_t)array->rank);
        for (int axis = 0; axis < array->rank; axis++)
            strides[axis] = steps[array->stride_steps[axis]] * (uint64_t)array->element_bytes;
        machine->arrays[i] = (struct array){find_start(machine, array), strides};
    }
}

static struct item new_item(const struct machine *machine, const struct constant *registers)
{
    const struct program *program = machine->program;
    size_t bytes = (size_t)program->registers.count * sizeof *registers;
    return (struct item){arena_copy(machine->arena, registers, bytes),
                         arena_alloc(machine->arena, 1, (size_t)program->private_bytes)};
}

/* An item that has computed what all share, and stands where each starts. */
static struct item run_prologue(const struct machine *machine)
{
    const struct program *program = machine->program;
    struct item item = new_item(machine, program->registers.items);
    VEC_EACH (argument, &program->arguments)
        item.registers[argument->to] = constant_load(
            item.registers[argument->to].type, machine->dispatch->arguments + argument->offset);
    item.next = program->code.items;
    run_turn(machine, &item);
    return item;
}

static void make_items(struct machine *machine, const struct constant *registers)
{
    const struct program *program = machine->program;
    machine->items = NEW_ARRAY(machine->arena, struct item, (size_t)program->group_items);
    for (int i = 0; i < program->group_items; i++) {
        struct item *item = &machine->items[i];
        *item = new_item(machine, registers);
        for (int axis = program->rank, rest = i; axis-- > 0; rest /= program->group_size[axis])
            item->registers[LOCAL_REGISTERS + axis].bits =
                (uint64_t)(rest % program->group_size[axis]);
    }
}

/* Gives each item a turn, and tells where they stopped: NULL if in different places, as a race or a
 * fault can make them. */
static const struct instruction *run_round(struct machine *machine)
{
    const struct instruction *first = NULL, *other = NULL;
    for (int i = 0; i < machine->program->group_items; i++) {
        races_begin_turn(machine->races, i);
        const struct instruction *stop = run_turn(machine, &machine->items[i]);
        first = first ? first : stop;
        other = stop == first ? other : stop;
    }
    if (other && !machine->finding)
        machine->finding = describe_parting(machine, first->code == DO_END ? other : first);
    return other ? NULL : first;
}

static void run_group(struct machine *machine, const int64_t *place,
                      const struct instruction *entry)
{
    const struct program *program = machine->program;
    for (struct item *item = machine->items; item < machine->items + program->group_items; item++) {
        item->next = entry;
        for (int axis = 0; axis < program->rank; axis++)
            item->registers[GROUP_REGISTERS + axis].bits = (uint64_t)place[axis];
    }
    races_begin_group(machine->races);
    for (const struct instruction *stop; (stop = run_round(machine)) && stop->code != DO_END;) {
        if (stop->code == DO_COLLECTIVE)
            run_collective(machine, stop);
        else
            races_pass_barrier(machine->races);
    }
}

/* False after the last group. */
static bool advance(const struct machine *machine, int64_t *place)
{
    for (int axis = machine->program->rank; axis-- > 0; place[axis] = 0)
        if (++place[axis] < machine->group_counts[axis])
            return true;
    return false;
}

void machine_run(struct machine *machine)
{
    const struct program *program = machine->program;
    const int64_t *lengths = machine->dispatch->frame + FRAME_RANGE_LENGTH;
    for (int axis = 0; axis < program->rank; axis++)
        machine->group_counts[axis] = (lengths[axis] - 1) / program->group_size[axis] + 1;
    find_arrays(machine);
    machine->races = races_new(machine);
    struct item first = run_prologue(machine);
    make_items(machine, first.registers);
    int64_t place[MAX_RANK] = {0};
    do
        run_group(machine, place, first.next);
    while (advance(machine, place));
}
