/* Who keeps which element of a tile. */
#include "passes/tiles/product.h"

enum {
    MOST_ITEMS = 256,
    PRODUCT_ELEMENTS = 64, /* for each thread: 8 by 8 make enough use of what it loads */
    OTHER_ELEMENTS = 16,
    RUN_BITS = 2, /* a thread's neighbouring elements fill VIEW_ALIGNMENT bytes */
    SUBGROUP_BITS = 5,
    SUBGROUP_COLUMN_BITS = 3, /* as in panel.c */
    SHORT_LOOP = 8, /* a user's small group has long ones, whose nests must not unroll on a CPU */
    UNIT_BITS = 4,  /* a matrix unit's block has 16 rows and columns */
};

static int elements_of(const struct ir_node *step)
{
    return step->tile->shape[ROWS] * step->tile->shape[COLUMNS];
}

static int rank_for_layout(const struct expansion *x, const struct ir_node *step)
{
    if (!is_step(step, TILE_MATMUL))
        return 0;
    return 1 + could_use_matrix_unit(x, step);
}

/* The step that the layout should suit: the largest product, or else the largest tile. */
static const struct ir_node *leading_step(const struct expansion *x)
{
    const struct ir_node *best = x->steps.items[0];
    VEC_EACH (step, &x->steps) {
        int lead = rank_for_layout(x, *step) - rank_for_layout(x, best);
        if (lead > 0 || (lead == 0 && elements_of(*step) > elements_of(best)))
            best = *step;
    }
    return best;
}

/* Whether a row is better kept within one subgroup: to be reduced, or to feed a product. */
static bool wants_whole_rows(const struct expansion *x)
{
    VEC_EACH (step, &x->steps)
        if ((is_step(*step, TILE_REDUCE) && (*step)->tile->side == COLUMNS) ||
            (is_step(*step, TILE_MATMUL) && !facts_of_tile(x, (*step)->operands[0])->is_free))
            return true;
    return false;
}

static int largest_tile(const struct expansion *x)
{
    int largest = 1;
    VEC_EACH (step, &x->steps)
        if (!facts_of_tile(x, *step)->is_free && elements_of(*step) > largest)
            largest = elements_of(*step);
    return largest;
}

static int threads_for(const struct expansion *x, const struct ir_node *leader)
{
    int items = largest_tile(x) / (rank_for_layout(x, leader) ? PRODUCT_ELEMENTS : OTHER_ELEMENTS);
    int by_rows = (leader->tile->shape[ROWS] >> UNIT_BITS) * SUBGROUP_ITEMS;
    bool is_wide = x->b->kernel->target->matrix_unit.has_wide_products && by_rows >= WIDE_ITEMS;
    if (rank_for_layout(x, leader) == 2 && (is_wide || wants_whole_rows(x)) &&
        largest_tile(x) / by_rows <= MOST_SUMS)
        items = by_rows;
    return least_of(items < SUBGROUP_ITEMS ? SUBGROUP_ITEMS : items, MOST_ITEMS);
}

int choose_items(const struct expansion *x)
{
    const struct target *target = x->b->kernel->target;
    const struct ir_node *leader = leading_step(x);
    if (target->model == TARGET_REFERENCE)
        return 1;
    if (target->model == TARGET_LANES)
        return target->vector_bytes / scalar_table[word_for(leader->type)].size;
    int items = threads_for(x, leader);
    int64_t own_bytes = private_bytes(x->b->kernel);
    while (items > 1 &&
           ((target->max_group_items && items > target->max_group_items) ||
            (target->group_stack_bytes && items * own_bytes > target->group_stack_bytes / 2)))
        items /= 2;
    return items;
}

/* Hands out the bits of the item's number, from the lowest on. */
struct dealer {
    struct layout *layout;
    int next_item_bit, next_bit[SIDES];
};

static void deal(struct dealer *d, enum side side, int count)
{
    for (; count > 0 && d->next_bit[side] < SIDE_BITS; count--)
        d->layout->sources[side][d->next_bit[side]++] = d->next_item_bit++;
}

/* Shares `bits` between two sides that have `room` for them, so that fragments are near square. */
static void share_evenly(int bits, const int *room, int *shares)
{
    for (; bits > 0; bits--) {
        int rows = room[ROWS] - shares[ROWS], columns = room[COLUMNS] - shares[COLUMNS];
        if (rows > 0 || columns > 0)
            shares[columns >= rows]++;
    }
}

static void share_in_order(int bits, const int *room, enum side first, int *shares)
{
    shares[first] = least_of(bits, room[first]);
    shares[!first] = least_of(bits - shares[first], room[!first]);
}

/* Within a subgroup it is that of the unit's sums. */
static void lay_out_for_unit(struct expansion *x, const int *shape)
{
    struct dealer d = {&x->layout, .next_bit[COLUMNS] = 1};
    deal(&d, COLUMNS, 2);
    deal(&d, ROWS, 3);
    int bits = log2_of(x->items) - SUBGROUP_BITS, room[SIDES], shares[SIDES] = {0};
    for (enum side side = ROWS; side < SIDES; side++) {
        room[side] = log2_of(shape[side]) - UNIT_BITS;
        d.next_bit[side] = UNIT_BITS;
    }
    bool is_wide = x->b->kernel->target->matrix_unit.has_wide_products && x->items >= WIDE_ITEMS &&
                   room[ROWS] >= bits;
    if (is_wide || wants_whole_rows(x))
        share_in_order(bits, room, ROWS, shares);
    else
        share_evenly(bits, room, shares);
    for (enum side side = ROWS; side < SIDES; side++)
        deal(&d, side, shares[side]);
}

static void lay_out_for_registers(struct expansion *x, const struct ir_node *leader)
{
    int bits = log2_of(x->items), run = is_on_threads(x) ? RUN_BITS : 0;
    int room[SIDES], shares[SIDES] = {0};
    for (enum side side = ROWS; side < SIDES; side++)
        room[side] = log2_of(leader->tile->shape[side]);
    bool is_square = is_on_threads(x) && is_step(leader, TILE_MATMUL);
    int kept = least_of(least_of(run, room[COLUMNS]), room[ROWS] + room[COLUMNS] - bits);
    if (is_square)
        share_evenly(bits, room, shares);
    else
        share_in_order(bits, (int[]){room[ROWS], room[COLUMNS] - (kept > 0 ? kept : 0)}, COLUMNS,
                       shares);
    struct dealer d = {&x->layout};
    for (enum side side = is_square ? ROWS : COLUMNS; side < SIDES; side++)
        d.next_bit[side] = least_of(run, room[side] - shares[side]);
    int columns = is_square ? least_of(shares[COLUMNS], SUBGROUP_COLUMN_BITS) : shares[COLUMNS];
    int rows = least_of(shares[ROWS], SUBGROUP_BITS - SUBGROUP_COLUMN_BITS);
    deal(&d, COLUMNS, columns);
    deal(&d, ROWS, rows);
    deal(&d, COLUMNS, shares[COLUMNS] - columns);
    deal(&d, ROWS, shares[ROWS] - rows);
}

void choose_layout(struct expansion *x)
{
    for (int bit = 0; bit < SIDE_BITS; bit++)
        x->layout.sources[ROWS][bit] = x->layout.sources[COLUMNS][bit] = IN_FRAGMENT;
    const struct ir_node *leader = leading_step(x);
    x->suits_matrix_unit = rank_for_layout(x, leader) == 2 && x->items % SUBGROUP_ITEMS == 0;
    if (x->suits_matrix_unit)
        lay_out_for_unit(x, leader->tile->shape);
    else
        lay_out_for_registers(x, leader);
}

unsigned item_bits(const struct expansion *x, enum side side, int extent)
{
    unsigned bits = 0;
    for (int bit = 0; bit < log2_of(extent); bit++)
        if (x->layout.sources[side][bit] != IN_FRAGMENT)
            bits |= 1U << x->layout.sources[side][bit];
    return bits;
}

int own_count(const struct expansion *x, enum side side, int extent)
{
    return extent >> __builtin_popcount(item_bits(x, side, extent));
}

/* `value` is below `limit`. */
static struct ir_node *field_of(struct ir_builder *b, struct ir_node *value, int limit, int first,
                                int count)
{
    value = ir_binary_with(b, OP_SHR, value, first);
    return count && limit <= 1 << (first + count)
               ? value
               : ir_binary_with(b, OP_AND, value, (1 << count) - 1);
}

struct ir_node *item_field(struct expansion *x, int first, int count)
{
    return field_of(x->b, x->item, x->items, first, count);
}

struct ir_node *scale_and_add(struct expansion *x, struct ir_node *a, int64_t scale,
                              struct ir_node *b)
{
    return ir_binary(x->b, OP_ADD, ir_binary_with(x->b, OP_MUL, a, scale), b);
}

static void place_on_side(struct expansion *x, struct spot *spot, enum side side, int extent)
{
    const int *sources = x->layout.sources[side];
    spot->base[side] = spot->offset[side] = ir_long(x->b, 0);
    for (int bit = 0, own_bit = 0, count; bit < log2_of(extent); bit += count) {
        bool is_own = sources[bit] == IN_FRAGMENT;
        for (count = 1; bit + count < log2_of(extent); count++)
            if (sources[bit + count] != sources[bit] + (is_own ? 0 : count))
                break;
        struct ir_node **part = is_own ? &spot->offset[side] : &spot->base[side];
        struct ir_node *field =
            is_own ? field_of(x->b, spot->own[side], own_count(x, side, extent), own_bit, count)
                   : item_field(x, sources[bit], count);
        *part = scale_and_add(x, field, 1 << bit, *part);
        own_bit += is_own ? count : 0;
    }
}

struct spot own_spot(struct expansion *x, const int *shape, struct ir_node *row,
                     struct ir_node *column)
{
    struct spot spot = {.own = {row, column}};
    for (enum side side = ROWS; side < SIDES; side++)
        place_on_side(x, &spot, side, shape[side]);
    return spot;
}

struct ir_node *is_owner(struct expansion *x, const int *shape)
{
    unsigned all = x->items > 1 ? (2U << log2_of(x->items - 1)) - 1 : 0;
    unsigned idle = all & ~item_bits(x, ROWS, shape[ROWS]) & ~item_bits(x, COLUMNS, shape[COLUMNS]);
    return ir_binary_with(x->b, OP_EQ, ir_binary_with(x->b, OP_AND, x->item, idle), 0);
}

struct ir_node *count_to(struct expansion *x, int count)
{
    struct ir_node *zero = ir_long(x->b, 0);
    struct ir_node *counter = ir_begin_counting(x->b, zero, ir_long(x->b, count), 1);
    x->b->block->owner->control->stays_rolled =
        keeps_fragments_in_memory(x) || (!is_on_threads(x) && !x->was_plain && count > SHORT_LOOP);
    return counter;
}

struct ir_node *count_rolled(struct expansion *x, int count)
{
    struct ir_node *counter = count_to(x, count);
    x->b->block->owner->control->stays_rolled = true;
    return counter;
}

struct spot begin_own(struct expansion *x, const int *shape)
{
    struct ir_node *row = count_to(x, own_count(x, ROWS, shape[ROWS]));
    return own_spot(x, shape, row, count_to(x, own_count(x, COLUMNS, shape[COLUMNS])));
}

void end_loops(struct expansion *x, int count)
{
    for (int i = 0; i < count; i++)
        ir_end_loop(x->b, NULL);
}

struct ir_node *coordinate_of(struct expansion *x, const struct spot *spot, enum side side)
{
    return ir_binary(x->b, OP_ADD, spot->base[side], spot->offset[side]);
}
