/* Chooses the axis along which a CPU's thread goes from tile to tile. Along a row, memory is read
 * in order. But where a long loop reads what depends on the column and not on the row, as b[k, j]
 * does, going down the column finds all of that still in the cache. */
#include "passes/dependence.h"
#include "passes/passes.h"

/* With fewer trips, a tile's own strided loads and stores would cost more than is saved. */
enum {
    FEWEST_TRIPS = 128
};

static bool is_in_long_loop(struct ir_kernel *kernel, const struct ir_node *node)
{
    const struct ir_node *loop = node->block->owner;
    return loop && loop->kind == IR_LOOP && loop->control->counter &&
           ir_loop_range(loop)[1]->is_uniform &&
           launch_has_at_least(kernel, ir_loop_range(loop)[1], FEWEST_TRIPS, false);
}

int best_sweep_axis(struct ir_kernel *kernel, enum optimization optimization)
{
    int last = kernel->range_rank - 1;
    if (last == 0)
        return 0;
    const unsigned *on = find_dependences(kernel, NULL);
    unsigned column = 1U << last, row = column / 2;
    IR_WALK (node, &kernel->body->root)
        if (node->kind == IR_LOAD && node->array->space == SPACE_GLOBAL &&
            (on[node->id] & (ON_COUNTER | column | row)) == (ON_COUNTER | column) &&
            (optimization == OPTIMIZE_REGARDLESS || is_in_long_loop(kernel, node)))
            return last - 1;
    return last;
}
