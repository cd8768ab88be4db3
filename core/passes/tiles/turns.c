/* In a loop, each operand that can be had early has several stages, which take turns. A trip waits
 * for its own, and starts the copies into one that an earlier trip has left. */
#include "passes/tiles/product.h"

enum {
    MOST_COPIES = 4,
    SCRATCH_BYTES = 17 << 10, /* the most that exchange.c takes, and enough for panels */
    LARGEST_BUDGET = 227 << 10,
};

int free_stage_words(const struct expansion *x)
{
    int64_t bytes = x->local_budget < LARGEST_BUDGET ? x->local_budget : LARGEST_BUDGET;
    int64_t scratch = array_bytes(x->scratch[0]) + array_bytes(x->scratch[1]);
    VEC_EACH (step, &x->steps)
        if (needs_scratch(x, *step) && scratch < SCRATCH_BYTES &&
            !(is_step(*step, TILE_MATMUL) && could_use_matrix_unit(x, *step)))
            scratch = SCRATCH_BYTES;
    return (int)(bytes - RESERVED_BYTES - scratch) / 4 - x->stage_words;
}

void give_order(struct expansion *x, enum instruction_name name, int number)
{
    bool is_about_copies = name == COPY_COMMIT || name == COPY_WAIT;
    if (!is_about_copies || x->b->kernel->target->matrix_unit.copies_asynchronously)
        instruct(x, (struct instruction_form){name, .number = number}, NULL, 0, NULL);
}

static bool has_timing(const struct product *p, enum timing timing)
{
    for (const struct factor *f = p->factors; f < p->factors + SIDES; f++)
        if (f->timing == timing && f->words)
            return true;
    return false;
}

static bool fill_stages(struct expansion *x, const struct product *p, enum timing timing,
                        struct ir_node *copy)
{
    bool is_copying = false;
    for (const struct factor *f = p->factors; f < p->factors + SIDES; f++)
        if (f->timing == timing && f->words)
            is_copying |= fill_stage(x, f, copy);
    return is_copying;
}

/* One batch of copies, which is empty if the loop has no such trip. */
static void fill_for_trip(struct expansion *x, const struct product *p, struct ir_node *counter,
                          int trips, struct ir_node *copy)
{
    ir_begin_if(x->b, has_later_trip(x, p->loop, counter, trips));
    x->trip.loop = p->loop;
    x->trip.counter = later_counter(x, p->loop, counter, trips);
    fill_stages(x, p, AHEAD, copy);
    x->trip.loop = NULL;
    ir_end_then(x->b);
    give_order(x, COPY_COMMIT, 0);
}

static int words_with(struct product *const *products, int count, enum timing timing)
{
    int words = 0;
    for (int i = 0; i < count; i++)
        for (enum side side = ROWS; side < SIDES; side++)
            words +=
                products[i]->factors[side].timing == timing ? products[i]->factors[side].words : 0;
    return words;
}

static void give_up_on(struct product *const *products, int count, enum timing timing)
{
    for (int i = 0; i < count; i++)
        for (struct factor *f = products[i]->factors; f < products[i]->factors + SIDES; f++)
            f->timing = f->timing == timing ? IN_ITS_TRIP : f->timing;
}

/* As many as fit, but one fewer if that lets two groups share a multiprocessor. */
static int choose_copies(struct expansion *x, struct product *const *products, int count)
{
    int room = free_stage_words(x) - words_with(products, count, IN_ITS_TRIP) -
               words_with(products, count, INVARIANT);
    int each = words_with(products, count, AHEAD);
    if (room < each)
        give_up_on(products, count, INVARIANT);
    int copies = each && x->b->kernel->target->matrix_unit.copies_asynchronously
                     ? least_of(room / each, MOST_COPIES)
                     : 0;
    if (copies < 2)
        give_up_on(products, count, AHEAD);
    bool is_light =
        own_sums(x, products[0], ROWS) * own_sums(x, products[0], COLUMNS) <= MOST_SUMS / 4;
    int half = room - free_stage_words(x) / 2;
    return is_light && half / (each ? each : 1) == MOST_COPIES - 1 ? MOST_COPIES - 1 : copies;
}

static bool can_run_on(const struct expansion *x, const struct product *p)
{
    return !has_timing(p, IN_ITS_TRIP) && !p->factors[ROWS].is_in_registers &&
           only_accumulates(x, p);
}

static void plan_turns(struct expansion *x, struct product **products, int count)
{
    int copies = choose_copies(x, products, count), batches = 0;
    for (int i = 0; i < count; i++)
        batches += has_timing(products[i], AHEAD);
    for (int i = 0; i < count; i++) {
        struct product *p = products[i];
        p->copies = copies;
        p->batches = batches;
        p->runs_on =
            can_run_on(x, p) && (p->is_wide ? copies == MOST_COPIES : hold_last_step(x, p));
        p->lead = copies - 1 - (p->runs_on && p->is_wide);
        p->turn = ir_variable(x->b, "turn", SCALAR_I32);
        ir_set(x->b, p->turn, ir_integer(x->b, SCALAR_I32, 0));
        for (struct factor *f = p->factors; f < p->factors + SIDES; f++)
            if (f->timing != IN_ITS_TRIP)
                allocate_stages(x, f, f->timing == AHEAD ? copies : 1);
        if (has_timing(p, AHEAD))
            remark(x->b->kernel, p->step->at, "its loads run %d trips ahead", p->lead);
    }
}

void start_stages(struct expansion *x, struct product **products, int count)
{
    struct ir_builder *b = x->b;
    struct ir_node *lo = x->trip.counter;
    plan_turns(x, products, count);
    ir_barrier(b, false);
    for (int i = 0; i < count; i++)
        fill_stages(x, products[i], INVARIANT, ir_long(b, 0));
    give_order(x, COPY_COMMIT, 0);
    for (int trip = 0; trip < products[0]->lead; trip++)
        for (int i = 0; i < count; i++)
            if (has_timing(products[i], AHEAD))
                fill_for_trip(x, products[i], lo, trip, ir_long(b, trip));
}

void await_stages(struct expansion *x, struct product *p, struct ir_node **copies)
{
    struct ir_node *zero = ir_long(x->b, 0);
    bool is_copying = !has_timing(p, AHEAD) && has_timing(p, INVARIANT);
    for (enum side side = ROWS; side < SIDES; side++) {
        struct factor *f = &p->factors[side];
        copies[side] =
            f->timing == AHEAD ? ir_convert(x->b, ir_get(x->b, p->turn), SCALAR_I64) : zero;
        if (f->timing == IN_ITS_TRIP)
            allocate_stages(x, f, 1);
    }
    if (has_timing(p, IN_ITS_TRIP))
        ir_barrier(x->b, false);
    if (fill_stages(x, p, IN_ITS_TRIP, zero)) {
        give_order(x, COPY_COMMIT, 0);
        is_copying = true;
    }
    if (is_copying || has_timing(p, AHEAD))
        give_order(x, COPY_WAIT, is_copying ? 0 : p->batches * p->lead - 1);
    if (p->is_wide)
        give_order(x, STAGES_PUBLISH, 0);
    ir_barrier(x->b, false);
}

static struct ir_node *later_turn(struct expansion *x, const struct product *p, int trips)
{
    struct ir_builder *b = x->b;
    struct ir_node *turn = ir_binary_with(b, OP_ADD, ir_get(b, p->turn), trips);
    struct ir_node *wraps = ir_binary_with(b, OP_GE, turn, p->copies);
    return ir_select(b, wraps, ir_binary_with(b, OP_SUB, turn, p->copies), turn);
}

/* Scalars are then worked out for the trip whose copies this one starts. Gives whether there is
 * such a trip. */
static struct ir_node *look_ahead(struct expansion *x, const struct product *p)
{
    struct ir_node *counter = rewritten(&x->rw, p->loop->control->counter);
    x->trip.loop = p->loop;
    x->trip.counter = later_counter(x, p->loop, counter, p->lead);
    return has_later_trip(x, p->loop, counter, p->lead);
}

static struct ir_node *copy_ahead(struct expansion *x, const struct product *p)
{
    return ir_convert(x->b, later_turn(x, p, p->lead), SCALAR_I64);
}

void start_whole_copies(struct expansion *x, const struct product *p, int part, int parts)
{
    for (const struct factor *f = p->factors; f < p->factors + SIDES; f++) {
        if (f->timing != AHEAD)
            continue;
        struct ir_node *has_trip = look_ahead(x, p);
        copy_part(x, f, copy_ahead(x, p), ir_binary(x->b, OP_AND, has_trip, can_copy_whole(x, f)),
                  part, parts);
        x->trip.loop = NULL;
    }
}

void finish_turn(struct expansion *x, const struct product *p)
{
    struct ir_builder *b = x->b;
    if (!has_timing(p, AHEAD))
        return;
    struct ir_node *has_trip = look_ahead(x, p);
    for (const struct factor *f = p->factors; f < p->factors + SIDES; f++) {
        if (f->timing != AHEAD)
            continue;
        ir_begin_if(b, ir_binary(b, OP_AND, has_trip, ir_unary(b, OP_NOT, can_copy_whole(x, f))));
        fill_stage(x, f, copy_ahead(x, p));
        ir_end_then(b);
    }
    x->trip.loop = NULL;
    give_order(x, COPY_COMMIT, 0);
    ir_set(b, p->turn, later_turn(x, p, 1));
}
