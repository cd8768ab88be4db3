/* What the passes make of small kernels. That the results are right is for tests/kernels/ and
 * tests/random/ to show; these show that the code is the kind that is fast. */
#include "backends/cpu/target.h"
#include "ir/ir.h"
#include "ir/plan.h"
#include "passes/pipeline.h"

#include <criterion/criterion.h>
#include <string.h>

struct trial {
    const char *source;
    int64_t extents[3][2]; /* of the first three parameters, which are views; 0 means 1000 */
    bool is_unoptimized;

    struct arena arena;
    int64_t frame[FRAME_WORDS];
    const struct signature *signature;
    const struct ir_kernel *kernel;
    const struct plan *plan;
};

static void write_frame(struct trial *t)
{
    const struct function *kernel = t->signature->kernel;
    for (int i = 0; i < kernel->param_count; i++)
        for (int axis = 0; axis < kernel->params[i]->type->rank; axis++)
            t->frame[t->signature->words[i] + axis] =
                i < 3 && axis < 2 && t->extents[i][axis] ? t->extents[i][axis] : 1000;
}

static void compile(struct arena *arena, void *context)
{
    struct trial *t = context;
    struct unit *unit = unit_parse(arena, "trial.weft", t->source, strlen(t->source),
                                   &(struct preprocess_options){0});
    struct generic_value generics[MAX_GENERICS] = {0};
    t->signature =
        signature_make(arena, kernel_instantiate(arena, unit, unit_kernel(unit, 0), generics));
    write_frame(t);
    struct variant_request request = {t->signature,
                                      {(uint8_t)t->signature->kernel->range_rank, 1, 1, 1},
                                      t->frame,
                                      cpu_target(CPU_AVX512),
                                      t->is_unoptimized ? OPTIMIZE_NOTHING : OPTIMIZE_BY_COST};
    for (int i = 0; i < MAX_KERNEL_PARAMS; i++)
        request.facts.views[i].is_dense = true;
    t->kernel = pipeline_run(arena, &request);
    t->plan = plan_make(arena, t->kernel);
}

/* Shared by a test's calls, and freed after it. */
static struct trial trial;

static void free_trial(void)
{
    arena_free(&trial.arena);
}

TestSuite(passes, .fini = free_trial);

static const struct trial *run(struct trial wanted)
{
    free_trial();
    trial = wanted;
    cr_assert(arena_try(&trial.arena, compile, &trial) == WEFT_OK, "%s", error_message());
    return &trial;
}

static const struct trial *run_source(const char *source)
{
    return run((struct trial){source});
}

static bool is_usual(const struct ir_node *node)
{
    for (const struct ir_block *block = node->block; block->owner; block = block->parent)
        if (block->owner->control->is_rare && block == &block->owner->control->regions[0])
            return false;
    return true;
}

/* Of the nodes outside edge tiles and other rare code. */
static int count_usual(const struct trial *t, bool (*matches)(const struct ir_node *))
{
    int count = 0;
    IR_WALK (node, &t->kernel->body->root)
        count += matches(node) && is_usual(node);
    return count;
}

static bool is_gather(const struct ir_node *node)
{
    return ir_is_access(node) && node->operands[node->operand_count - 1]->lanes > 1;
}

static bool is_private_access(const struct ir_node *node)
{
    return ir_is_access(node) && node->array->space == SPACE_PRIVATE;
}

static bool is_store_in_user_loop(const struct ir_node *node)
{
    return node->kind == IR_STORE && node->block->owner->kind == IR_LOOP;
}

static bool is_fma(const struct ir_node *node)
{
    return ir_is_op(node, OP_FMA);
}

static bool is_vector_select(const struct ir_node *node)
{
    return ir_is_op(node, OP_SELECT) && node->lanes > 1;
}

#define MAP(body) \
    "@kernel void k(float y[n], const float x[n]) @ndrange(n) { long i = @index(global); " body " }"

Test(passes, provable_checks_are_removed)
{
    static const char *const sources[] = {
        MAP("y[i] = x[n - 1 - i];"),
        MAP("if (i > 0) y[i] = x[i - 1];"),
        MAP("if (i == 0 || i == n - 1) return; y[i] = x[i - 1] + x[i + 1];"),
        MAP("y[i] = x[clamp(i + 7, 0, n - 1)];"),
        MAP("y[i] = x[i + 1 < n ? i + 1 : 0];"),
        MAP("y[i] = x[(i + 1) % n] + x[mod(i - 1, n)] + x[i / 2];"),
        MAP("int k = i; size_t u = i; unsigned w = i; y[k] = w > 0 ? x[w - 1] : x[u];"),
        MAP("for (int k = 0; k <= i; k++) y[i] += x[k];"),
        MAP("for (long k = n - 1; k >= 0; k -= 2) { if (x[k] < 0) break; y[i] += x[k]; }"),
        MAP("long k = 0; while (k < n && x[k] > 0) k++; y[i] = k;"),
        MAP("if (i + 3 <= n) { auto v = x[i:i + 3]; y[i] = v[0] + v[2]; }"),
        MAP("const float t[4] = {1, 2, 3, 4}; y[i] = t[(int)x[i] & 3];"),
    };
    for (int i = 0; i < COUNT_OF(sources); i++)
        cr_expect(!run_source(sources[i])->plan->uses_log, "a check remains in: %s", sources[i]);
}

Test(passes, checks_that_can_fail_remain)
{
    static const char *const sources[] = {
        MAP("y[i] = x[i + 1];"),
        MAP("if (i >= 0) y[i] = x[i - 1];"),
        MAP("y[i] = x[(i - 1) % n];"),
        MAP("y[i] = x[(long)x[i]];"),
        MAP("for (long k = 0; k <= n; k++) y[i] += x[k];"),
        MAP("int k = i * 5000000; y[i] = x[min(k, n - 1)];"),
    };
    for (int i = 0; i < COUNT_OF(sources); i++)
        cr_expect(run_source(sources[i])->plan->uses_log, "no check remains in: %s", sources[i]);
}

static bool accepts_length(int64_t length)
{
    struct dispatch dispatch;
    trial.frame[trial.signature->words[1]] = length;
    return plan_prepare(trial.plan, trial.frame, &dispatch);
}

Test(passes, a_relation_between_sizes_becomes_a_guard)
{
    const char *source = "@kernel void k(float y[m, n], const float x[len]) @ndrange(m, n) {"
                         "    auto [i, j] = @index(global);"
                         "    y[i, j] = x[(int)i * (int)n + (int)j];"
                         "}";
    cr_expect(!run((struct trial){source, {{30, 20}, {600}}})->plan->uses_log);
    cr_expect(accepts_length(600) && accepts_length(5000) && !accepts_length(599));
    cr_expect(run((struct trial){source, {{30, 20}, {599}}})->plan->uses_log);
    cr_expect(accepts_length(599) && accepts_length(1) && !accepts_length(600));
}

Test(passes, lanes_fill_a_register)
{
    cr_expect_eq(run_source(MAP("y[i] = sin(x[i]) * i;"))->kernel->lanes, 16);
    cr_expect_eq(run_source(MAP("y[i] = exp((double)x[i]);"))->kernel->lanes, 8);
    cr_expect_eq(run((struct trial){MAP("y[i] = x[i];"), .is_unoptimized = true})->kernel->lanes,
                 1);
}

Test(passes, a_sparse_product_stays_scalar)
{
    const char *source =
        "@kernel void k(float y[n], const int rows[n + 1], const int at[z], const float a[z],"
        "               const float x[m]) @ndrange(n) {"
        "    long i = @index(global);"
        "    for (int k = rows[i]; k < rows[i + 1]; k++) y[i] += a[k] * x[at[k]];"
        "}";
    cr_expect_eq(run_source(source)->kernel->lanes, 1);
}

Test(passes, interior_tiles_of_a_clamped_stencil_do_not_gather)
{
    const struct trial *t = run_source(MAP("y[i] = x[max(i - 1, 0)] + x[i == n - 1 ? i : i + 1];"));
    cr_expect_eq(t->kernel->lanes, 16);
    cr_expect_eq(count_usual(t, is_gather), 0);
}

Test(passes, small_arrays_become_values)
{
    const char *fixed = MAP("float m[3, 3]; for (int r = 0; r < 3; r++) for (int c = r; c < 3; c++)"
                            "m[r, c] = x[i] + c; m = m * m; y[i] = m[1, 2];");
    cr_expect_eq(count_usual(run_source(fixed), is_private_access), 0);
    const char *indexed = MAP("float m[8]; m[i & 7] = x[i]; y[i] = m[3];");
    cr_expect_gt(count_usual(run_source(indexed), is_private_access), 0);
}

Test(passes, an_updated_element_is_stored_once)
{
    const struct trial *t = run_source(MAP("for (long k = 0; k < n; k++) y[i] += x[k];"));
    cr_expect_eq(count_usual(t, is_store_in_user_loop), 0);
}

Test(passes, only_live_results_of_a_divergent_loop_are_blended)
{
    const struct trial *t = run_source(MAP("float a = x[i], b = 0; int k = 0; while (a < 4) { b = "
                                           "a * b + 1; a += b; k++; } y[i] = k;"));
    cr_expect_eq(count_usual(t, is_vector_select), 1);
}

Test(passes, nofuse_forbids_fusing)
{
    cr_expect_eq(count_usual(run_source(MAP("y[i] += 2 * x[i];")), is_fma), 1);
    const char *source = "@kernel void k(float y[n], const float x[n]) @ndrange(n) @nofuse {"
                         "    y[@index(global)] += 2 * x[@index(global)];"
                         "}";
    cr_expect_eq(count_usual(run_source(source), is_fma), 0);
}

Test(passes, threads_go_down_columns_that_share_a_long_loop)
{
    const char *source =
        "@kernel void k(float c[m, n], const float a[m, p], const float b[p, n]) @ndrange(m, n) {"
        "    auto [i, j] = @index(global);"
        "    for (long k = 0; k < p; k++) c[i, j] += a[i, k] * b[k, j];"
        "}";
    cr_expect_eq(run_source(source)->kernel->sweep_axis, 0);
    cr_expect_eq(run((struct trial){source, {{0}, {0, 4}, {4, 0}}})->kernel->sweep_axis, 1);
}
