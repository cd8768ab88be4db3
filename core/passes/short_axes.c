/* Takes the range's last axes out of the range while they are short, and makes loops of them, so
 * that vectors and threads are spread along an axis that can fill them. */
#include "passes/analysis.h"
#include "passes/passes.h"

enum {
    SHORTEST_AXIS = 8
};

static bool visit(struct rewriter *rw, struct ir_node *node)
{
    struct ir_node *const *counters = rw->pass;
    return node->kind == IR_COORDINATE && counters[node->index] &&
           rewrite_as(rw, node, counters[node->index]);
}

bool loop_over_short_axes(struct ir_kernel *kernel)
{
    struct ir_node *counters[MAX_RANK] = {0};
    struct rewriter rw;
    rewriter_start(&rw, kernel, visit, counters);
    int rank = kernel->range_rank;
    while (rank > 1 &&
           !launch_has_at_least(kernel, ir_spell_out(rw.b, kernel->length_steps[rank - 1]),
                                SHORTEST_AXIS, true))
        rank--;
    if (rank == kernel->range_rank)
        return false;
    for (int axis = rank; axis < kernel->range_rank; axis++) {
        struct ir_node *const *span = ir_coordinate(rw.b, axis)->operands;
        counters[axis] =
            ir_begin_counting(rw.b, span[0], ir_binary(rw.b, OP_ADD, span[0], span[1]), 1);
    }
    rewrite_block(&rw, &rw.old->root);
    for (; kernel->range_rank > rank; kernel->range_rank--)
        ir_end_loop(rw.b, NULL);
    rewriter_finish(&rw);
    return true;
}
