/* The passes. Each replaces the kernel's body; pipeline.c orders them. */
#ifndef WEFT_PASSES_PASSES_H
#define WEFT_PASSES_PASSES_H

#include "ir/rewrite.h"
#include "passes/pipeline.h"
#include "passes/remarks.h"

/* Each gives whether it did anything beyond simplifying. */
typedef bool pass_function(struct ir_kernel *kernel);

/* Runs a pass in fresh scratch memory, and verifies its work. */
bool run_pass(struct ir_kernel *kernel, pass_function *pass, const char *name);
#define RUN(kernel, pass) run_pass(kernel, pass, #pass)
/* A copy of the body that outlasts later passes, and can be made the kernel's again. */
const struct ir_body *keep_body(struct ir_kernel *kernel);

/* For every target. */
pass_function simplify;
pass_function promote_private;
pass_function count_loops;
pass_function unroll_loops;
pass_function decide_comparisons;
pass_function accumulate_in_registers;
pass_function end_loops_on_fault;
pass_function tame_min_max;
pass_function expand_library;
pass_function fuse_multiply_add;
pass_function flatten_accesses;
pass_function narrow_integers;
pass_function saturate_conversions;
pass_function emulate_atomics;
pass_function work_around_optimizer;
pass_function write_log;
/* Builds a read of the log, for use before write_log(). */
struct ir_node *launch_has_faulted(struct ir_builder *b);

/* Grouped kernels. */
pass_function check_uniformity;
pass_function count_short_loops;
pass_function expand_tiles;
bool has_hardware_subgroups(const struct ir_kernel *kernel);
/* Gives whether they now use the hardware's subgroups. */
bool expand_collectives(struct ir_kernel *kernel, enum optimization optimization);
pass_function collect_by_shuffles;
pass_function collect_in_memory;

/* Plain kernels' tiles. Each pass follows the kernel's `tiling`. */
pass_function unroll_windows;
pass_function order_axes;
pass_function level_loops;
pass_function tile_items;
pass_function jam;

/* Lanes. */
void schedule_lanes(struct ir_kernel *kernel, enum optimization optimization);
pass_function collapse_loops;
pass_function pack_operands;
pass_function stream_stores;
pass_function loop_over_short_axes;
int best_sweep_axis(struct ir_kernel *kernel, enum optimization optimization);
pass_function align_strided_loops;
pass_function split_at_barriers;
pass_function widen;
pass_function map_tiles;

/* Threads. */
void schedule_threads(struct ir_kernel *kernel, enum optimization optimization);
pass_function stage_loops;
pass_function stage_crosswise;
pass_function stage_records;
pass_function merge_accesses;
pass_function unroll_partly;
pass_function detect_loop_limit;
pass_function load_early;
pass_function narrow_barriers;
pass_function map_threads;

/* All that is done for an interpreter. */
void prepare_reference(struct ir_kernel *kernel);

/* These fail if the body needs what the target lacks. */
void check_features(const struct ir_kernel *kernel);
void check_private_memory(const struct ir_kernel *kernel);
void check_group_limits(const struct ir_kernel *kernel);
/* What has been added since its last call is taken to be Weft's own. */
void check_local_memory(struct ir_kernel *kernel);

/* Gives each local array its offset, and the kernel its `local_bytes`. */
void lay_out_local_memory(struct ir_kernel *kernel, int alignment);

/* The private memory that the body takes, in bytes. */
int64_t private_bytes(const struct ir_kernel *kernel);
enum {
    MAX_PRIVATE_BYTES = 256 << 10
};

#endif
