/* Each access is compared with those that its element remembers. Two race if they conflict and the
 * earlier is not in the later one's past. */
#include "backends/check/races.h"

#include "backends/check/finding.h"
#include "backends/check/order.h"

/* Of the unordered accesses of one kind, an element remembers the earliest few and the latest. With
 * barriers alone two are enough: whatever races with any races with one of those. With releases
 * each may matter, so all are kept until long lists have cost a budget of comparisons. */
enum {
    WITNESSES = 2,
    WITNESSES_WITH_RELEASES = 16,
    LONG_LIST_BUDGET = 1 << 23
};

struct races {
    struct machine *machine;
    struct order *order;
    struct shadow **shadows; /* by array */
    int64_t budget;
    int64_t first_of_next_group, first_of_group, item;
    /* An element that was read unwritten since the last barrier. If another item writes it before
     * the next, the mistake is a race, and is better told as one. */
    const char *unwritten;
};

#define KIND(name) (1U << ACCESS_##name)
static const unsigned conflicts[] = {
    [ACCESS_READ] = KIND(WRITE) | KIND(ATOMIC_WRITE),
    [ACCESS_WRITE] = KIND(READ) | KIND(WRITE) | KIND(ATOMIC_READ) | KIND(ATOMIC_WRITE),
    [ACCESS_ATOMIC_READ] = KIND(WRITE),
    [ACCESS_ATOMIC_WRITE] = KIND(READ) | KIND(WRITE),
};

static bool conflict(struct access a, struct access b)
{
    return conflicts[a.kind] >> b.kind & 1;
}

/* Whether all that conflicts with `b` conflicts with `a`. */
static bool covers(struct access a, struct access b)
{
    return !(conflicts[b.kind] & ~conflicts[a.kind]);
}

struct races *races_new(struct machine *machine)
{
    struct races races = {
        .machine = machine,
        .order = order_new(machine->arena, machine->program),
        .shadows = shadows_new(machine),
        .budget = LONG_LIST_BUDGET,
    };
    return arena_copy(machine->arena, &races, sizeof races);
}

void races_begin_group(struct races *races)
{
    races->first_of_group = races->first_of_next_group;
    races->first_of_next_group += races->machine->program->group_items;
    races->unwritten = NULL;
    order_begin_group(races->order);
}

void races_begin_turn(struct races *races, int item)
{
    races->item = races->first_of_group + item;
    order_begin_turn(races->order, item);
}

void races_pass_barrier(struct races *races)
{
    races->unwritten = NULL;
    order_pass_barrier(races->order);
}

static int witnesses_to_keep(struct races *races, int count)
{
    if (!races->machine->program->releases)
        return WITNESSES;
    if (count > WITNESSES_WITH_RELEASES)
        races->budget -= count;
    return races->budget > 0 ? count + 1 : WITNESSES_WITH_RELEASES;
}

/* Compares the access with the `count` earlier ones, and drops those that it can stand in for.
 * Gives how many are left, or -1 after a race. */
static int compare(struct races *races, struct access now, struct access *earlier, int count)
{
    int kept = 0, alike = 0, most_alike = witnesses_to_keep(races, count);
    for (const struct access *old = earlier; old < earlier + count; old++) {
        bool is_ordered = old->item == now.item || order_is_past(races->order, old->moment);
        if (!is_ordered && conflict(now, *old)) {
            races->machine->finding = describe_race(races->machine, now, *old);
            races->unwritten = NULL;
            return -1;
        }
        if (is_ordered && covers(now, *old))
            continue;
        if (old->kind != now.kind || ++alike < most_alike)
            earlier[kept++] = *old;
    }
    return kept;
}

static void check(struct races *races, struct access now, const char *element)
{
    struct machine *machine = races->machine;
    const struct origin *origin = &machine->program->origins.items[now.origin];
    union history *history = shadow_history(machine->arena, races->shadows[origin->array], element);
    struct access *earlier;
    int count = history_accesses(history, &earlier);
    if (count && earlier[count - 1].moment == now.moment && covers(earlier[count - 1], now))
        return;
    /* Each group finds its local memory where the last one had its own. */
    bool is_local = machine->program->arrays.items[origin->array].space == SPACE_LOCAL;
    if (is_local && count && !order_is_of_this_group(races->order, earlier->moment))
        count = 0;
    if (is_local && !count && origin->needs_old_value) {
        machine->finding = describe_unwritten(machine, now);
        races->unwritten = element;
    }
    count = compare(races, now, earlier, count);
    if (count >= 0)
        history_add(machine->arena, history, count, now);
}

void races_note(struct races *races, int origin_number, enum access_kind kind, const char *element)
{
    struct machine *machine = races->machine;
    const struct origin *origin = &machine->program->origins.items[origin_number];
    if (!races->shadows[origin->array] || (machine->finding && !races->unwritten))
        return;
    if (origin->acquires)
        order_acquire(races->order, element);
    struct access now = {order_now(races->order), (unsigned)origin_number, kind, races->item};
    if (!machine->finding || element == races->unwritten)
        check(races, now, element);
    if (origin->overwrites)
        order_overwrite(races->order, element, origin->releases);
    if (origin->releases && kind == ACCESS_ATOMIC_WRITE)
        order_release(races->order, element);
    if (machine->arena->total > machine->most_bytes)
        arena_fail(machine->arena, WEFT_ERROR_MEMORY,
                   "out of host memory: it may take %zu bytes, half of what buffers leave free",
                   machine->most_bytes);
}
