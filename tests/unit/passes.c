/* What the passes make of small kernels. That the results are right is for tests/kernels/ and
 * tests/random/ to show; these show that the code is the kind that is fast. */
#include "trial.h"

#include <criterion/criterion.h>

TestSuite(passes, .fini = free_trial);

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
    const int *copies = t->kernel->tiling.copies;
    cr_expect_eq(count_usual(t, is_vector_select), copies[ROWS] * copies[COLUMNS]);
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
        "    for (long k = 0; k < p; k++) c[i, j] += (k + i) * b[k, j];"
        "}";
    cr_expect_eq(run_source(source)->kernel->sweep_axis, 0);
    cr_expect_eq(run((struct trial){source, {{0}, {0, 4}, {4, 0}}})->kernel->sweep_axis, 1);
}
