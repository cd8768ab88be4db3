/* The schedule for CPUs. A contraction is packed. Any other body is built as scalar code, as
 * vectors of 32-bit lanes, and, if those would be twice a register wide, as vectors of half as many
 * lanes; the cheapest is kept. A plain kernel's body then stands for a tile, and a grouped kernel's
 * for a group. */
#include "passes/cost.h"
#include "passes/item_loops.h"
#include "passes/tilings.h"

#include <string.h>

enum {
    TINY_ITEMS = 256,
    TINY_TRIPS = 16,
    SHORTEST_VECTOR_AXIS = 8
};

/* All that building a body changes. */
struct candidate {
    const struct ir_body *body;
    int lanes, lo_steps[MAX_RANK], length_steps[MAX_RANK];
    struct tiling tiling;
    double item_cost;
};

static struct candidate save(struct ir_kernel *kernel)
{
    struct candidate saved = {keep_body(kernel), kernel->lanes, .tiling = kernel->tiling};
    memcpy(saved.lo_steps, kernel->lo_steps, sizeof saved.lo_steps);
    memcpy(saved.length_steps, kernel->length_steps, sizeof saved.length_steps);
    return saved;
}

static void restore(struct ir_kernel *kernel, const struct candidate *saved)
{
    kernel->body = saved->body;
    kernel->lanes = saved->lanes;
    kernel->tiling = saved->tiling;
    memcpy(kernel->lo_steps, saved->lo_steps, sizeof saved->lo_steps);
    memcpy(kernel->length_steps, saved->length_steps, sizeof saved->length_steps);
}

static int copy_count(const struct ir_kernel *kernel)
{
    return kernel->tiling.copies[ROWS] * kernel->tiling.copies[COLUMNS];
}

static void tile_plain_kernel(struct ir_kernel *kernel)
{
    struct survey survey = survey_kernel(kernel);
    choose_lane_tiling(&survey);
    if (copy_count(kernel) * kernel->lanes == 1)
        return;
    if (copy_count(kernel) > 1 && kernel->lanes > 1)
        RUN(kernel, level_loops);
    RUN(kernel, tile_items);
    RUN(kernel, decide_comparisons);
    if (copy_count(kernel) > 1) {
        RUN(kernel, jam);
        RUN(kernel, decide_comparisons);
    }
}

static void split_group(struct ir_kernel *kernel)
{
    RUN(kernel, split_at_barriers);
    RUN(kernel, promote_private);
}

static void finish(struct ir_kernel *kernel)
{
    RUN(kernel, flatten_accesses);
    RUN(kernel, narrow_integers);
    if (kernel->lanes > 1)
        RUN(kernel, widen);
}

static bool has_overwide_vectors(const struct ir_kernel *kernel)
{
    IR_WALK (node, &kernel->body->root)
        if (is_overwide(kernel, node))
            return true;
    return false;
}

static void consider(struct ir_kernel *kernel, const struct candidate *source, int lanes,
                     struct candidate *best)
{
    restore(kernel, source);
    kernel->lanes = lanes;
    (ir_is_grouped(kernel) ? split_group : tile_plain_kernel)(kernel);
    finish(kernel);
    struct candidate built = save(kernel);
    built.item_cost = body_cost(kernel) / (ir_is_grouped(kernel) ? 1 : lanes * copy_count(kernel));
    if (!best->body || built.item_cost < best->item_cost)
        *best = built;
}

static void choose_lanes(struct ir_kernel *kernel)
{
    int lanes = kernel->target->vector_bytes / (int)sizeof(float), row = lanes;
    if (ir_is_grouped(kernel))
        row = kernel->function->group_size[vector_axis(kernel)];
    else if (!kernel->ignores_cost && kernel->frame &&
             !side_has_at_least(kernel, COLUMNS, SHORTEST_VECTOR_AXIS))
        row = 1;
    bool has_room = private_bytes(kernel) * lanes <= MAX_PRIVATE_BYTES && row > 1;
    struct candidate source = save(kernel), best = {0};
    if (!kernel->ignores_cost || !has_room)
        consider(kernel, &source, 1, &best);
    if (has_room)
        consider(kernel, &source, lanes, &best);
    const struct ir_body *widest = kernel->body;
    bool fills_half_better =
        row % lanes && row % lanes <= lanes / 2 && kernel->target->vector_bytes > 16;
    if (has_room && (has_overwide_vectors(kernel) || fills_half_better))
        consider(kernel, &source, lanes / 2, &best);
    restore(kernel, &best);
    if (has_room && best.lanes == 1)
        remark_on_gathers(kernel, widest);
    if (row == 1)
        remark(kernel, kernel->function->at, "no axis is long enough for vectors");
}

/* A collapsed nest is kept only if it is then packed. */
static bool pack_contraction(struct ir_kernel *kernel)
{
    struct candidate nested = save(kernel);
    while (RUN(kernel, collapse_loops))
        continue;
    if (RUN(kernel, pack_operands))
        return true;
    restore(kernel, &nested);
    return false;
}

static void schedule_plain_kernel(struct ir_kernel *kernel, enum optimization optimization)
{
    RUN(kernel, unroll_windows);
    RUN(kernel, order_axes);
    remark_on_obstacles(kernel);
    if (pack_contraction(kernel)) {
        RUN(kernel, jam);
        finish(kernel);
        return;
    }
    if (RUN(kernel, loop_over_short_axes))
        RUN(kernel, unroll_windows); /* so that a pixel's channels make one run */
    RUN(kernel, stream_stores);
    kernel->sweep_axis = best_sweep_axis(kernel, optimization);
    choose_lanes(kernel);
}

void schedule_lanes(struct ir_kernel *kernel, enum optimization optimization)
{
    if (optimization == OPTIMIZE_NOTHING ||
        (!ir_is_grouped(kernel) && is_tiny(kernel, TINY_ITEMS, TINY_TRIPS))) {
        if (ir_is_grouped(kernel))
            split_group(kernel);
        finish(kernel);
    } else if (ir_is_grouped(kernel)) {
        RUN(kernel, align_strided_loops);
        choose_lanes(kernel);
    } else {
        schedule_plain_kernel(kernel, optimization);
    }
    RUN(kernel, map_tiles);
}
