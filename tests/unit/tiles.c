/* That plain kernels get their tiles at default settings. Every rewrite keeps the results, so no
 * test of those would notice one that stopped applying. */
#include "trial.h"

#include <criterion/criterion.h>

TestSuite(tiles, .fini = free_trial);

#define PRODUCT(T, U, body)                                                                     \
    "@kernel void k(" #T " c[m, n], const " #U " a[m, p], const " #U " b[p, n]) @ndrange(m, n)" \
    "{ auto [i, j] = @index(global); " body " }"
#define SUM(T, first, step) #T " s = " first "; for (long k = 0; k < p; k++) " step "; c[i, j] = s;"
#define IMAGE(T, body)                                                    \
    "@kernel void k(" #T " y[m, n], const " #T " x[m, n]) @ndrange(m, n)" \
    "{ auto [i, j] = @index(global); " body " }"
#define REDUCTION(element)                                          \
    "@kernel void k(float y[n], const float x[n, n]) @ndrange(n) {" \
    "    long i = @index(global); float s = 0;"                     \
    "    for (long k = 0; k < n; k++) s += " element "; y[i] = s; }"

static const char matmul[] = PRODUCT(float, float, SUM(float, "0", "s += a[i, k] * b[k, j]"));
static const char *const contractions[] = {
    matmul,
    PRODUCT(double, double, SUM(double, "0", "s += a[k, i] * b[k, j]")),
    PRODUCT(half, half, SUM(float, "0", "s += a[i, k] * b[j, k]")),
    PRODUCT(int, i8, SUM(int, "0", "s += abs(a[i, k] - b[k, j])")),
    PRODUCT(float, float, SUM(float, "INFINITY", "s = min(s, a[i, k] + b[k, j])")),
    PRODUCT(float, float, "c[i, j] = 0; for (int k = 0; k < p; k++) c[i, j] += a[i, k] * b[k, j];"),
    PRODUCT(float, float,
            "if (i >= m || j >= n) return;" SUM(float, "0", "s += a[i, k] * b[k, j]")),
    "struct C { float re, im; };" PRODUCT(
        C, C,
        SUM(C, "{0}", "{ s.re += a[i, k].re * b[k, j].re; s.im += a[i, k].im * b[k, j].re; }")),
};
static const char *const transposes[] = {
    IMAGE(float, "y[i, j] = x[j, i];"),
    IMAGE(double, "y[j, i] = x[i, j];"),
};
static const char doubling[] = IMAGE(float, "y[i, j] = 2 * x[i, j];");
static const char wrapped_window[] =
    IMAGE(float, "float s = 0; for (int u = -2; u <= 2; u++) for (int v = -2; v <= 2; v++)"
                 "    s += x[mod(i + u, m), mod(j + v, n)]; y[i, j] = s;");
static const char small_matrices[] =
    "@kernel void k(float y[n, 3, 3], const float x[n, 3, 3]) @ndrange(n) {"
    "    long e = @index(global);"
    "    for (int i = 0; i < 3; i++) for (int j = 0; j < 3; j++)"
    "        y[e, i, j] = x[e, i, j] * x[e, j, i]; }";

static const struct trial *on_gpu(const char *source, int64_t extent)
{
    return run(
        (struct trial){source, .usual_extent = extent, .has_device = true, .target = gpu_target()});
}

static const struct trial *on_cpu(const char *source, int64_t extent)
{
    return run((struct trial){source, .usual_extent = extent, .has_device = true});
}

static int copies_of(const struct trial *t)
{
    return t->kernel->tiling.copies[ROWS] * t->kernel->tiling.copies[COLUMNS];
}

static bool is_local_load(const struct ir_node *node)
{
    return node->kind == IR_LOAD && node->array->space == SPACE_LOCAL;
}

static bool is_buffer_load(const struct ir_node *node)
{
    return node->kind == IR_LOAD && node->array->space == SPACE_GLOBAL;
}

static bool is_lone_access(const struct ir_node *node)
{
    return ir_is_access(node) && node->array->space == SPACE_GLOBAL && node->lanes == 1;
}

static bool is_wide_access(const struct ir_node *node)
{
    return ir_is_access(node) && node->array->space == SPACE_GLOBAL && node->lanes > 1;
}

static bool is_streaming_store(const struct ir_node *node)
{
    return node->kind == IR_STORE && node->is_streaming && node->lanes > 1;
}

static bool is_shuffle(const struct ir_node *node)
{
    return node->kind == IR_SHUFFLE;
}

static bool is_remainder(const struct ir_node *node)
{
    return ir_is_op(node, OP_MOD) || ir_is_op(node, OP_REM);
}

static bool is_tame_min(const struct ir_node *node)
{
    return ir_is_op(node, OP_TAME_MIN);
}

Test(tiles, contractions_are_staged_on_gpus)
{
    for (int i = 0; i < COUNT_OF(contractions); i++) {
        for (int extent = 4000; extent <= 4001; extent++) {
            const struct trial *t = on_gpu(contractions[i], extent);
            cr_expect(t->kernel->tiling.strip && copies_of(t) >= 32 &&
                          count_usual(t, is_local_load) && !t->plan->uses_log,
                      "at %d: %s", extent, contractions[i]);
        }
    }
}

Test(tiles, contractions_are_packed_on_cpus)
{
    for (int i = 0; i < COUNT_OF(contractions); i++) {
        const struct trial *t = on_cpu(contractions[i], 1001);
        cr_expect(t->kernel->tiling.strip && t->kernel->lanes > 1 && copies_of(t) >= 8 &&
                      count_usual(t, is_local_load) && !t->plan->uses_log,
                  "%s", contractions[i]);
    }
}

Test(tiles, small_products_are_left_alone)
{
    cr_expect(!count_usual(on_gpu(matmul, 32), is_local_load));
    cr_expect(!count_usual(on_cpu(matmul, 32), is_local_load));
}

Test(tiles, nothing_is_tiled_without_optimization)
{
    const struct target *targets[] = {NULL, gpu_target()};
    for (int i = 0; i < COUNT_OF(targets); i++) {
        const struct trial *t = run((struct trial){matmul, .has_device = true,
                                                   .is_unoptimized = true, .target = targets[i]});
        cr_expect(copies_of(t) <= 1 && !count_usual(t, is_local_load));
    }
}

Test(tiles, a_variant_takes_only_launches_that_hold_its_tile)
{
    const struct trial *t = on_gpu(matmul, 4096);
    cr_expect(serves(t, 8192));
    cr_expect(!serves(t, 64), "a tile would be moved back to before the range");
    cr_expect(!serves(t, 4100), "the last strip would be lost");
    t = on_cpu(matmul, 1000);
    cr_expect(serves(t, 2001));
    cr_expect(!serves(t, 8));
}

Test(tiles, sums_along_either_axis_are_staged_on_gpus)
{
    cr_expect(count_usual(on_gpu(REDUCTION("x[i, k]"), 16384), is_local_load));
    cr_expect(count_usual(on_gpu(REDUCTION("x[k, i]"), 16384), is_local_load));
}

Test(tiles, sums_along_either_axis_have_several_chains_on_cpus)
{
    cr_expect_gt(copies_of(on_cpu(REDUCTION("x[i, k]"), 4096)), 1);
    const struct trial *t = on_cpu(REDUCTION("x[k, i]"), 4096);
    cr_expect(copies_of(t) > 1 && t->kernel->lanes > 1);
}

Test(tiles, transposes_are_staged_or_shuffled)
{
    for (int i = 0; i < COUNT_OF(transposes); i++) {
        cr_expect(count_usual(on_gpu(transposes[i], 4001), is_local_load), "%s", transposes[i]);
        const struct trial *t = on_cpu(transposes[i], 4001);
        cr_expect(count_usual(t, is_shuffle) && !count_usual(t, is_gather), "%s", transposes[i]);
    }
}

Test(tiles, records_are_staged_or_shuffled)
{
    cr_expect(count_usual(on_gpu(small_matrices, 1 << 20), is_local_load));
    const struct trial *t = on_cpu(small_matrices, 1 << 20);
    cr_expect(count_usual(t, is_shuffle) && !count_usual(t, is_gather));
}

Test(tiles, columns_follow_memory)
{
    static const char source[] = IMAGE(float, "y[j, i] = 2 * x[j, i];");
    const struct trial *t = on_cpu(source, 1000);
    cr_expect(t->kernel->lanes > 1 && !count_usual(t, is_gather) && !count_usual(t, is_shuffle));
    t = on_gpu(source, 4096);
    cr_expect(count_usual(t, is_wide_access) && !count_usual(t, is_local_load));
}

Test(tiles, accesses_are_merged_only_in_aligned_rows)
{
    const struct trial *t = on_gpu(doubling, 4096);
    cr_expect(count_usual(t, is_wide_access) && !count_usual(t, is_lone_access));
    cr_expect(!serves(t, 4097));
    cr_expect(!count_usual(on_gpu(doubling, 4097), is_wide_access));
}

Test(tiles, a_window_shares_loads_and_wraps_without_dividing)
{
    for (int is_gpu = 0; is_gpu < 2; is_gpu++) {
        const struct trial *t = (is_gpu ? on_gpu : on_cpu)(wrapped_window, 4096);
        cr_expect_gt(t->kernel->tiling.copies[ROWS], 1);
        cr_expect_leq(count_usual(t, is_buffer_load), 25 * copies_of(t) * 3 / 5);
        cr_expect(!count_usual(t, is_remainder) && !count_usual(t, is_gather));
    }
}

Test(tiles, only_large_outputs_pass_the_cache)
{
    cr_expect(count_usual(on_cpu(doubling, 4096), is_streaming_store));
    cr_expect(!count_usual(on_cpu(doubling, 256), is_streaming_store));
    cr_expect(!count_usual(on_cpu(IMAGE(float, "y[i, j] += x[i, j];"), 4096), is_streaming_store));
}

Test(tiles, vectors_share_a_loop_that_items_leave_at_different_times)
{
    const struct trial *t = on_cpu(IMAGE(float, "float c = x[i, j], z = 0; int k = 0;"
                                                "for (; k < 99 && z < 2; k++) z = z * z + c;"
                                                "y[i, j] = k;"),
                                   1000);
    cr_expect(t->kernel->lanes > 1 && copies_of(t) > 1);
}

Test(tiles, only_a_minimum_that_starts_as_a_number_is_tame)
{
#define LEAST(first) PRODUCT(float, float, SUM(float, first, "s = min(s, a[i, k] + b[k, j])"))
    cr_expect(count_usual(on_cpu(LEAST("INFINITY"), 1000), is_tame_min));
    cr_expect(!count_usual(on_cpu(LEAST("c[i, j]"), 1000), is_tame_min));
}
