/* The panels of a packed loop. Most are [block][trip][item], so that a block reads its own in
 * order. A row's operand that runs along the loop is kept that way round, as [item][trip], and only
 * for the row of blocks at hand, so that it is copied in vectors and then found in the nearest
 * cache. */
#include "passes/pack.h"

struct ir_node *begin_blocks(struct packer *p, enum side side)
{
    struct ir_node *block = ir_begin_counting(p->b, ir_long(p->b, 0), p->block_counts[side], 1);
    p->b->block->owner->control->usual_trips = p->most_blocks[side];
    return block;
}

static bool is_for_row(const struct operand *operand)
{
    return operand->side == ROWS && operand->runs_along_loop;
}

/* Padding keeps rows whose length is a power of two from meeting in the same sets of the cache. */
static void allocate(struct packer *p, const struct operand *operand)
{
    struct ir_kernel *kernel = p->b->kernel;
    enum scalar type = operand->value->type;
    int strip = kernel->tiling.strip, extent = p->extents[operand->side];
    int64_t by_block[] = {p->most_blocks[operand->side], strip + 1, extent};
    int64_t by_item[] = {extent, strip + LINE_BYTES / scalar_table[type].size};
    const char *name = operand->load->array->name;
    p->panels[operand - p->loop.operands] =
        is_for_row(operand)
            ? ir_add_dense_array(kernel, name, SPACE_LOCAL, type, COUNT_OF(by_item), by_item)
            : ir_add_dense_array(kernel, name, SPACE_LOCAL, type, COUNT_OF(by_block), by_block);
    remark(kernel, operand->load->at,
           "%s is packed into panels that stay in cache, %d trips at a time, for up to %d %s", name,
           strip, extent * (is_for_row(operand) ? 1 : p->most_blocks[operand->side]),
           operand->side == ROWS ? "rows" : "columns");
}

static struct ir_node *access_panel(struct packer *p, const struct operand *operand,
                                    struct ir_node *value, struct ir_node *block,
                                    struct ir_node *trip)
{
    struct ir_node *item = item_in_block(p, operand->side);
    return access_own(p->b, p->panels[operand - p->loop.operands], value,
                      is_for_row(operand) ? (struct ir_node *[]){item, trip}
                                          : (struct ir_node *[]){block, trip, item});
}

struct ir_node *read_packed(struct packer *p, const struct operand *operand)
{
    return access_panel(p, operand, NULL, p->blocks[operand->side], p->trip);
}

static void copy_entry(struct packer *p, const struct operand *operand, struct ir_node *block,
                       struct ir_node *trip)
{
    struct substitution entry = {
        {p->loop.loop->control->counter, p->survey.coordinates[operand->side]},
        {ir_binary(p->b, OP_ADD, p->first_trip, trip)}};
    entry.new[1] = coordinate_in_block(p, operand->side, block);
    access_panel(p, operand, evaluate_at(&p->rw, operand->value, &entry), block, trip);
}

/* A vector's worth of trips at a time. For columns, widen() makes a transpose of that. */
static void copy_along_loop(struct packer *p, const struct operand *operand, struct ir_node *block)
{
    struct ir_builder *b = p->b;
    int lanes = b->kernel->lanes;
    struct ir_node *whole = ir_binary_with(b, OP_AND, p->trips, -lanes);
    struct ir_node *trip = ir_begin_counting(b, ir_long(b, 0), whole, lanes);
    if (operand->side == ROWS)
        copy_entry(p, operand, block, ir_binary(b, OP_ADD, trip, lane_number(b)));
    for (int i = 0; i < lanes && operand->side == COLUMNS; i++)
        copy_entry(p, operand, block, ir_binary_with(b, OP_ADD, trip, i));
    ir_end_loop(b, NULL);
    copy_entry(p, operand, block, ir_begin_counting(b, whole, p->trips, 1));
    ir_end_loop(b, NULL);
}

void pack_for_tile(struct packer *p)
{
    struct ir_builder *b = p->b;
    for (const struct operand *operand = p->loop.operands;
         operand < p->loop.operands + p->loop.count; operand++) {
        allocate(p, operand);
        if (is_for_row(operand))
            continue;
        if (operand->runs_along_loop) {
            copy_along_loop(p, operand, begin_blocks(p, operand->side));
        } else {
            struct ir_node *trip = ir_begin_counting(b, ir_long(b, 0), p->trips, 1);
            copy_entry(p, operand, begin_blocks(p, operand->side), trip);
            ir_end_loop(b, NULL);
        }
        ir_end_loop(b, NULL);
    }
}

void pack_for_row(struct packer *p)
{
    for (int i = 0; i < p->loop.count; i++)
        if (is_for_row(&p->loop.operands[i]))
            copy_along_loop(p, &p->loop.operands[i], p->blocks[ROWS]);
}
