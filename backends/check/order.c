#include "backends/check/order.h"

#include "backends/check/moments.h"

/* A past can gain a gap with each group, which would make a launch quadratic. So once this much
 * work has gone into long sets, they lose their earliest gaps. That can hide a race, but never
 * makes one up. */
enum {
    LONG_SET_BUDGET = 1 << 23,
    SHORT_SET_SPANS = 16
};

/* What an acquire of one element gains: all that was released to it since it was overwritten. */
struct sequence {
    struct moments released;
    uint64_t last_release;
};

struct item_order {
    /* Since the last barrier: what it has acquired, and its own moments if it may release them. */
    struct moments past;
    bool has_acquired;
    uint64_t first_release; /* 0 for none */
};

struct order {
    struct arena *arena;
    const struct program *program;
    uint64_t now, first_of_group;
    bool moment_is_over;       /* the next access starts another */
    struct moments group_past; /* as of the last barrier */
    struct item_order *items, *running;
    struct map sequences; /* by element */
    struct moments scratch;
    int64_t budget;
};

struct order *order_new(struct arena *arena, const struct program *program)
{
    struct order order = {
        .arena = arena,
        .program = program,
        .items = NEW_ARRAY(arena, struct item_order, (size_t)program->group_items),
        .budget = LONG_SET_BUDGET,
    };
    return arena_copy(arena, &order, sizeof order);
}

static void pay_for(struct order *order, struct moments *set)
{
    if (set->spans.count <= SHORT_SET_SPANS)
        return;
    if (order->budget > 0)
        order->budget -= set->spans.count;
    else
        moments_coarsen(set, SHORT_SET_SPANS);
}

static void join(struct order *order, struct moments *set, struct moments *other)
{
    if (!other->spans.count)
        return;
    pay_for(order, set);
    pay_for(order, other);
    moments_join(order->arena, set, other, &order->scratch);
}

static void forget_past(struct item_order *item)
{
    item->past.spans.count = 0;
    item->has_acquired = false;
}

void order_begin_group(struct order *order)
{
    order->first_of_group = order->now + 1;
    order->group_past.spans.count = 0;
    for (int i = 0; i < order->program->group_items; i++) {
        forget_past(&order->items[i]);
        order->items[i].first_release = 0;
    }
}

void order_begin_turn(struct order *order, int item)
{
    order->running = &order->items[item];
    order->moment_is_over = true;
}

void order_pass_barrier(struct order *order)
{
    moments_add_latest(order->arena, &order->group_past,
                       (struct span){order->first_of_group, order->now + 1});
    for (int i = 0; i < order->program->group_items; i++) {
        if (order->items[i].has_acquired)
            join(order, &order->group_past, &order->items[i].past);
        forget_past(&order->items[i]);
    }
}

/* A moment with no access gets no number, and so leaves no gap in any past. */
uint64_t order_now(struct order *order)
{
    if (!order->moment_is_over)
        return order->now;
    order->moment_is_over = false;
    order->now++;
    if (order->program->releases) {
        struct moments *past = &order->running->past;
        if (past->spans.count == past->spans.capacity)
            pay_for(order, past);
        moments_add_latest(order->arena, past, (struct span){order->now, order->now + 1});
    }
    return order->now;
}

bool order_is_of_this_group(const struct order *order, uint64_t moment)
{
    return moment >= order->first_of_group;
}

bool order_is_past(const struct order *order, uint64_t moment)
{
    return moments_contain(&order->group_past, moment) ||
           moments_contain(&order->running->past, moment);
}

static struct sequence *sequence_of(const struct order *order, const void *element)
{
    return map_get(&order->sequences, &element, sizeof element);
}

void order_acquire(struct order *order, const void *element)
{
    struct sequence *sequence = sequence_of(order, element);
    if (!sequence)
        return;
    join(order, &order->running->past, &sequence->released);
    order->running->has_acquired = true;
}

/* In C11 an item's own stores do not end a sequence that it began, so one that it may have begun is
 * kept. */
void order_overwrite(struct order *order, const void *element, bool releases)
{
    struct sequence *sequence = sequence_of(order, element);
    uint64_t first_release = order->running->first_release;
    if (sequence && (releases || !first_release || sequence->last_release < first_release))
        sequence->released.spans.count = 0;
}

void order_release(struct order *order, const void *element)
{
    struct sequence *sequence = sequence_of(order, element);
    if (!sequence) {
        sequence = NEW(order->arena, struct sequence);
        map_put(order->arena, &order->sequences, &element, sizeof element, sequence);
    }
    sequence->last_release = order_now(order);
    if (!order->running->first_release)
        order->running->first_release = sequence->last_release;
    join(order, &sequence->released, &order->group_past);
    join(order, &sequence->released, &order->running->past);
    order->moment_is_over = true;
}
