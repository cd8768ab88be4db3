/* What one element of a kernel's output should be, worked out in double on the host. */
#ifndef WEFT_BENCH_REFERENCES_H
#define WEFT_BENCH_REFERENCES_H

#include "problem.h"

/* The output is the first argument, and `at` has an index for each of its axes. */
typedef double reference(const struct argument *args, const int64_t *at);

reference expect_matmul, expect_matmul_abt, expect_matmul_atb, expect_matmul_add, expect_batched,
    expect_distances, expect_min_plus, expect_triad, expect_brighten, expect_transpose,
    expect_stencil, expect_convolution, expect_row_sum, expect_column_sum, expect_sum, expect_dot,
    expect_left_gradient, expect_right_gradient, expect_doubled;

#endif
