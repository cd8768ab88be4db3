/* Collectives by their definitions, combining values from the first item to the last. */
#include "backends/check/machine.h"

static struct constant operand_of(const struct item *item, const struct instruction *collective,
                                  int operand)
{
    return item->registers[collective->operands[operand]];
}

static void give_all(const struct item *items, int count, int to, struct constant result)
{
    for (int i = 0; i < count; i++)
        items[i].registers[to] = result;
}

/* Gives the last item's result. */
static struct constant scan(const struct item *items, int count,
                            const struct instruction *collective)
{
    enum op op = collective_table[collective->op].op;
    struct constant total = items[0].registers[collective->to] = operand_of(items, collective, 0);
    for (int i = 1; i < count; i++) {
        struct constant operands[] = {total, operand_of(&items[i], collective, 0)};
        total = items[i].registers[collective->to] = op_evaluate(op, total.type, operands);
    }
    return total;
}

static void pick(const struct item *items, int count, const struct instruction *collective)
{
    for (int i = 0; i < count; i++) {
        uint64_t from = operand_of(&items[i], collective, 1).bits % (uint64_t)count;
        items[i].registers[collective->to] = operand_of(&items[from], collective, 0);
    }
}

static struct constant ballot(const struct item *items, int count,
                              const struct instruction *collective)
{
    struct constant votes = {SCALAR_U32};
    for (int i = 0; i < count; i++)
        votes.bits |= operand_of(&items[i], collective, 0).bits << i;
    return votes;
}

void run_collective(const struct machine *machine, const struct instruction *collective)
{
    const struct collective_info *info = &collective_table[collective->op];
    int count = info->is_subgroup ? SUBGROUP_ITEMS : machine->program->group_items;
    for (int first = 0; first + count <= machine->program->group_items; first += count) {
        const struct item *items = machine->items + first;
        if (info->form == COLLECTIVE_REDUCE)
            give_all(items, count, collective->to, scan(items, count, collective));
        else if (info->form == COLLECTIVE_SCAN)
            scan(items, count, collective);
        else if (info->form == COLLECTIVE_PICK)
            pick(items, count, collective);
        else
            give_all(items, count, collective->to, ballot(items, count, collective));
    }
}
