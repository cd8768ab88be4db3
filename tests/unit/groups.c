/* What the passes make of small grouped kernels: that the code is the kind that is fast. */
#include "emit/c_family.h"
#include "emit/ptx.h"
#include "trial.h"

#include <criterion/criterion.h>

TestSuite(groups, .fini = free_trial);

#define GROUPED(size, body)                                                            \
    "@kernel void k(float y[n], const float x[n]) @ndrange(n) @groupsize(" #size ") {" \
    "    @localmem float t[" #size "];"                                                \
    "    int l = @index(local);"                                                       \
    "    long i = @index(global);" body "}"

#define TREE(loop, step)                                                    \
    GROUPED(256, "t[l] = i < n ? x[i] : 0; @synchronize();" loop " { " step \
                 " @synchronize(); } if (l == 0) y[i] = t[0];")

static const char tree_sum[] =
    TREE("for (int s = 128; s > 0; s /= 2)", "if (l < s) t[l] += t[l + s];");

static const char tiled_matmul[] =
    "@kernel void k(float c[m, n], const float a[m, p], const float b[p, n])"
    "    @ndrange(m, n) @groupsize(16, 16) {"
    "    @localmem float u[16, 16], v[16, 16];"
    "    auto [i, j] = @index(global);"
    "    auto [y, x] = @index(local);"
    "    float sum = 0;"
    "    for (int at = 0; at < p; at += 16) {"
    "        u[y, x] = i < m && at + x < p ? a[i, at + x] : 0;"
    "        v[y, x] = at + y < p && j < n ? b[at + y, j] : 0;"
    "        @synchronize();"
    "        for (int k = 0; k < 16; k++) sum += u[y, k] * v[k, x];"
    "        @synchronize();"
    "    }"
    "    if (@inrange()) c[i, j] = sum;"
    "}";

static const struct trial *run_on_gpu(const char *source)
{
    static const struct spelling *const tables[] = {ptx_spellings, c_family_spellings, NULL};
    static const struct dialect dialect = {tables};
    static const struct target gpu = {TARGET_THREADS, &dialect,
                                      .max_groups = {INT32_MAX, UINT16_MAX, UINT16_MAX}};
    return run((struct trial){source, .target = &gpu});
}

static bool is_masked_local_access(const struct ir_node *node)
{
    return ir_is_access(node) && node->array->space == SPACE_LOCAL && node->lanes > 1 &&
           !ir_is_constant(node->operands[0], 1);
}

static bool is_barrier(const struct ir_node *node)
{
    return node->kind == IR_BARRIER;
}

static bool is_global_barrier(const struct ir_node *node)
{
    return is_barrier(node) && node->orders_global;
}

static bool is_shuffle(const struct ir_node *node)
{
    return node->kind == IR_COLLECTIVE && node->collective == SUBGROUP_SHUFFLE;
}

Test(groups, the_usual_kernels_keep_no_check)
{
    static const char *const sources[] = {
        tree_sum,
        tiled_matmul,
        TREE("for (int s = 1; s < 256; s *= 2)",
             "int k = 2 * s * l; if (k + s < 256) t[k] += t[k + s];"),
        GROUPED(100, "if (@inrange()) y[i] = x[i];"),
        GROUPED(100, "y[i] = x[i];"), /* 1000 items */
    };
    for (int i = 0; i < COUNT_OF(sources); i++)
        cr_expect(!run_source(sources[i])->plan->uses_log, "a check remains in: %s", sources[i]);
    cr_expect(run_source(GROUPED(64, "y[i] = x[i];"))->plan->uses_log, "padding items must fault");
}

Test(groups, a_test_of_the_local_index_bounds_the_loop)
{
    const struct trial *t = run_source(tree_sum);
    cr_expect_eq(t->kernel->lanes, 16);
    cr_expect_eq(count_usual(t, is_gather), 0);
    cr_expect_eq(count_usual(t, is_masked_local_access), 3, "only the level of 8 items is masked");
}

Test(groups, only_the_accumulator_is_kept_across_barriers)
{
    const struct trial *t = run_source(tiled_matmul);
    cr_expect_eq(t->kernel->lanes, 16);
    cr_expect_eq(count_usual(t, is_gather), 0);
    cr_expect_eq(t->kernel->local_bytes, (int64_t)sizeof(float[3][16][16]));
}

Test(groups, strided_loops_do_not_gather)
{
    static const char *const sources[] = {
        GROUPED(64, "float s = 0; for (int j = l; j < n; j += 64) s += x[j]; if (i < n) y[i] = s;"),
        GROUPED(64, "if (i < n) for (long j = i; j < n; j += @ndrange(0)) y[j] = exp(x[j]);"),
    };
    for (int i = 0; i < COUNT_OF(sources); i++) {
        const struct trial *t = run_source(sources[i]);
        cr_expect_eq(t->kernel->lanes, 16, "scalar code for: %s", sources[i]);
        cr_expect_eq(count_usual(t, is_gather), 0, "a gather in: %s", sources[i]);
    }
}

Test(groups, a_barrier_orders_buffers_only_where_it_must)
{
    cr_expect_eq(count_usual(run_on_gpu(tiled_matmul), is_global_barrier), 0);
    static const char *const sources[] = {
        GROUPED(100, "y[i] = x[i]; @synchronize(); t[l] = y[i - l];"),
        GROUPED(100, "t[l] = y[i]; @synchronize(); y[i - l + 99 - l] = t[l];"),
        GROUPED(100, "for (long k = 0; k < n; k++) { @synchronize(); y[(i + k) % n] += 1; }"),
        GROUPED(100, "t[l] = 1; @synchronize(); atomic_store(y[i], 1, @release);"),
    };
    for (int i = 0; i < COUNT_OF(sources); i++)
        cr_expect_eq(count_usual(run_on_gpu(sources[i]), is_global_barrier), 1, "%s", sources[i]);
}

Test(groups, whole_subgroups_use_the_hardware)
{
    const struct trial *t = run_on_gpu(GROUPED(64, "y[i] = subgroup_sum(x[i]);"));
    cr_expect_eq(count_usual(t, is_shuffle), 5);
    cr_expect_eq(count_usual(t, is_barrier), 0);
    cr_expect_eq(count_usual(run_on_gpu(GROUPED(100, "y[i] = group_sum(x[i]);")), is_shuffle), 0);
}

static bool is_private_access(const struct ir_node *node)
{
    return ir_is_access(node) && node->array->space == SPACE_PRIVATE;
}

/* The sort ranks its keys so, and is far slower with them on the stack. */
Test(groups, a_nest_of_hardware_ballots_is_unrolled)
{
    const struct trial *t =
        run_on_gpu(GROUPED(64, "u32 ranks[14];"
                               "@unroll for (int k = 0; k < 14; k++)"
                               "    @unroll for (int bit = 0; bit < 8; bit++)"
                               "        ranks[k] ^= subgroup_ballot((int)x[k * 64 + l] >> bit & 1);"
                               "@unroll for (int k = 0; k < 14; k++) y[k * 64 + l] = ranks[k];"));
    cr_expect_eq(count_usual(t, is_private_access), 0);
}
