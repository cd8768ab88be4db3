#include "passes/item_loops.h"

enum {
    LONGEST_SCALAR_TAIL =
        4 /* a masked store holds up the loads that follow for longer than these */
};

int vector_axis(const struct ir_kernel *kernel)
{
    int axis = kernel->function->group_rank - 1;
    while (axis > 0 && kernel->function->group_size[axis] == 1)
        axis--;
    return axis;
}

struct ir_node *item_coordinate(const struct item_loops *loops, int axis)
{
    return loops->coordinates[axis] ? loops->coordinates[axis] : ir_long(loops->b, 0);
}

struct ir_node *item_position(const struct item_loops *loops)
{
    return ir_position_in_group(loops->b, loops->coordinates);
}

/* The items from `first` on, one for each lane. With an `end`, only those before it. */
static void build_vector(struct item_loops *loops, struct ir_node *first, struct ir_node *end,
                         bool is_interior)
{
    struct ir_builder *b = loops->b;
    int lanes = b->kernel->lanes;
    struct ir_node *lane =
        lanes == 1 ? ir_long(b, 0)
                   : ir_add(b, &(struct ir_node){IR_LANE, SCALAR_I64, .index = lanes}, NULL, 0);
    if (end)
        ir_begin_if(b, ir_binary(b, OP_LT, lane, ir_binary(b, OP_SUB, end, first)));
    loops->coordinates[vector_axis(b->kernel)] = ir_binary(b, OP_ADD, first, lane);
    loops->work.build_item(loops->work.context, is_interior);
    if (end)
        ir_end_then(b);
}

static void build_vectors(struct item_loops *loops, struct ir_node *first, struct ir_node *end,
                          bool is_interior)
{
    struct ir_builder *b = loops->b;
    int lanes = b->kernel->lanes, size = b->kernel->function->group_size[vector_axis(b->kernel)];
    bool is_whole = is_interior || ir_binary_with(b, OP_AND, end, -lanes) == end;
    if (first == end)
        return;
    first = ir_begin_counting(b, first, end, lanes);
    first->name = "item";
    b->block->owner->control->usual_trips = (size + lanes - 1) / lanes;
    build_vector(loops, first, is_whole ? NULL : end, is_interior);
    ir_end_loop(b, NULL);
}

/* Fewer items than lanes. */
static void build_tail(struct item_loops *loops, struct ir_node *first, struct ir_node *end)
{
    struct ir_builder *b = loops->b;
    if (end->kind == IR_CONSTANT && end->bits - first->bits <= LONGEST_SCALAR_TAIL &&
        !loops->work.needs_lanes) {
        loops->coordinates[vector_axis(b->kernel)] = ir_begin_counting(b, first, end, 1);
        loops->work.build_item(loops->work.context, true);
        ir_end_loop(b, NULL);
        return;
    }
    ir_begin_if(b, ir_binary(b, OP_LT, first, end));
    build_vector(loops, first, end, true);
    ir_end_then(b);
}

/* A masked load costs more than its instructions: some processors do not prefetch for one. */
static void build_row(struct item_loops *loops)
{
    struct ir_builder *b = loops->b;
    struct ir_node *size = ir_long(b, b->kernel->function->group_size[vector_axis(b->kernel)]);
    struct item_row row = {size, size};
    if (loops->work.narrow_row)
        loops->work.narrow_row(loops->work.context, &row);
    struct ir_node *zero = ir_long(b, 0), *end = ir_binary(b, OP_MAX, row.end, zero);
    bool has_edges = row.interior_end != row.end;
    if (loops->work.is_large || (has_edges && (int64_t)size->bits < b->kernel->lanes)) {
        build_vectors(loops, zero, end, false);
        return;
    }
    struct ir_node *whole = ir_binary(b, OP_MAX, row.interior_end, zero);
    whole = ir_binary_with(b, OP_AND, whole, -b->kernel->lanes);
    build_vectors(loops, zero, whole, true);
    if (whole == end)
        return;
    if (!has_edges) {
        build_tail(loops, whole, end);
        return;
    }
    ir_begin_if(b, ir_binary(b, OP_LT, whole, end));
    b->block->owner->control->is_rare = (int64_t)size->bits % b->kernel->lanes == 0;
    build_vectors(loops, whole, end, false);
    ir_end_then(b);
}

void build_item_loops(struct item_loops *loops, struct item_work work)
{
    loops->work = work;
    struct ir_builder *b = loops->b;
    const int *sizes = b->kernel->function->group_size;
    int outer_axes = vector_axis(b->kernel);
    for (int axis = 0; axis < outer_axes; axis++) {
        if (sizes[axis] == 1)
            continue;
        struct ir_node *size = ir_long(b, sizes[axis]);
        loops->coordinates[axis] = ir_begin_counting(b, ir_long(b, 0), size, 1);
        loops->coordinates[axis]->name = "row";
    }
    build_row(loops);
    for (int axis = 0; axis < outer_axes; axis++)
        if (sizes[axis] > 1)
            ir_end_loop(b, NULL);
    for (int axis = 0; axis <= outer_axes; axis++)
        loops->coordinates[axis] = NULL;
}
