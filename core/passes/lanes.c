/* The schedule for CPUs. It builds the body as scalar code, as vectors of 32-bit lanes, and, if
 * those would be twice a register wide, as vectors of half as many lanes; the cheapest is kept.
 * A plain kernel's body then stands for one vector of items, and a grouped kernel's for a group. */
#include "passes/cost.h"
#include "passes/item_loops.h"
#include "passes/passes.h"

struct candidate {
    const struct ir_body *body;
    int lanes;
    double item_cost;
};

static void build(struct ir_kernel *kernel, const struct ir_body *source, int lanes)
{
    kernel->body = source;
    kernel->lanes = lanes;
    if (ir_is_grouped(kernel)) {
        RUN(kernel, split_at_barriers);
        RUN(kernel, promote_private);
    } else if (lanes > 1) {
        RUN(kernel, split_interior);
        RUN(kernel, decide_comparisons);
    }
    RUN(kernel, flatten_accesses);
    RUN(kernel, narrow_integers);
    if (lanes > 1)
        RUN(kernel, widen);
}

static bool has_overwide_vectors(const struct ir_kernel *kernel)
{
    IR_WALK (node, &kernel->body->root)
        if (is_overwide(kernel, node))
            return true;
    return false;
}

static void consider(struct ir_kernel *kernel, const struct ir_body *source, int lanes,
                     struct candidate *best)
{
    build(kernel, source, lanes);
    kernel->body = keep_body(kernel);
    double item_cost = body_cost(kernel) / (ir_is_grouped(kernel) ? 1 : lanes);
    if (!best->body || item_cost < best->item_cost)
        *best = (struct candidate){kernel->body, lanes, item_cost};
}

static void choose_lanes(struct ir_kernel *kernel, enum optimization optimization)
{
    int lanes = kernel->target->vector_bytes / (int)sizeof(float);
    int row = ir_is_grouped(kernel) ? kernel->function->group_size[vector_axis(kernel)] : lanes;
    bool has_room = private_bytes(kernel) * lanes <= MAX_PRIVATE_BYTES && row > 1;
    const struct ir_body *source = keep_body(kernel);
    struct candidate best = {0};
    if (optimization == OPTIMIZE_BY_COST || !has_room)
        consider(kernel, source, 1, &best);
    if (has_room)
        consider(kernel, source, lanes, &best);
    bool fills_half_better =
        row % lanes && row % lanes <= lanes / 2 && kernel->target->vector_bytes > 16;
    if (has_room && (has_overwide_vectors(kernel) || fills_half_better))
        consider(kernel, source, lanes / 2, &best);
    kernel->body = best.body;
    kernel->lanes = best.lanes;
}

void schedule_lanes(struct ir_kernel *kernel, enum optimization optimization)
{
    if (optimization != OPTIMIZE_NOTHING) {
        if (ir_is_grouped(kernel)) {
            RUN(kernel, align_strided_loops);
        } else {
            RUN(kernel, loop_over_short_axes);
            kernel->sweep_axis = best_sweep_axis(kernel, optimization);
        }
        choose_lanes(kernel, optimization);
    } else {
        build(kernel, keep_body(kernel), 1);
    }
    RUN(kernel, map_tiles);
}
