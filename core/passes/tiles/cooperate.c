/* Products on a matrix unit that does not say which item holds which element, as Vulkan's
 * *cooperative matrices*. A subgroup multiplies *blocks* of 16 by 16, which it takes from panels of
 * 16-bit pairs. The sums start at zero in blocks of their own, and come back through local memory
 * to be added to the fragments: once for a whole loop, if nothing in it looks at them. */
#include "passes/tiles/product.h"

enum {
    LINE_WORDS = UNIT_BLOCK + 4, /* padded, to spread a block's rows over the banks */
    SLOT_WORDS = UNIT_BLOCK * LINE_WORDS,
    OWN_ROWS = 2, /* of a block, in the layout */
    OWN_COLUMNS = 4,
};

static int block_count(const struct expansion *x, const struct product *p, enum side side)
{
    return own_sums(x, p, side) / (side == ROWS ? OWN_ROWS : OWN_COLUMNS);
}

static int sum_blocks(const struct expansion *x, const struct product *p)
{
    return block_count(x, p, ROWS) * block_count(x, p, COLUMNS);
}

/* How many blocks of each subgroup fit in local memory at once. */
static int slot_count(const struct expansion *x)
{
    return (int)(panel_budget(x) / 4 / SLOT_WORDS / (x->items / SUBGROUP_ITEMS));
}

bool can_cooperate(const struct expansion *x, const struct product *p)
{
    return x->b->kernel->target->matrix_unit.hides_layout && fits_matrix_unit(x, p) &&
           slot_count(x) > 0;
}

static void move_block(struct expansion *x, struct instruction_form form, struct ir_node *word)
{
    struct ir_node *address =
        ir_add(x->b, &(struct ir_node){IR_ADDRESS, SCALAR_U32, .array = form.array},
               IR_OPERANDS(ir_bool(x->b, true), word));
    instruct(x, form, &address, 1, NULL);
}

void clear_blocks(struct expansion *x, struct product *p)
{
    p->first_block = x->sum_blocks;
    for (int i = 0; i < sum_blocks(x, p); i++)
        instruct(x, (struct instruction_form){BLOCK_CLEAR, .blocks[BLOCK_SUMS] = ++x->sum_blocks},
                 NULL, 0, NULL);
}

static void load_block(struct expansion *x, const struct panels *panels, enum side side, int block,
                       int depth)
{
    const struct factor *f = &panels->product->factors[side];
    struct spot corner = block_corner(x, panels->product, side, block, depth);
    halve_spot(x, &corner, f->cover.grain);
    struct ir_node *at[] = {coordinate_of(x, &corner, ROWS), NULL};
    at[COLUMNS] = coordinate_of(x, &corner, COLUMNS);
    struct instruction_form form = {BLOCK_LOAD, .number = f->strides[!f->cover.grain],
                                    .is_transposed = {f->cover.grain == ROWS},
                                    .array = panels->product->scratch};
    form.blocks[side == ROWS ? BLOCK_LEFT : BLOCK_RIGHT] = block + 1;
    move_block(x, form, place_in_panel(x, panels, f, at));
}

void multiply_blocks_of_strip(struct expansion *x, const struct panels *panels)
{
    const struct product *p = panels->product;
    int rows = block_count(x, p, ROWS), columns = block_count(x, p, COLUMNS);
    for (int depth = 0; depth < p->strip; depth += UNIT_BLOCK) {
        for (int row = 0; row < rows; row++)
            load_block(x, panels, ROWS, row, depth);
        for (int column = 0; column < columns; column++) {
            load_block(x, panels, COLUMNS, column, depth);
            for (int row = 0; row < rows; row++) {
                int sums = p->first_block + row * columns + column;
                instruct(x,
                         (struct instruction_form){BLOCK_PRODUCT,
                                                   .blocks = {row + 1, column + 1, sums + 1}},
                         NULL, 0, NULL);
            }
        }
    }
}

/* Adds the item's elements of a block that lies at `slot` to its fragment. */
static void add_block(struct expansion *x, const struct product *p, const struct ir_array *scratch,
                      struct ir_node *slot, int block)
{
    struct ir_builder *b = x->b;
    int columns = block_count(x, p, COLUMNS);
    for (int i = 0; i < OWN_ROWS * OWN_COLUMNS; i++) {
        struct ir_node *row = ir_long(b, i / OWN_COLUMNS), *column = ir_long(b, i % OWN_COLUMNS);
        struct spot spot = own_spot(x, (int[]){UNIT_BLOCK, UNIT_BLOCK}, row, column);
        struct ir_node *at = scale_and_add(x, spot.base[ROWS], LINE_WORDS, spot.base[COLUMNS]);
        at = ir_binary(b, OP_ADD, at, slot);
        at = ir_binary(b, OP_ADD, at,
                       scale_and_add(x, spot.offset[ROWS], LINE_WORDS, spot.offset[COLUMNS]));
        struct ir_node *own[] = {
            ir_binary_with(b, OP_ADD, row, (int64_t)(block / columns) * OWN_ROWS), NULL};
        own[COLUMNS] = ir_binary_with(b, OP_ADD, column, (int64_t)(block % columns) * OWN_COLUMNS);
        struct ir_node *part = word_load(x, scratch, at, SCALAR_F32);
        fragment_store(x, p->sums, own,
                       ir_binary(b, OP_ADD, fragment_load(x, p->sums, own, SCALAR_F32), part));
    }
}

static struct ir_node *slot_for(struct expansion *x, int slots, int block)
{
    struct ir_node *subgroup = ir_binary_with(x->b, OP_SHR, x->item, log2_of(SUBGROUP_ITEMS));
    return scale_and_add(x, subgroup, (int64_t)slots * SLOT_WORDS,
                         ir_long(x->b, (int64_t)(block % slots) * SLOT_WORDS));
}

void collect_blocks(struct expansion *x, const struct product *p)
{
    int count = sum_blocks(x, p), slots = least_of(count, 1 << log2_of(slot_count(x)));
    const struct ir_array *scratch =
        scratch_for(x, SCALAR_F32, (int64_t)slots * SLOT_WORDS * (x->items / SUBGROUP_ITEMS));
    for (int first = 0; first < count; first += slots) {
        ir_barrier(x->b, false);
        for (int block = first; block < first + slots; block++)
            move_block(x,
                       (struct instruction_form){BLOCK_STORE, .number = LINE_WORDS,
                                                 .array = scratch,
                                                 .blocks[BLOCK_SUMS] = p->first_block + block + 1},
                       slot_for(x, slots, block));
        ir_barrier(x->b, false);
        for (int block = first; block < first + slots; block++)
            add_block(x, p, scratch, slot_for(x, slots, block), block);
    }
}
