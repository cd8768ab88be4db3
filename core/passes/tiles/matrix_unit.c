/* Products on tensor cores. A subgroup multiplies blocks of 16 rows by 8 columns, from registers.
 * In a *wide* product, four subgroups take 64 rows and all the columns, straight from the stages.
 */
#include "passes/tiles/product.h"

enum {
    WIDE_ROWS = 64,
    WIDEST_PRODUCT = 256,
    WIDE_ROW_BITS = 3 << 5, /* the item's bits that must pick a block within those rows */
    LANE_BITS = SUBGROUP_ITEMS - 1,
    BLOCK_WORDS = 4,
    MOST_HELD_WORDS = 8 * BLOCK_WORDS,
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

bool plan_for_unit(struct expansion *x, struct product *p)
{
    if (unit_of(x)->hides_layout || !fits_matrix_unit(x, p))
        return false;
    struct factor *left = &p->factors[ROWS];
    left->is_in_registers = !facts_of_tile(x, left->tile)->is_free && !splits_columns(x, p->depth);
    for (enum side side = ROWS; side < SIDES; side++)
        plan_stage(x, &p->factors[side]);
    p->is_wide = can_be_wide(x, p);
    return left->words + p->factors[COLUMNS].words <= free_stage_words(x);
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

/* What a subgroup multiplies for 16 of the depth: the left's blocks, and then the right's. */
struct step_blocks {
    struct ir_node *words[MOST_SUMS / 8 + 1][BLOCK_WORDS];
};

static int blocks_on(const struct expansion *x, const struct product *p, enum side side)
{
    return own_sums(x, p, side) / (side == ROWS ? 2 : 4);
}

static int step_words(const struct expansion *x, const struct product *p)
{
    return BLOCK_WORDS * (blocks_on(x, p, ROWS) + blocks_on(x, p, COLUMNS));
}

static void load_step(struct expansion *x, const struct work *w, int depth, struct step_blocks *out)
{
    for (int side = ROWS, next = 0; side < SIDES; side++)
        for (int block = 0; block < blocks_on(x, &w->product, side); block++)
            load_block(x, w, side, block, depth, out->words[next++]);
}

/* Down the rows and back up, so that each product shares an operand with the one before. */
static void multiply_step(struct expansion *x, struct work *w, const struct step_blocks *step)
{
    for (int strip = 0; strip < 2 * blocks_on(x, &w->product, COLUMNS); strip++) {
        struct ir_node *const *right = step->words[w->row_blocks + strip / 2];
        for (int i = 0; i < w->row_blocks; i++) {
            int row = strip % 2 ? w->row_blocks - 1 - i : i;
            multiply_blocks(x, w, &w->sums[row * w->row_sums + 4 * strip], step->words[row],
                            strip % 2 ? right + 2 : right);
        }
    }
}

bool hold_last_step(struct expansion *x, struct product *p)
{
    int64_t count = step_words(x, p);
    if (count > MOST_HELD_WORDS)
        return false;
    p->held = ir_add_dense_array(x->b->kernel, "held", SPACE_PRIVATE, SCALAR_U32, 1, &count);
    ir_declare(x->b, p->held, x->b->block);
    for (int i = 0; i < count; i++)
        word_store(x, p->held, ir_bool(x->b, true), ir_long(x->b, i),
                   ir_integer(x->b, SCALAR_U32, 0));
    return true;
}

static void move_held(struct expansion *x, const struct product *p, struct step_blocks *step,
                      bool stores)
{
    for (int i = 0; i < step_words(x, p); i++) {
        struct ir_node **word = &step->words[i / BLOCK_WORDS][i % BLOCK_WORDS];
        if (stores)
            word_store(x, p->held, ir_bool(x->b, true), ir_long(x->b, i), *word);
        else
            *word = word_load(x, p->held, ir_long(x->b, i), SCALAR_U32);
    }
}

static void multiply_by_subgroups(struct expansion *x, struct work *w)
{
    const struct product *p = &w->product;
    int steps = p->depth / UNIT_BLOCK;
    struct step_blocks held, loaded;
    if (p->held)
        move_held(x, p, &held, false);
    for (int i = 0; i < steps; i++) {
        load_step(x, w, i * UNIT_BLOCK, &loaded);
        multiply_step(x, w, p->held ? &held : &loaded);
        start_whole_copies(x, p, i, steps);
        held = loaded;
    }
    if (p->held)
        move_held(x, p, &held, true);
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

/* NVIDIA's assembler (13.0) may overwrite the registers that a wide product has read, though a
 * later trip needs them. So the product gets copies, through a mask that the assembler cannot see
 * through. Straight after a barrier, that is all ones. */
static struct ir_node *opaque_ones(struct expansion *x)
{
    struct ir_node *ones;
    instruct(x, (struct instruction_form){ACTIVE_LANES, 1}, NULL, 0, &ones);
    return ones;
}

/* All that the unit reads from registers must be ready before it begins. */
static void start_wide_products(struct expansion *x, struct work *w)
{
    bool has_words = w->product.factors[ROWS].is_in_registers;
    struct ir_node *ones = has_words ? opaque_ones(x) : NULL;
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
    for (int i = w->count; has_words && i < w->count + 4 * blocks; i++)
        ready[i] = ir_binary(x->b, OP_AND, ready[i], ones);
    instruct(x, (struct instruction_form){WIDE_PRODUCT_BEGIN, w->count}, ready,
             w->count + (has_words ? 4 * blocks : 0), w->sums);
    for (int i = 0; i < blocks; i++)
        multiply_wide_row(x, w, i % w->row_blocks, i / w->row_blocks * UNIT_BLOCK, lefts[i]);
    give_order(x, WIDE_PRODUCT_COMMIT, 0);
    start_whole_copies(x, &w->product, 0, 1);
}

static void await_wide_products(struct expansion *x, struct work *w)
{
    instruct(x, (struct instruction_form){WIDE_PRODUCT_WAIT, w->count}, w->sums, w->count, w->sums);
}

void multiply_on_unit(struct expansion *x, const struct product *p)
{
    int stage_words = x->stage_words;
    struct work *w = start_work(x, p);
    await_stages(x, &w->product, w->copies);
    (p->is_wide ? start_wide_products : multiply_by_subgroups)(x, w);
    finish_turn(x, p);
    if (p->is_wide && p->runs_on)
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
    if (p->is_wide) {
        await_wide_products(x, w);
    } else {
        struct step_blocks last;
        move_held(x, p, &last, false);
        multiply_step(x, w, &last);
    }
    move_sums(x, w, true);
}
