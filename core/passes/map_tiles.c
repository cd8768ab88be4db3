/* Wraps the body in loops over a run of tiles. A tile is one point of the range as the passes
 * before have left it, or in a grouped kernel one group. Tiles are numbered in row-major order,
 * except that the kernel's `sweep_axis` is the fastest. */
#include "passes/cost.h"
#include "passes/passes.h"

/* A loop whose length the host cannot tell is taken to be long: threads for a short launch cost
 * microseconds, but one thread for a long one costs far more. */
enum {
    UNKNOWN_TRIPS = 1024
};
static const int64_t most_work = INT64_C(1) << 30;

static struct ir_node *capped_product(struct ir_builder *b, struct ir_node *x, struct ir_node *y)
{
    x = ir_binary_with(b, OP_MIN, x, most_work);
    return ir_binary_with(
        b, OP_MIN, ir_binary(b, OP_MUL, x, ir_binary_with(b, OP_MIN, y, most_work)), most_work);
}

static struct ir_node *trips_of(struct ir_builder *b, const struct ir_node *loop)
{
    if (loop->control->usual_trips)
        return ir_long(b, loop->control->usual_trips);
    struct ir_node *ends[2];
    for (int i = 0; i < 2; i++) {
        const struct ir_node *end = loop->control->counter ? ir_loop_range(loop)[i] : loop;
        int step = end->is_uniform ? ir_step_of(b->kernel, end) : -1;
        if (step < 0)
            return ir_long(b, UNKNOWN_TRIPS);
        ends[i] = ir_convert(b, ir_argument(b, step), SCALAR_I64);
    }
    return ir_binary_with(b, OP_MAX, ir_binary(b, OP_SUB, ends[1], ends[0]), 0);
}

/* `fuel` bounds the loops that the host looks at for each launch. */
static struct ir_node *work_of(struct ir_builder *b, const struct ir_block *block, int *fuel)
{
    int64_t straight = 1;
    struct ir_node *work = ir_long(b, 0);
    IR_EACH (node, block) {
        straight += node_cost(b->kernel, node);
        /* The last region of an `if` with a rare first one is the usual way. */
        int first = node->kind == IR_IF && node->control->is_rare;
        for (int region = first; region < ir_region_count(node); region++) {
            struct ir_node *inner = work_of(b, &node->control->regions[region], fuel);
            if (node->kind == IR_LOOP)
                inner = capped_product(
                    b, --*fuel < 0 ? ir_long(b, UNKNOWN_TRIPS) : trips_of(b, node), inner);
            work = ir_binary(b, OP_ADD, work, inner);
        }
    }
    return ir_binary_with(b, OP_ADD, work, straight);
}

static struct ir_node *tiles_along(struct ir_builder *b, int axis)
{
    if (ir_is_grouped(b->kernel))
        return ir_on_host(b, ir_group_count(b, axis));
    return ir_argument(b, b->kernel->length_steps[axis]);
}

static void describe_dispatch(struct rewriter *rw)
{
    struct ir_builder *b = rw->b;
    struct ir_kernel *kernel = b->kernel;
    struct ir_node *tiles = ir_long(b, 1);
    for (int axis = 0; axis < kernel->range_rank; axis++)
        tiles = ir_binary(b, OP_MUL, tiles, tiles_along(b, axis));
    for (int axis = 0; axis < 3; axis++) {
        kernel->group_size[axis] = 1;
        kernel->group_steps[axis] = ir_step_of(kernel, axis == 0 ? tiles : ir_long(b, 1));
    }
    int fuel = 8;
    int step = ir_step_of(kernel, capped_product(b, tiles, work_of(b, &rw->old->root, &fuel)));
    kernel->work_step = step < 0 ? ir_step_of(kernel, ir_long(b, most_work)) : step;
}

/* Opens the loop over sweeps, and narrows `run` to the current one's tiles. */
static void begin_sweeps(struct ir_builder *b, struct ir_node **run, struct ir_node **offsets)
{
    const struct ir_kernel *kernel = b->kernel;
    struct ir_node *length = tiles_along(b, kernel->sweep_axis);
    struct ir_node *first = ir_binary(b, OP_DIV, run[0], length);
    struct ir_node *sweep = ir_begin_counting(b, first, ir_divide_up(b, run[1], length), 1);
    sweep->name = "sweep";
    struct ir_node *start = ir_binary(b, OP_MUL, sweep, length);
    run[0] = ir_binary_with(b, OP_MAX, ir_binary(b, OP_SUB, run[0], start), 0);
    run[1] = ir_binary(b, OP_MIN, ir_binary(b, OP_SUB, run[1], start), length);
    int slowest = kernel->sweep_axis == 0;
    for (int axis = kernel->range_rank - 1; axis >= slowest; axis--) {
        if (axis == kernel->sweep_axis)
            continue;
        struct ir_node *count = tiles_along(b, axis);
        offsets[axis] = axis == slowest ? sweep : ir_binary(b, OP_REM, sweep, count);
        sweep = ir_binary(b, OP_DIV, sweep, count);
    }
}

static bool visit(struct rewriter *rw, struct ir_node *node)
{
    if (node->kind != IR_COORDINATE)
        return false;
    struct ir_node *const *offsets = rw->pass;
    return rewrite_as(
        rw, node, ir_binary(rw->b, OP_ADD, offsets[node->index], rewritten(rw, node->operands[0])));
}

bool map_tiles(struct ir_kernel *kernel)
{
    struct ir_node *offsets[MAX_RANK];
    struct rewriter rw;
    struct ir_builder *b = &rw.builder;
    rewriter_start(&rw, kernel, visit, offsets);
    describe_dispatch(&rw);

    struct ir_node *run[2];
    for (int i = 0; i < 2; i++)
        run[i] = ir_hardware(b, HARDWARE_FIRST_TILE + i);
    if (kernel->range_rank > 1)
        begin_sweeps(b, run, offsets);
    offsets[kernel->sweep_axis] = ir_begin_counting(b, run[0], run[1], 1);
    rewrite_block(&rw, &rw.old->root);
    for (int loops = kernel->range_rank > 1 ? 2 : 1; loops > 0; loops--)
        ir_end_loop(b, NULL);
    rewriter_finish(&rw);
    return true;
}
