/* The cost model for CPUs' tiles. Whether vectors pay at all is cost.c's to say. */
#include "passes/tilings.h"

enum {
    MOST_ROWS = 12,
    CHAINS = 4,          /* of dependent operations, that keep a core busy */
    SHORT_TRIP = 24,     /* operations; a longer one has chains enough of its own */
    LARGEST_TRIP = 1024, /* of all copies together */
    LARGEST_BODY = 2048,
    LONGEST_STREAMED_BODY = 256, /* a longer one is not bound by memory */
    SMALL_STENCIL_LOADS = 12,
    PAGE_ITEMS = 1024,
    STRIP = 256,
    MOST_TILE_ITEMS = 512, /* on a side */
    FEWEST_PACKED_TRIPS = 16,
    FEWEST_PACKED_ITEMS = 48, /* on a side; a panel that fewer use does not repay its copying */
    FEWEST_JAMMED_ITEMS = 1 << 10,
    TEST_BLOCKS = 2,
};

static int smaller(int a, int b)
{
    return a < b ? a : b;
}

/* The most rows, up to `rows`, that the range has. Few are asked about, since each is a guard. */
static int rows_at_hand(const struct survey *s, int rows)
{
    while (rows > 1 && !(can_tile(s) && side_has_at_least(s->kernel, ROWS, rows)))
        rows /= 2;
    return rows;
}

/* Each row has its own carried values for each column; the columns' operands and a few
 * temporaries take the other registers. */
static struct tiling fill_registers(const struct survey *s, const struct strip_loop *l)
{
    struct ir_kernel *kernel = s->kernel;
    int lane_bytes = kernel->target->vector_bytes / kernel->lanes;
    int carried = (l->carried_bytes + lane_bytes - 1) / lane_bytes;
    int columns =
        carried <= 2 && side_has_at_least(kernel, COLUMNS, (int64_t)2 * kernel->lanes) ? 2 : 1;
    int spare = kernel->target->vector_registers -
                columns * ((l->bytes[COLUMNS] + lane_bytes - 1) / lane_bytes) - smaller(l->size, 4);
    int rows = smaller(spare / (columns * (carried ? carried : 1)), MOST_ROWS);
    rows = smaller(rows, smaller(LARGEST_TRIP / (columns * (l->size + 1)),
                                 LARGEST_BODY / (columns * s->size)));
    return (struct tiling){{rows_at_hand(s, rows > 1 ? rows : 1), columns}};
}

static int widest_value(const struct strip_loop *l)
{
    int widest = l->widest_slot;
    for (int i = 0; i < l->count; i++) {
        int size = scalar_table[word_for(l->operands[i].value->type)].size;
        widest = size > widest ? size : widest;
    }
    return widest;
}

static bool repays_packing(struct ir_kernel *kernel, const struct strip_loop *l)
{
    bool is_crosswise = false;
    for (int i = 0; i < l->count; i++)
        is_crosswise |= l->operands[i].side == COLUMNS && l->operands[i].runs_along_loop;
    return loop_has_trips(kernel, l->loop, FEWEST_PACKED_TRIPS) &&
           side_has_at_least(kernel, ROWS, is_crosswise ? CHAINS : FEWEST_PACKED_ITEMS) &&
           side_has_at_least(kernel, COLUMNS, is_crosswise ? 1 : FEWEST_PACKED_ITEMS) &&
           range_has_at_least(kernel, FEWEST_JAMMED_ITEMS);
}

bool choose_pack_tiling(const struct survey *s, const struct strip_loop *l, int *most_blocks)
{
    struct ir_kernel *kernel = s->kernel;
    int lanes = kernel->target->vector_bytes / widest_value(l);
    bool is_small = kernel->ignores_cost && !loop_has_trips(kernel, l->loop, STRIP);
    if (!(kernel->ignores_cost ? loop_has_trips(kernel, l->loop, 1) : repays_packing(kernel, l)) ||
        !side_has_at_least(kernel, COLUMNS, lanes) || l->carried_bytes > LINE_BYTES)
        return false;
    kernel->lanes = lanes;
    struct tiling t = fill_registers(s, l);
    t.strip = is_small ? lanes + 1 : STRIP;
    /* The columns' panels take half of the core's cache. */
    int64_t columns = kernel->capacity.own_cache_bytes / 2 / ((int64_t)t.strip * l->bytes[COLUMNS]);
    int most_items[SIDES] = {MOST_TILE_ITEMS * (int)sizeof(float) /
                                 (l->carried_bytes > 4 ? l->carried_bytes : 4),
                             columns < MOST_TILE_ITEMS ? (int)columns : MOST_TILE_ITEMS};
    for (enum side side = ROWS; side < SIDES; side++) {
        int extent = t.copies[side] * (side == COLUMNS ? lanes : 1);
        most_blocks[side] =
            is_small || !most_items[side] ? TEST_BLOCKS : (most_items[side] + extent - 1) / extent;
    }
    kernel->tiling = t;
    return true;
}

static struct ir_node *times(struct ir_builder *b, struct ir_node *x, struct ir_node *y)
{
    return ir_binary(b, OP_MUL, x, y);
}

/* Tiles are as few and as square as keep all threads busy for the same number of rounds. */
void share_out_blocks(struct ir_builder *b, struct ir_node *const *all, const int *most_blocks,
                      struct ir_node **each)
{
    const struct ir_kernel *kernel = b->kernel;
    int units = kernel->capacity.units > 1 ? kernel->capacity.units : 1, root = 1;
    while (root * root < units)
        root++;
    struct ir_node *threads = ir_long(b, units), *others = ir_long(b, 1), *tiles[SIDES];
    for (int axis = 0; axis < ir_axis_of(kernel, ROWS); axis++)
        others = times(b, others, ir_spell_out(b, kernel->length_steps[axis]));
    for (enum side side = ROWS; side < SIDES; side++)
        tiles[side] = ir_divide_up(b, all[side], ir_long(b, most_blocks[side]));
    struct ir_node *down = times(b, others, ir_binary_with(b, OP_MIN, all[ROWS], root));
    tiles[COLUMNS] = ir_binary(b, OP_MAX, tiles[COLUMNS], ir_divide_up(b, threads, down));
    each[COLUMNS] = ir_on_host(b, ir_divide_up(b, all[COLUMNS], tiles[COLUMNS]));
    others = ir_on_host(b, times(b, others, ir_divide_up(b, all[COLUMNS], each[COLUMNS])));
    struct ir_node *rounds = ir_divide_up(b, times(b, others, tiles[ROWS]), threads);
    each[ROWS] =
        ir_divide_up(b, all[ROWS], ir_binary(b, OP_DIV, times(b, rounds, threads), others));
}

/* A square of whole cache lines, so that neither side uses a part of one. */
static struct tiling crosswise_tiling(const struct survey *s, const struct ir_node *load)
{
    int lanes = s->kernel->lanes, line = LINE_BYTES / scalar_table[word_for(load->type)].size;
    int side = line > lanes && line * line / lanes * s->size <= LARGEST_BODY ? line : lanes;
    if (rows_at_hand(s, side) < side || !side_has_at_least(s->kernel, COLUMNS, side))
        return (struct tiling){{1, 1}};
    return (struct tiling){{side, side / lanes}};
}

static int trip_size(const struct ir_node *loop)
{
    int size = 0;
    IR_WALK (node, ir_loop_body(loop))
        size += node->kind == IR_LOOP ? SHORT_TRIP : node_size(node);
    return size;
}

/* Copies give a short loop more chains to work on, and a contraction its shared operands. */
static struct tiling loop_tiling(const struct survey *s, const struct ir_node *loop)
{
    struct ir_kernel *kernel = s->kernel;
    struct strip_loop l;
    bool is_levelled = can_level(loop) && kernel->lanes > 1;
    if (kernel->lanes > 1 &&
        find_operands(s, loop, on_side(kernel, ROWS) | on_side(kernel, COLUMNS), &l) &&
        is_contraction(&l))
        return fill_registers(s, &l);
    if ((s->own_loop && !is_levelled && !kernel->ignores_cost) ||
        (trip_size(loop) > SHORT_TRIP && !kernel->ignores_cost))
        return (struct tiling){{1, 1}};
    int chains = is_levelled ? kernel->target->vector_registers / 8 : CHAINS;
    int rows = is_levelled || rows_share_loads(s) ? rows_at_hand(s, chains) : 1;
    if (rows > 1)
        return (struct tiling){{rows, 1}};
    /* Wider tiles are fewer, and must still go round the threads. */
    int64_t width = (int64_t)chains * kernel->lanes;
    bool has_columns =
        side_has_at_least(kernel, COLUMNS, width) &&
        (kernel->ignores_cost || range_has_at_least(kernel, 2 * width * kernel->capacity.units));
    return (struct tiling){{1, has_columns ? chains : 1}};
}

/* A tile's streaming stores must fill whole lines, one right after another. */
static int columns_for_lines(const struct survey *s)
{
    int columns = 1;
    IR_EACH (node, &s->kernel->body->root) {
        if (node->kind != IR_STORE || !node->is_streaming ||
            grain_of(s->analysis, s->on, node).step != 1)
            continue;
        int needed = LINE_BYTES / (s->kernel->lanes * scalar_table[node->type].size);
        columns = needed > columns ? needed : columns;
    }
    return columns * s->size <= LONGEST_STREAMED_BODY ? columns : 1;
}

/* A small stencil is bound by memory, and rows that share a page confuse its prefetcher. */
static int rows_for_stencil(const struct survey *s)
{
    struct ir_kernel *kernel = s->kernel;
    if (!rows_share_loads(s) ||
        !(kernel->ignores_cost || range_has_at_least(kernel, FEWEST_JAMMED_ITEMS)))
        return 1;
    int loads = 0;
    IR_EACH (node, &kernel->body->root)
        loads += node->kind == IR_LOAD && s->is_live[node->id];
    if (kernel->ignores_cost || loads > SMALL_STENCIL_LOADS)
        return CHAINS;
    return side_has_at_least(kernel, COLUMNS, PAGE_ITEMS) ? 2 : 1;
}

static struct tiling lane_tiling(const struct survey *s)
{
    struct ir_kernel *kernel = s->kernel;
    const struct ir_node *loop = NULL, *crosswise = NULL;
    IR_WALK (node, &kernel->body->root) {
        loop = node->kind == IR_LOOP && s->is_live[node->id] && node->control->slot_count ? node
                                                                                          : loop;
        crosswise = !crosswise && is_crosswise(s, node) ? node : crosswise;
    }
    if (loop)
        return loop_tiling(s, loop);
    if (kernel->lanes == 1 || (s->own_loop && !kernel->ignores_cost))
        return (struct tiling){{1, 1}};
    if (crosswise)
        return crosswise_tiling(s, crosswise);
    return (struct tiling){{rows_at_hand(s, rows_for_stencil(s)), columns_for_lines(s)}};
}

void choose_lane_tiling(const struct survey *s)
{
    struct tiling t = s->obstacle ? (struct tiling){{1, 1}} : lane_tiling(s);
    bool is_too_large = t.copies[ROWS] * t.copies[COLUMNS] * s->size > LARGEST_BODY;
    s->kernel->tiling = is_too_large ? (struct tiling){{1, 1}} : t;
}
