/* The cost model for GPUs. Its numbers come from an H100, and keep within what smaller cards have.
 */
#include "passes/tilings.h"

enum {
    GROUP_THREADS = 256,
    SIDE_THREADS = 16,
    LOCAL_BYTES = 36 << 10,  /* for a group, so that several share a multiprocessor */
    THREADS_PER_UNIT = 2048, /* that hide the latency of memory with one load each */
    ACCUMULATOR_BYTES = 256, /* for a thread: half of its registers */
    MOST_COPIES = 8,         /* on one side of a contraction */
    LARGEST_TRIP = 512,      /* operations, of all copies together */
    LARGEST_STRIP = 2048,
    LARGEST_BODY = 6144,
    LARGEST_MAP = 96, /* a body with no sharing that is still bound by memory */
    STREAM_THREADS = 64,
    FEWEST_STAGED_ITEMS = 1 << 16,
    TEST_THREADS = 4, /* on a side, where the cost is ignored */
};

static int64_t local_budget(const struct ir_kernel *kernel)
{
    int64_t most = kernel->target->max_local_bytes;
    return most && most < LOCAL_BYTES ? most : LOCAL_BYTES;
}

static bool allows_group(const struct ir_kernel *kernel, int threads)
{
    const struct target *target = kernel->target;
    return (!target->max_group_items || threads <= target->max_group_items) &&
           (!target->group_stack_bytes ||
            threads * private_bytes(kernel) <= target->group_stack_bytes);
}

static int extent_of(const struct tiling *t, enum side side)
{
    return t->threads[side] * t->copies[side];
}

static int64_t panel_bytes(const struct tiling *t, const struct strip_loop *loops, int count)
{
    int64_t bytes = 0;
    for (const struct strip_loop *l = loops; l < loops + count; l++)
        for (enum side side = ROWS; side < SIDES; side++)
            bytes += (int64_t)panel_sets(l) * t->strip * l->bytes[side] * (extent_of(t, side) + 4);
    return bytes;
}

static bool all_have_trips(struct ir_kernel *kernel, const struct strip_loop *loops, int count,
                           int trips)
{
    for (int i = 0; i < count; i++)
        if (!loop_has_trips(kernel, loops[i].loop, trips))
            return false;
    return true;
}

/* A lone double gets twice the registers, since its arithmetic is slow enough to need no second
 * group. */
static bool fits_thread(const struct survey *s, const struct tiling *t,
                        const struct strip_loop *loops, int count)
{
    int copies = t->copies[ROWS] * t->copies[COLUMNS], carried = 0;
    for (const struct strip_loop *l = loops; l < loops + count; l++) {
        carried += l->carried_bytes == l->widest_slot ? (int)sizeof(float) : l->carried_bytes;
        if (copies * l->size > LARGEST_TRIP)
            return false;
    }
    return copies * carried <= ACCUMULATOR_BYTES && copies * s->size <= LARGEST_BODY;
}

static bool fills_device(struct ir_kernel *kernel, const struct tiling *t)
{
    int64_t tile = (int64_t)extent_of(t, ROWS) * extent_of(t, COLUMNS);
    return kernel->ignores_cost ||
           range_has_at_least(kernel, tile * kernel->capacity.units * 3 / 4);
}

static bool fit_contraction(const struct survey *s, const struct strip_loop *loops, int count,
                            int threads)
{
    struct ir_kernel *kernel = s->kernel;
    struct tiling t = {{MOST_COPIES, MOST_COPIES}, {threads, threads}};
    for (enum side side = ROWS; side < SIDES; side++)
        while (t.copies[side] && !side_has_at_least(kernel, side, extent_of(&t, side)))
            t.copies[side] /= 2;
    for (; t.copies[ROWS] && t.copies[COLUMNS]; t.copies[t.copies[ROWS] < t.copies[COLUMNS]] /= 2) {
        bool is_last = t.copies[ROWS] * t.copies[COLUMNS] == 1;
        t.strip = threads / (t.copies[ROWS] * t.copies[COLUMNS] > 4 * MOST_COPIES ? 2 : 1);
        if (panel_bytes(&t, loops, count) > local_budget(kernel))
            t.strip /= 2;
        if (panel_bytes(&t, loops, count) > local_budget(kernel) ||
            (!is_last && !(fits_thread(s, &t, loops, count) && fills_device(kernel, &t))))
            continue;
        if (!all_have_trips(kernel, loops, count,
                            is_last && !kernel->ignores_cost ? 4 * t.strip : 2 * t.strip))
            return false;
        t.resident_groups =
            t.copies[ROWS] * t.copies[COLUMNS] * loops->carried_bytes == ACCUMULATOR_BYTES &&
                    count == 1
                ? 2
                : 0;
        kernel->tiling = t;
        return true;
    }
    return false;
}

bool choose_contraction_tiling(const struct survey *s, const struct strip_loop *loops, int count)
{
    struct ir_kernel *kernel = s->kernel;
    bool is_large = !kernel->ignores_cost || range_has_at_least(kernel, FEWEST_STAGED_ITEMS / 8);
    return (is_large && allows_group(kernel, GROUP_THREADS) &&
            fit_contraction(s, loops, count, SIDE_THREADS)) ||
           (kernel->ignores_cost && fit_contraction(s, loops, count, TEST_THREADS));
}

bool unrolls_strip(const struct ir_kernel *kernel, const struct strip_loop *l)
{
    const struct tiling *t = &kernel->tiling;
    return t->copies[ROWS] * t->copies[COLUMNS] * t->strip * l->size <= LARGEST_STRIP;
}

/* Not so if the coordinate is divided first, as when a flat index is split. */
static bool is_own_to_item(const struct survey *s, const struct ir_node *load)
{
    for (int i = ir_first_subscript(load); i < load->operand_count; i++) {
        struct polynomial subscript = wrapped_value(s->analysis, load->operands[i]), factor, rest;
        poly_split(&subscript, s->coordinates[COLUMNS], &factor, &rest);
        if (factor.count)
            return true;
    }
    return false;
}

static bool follows_outer_loop(const struct survey *s, const struct strip_loop *l,
                               const struct ir_node *load)
{
    const struct ir_node *counter = l->loop->block->owner->control->counter;
    return address_dependence(find_dependences(s->kernel, counter), load) & ON_MARKED;
}

/* What is read again, by a neighbour or an outer loop, is better left to the cache. Loads along the
 * grain need staging only if the threads are too few to hide their latency. */
static bool is_worth_streaming(const struct survey *s, const struct strip_loop *loops, int count)
{
    bool is_against_grain = false;
    for (const struct strip_loop *l = loops; l < loops + count; l++) {
        for (const struct operand *operand = l->operands; operand < l->operands + l->count;
             operand++) {
            bool is_read_again = l->loop->block->owner && !follows_outer_loop(s, l, operand->load);
            if (l->size > LARGEST_MAP || is_read_again || !is_own_to_item(s, operand->load))
                return false;
            is_against_grain |= operand->runs_along_loop;
        }
    }
    return is_against_grain || !range_has_at_least(s->kernel, (int64_t)s->kernel->capacity.units *
                                                                  THREADS_PER_UNIT / 2);
}

bool choose_stream_tiling(const struct survey *s, const struct strip_loop *loops, int count)
{
    struct ir_kernel *kernel = s->kernel;
    bool is_small = kernel->ignores_cost && !side_has_at_least(kernel, COLUMNS, STREAM_THREADS);
    int threads = is_small ? TEST_THREADS : STREAM_THREADS;
    struct tiling t = {{1, 1}, {1, threads}, threads};
    if (!side_has_at_least(kernel, COLUMNS, threads) || !allows_group(kernel, threads) ||
        !(kernel->ignores_cost || is_worth_streaming(s, loops, count)))
        return false;
    while (t.strip >= threads / 4 && (panel_bytes(&t, loops, count) > local_budget(kernel) ||
                                      !all_have_trips(kernel, loops, count, 2 * t.strip)))
        t.strip /= 2;
    if (t.strip < threads / 4)
        return false;
    kernel->tiling = t;
    return true;
}

bool choose_crosswise_tiling(const struct survey *s, int bytes)
{
    static const struct tiling tilings[] = {
        {{8, 2}, {8, SUBGROUP_ITEMS}},
        {{4, 1}, {8, SUBGROUP_ITEMS}},
        {{2, 2}, {2, 2}}, /* only where the cost is ignored */
    };
    struct ir_kernel *kernel = s->kernel;
    for (const struct tiling *t = tilings; t < tilings + COUNT_OF(tilings) - !kernel->ignores_cost;
         t++) {
        int copies = t->copies[ROWS] * t->copies[COLUMNS];
        int64_t fewest = t == tilings ? (int64_t)kernel->capacity.units * THREADS_PER_UNIT * copies
                                      : FEWEST_STAGED_ITEMS;
        if ((int64_t)bytes * extent_of(t, ROWS) * (extent_of(t, COLUMNS) + 1) <=
                local_budget(kernel) &&
            copies * s->size <= LARGEST_BODY &&
            allows_group(kernel, t->threads[ROWS] * t->threads[COLUMNS]) &&
            (kernel->ignores_cost || range_has_at_least(kernel, fewest)) &&
            side_has_at_least(kernel, ROWS, extent_of(t, ROWS)) &&
            side_has_at_least(kernel, COLUMNS, extent_of(t, COLUMNS))) {
            kernel->tiling = *t;
            return true;
        }
    }
    return false;
}

/* The cache makes up for scattered loads of short records, but not for scattered stores. Small
 * groups let some load while others compute. */
bool choose_record_tiling(const struct survey *s, int bytes, int longest, bool writes)
{
    struct ir_kernel *kernel = s->kernel;
    int threads = kernel->ignores_cost ? 2 * TEST_THREADS : GROUP_THREADS / 2;
    while (threads > SUBGROUP_ITEMS && (int64_t)threads * bytes > local_budget(kernel) / 3)
        threads /= 2;
    if ((int64_t)threads * bytes > local_budget(kernel) || !allows_group(kernel, threads))
        return false;
    if (!kernel->ignores_cost &&
        (longest < (writes ? 3 : 8) || !range_has_at_least(kernel, FEWEST_STAGED_ITEMS / 2)))
        return false;
    kernel->tiling = (struct tiling){{1, 1}, {1, threads}};
    return true;
}

static const char *why_not_mergeable(const struct survey *s, const struct ir_node *access)
{
    struct grain grain = grain_of(s->analysis, s->on, access);
    if (!(grain.on & on_side(s->kernel, COLUMNS)) || (grain.on & ON_BUFFER) || grain.step != 1)
        return "is not reached at neighbouring elements by neighbouring items";
    if (!ir_is_constant(access->operands[0], 1))
        return "is checked for each item";
    return looks_aligned(s->kernel, access, VIEW_ALIGNMENT / scalar_table[access->type].size)
               ? NULL
               : "has rows that do not start at multiples of 16 bytes";
}

/* How many columns fill VIEW_ALIGNMENT bytes; 1 unless every access along them could be merged. */
static int mergeable_columns(const struct survey *s)
{
    struct ir_kernel *kernel = s->kernel;
    unsigned columns = on_side(kernel, COLUMNS);
    int smallest = VIEW_ALIGNMENT, largest = 1, axis = kernel->range_rank - 1;
    IR_WALK (node, &kernel->body->root) {
        if (!s->is_live[node->id] || !is_buffer_access(node) ||
            !(address_dependence(s->on, node) & columns))
            continue;
        int size = scalar_table[node->type].size;
        const char *reason = why_not_mergeable(s, node);
        if (reason) {
            remark(kernel, node->at, "items' accesses are not merged, since %s %s",
                   buffer_name(kernel, node->array), reason);
            return 1;
        }
        smallest = size < smallest ? size : smallest;
        largest = size > largest ? size : largest;
    }
    int run = VIEW_ALIGNMENT / smallest;
    run = run * largest > 2 * VIEW_ALIGNMENT ? 2 * VIEW_ALIGNMENT / largest : run;
    /* A row's ragged ends would hold up a large share of its threads. */
    bool has_whole_rows = axis == 0 || kernel->ignores_cost ||
                          (launch_has_multiple(kernel, kernel->lo_steps[axis], run) &&
                           launch_has_multiple(kernel, kernel->length_steps[axis], run));
    return has_whole_rows ? run : 1;
}

static bool is_worth_jamming(const struct survey *s, bool shares)
{
    struct ir_kernel *kernel = s->kernel;
    if (s->own_loop)
        return false;
    const char *reason = NULL;
    if (!shares && s->size > LARGEST_MAP)
        reason = "items share no loads, and each has enough work";
    else if (!range_has_at_least(kernel, (int64_t)kernel->capacity.units * THREADS_PER_UNIT * 2))
        reason = "the range is too small to fill the device with fewer threads";
    if (reason)
        remark(kernel, kernel->function->at, "items are not jammed, since %s", reason);
    return !reason;
}

bool choose_thread_tiling(const struct survey *s)
{
    struct ir_kernel *kernel = s->kernel;
    bool is_forced = kernel->ignores_cost, shares = rows_share_loads(s);
    if (s->obstacle || !(is_forced || is_worth_jamming(s, shares)))
        return false;
    int columns = mergeable_columns(s);
    int rows = !can_tile(s) ? 1 : columns > 1 ? (shares ? 4 : 1) : shares ? 8 : 4;
    while (rows > 1 &&
           (rows * columns * s->size > LARGEST_BODY || !side_has_at_least(kernel, ROWS, rows) ||
            !(is_forced || range_has_at_least(kernel, (int64_t)kernel->capacity.units *
                                                          THREADS_PER_UNIT * rows * columns))))
        rows /= 2;
    if (rows * columns == 1 || columns * s->size > LARGEST_BODY)
        return false;
    kernel->tiling = (struct tiling){{rows, columns}};
    return true;
}
