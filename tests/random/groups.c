#include "groups.h"

#include <stdlib.h>
#include <ucontext.h>

enum {
    STACK_BYTES = 256 * 1024,
    TRIPS_PER_MEETING = 8, /* which take about as long */
};

struct coroutine {
    struct item item;
    ucontext_t context;
    char *stack;
    bool has_ended;
    long double offered, combined;
};

const struct item *self;
static struct {
    struct coroutine *items;
    int count;
    item_body *body;
    const struct view *arguments;
    ucontext_t scheduler;
    bool is_abandoned;
    combiner *combine; /* what the items wait at: a collective, or if NULL, a barrier */
    int span;
} team;

/* AddressSanitizer warns of swapcontext(), and clears a whole stack at each call. */
static void switch_context(ucontext_t *from, const ucontext_t *to)
{
    volatile bool has_left = false;
    getcontext(from);
    if (!has_left) {
        has_left = true;
        setcontext(to);
    }
}

static void pause_item(void)
{
    switch_context(&team.items[self->flat_local].context, &team.scheduler);
}

void abandon_groups(void)
{
    team.is_abandoned = true;
    pause_item();
}

static void meet(combiner *combine, int span)
{
    for (int trip = 0; trip < TRIPS_PER_MEETING; trip++)
        count_trip();
    team.combine = combine;
    team.span = span;
    pause_item();
}

void synchronize(void)
{
    meet(NULL, 0);
}

long double collect(combiner *combine, int span, long double value, long upto)
{
    team.items[self->flat_local].offered = value;
    meet(combine, span);
    bool is_valid = upto >= 0 && upto < span;
    findings.fault |= !is_valid;
    return is_valid ? team.items[self->flat_local / span * span + upto].combined : 0;
}

static void combine_offers(void)
{
    for (int number = 0; number < team.count; number++) {
        struct coroutine *each = &team.items[number];
        each->combined =
            number % team.span ? team.combine(each[-1].combined, each->offered) : each->offered;
    }
}

static struct item locate(const struct grid *grid, long group, long local)
{
    struct item item = {local, group, .is_real = true};
    for (int axis = grid->rank - 1; axis >= 0; axis--) {
        item.groups[axis] = (grid->lengths[axis] - 1) / grid->group[axis] + 1;
        item.local[axis] = local % grid->group[axis];
        item.group[axis] = group % item.groups[axis];
        item.offsets[axis] = item.group[axis] * grid->group[axis] + item.local[axis];
        item.is_real &= item.offsets[axis] < grid->lengths[axis];
        local /= grid->group[axis];
        group /= item.groups[axis];
    }
    return item;
}

static void run_item(void)
{
    team.body(team.arguments);
    team.items[self->flat_local].has_ended = true;
}

static void begin(struct coroutine *coroutine, struct item item)
{
    coroutine->item = item;
    coroutine->has_ended = false;
    getcontext(&coroutine->context);
    coroutine->context.uc_stack = (stack_t){.ss_sp = coroutine->stack, .ss_size = STACK_BYTES};
    coroutine->context.uc_link = &team.scheduler;
    makecontext(&coroutine->context, run_item, 0);
}

/* Gives how many items have ended. */
static int resume_all(void)
{
    int ended = 0;
    for (int number = 0; number < team.count && !team.is_abandoned; number++) {
        self = &team.items[number].item;
        switch_context(&team.scheduler, &team.items[number].context);
        ended += team.items[number].has_ended;
    }
    self = NULL;
    return ended;
}

/* Gives false if some items ended while others were waiting. */
static bool run_group(const struct grid *grid, long group)
{
    start_group();
    for (int number = 0; number < team.count; number++)
        begin(&team.items[number], locate(grid, group, number));
    for (;;) {
        int ended = resume_all();
        if (ended || team.is_abandoned)
            return ended == team.count || team.is_abandoned;
        if (team.combine)
            combine_offers();
        else
            start_phase();
    }
}

void run_groups(struct grid grid, item_body *body, const struct view *arguments)
{
    long groups = 1;
    team.count = 1;
    for (int axis = 0; axis < grid.rank; axis++) {
        if (grid.lengths[axis] <= 0)
            return;
        groups *= (grid.lengths[axis] - 1) / grid.group[axis] + 1;
        team.count *= (int)grid.group[axis];
    }
    team.body = body;
    team.arguments = arguments;
    team.is_abandoned = false;
    team.items = calloc((size_t)team.count, sizeof *team.items);
    for (int number = 0; number < team.count; number++)
        team.items[number].stack = malloc(STACK_BYTES);
    bool is_uniform = true;
    for (long group = 0; group < groups && is_uniform && !team.is_abandoned; group++)
        is_uniform = run_group(&grid, group);
    for (int number = 0; number < team.count; number++)
        free(team.items[number].stack);
    free(team.items);
    if (!is_uniform)
        refuse("some items miss a barrier");
}
