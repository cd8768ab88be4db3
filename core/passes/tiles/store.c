/* Storing a tile. */
#include "passes/tiles/expansion.h"

enum {
    BLOCK_COLUMNS = 16, /* of which a matrix unit's layout gives each item two pairs */
    RUN = 4
};

static void store_elements(struct expansion *x, const struct ir_node *step)
{
    ir_begin_if(x->b, is_owner(x, step->tile->shape));
    struct spot spot = begin_own(x, step->tile->shape);
    struct ir_node *value = element_of(x, step->operands[TILE_VALUE], spot);
    access_view(x, step, IR_STORE, &spot, ir_convert(x->b, value, step->tile->array->type));
    end_loops(x, SIDES);
    ir_end_then(x->b);
}

/* Swaps one of the item's pairs for its neighbour's, which leaves it four columns in a row. */
static struct spot swap_pairs(struct expansion *x, const struct ir_node *step, struct ir_node *row,
                              struct ir_node *column, struct ir_node **pairs)
{
    struct ir_builder *b = x->b;
    for (int i = 0; i < 2; i++)
        pairs[i] =
            own_pair(x, step->operands[TILE_VALUE], row, ir_binary_with(b, OP_ADD, column, 2L * i));
    struct ir_node *parity = item_field(x, 0, 1), *is_odd = ir_binary_with(b, OP_NE, parity, 0);
    struct ir_node *got = swap_with_lane(x, ir_select(b, is_odd, pairs[0], pairs[1]), 1);
    pairs[0] = ir_select(b, is_odd, got, pairs[0]);
    pairs[1] = ir_select(b, is_odd, pairs[1], got);
    struct spot spot = own_spot(x, step->tile->shape, row, column);
    struct ir_node *runs = ir_binary_with(b, OP_SHR, spot.base[COLUMNS], log2_of(RUN));
    spot.base[COLUMNS] = ir_binary_with(b, OP_MUL, scale_and_add(x, parity, 2, runs), RUN);
    return spot;
}

/* A pair of 16-bit elements is too short for one access, and a subgroup's too few to fill a sector
 * of memory. */
static void store_runs(struct expansion *x, const struct ir_node *step)
{
    struct ir_builder *b = x->b;
    const int *shape = step->tile->shape;
    struct ir_node *row = count_to(x, own_count(x, ROWS, shape[ROWS])), *pairs[2];
    struct ir_node *block = count_to(x, own_count(x, COLUMNS, shape[COLUMNS]) / RUN);
    struct spot spot = swap_pairs(x, step, row, ir_binary_with(b, OP_MUL, block, RUN), pairs);
    ir_begin_if(b, is_owner(x, shape));
    for (int i = 0; i < RUN; i++) {
        struct ir_node *bits = ir_binary_with(b, OP_SHR, pairs[i / 2], 16L * (i % 2));
        access_view(x, step, IR_STORE, &spot, from_word(b, bits, step->type));
        spot.offset[COLUMNS] = ir_binary_with(b, OP_ADD, spot.offset[COLUMNS], 1);
    }
    ir_end_then(b);
    end_loops(x, SIDES);
}

void expand_store(struct expansion *x, const struct ir_node *step)
{
    bool has_pairs = x->suits_matrix_unit && scalar_bits(step->type) == 16 &&
                     step->tile->shape[COLUMNS] >= BLOCK_COLUMNS;
    for (struct ways ways = {step}; next_way(x, &ways);)
        (has_pairs && x->is_interior ? store_runs : store_elements)(x, step);
}
