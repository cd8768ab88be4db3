/* The schedule for GPUs. A plain kernel is staged through local memory if any of three passes finds
 * that worth while, which makes it a grouped one. Otherwise each thread may still run several
 * items. */
#include "passes/tilings.h"

enum {
    TINY_ITEMS = 1 << 14,
    TINY_TRIPS = 128
};

static void tile_plain_kernel(struct ir_kernel *kernel)
{
    RUN(kernel, unroll_windows);
    RUN(kernel, order_axes);
    remark_on_obstacles(kernel);
    if (RUN(kernel, stage_loops) || RUN(kernel, stage_crosswise) || RUN(kernel, stage_records)) {
        RUN(kernel, promote_private);
        RUN(kernel, jam);
        RUN(kernel, unroll_loops);
        return;
    }
    struct survey survey = survey_kernel(kernel);
    if (!choose_thread_tiling(&survey))
        return;
    RUN(kernel, tile_items);
    RUN(kernel, decide_comparisons);
    RUN(kernel, jam);
    RUN(kernel, decide_comparisons);
}

void schedule_threads(struct ir_kernel *kernel, enum optimization optimization)
{
    bool optimizes =
        kernel->ignores_cost || (optimization == OPTIMIZE_BY_COST && kernel->capacity.units > 0);
    optimizes = optimizes && (ir_is_grouped(kernel) || !is_tiny(kernel, TINY_ITEMS, TINY_TRIPS));
    if (ir_is_grouped(kernel))
        RUN(kernel, narrow_barriers);
    else if (optimizes)
        tile_plain_kernel(kernel);
    RUN(kernel, unroll_partly);
    RUN(kernel, detect_loop_limit);
    RUN(kernel, flatten_accesses);
    if (optimizes)
        RUN(kernel, merge_accesses);
    RUN(kernel, narrow_integers);
    RUN(kernel, load_early);
    RUN(kernel, map_threads);
}
