/* Products on tensor cores. A subgroup multiplies blocks of 16 rows by 8 columns, from registers.
 * In a *wide* product, four subgroups take 64 rows and all the columns, straight from the stages.
 *
 * In a loop, each operand that can be had early has several stages, which take turns. A trip waits
 * for its own, and starts the copies into one that an earlier trip has left. */
#include "passes/tiles/product.h"

enum {
    WIDE_ROWS = 64,
    WIDEST_PRODUCT = 256,
    WIDE_ROW_BITS = 3 << 5, /* the item's bits that must pick a block within those rows */
    LANE_BITS = SUBGROUP_ITEMS - 1,
    MOST_COPIES = 4,
    RESERVED_BYTES = 2 << 10, /* for aligning stages, and for collectives */
    SCRATCH_BYTES = 17 << 10, /* the most that exchange.c takes, and enough for panels */
    LARGEST_BUDGET = 227 << 10,
};

static const struct matrix_unit *unit_of(const struct expansion *x)
{
    return &x->b->kernel->target->matrix_unit;
}

bool could_use_matrix_unit(const struct expansion *x, const struct ir_node *step)
{
    const struct ir_node *left = step->operands[0];
    return scalar_in(left->type, unit_of(x)->types) && left->tile->shape[COLUMNS] >= UNIT_BLOCK &&
           step->tile->shape[ROWS] >= UNIT_BLOCK && step->tile->shape[COLUMNS] >= UNIT_BLOCK;
}

bool fits_matrix_unit(const struct expansion *x, const struct product *p)
{
    return x->suits_matrix_unit && could_use_matrix_unit(x, p->step) &&
           own_sums(x, p, ROWS) * own_sums(x, p, COLUMNS) <= MOST_SUMS;
}

static bool splits_columns(const struct expansion *x, int extent)
{
    return item_bits(x, COLUMNS, extent) > LANE_BITS;
}

static bool can_be_wide(const struct expansion *x, const struct product *p)
{
    const struct factor *right = &p->factors[COLUMNS];
    return unit_of(x)->has_wide_products && x->items % WIDE_ITEMS == 0 &&
           (item_bits(x, ROWS, least_of(p->step->tile->shape[ROWS], WIDE_ROWS)) & ~LANE_BITS) ==
               WIDE_ROW_BITS &&
           !splits_columns(x, right->extents[COLUMNS]) &&
           (right->cover.grain == right->depth_side || right->extents[COLUMNS] >= WIDE_ROWS);
}

static int free_words(const struct expansion *x)
{
    int64_t bytes = x->local_budget < LARGEST_BUDGET ? x->local_budget : LARGEST_BUDGET;
    int64_t scratch = array_bytes(x->scratch[0]) + array_bytes(x->scratch[1]);
    VEC_EACH (step, &x->steps)
        if (needs_scratch(x, *step) && scratch < SCRATCH_BYTES &&
            !(is_step(*step, TILE_MATMUL) && could_use_matrix_unit(x, *step)))
            scratch = SCRATCH_BYTES;
    return (int)(bytes - RESERVED_BYTES - scratch) / 4 - x->stage_words;
}

bool plan_for_unit(struct expansion *x, struct product *p)
{
    if (unit_of(x)->hides_layout || !fits_matrix_unit(x, p))
        return false;
    struct factor *left = &p->factors[ROWS];
    left->is_in_registers = !facts_of_tile(x, left->tile)->is_free && !splits_columns(x, p->depth);
    for (enum side side = ROWS; side < SIDES; side++)
        plan_stage(x, &p->factors[side]);
    p->is_wide = can_be_wide(x, p);
    return left->words + p->factors[COLUMNS].words <= free_words(x);
}

static void give_order(struct expansion *x, enum instruction_name name, int number)
{
    bool is_about_copies = name == COPY_COMMIT || name == COPY_WAIT;
    if (!is_about_copies || unit_of(x)->copies_asynchronously)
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
    int room = free_words(x) - words_with(products, count, IN_ITS_TRIP) -
               words_with(products, count, INVARIANT);
    int each = words_with(products, count, AHEAD);
    if (room < each)
        give_up_on(products, count, INVARIANT);
    int copies = each && unit_of(x)->copies_asynchronously ? least_of(room / each, MOST_COPIES) : 0;
    if (copies < 2)
        give_up_on(products, count, AHEAD);
    bool is_light =
        own_sums(x, products[0], ROWS) * own_sums(x, products[0], COLUMNS) <= MOST_SUMS / 4;
    int half = room - free_words(x) / 2;
    return is_light && half / (each ? each : 1) == MOST_COPIES - 1 ? MOST_COPIES - 1 : copies;
}

static bool can_run_on(const struct expansion *x, const struct product *p)
{
    return p->is_wide && !has_timing(p, IN_ITS_TRIP) && !p->factors[ROWS].is_in_registers &&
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
        p->runs_on = copies == MOST_COPIES && can_run_on(x, p);
        p->lead = copies - 1 - p->runs_on;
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

/* A product being built. Its sums lie in the order of the instructions' operands. */
struct work {
    struct product product;
    struct ir_node *copies[SIDES];
    struct ir_node *sums[MOST_SUMS];
    int row_blocks, row_sums, count; /* `row_sums` for each block of 16 rows */
};

static void move_sums(struct expansion *x, struct work *w, bool stores)
{
    for (int i = 0; i < w->count; i++) {
        int within = i % w->row_sums;
        struct ir_node *own[] = {ir_long(x->b, i / w->row_sums * 2 + within / 2 % 2), NULL};
        own[COLUMNS] = ir_long(x->b, within / 4 * 2 + within % 2);
        if (stores)
            fragment_store(x, w->product.sums, own, w->sums[i]);
        else
            w->sums[i] = fragment_load(x, w->product.sums, own, SCALAR_F32);
    }
}

static struct work *start_work(struct expansion *x, const struct product *p)
{
    struct work *w = NEW(x->b->arena, struct work);
    *w = (struct work){*p, .row_blocks = own_sums(x, p, ROWS) / 2, 2 * own_sums(x, p, COLUMNS)};
    w->count = w->row_blocks * w->row_sums;
    move_sums(x, w, false);
    return w;
}

struct spot block_corner(struct expansion *x, const struct product *p, enum side side, int block,
                         int depth)
{
    struct ir_builder *b = x->b;
    struct ir_node *own = ir_long(b, (int64_t)block * (side == ROWS ? 2 : 4)),
                   *zero = ir_long(b, 0);
    struct spot spot =
        own_spot(x, p->step->tile->shape, side == ROWS ? own : zero, side == ROWS ? zero : own);
    spot.base[side] =
        ir_binary_with(b, OP_AND, spot.base[side], p->is_wide ? -WIDE_ROWS : -UNIT_BLOCK);
    spot.base[!side] = zero;
    spot.offset[!side] = ir_long(b, depth);
    return spot;
}

/* Four words: the quarters of a block of 16 by 16, down the rows first. */
static void load_block(struct expansion *x, const struct work *w, enum side side, int block,
                       int depth, struct ir_node **words)
{
    struct ir_builder *b = x->b;
    const struct factor *f = &w->product.factors[side];
    for (int i = 0; i < 4 && f->is_in_registers; i++) {
        struct ir_node *row = ir_long(b, 2 * block + i % 2);
        words[i] = own_pair(x, f->tile, row, ir_long(b, depth / 4 + i / 2 * 2));
    }
    if (f->is_in_registers)
        return;
    struct spot spot = block_corner(x, &w->product, side, block, depth);
    for (int quarter = ROWS; quarter < SIDES; quarter++)
        spot.base[quarter] =
            scale_and_add(x, item_field(x, 3 + quarter, 1), UNIT_BLOCK / 2, spot.base[quarter]);
    spot.base[!f->cover.grain] =
        ir_binary(b, OP_ADD, spot.base[!f->cover.grain], item_field(x, 0, 3));
    struct ir_node *address = stage_address(x, f, w->copies[side], &spot);
    struct instruction_form form = {MATRICES_LOAD, 4,
                                    .is_transposed = {f->cover.grain != f->depth_side}};
    instruct(x, form, &address, 1, words);
}

/* One block of 16 by 8. `right` has its two words. */
static void multiply_blocks(struct expansion *x, const struct work *w, struct ir_node **sums,
                            struct ir_node *const *left, struct ir_node *const *right)
{
    int depth = unit_of(x)->depth, words = depth / 8;
    struct instruction_form form = {SUBGROUP_PRODUCT, 4, depth,
                                    w->product.factors[ROWS].tile->type};
    for (int done = 0; done < UNIT_BLOCK; done += depth, left += 2, right++) {
        struct ir_node *operands[4 + 4 + 2];
        copy_values(operands, sums, 4);
        copy_values(operands + 4, left, 2 * words);
        copy_values(operands + 4 + 2 * (ptrdiff_t)words, right, words);
        instruct(x, form, operands, 4 + 3 * words, sums);
    }
}

static void multiply_by_subgroups(struct expansion *x, struct work *w, int depth)
{
    struct ir_node *lefts[MOST_SUMS / 8][4], *rights[4];
    for (int row = 0; row < w->row_blocks; row++)
        load_block(x, w, ROWS, row, depth, lefts[row]);
    for (int column = 0; column < w->row_sums / 8; column++) {
        load_block(x, w, COLUMNS, column, depth, rights);
        for (int row = 0; row < w->row_blocks; row++)
            for (int half = 0; half < 2; half++)
                multiply_blocks(x, w, &w->sums[row * w->row_sums + 8 * column + 4 * half],
                                lefts[row], &rights[2 * (ptrdiff_t)half]);
    }
}

/* How a wide product is told of a block in a stage: its address, the distance between slabs, that
 * between eights of lines, all in sixteens of bytes; and that chunks are permuted within 128. */
static struct ir_node *describe_block(struct expansion *x, const struct work *w, enum side side,
                                      int block, int depth)
{
    struct ir_builder *b = x->b;
    const struct factor *f = &w->product.factors[side];
    struct spot spot = block_corner(x, &w->product, side, block, depth);
    uint64_t slab = f->cover.grain == f->depth_side ? 1 : 8 * (uint64_t)f->extents[f->depth_side];
    uint64_t layout = slab << 16 | UINT64_C(64) << 32 | UINT64_C(1) << 62;
    struct ir_node *address =
        ir_binary_with(b, OP_SHR, stage_address(x, f, w->copies[side], &spot), 4);
    return ir_binary_with(b, OP_OR, ir_convert(b, address, SCALAR_U64), (int64_t)layout);
}

/* `left` has four words, or a description. */
static void multiply_wide_row(struct expansion *x, struct work *w, int row, int depth,
                              struct ir_node *const *left)
{
    const struct factor *factors = w->product.factors;
    int count = least_of(w->row_sums, WIDEST_PRODUCT / 2),
        words = factors[ROWS].is_in_registers ? 4 : 1;
    struct instruction_form form = {WIDE_PRODUCT, count, UNIT_BLOCK, factors[ROWS].tile->type};
    for (enum side side = ROWS; side < SIDES; side++)
        form.is_transposed[side] = factors[side].cover.grain != factors[side].depth_side;
    for (int first = 0; first < w->row_sums; first += count) {
        struct ir_node *operands[WIDEST_PRODUCT / 2 + 4 + 1],
            **sums = &w->sums[row * w->row_sums + first];
        copy_values(operands, sums, count);
        copy_values(operands + count, left, words);
        operands[count + words] = describe_block(x, w, COLUMNS, first / 8, depth);
        instruct(x, form, operands, count + words + 1, sums);
    }
}

/* All that the unit reads from registers must be ready before it begins. */
static void start_wide_products(struct expansion *x, struct work *w)
{
    bool has_words = w->product.factors[ROWS].is_in_registers;
    int blocks = w->row_blocks * w->product.depth / UNIT_BLOCK;
    struct ir_node **ready =
        NEW_ARRAY(x->b->arena, struct ir_node *, (size_t)(w->count + 4 * blocks));
    struct ir_node *(*lefts)[4] = (struct ir_node * (*)[4])(ready + w->count);
    copy_values(ready, w->sums, w->count);
    for (int i = 0; i < blocks; i++) {
        if (has_words)
            load_block(x, w, ROWS, i % w->row_blocks, i / w->row_blocks * UNIT_BLOCK, lefts[i]);
        else
            lefts[i][0] =
                describe_block(x, w, ROWS, i % w->row_blocks, i / w->row_blocks * UNIT_BLOCK);
    }
    instruct(x, (struct instruction_form){WIDE_PRODUCT_BEGIN, w->count}, ready,
             w->count + (has_words ? 4 * blocks : 0), w->sums);
    for (int i = 0; i < blocks; i++)
        multiply_wide_row(x, w, i % w->row_blocks, i / w->row_blocks * UNIT_BLOCK, lefts[i]);
    give_order(x, WIDE_PRODUCT_COMMIT, 0);
}

static void await_wide_products(struct expansion *x, struct work *w)
{
    instruct(x, (struct instruction_form){WIDE_PRODUCT_WAIT, w->count}, w->sums, w->count, w->sums);
}

/* Afterwards every item can read all of this trip's stages, and has left the last trip's. */
static void await_stages(struct expansion *x, struct work *w)
{
    struct product *p = &w->product;
    struct ir_node *zero = ir_long(x->b, 0);
    bool is_copying = !has_timing(p, AHEAD) && has_timing(p, INVARIANT);
    for (enum side side = ROWS; side < SIDES; side++) {
        struct factor *f = &p->factors[side];
        w->copies[side] =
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

static void take_turn(struct expansion *x, const struct product *p)
{
    if (!has_timing(p, AHEAD))
        return;
    struct ir_node *copy = ir_convert(x->b, later_turn(x, p, p->lead), SCALAR_I64);
    fill_for_trip(x, p, rewritten(&x->rw, p->loop->control->counter), p->lead, copy);
    ir_set(x->b, p->turn, later_turn(x, p, 1));
}

void multiply_on_unit(struct expansion *x, const struct product *p)
{
    int stage_words = x->stage_words;
    struct work *w = start_work(x, p);
    await_stages(x, w);
    if (p->is_wide)
        start_wide_products(x, w);
    else
        multiply_by_subgroups(x, w, 0);
    take_turn(x, p);
    for (int depth = UNIT_BLOCK; depth < p->depth && !p->is_wide; depth += UNIT_BLOCK)
        multiply_by_subgroups(x, w, depth);
    if (p->runs_on)
        give_order(x, WIDE_PRODUCT_WAIT, 1);
    else if (p->is_wide)
        await_wide_products(x, w);
    move_sums(x, w, true);
    x->stage_words = stage_words;
}

void finish_stages(struct expansion *x, const struct product *p)
{
    if (!p->runs_on)
        return;
    struct work *w = start_work(x, p);
    await_wide_products(x, w);
    move_sums(x, w, true);
}
