/* Runs through a strip's panels, once for each block of an item's sums that fits its registers. */
#include "passes/tiles/product.h"

enum {
    THREADS_SUMS = 128,
    FEW_SUMS = 16,
    LARGEST_UNROLLED_SUMS = 1024,
    LANES_ROWS = 6,
    MOST_PREFETCHES = 64 /* for one load, in one block */
};

/* Sums that stay in registers through a strip. */
struct block {
    struct ir_node *firsts[SIDES];
    int counts[SIDES];
    struct ir_node *number; /* among the `count` whole blocks */
    int count;
};

static struct spot spot_in_block(struct expansion *x, const struct product *p,
                                 const struct block *block, int row, int column)
{
    struct ir_node *own_row = ir_binary_with(x->b, OP_ADD, block->firsts[ROWS], row);
    return own_spot(x, p->step->tile->shape, own_row,
                    ir_binary_with(x->b, OP_ADD, block->firsts[COLUMNS], column));
}

static struct ir_node *read_panel(struct expansion *x, const struct panels *panels,
                                  const struct block *block, enum side side, int i,
                                  struct ir_node *depth)
{
    const struct product *p = panels->product;
    struct spot spot = spot_in_block(x, p, block, side == ROWS ? i : 0, side == ROWS ? 0 : i);
    struct ir_node *at[SIDES] = {depth, depth};
    at[side] = coordinate_of(x, &spot, side);
    return word_load(x, p->scratch, place_in_panel(x, panels, &p->factors[side], at),
                     p->step->type);
}

static void add_products(struct expansion *x, const struct panels *panels,
                         const struct block *block, struct ir_node *depth, struct ir_node **sums)
{
    struct ir_builder *b = x->b;
    struct ir_node *rights[THREADS_SUMS];
    int columns = block->counts[COLUMNS];
    for (int column = 0; column < columns; column++)
        rights[column] = read_panel(x, panels, block, COLUMNS, column, depth);
    for (int row = 0; row < block->counts[ROWS]; row++) {
        struct ir_node *left = read_panel(x, panels, block, ROWS, row, depth);
        b->may_fuse = panels->product->step->may_fuse;
        for (int column = 0, i = row * columns; column < columns; column++, i++)
            sums[i] = ir_binary(b, OP_ADD, sums[i], ir_binary(b, OP_MUL, left, rights[column]));
        b->may_fuse = false;
    }
}

/* Each block asks for some lines of the tile. */
static void prefetch_loads(struct expansion *x, const struct ir_node *tile,
                           const struct block *block)
{
    for (int i = 0; i < tile->operand_count; i++)
        if (is_tile(tile->operands[i]))
            prefetch_loads(x, tile->operands[i], block);
    enum side grain = grain_of_tile(x, tile);
    const int *shape = tile->tile->shape;
    int lines = (shape[!grain] - 1) / block->count + 1;
    int step = CACHE_LINE_BYTES / scalar_table[tile->type].size;
    if (!is_step(tile, TILE_LOAD) || !has_unit_stride(x, tile, grain) ||
        lines * ((shape[grain] - 1) / step + 1) > MOST_PREFETCHES)
        return;
    struct ir_builder *b = x->b;
    struct spot spot = {0};
    spot.base[grain] = ir_long(b, 0);
    spot.base[!grain] = ir_binary_with(b, OP_MIN, ir_binary_with(b, OP_MUL, block->number, lines),
                                       shape[!grain] - lines);
    for (int line = 0; line < lines; line++) {
        for (int i = 0; i < shape[grain]; i += step) {
            spot.offset[!grain] = ir_long(b, line);
            spot.offset[grain] = ir_long(b, i);
            access_view(x, tile, IR_PREFETCH, &spot, NULL);
        }
    }
}

/* For a CPU, whose own prefetcher cannot follow a tile's short lines. */
static void prefetch_next_trip(struct expansion *x, const struct product *p,
                               const struct block *block)
{
    if (is_on_threads(x) || !p->loop || p->strip < p->depth)
        return;
    x->trip.loop = p->loop;
    x->trip.counter = later_counter(x, p->loop, rewritten(&x->rw, p->loop->control->counter), 1);
    for (const struct factor *f = p->factors; f < p->factors + SIDES; f++)
        if (f->timing == AHEAD)
            prefetch_loads(x, f->tile, block);
    x->trip.loop = NULL;
}

static void multiply_block(struct expansion *x, const struct panels *panels,
                           const struct block *block)
{
    const struct product *p = panels->product;
    int columns = block->counts[COLUMNS], count = block->counts[ROWS] * columns;
    struct ir_node *sums[THREADS_SUMS], *range[3];
    struct spot spots[THREADS_SUMS];
    for (int i = 0; i < count; i++) {
        spots[i] = spot_in_block(x, p, block, i / columns, i % columns);
        sums[i] = fragment_load(x, p->sums, spots[i].own, p->step->type);
    }
    for (int i = 0; i < 3; i++)
        range[i] = ir_long(x->b, i == 1 ? p->strip : i / 2);
    struct ir_control *loop = ir_begin_loop(x->b, sums, count, range);
    loop->stays_rolled = !is_on_threads(x); /* gcc would reorder the trips, and spill */
    loop->wants_unroll = is_on_threads(x) && x->b->kernel->capacity.units > 0 &&
                         count * p->strip <= LARGEST_UNROLLED_SUMS;
    copy_values(sums, loop->params, count);
    add_products(x, panels, block, loop->counter, sums);
    ir_end_loop(x->b, sums);
    for (int i = 0; i < count; i++)
        fragment_store(x, p->sums, spots[i].own, loop->results[i]);
}

static struct block largest_block(const struct expansion *x, const int *own)
{
    struct block block = {.counts = {own[ROWS], own[COLUMNS]}};
    if (is_on_threads(x)) {
        int most = keeps_fragments_in_memory(x) ? FEW_SUMS : THREADS_SUMS;
        while (block.counts[ROWS] * block.counts[COLUMNS] > most)
            block.counts[block.counts[COLUMNS] > block.counts[ROWS]] /= 2;
        return block;
    }
    int registers = x->b->kernel->target->vector_registers;
    block.counts[COLUMNS] = least_of(own[COLUMNS], registers >= 32 ? 4 : 2);
    block.counts[ROWS] = least_of(own[ROWS], LANES_ROWS);
    return block;
}

/* The columns go round the outside, so that their part of a panel stays in the first cache. */
void multiply_strip(struct expansion *x, const struct panels *panels)
{
    int own[SIDES];
    for (enum side side = ROWS; side < SIDES; side++)
        own[side] = own_count(x, side, panels->product->step->tile->shape[side]);
    struct block block = largest_block(x, own);
    block.number = ir_long(x->b, 0);
    block.count = 1;
    for (int side = COLUMNS; side >= ROWS; side--) {
        int blocks = own[side] / block.counts[side];
        struct ir_node *number = count_rolled(x, blocks);
        block.firsts[side] = ir_binary_with(x->b, OP_MUL, number, block.counts[side]);
        block.number = scale_and_add(x, block.number, blocks, number);
        block.count *= blocks;
    }
    prefetch_next_trip(x, panels->product, &block);
    multiply_block(x, panels, &block);
    end_loops(x, 1);
    block.counts[ROWS] = own[ROWS] % block.counts[ROWS];
    block.firsts[ROWS] = ir_long(x->b, own[ROWS] - block.counts[ROWS]);
    if (block.counts[ROWS])
        multiply_block(x, panels, &block);
    end_loops(x, 1);
}
