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
    struct ir_builder *b = loops->b;
    const struct function *kernel = b->kernel->function;
    struct ir_node *position = ir_long(b, 0);
    for (int axis = 0; axis < kernel->group_rank; axis++) {
        position = ir_binary_with(b, OP_MUL, position, kernel->group_size[axis]);
        position = ir_binary(b, OP_ADD, position, item_coordinate(loops, axis));
    }
    return position;
}

/* The items from `first` on, one for each lane. With an `end`, only those before it. */
static void build_vector(struct item_loops *loops, struct ir_node *first, struct ir_node *end)
{
    struct ir_builder *b = loops->b;
    int lanes = b->kernel->lanes;
    struct ir_node *lane =
        lanes == 1 ? ir_long(b, 0)
                   : ir_add(b, &(struct ir_node){IR_LANE, SCALAR_I64, .index = lanes}, NULL, 0);
    if (end)
        ir_begin_if(b, ir_binary(b, OP_LT, lane, ir_binary(b, OP_SUB, end, first)));
    loops->coordinates[vector_axis(b->kernel)] = ir_binary(b, OP_ADD, first, lane);
    loops->work.build_item(loops->work.context);
    if (end)
        ir_end_then(b);
}

static void build_vectors(struct item_loops *loops, struct ir_node *end, bool is_masked)
{
    struct ir_builder *b = loops->b;
    int lanes = b->kernel->lanes, size = b->kernel->function->group_size[vector_axis(b->kernel)];
    if (ir_is_constant(end, 0))
        return;
    struct ir_node *first = ir_begin_counting(b, ir_long(b, 0), end, lanes);
    first->name = "item";
    if (end->kind != IR_CONSTANT)
        b->block->owner->control->usual_trips = (size + lanes - 1) / lanes;
    build_vector(loops, first, is_masked ? end : NULL);
    ir_end_loop(b, NULL);
}

static void build_tail(struct item_loops *loops, struct ir_node *first, struct ir_node *end)
{
    struct ir_builder *b = loops->b;
    if (end->kind == IR_CONSTANT && end->bits - first->bits <= LONGEST_SCALAR_TAIL &&
        !loops->work.needs_lanes) {
        loops->coordinates[vector_axis(b->kernel)] = ir_begin_counting(b, first, end, 1);
        loops->work.build_item(loops->work.context);
        ir_end_loop(b, NULL);
        return;
    }
    ir_begin_if(b, ir_binary(b, OP_LT, first, end));
    build_vector(loops, first, end);
    ir_end_then(b);
}

static void build_row(struct item_loops *loops)
{
    struct ir_builder *b = loops->b;
    struct ir_node *end = ir_long(b, b->kernel->function->group_size[vector_axis(b->kernel)]);
    if (loops->work.build_limit) {
        struct ir_node *limit =
            ir_binary_with(b, OP_MAX, loops->work.build_limit(loops->work.context), 0);
        end = ir_binary(b, OP_MIN, limit, end);
    }
    struct ir_node *whole = ir_binary_with(b, OP_AND, end, -b->kernel->lanes);
    if (whole == end || loops->work.is_large) {
        build_vectors(loops, end, whole != end);
        return;
    }
    build_vectors(loops, whole, false);
    build_tail(loops, whole, end);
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
