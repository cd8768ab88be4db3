/* The order of the passes. Each builds the next body in one of two scratch arenas, which take
 * turns, so a compile holds two bodies at a time however many passes there are. */
#include "passes/pipeline.h"

#include "ir/lower.h"
#include "passes/passes.h"

/* Each round can expose work for the next, but real kernels settle in two or three. */
enum {
    MOST_ROUNDS = 8
};

struct compilation {
    struct ir_kernel kernel; /* first, so that run_pass() can find the rest */
    struct arena scratch[2];
    const struct variant_request *request;
    struct ir_kernel *result;
};

bool run_pass(struct ir_kernel *kernel, pass_function *pass, const char *name)
{
    struct arena *scratch = ((struct compilation *)kernel)->scratch;
    const struct ir_body *before = kernel->body;
    kernel->scratch = &scratch[before->arena == &scratch[0]];
    arena_free(kernel->scratch);
    bool did_work = pass(kernel);
    if (kernel->body != before)
        ir_verify(kernel, name);
    return did_work;
}

bool simplify(struct ir_kernel *kernel)
{
    rewrite_kernel(kernel, NULL, NULL);
    return false;
}

const struct ir_body *keep_body(struct ir_kernel *kernel)
{
    RUN(kernel, simplify);
    struct arena *scratch = kernel->scratch;
    kernel->scratch = kernel->arena;
    simplify(kernel);
    kernel->scratch = scratch;
    return kernel->body;
}

/* Turns variables into values and loops into counted or unrolled ones. */
static void tidy(struct ir_kernel *kernel)
{
    bool has_changed = RUN(kernel, promote_private);
    for (int round = 0; round < MOST_ROUNDS; round++) {
        if (has_changed)
            RUN(kernel, simplify);
        has_changed = RUN(kernel, count_loops);
        has_changed |= ir_is_grouped(kernel) && RUN(kernel, count_short_loops);
        has_changed |= RUN(kernel, unroll_loops);
        has_changed |= RUN(kernel, promote_private);
        if (!has_changed)
            return;
    }
}

static bool expand_all(struct ir_kernel *kernel)
{
    bool did_expand = false;
    for (; RUN(kernel, expand_library); did_expand = true)
        RUN(kernel, promote_private);
    return did_expand;
}

static void optimise_one_item(struct ir_kernel *kernel)
{
    if (RUN(kernel, decide_comparisons)) {
        /* Without its check, a loop's limit can leave the loop, which then counts. */
        tidy(kernel);
        RUN(kernel, decide_comparisons);
    }
    bool has_variables = RUN(kernel, accumulate_in_registers);
    has_variables |= RUN(kernel, end_loops_on_fault);
    RUN(kernel, tame_min_max);
    has_variables |= expand_all(kernel);
    if (has_variables)
        tidy(kernel);
    RUN(kernel, fuse_multiply_add);
}

static void prepare_group(struct ir_kernel *kernel, enum optimization optimization)
{
    check_group_limits(kernel);
    check_local_memory(kernel);
    if (expand_collectives(kernel, optimization))
        tidy(kernel); /* to unroll the shuffles, and the loops around ballots */
    expand_all(kernel);
    RUN(kernel, simplify);
    check_local_memory(kernel);
}

static void prepare_for_hardware(struct ir_kernel *kernel, enum optimization optimization)
{
    tidy(kernel);
    check_private_memory(kernel);
    optimise_one_item(kernel);
    if (ir_is_grouped(kernel))
        prepare_group(kernel, optimization);
    if (kernel->target->model == TARGET_LANES)
        schedule_lanes(kernel, optimization);
    else
        schedule_threads(kernel, optimization);
    expand_all(kernel);
    RUN(kernel, saturate_conversions);
    RUN(kernel, emulate_atomics);
    RUN(kernel, work_around_optimizer);
}

static void compile(struct arena *arena, void *context)
{
    struct compilation *c = context;
    struct ir_kernel *kernel = &c->kernel;
    lower_kernel(kernel, c->request->signature, c->request->child);
    ir_verify(kernel, "lower_kernel");
    if (ir_is_grouped(kernel)) {
        /* Before all that depends on the target, so that every backend accepts the same kernels. */
        tidy(kernel);
        RUN(kernel, check_uniformity);
    }
    if (kernel->target && kernel->function->uses_tiles) {
        tidy(kernel);
        RUN(kernel, simplify);
        RUN(kernel, expand_tiles);
    }
    if (!kernel->target || kernel->target->model == TARGET_REFERENCE)
        check_local_memory(kernel);
    if (!kernel->target) {
        tidy(kernel);
        check_private_memory(kernel);
        return;
    }
    if (kernel->target->model == TARGET_REFERENCE)
        prepare_reference(kernel);
    else
        prepare_for_hardware(kernel, c->request->optimization);
    if (kernel->wants_remarks)
        RUN(kernel, simplify); /* so that nothing dead is reported */
    remark_on_result(kernel, c->request->optimization);
    RUN(kernel, write_log);
    keep_body(kernel);
    check_features(kernel);
    lay_out_local_memory(kernel, kernel->target->vector_bytes);
    kernel->scratch = arena;
    c->result = arena_copy(arena, kernel, sizeof *kernel);
}

struct capacity usual_capacity(const struct target *target)
{
    return target->model == TARGET_THREADS ? (struct capacity){128}
                                           : (struct capacity){8, 1 << 20, 32 << 20};
}

struct variant_request child_request(const struct variant_request *first, int kind)
{
    struct variant_request request = *first;
    request.child = &first->family->kinds[kind];
    request.frame = NULL;
    request.facts.range_rank = (uint8_t)dispatch_rank(request.child);
    request.facts.range_is_declared = false;
    return request;
}

/* A child has the first kernel's parameters, and the rest of its own. */
static const struct function *function_of(struct arena *arena,
                                          const struct variant_request *request)
{
    const struct function *first = request->signature->kernel;
    if (!request->child)
        return first;
    struct function *merged = arena_copy(arena, request->child->kernel, sizeof *merged);
    merged->params = first->params;
    merged->param_count = first->param_count;
    return merged;
}

struct ir_kernel *pipeline_run(struct arena *arena, const struct variant_request *request)
{
    struct compilation c = {.request = request};
    c.kernel = (struct ir_kernel){
        .arena = arena,
        .scratch = &c.scratch[0],
        .function = function_of(arena, request),
        .target = request->target,
        .facts = request->facts,
        .frame = request->frame,
        .family = request->family,
        .capacity = request->capacity,
        .ignores_cost = request->optimization == OPTIMIZE_REGARDLESS,
        .wants_remarks = request->wants_remarks,
        .lanes = 1,
    };
    weft_status status = arena_try(arena, compile, &c);
    arena_free(&c.scratch[0]);
    arena_free(&c.scratch[1]);
    if (status)
        arena_leave(arena);
    return c.result;
}

void pipeline_check(struct arena *arena, const struct signature *signature)
{
    const struct function *kernel = signature->kernel;
    int rank = kernel->range_rank ? kernel->range_rank : kernel->least_rank;
    struct variant_request request = {signature, .facts.range_rank = (uint8_t)(rank ? rank : 1)};
    request.family = kernel->launches.count ? NEW(arena, struct family) : NULL;
    pipeline_run(arena, &request);
    for (int kind = 0; request.family && kind < request.family->count; kind++) {
        struct variant_request child = child_request(&request, kind);
        pipeline_run(arena, &child);
    }
}
