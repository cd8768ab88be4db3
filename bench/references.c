#include "references.h"

#include <math.h>

static double item(const struct argument *array, int64_t offset)
{
    return element(array->type, array->data, (size_t)offset);
}

static double cell(const struct argument *matrix, int64_t i, int64_t j)
{
    return item(matrix, i * matrix->shape.extents[1] + j);
}

static int64_t extent(const struct argument *array, int axis)
{
    return array->shape.extents[axis];
}

double expect_matmul(const struct argument *args, const int64_t *at)
{
    double sum = 0;
    for (int64_t k = 0; k < extent(&args[1], 1); k++)
        sum += cell(&args[1], at[0], k) * cell(&args[2], k, at[1]);
    return sum;
}

double expect_matmul_abt(const struct argument *args, const int64_t *at)
{
    double sum = 0;
    for (int64_t k = 0; k < extent(&args[1], 1); k++)
        sum += cell(&args[1], at[0], k) * cell(&args[2], at[1], k);
    return sum;
}

double expect_matmul_atb(const struct argument *args, const int64_t *at)
{
    double sum = 0;
    for (int64_t k = 0; k < extent(&args[1], 0); k++)
        sum += cell(&args[1], k, at[0]) * cell(&args[2], k, at[1]);
    return sum;
}

double expect_matmul_add(const struct argument *args, const int64_t *at)
{
    return cell(&args[0], at[0], at[1]) + expect_matmul(args, at);
}

double expect_batched(const struct argument *args, const int64_t *at)
{
    int64_t m = extent(&args[0], 1), n = extent(&args[0], 2), p = extent(&args[1], 2);
    double sum = 0;
    for (int64_t k = 0; k < p; k++)
        sum += item(&args[1], (at[0] * m + at[1]) * p + k) *
               item(&args[2], (at[0] * p + k) * n + at[2]);
    return sum;
}

double expect_distances(const struct argument *args, const int64_t *at)
{
    double sum = 0;
    for (int64_t k = 0; k < extent(&args[1], 1); k++) {
        double difference = cell(&args[1], at[0], k) - cell(&args[2], at[1], k);
        sum += difference * difference;
    }
    return sum;
}

double expect_min_plus(const struct argument *args, const int64_t *at)
{
    double best = INFINITY;
    for (int64_t k = 0; k < extent(&args[1], 1); k++)
        best = fmin(best, cell(&args[1], at[0], k) + cell(&args[2], k, at[1]));
    return best;
}

double expect_triad(const struct argument *args, const int64_t *at)
{
    return item(&args[1], at[0]) + args[3].number * item(&args[2], at[0]);
}

double expect_brighten(const struct argument *args, const int64_t *at)
{
    return fmin(item(&args[1], at[0]) + args[2].number, 255);
}

double expect_doubled(const struct argument *args, const int64_t *at)
{
    return 2 * cell(&args[1], at[0], at[1]);
}

double expect_transpose(const struct argument *args, const int64_t *at)
{
    return cell(&args[1], at[1], at[0]);
}

double expect_stencil(const struct argument *args, const int64_t *at)
{
    const struct argument *in = &args[1];
    int64_t i = at[0], j = at[1];
    return 0.2 *
           (cell(in, i, j) + cell(in, i - (i > 0), j) + cell(in, i, j - (j > 0)) +
            cell(in, i + (i + 1 < extent(in, 0)), j) + cell(in, i, j + (j + 1 < extent(in, 1))));
}

static int64_t wrap(int64_t index, int64_t length)
{
    return (index % length + length) % length;
}

double expect_convolution(const struct argument *args, const int64_t *at)
{
    const struct argument *in = &args[1], *weights = &args[2];
    int64_t width = extent(weights, 0);
    double sum = 0;
    for (int64_t y = 0; y < width; y++) {
        int64_t i = wrap(at[0] + y - width / 2, extent(in, 0));
        for (int64_t x = 0; x < width; x++)
            sum += cell(weights, y, x) * cell(in, i, wrap(at[1] + x - width / 2, extent(in, 1)));
    }
    return sum;
}

double expect_row_sum(const struct argument *args, const int64_t *at)
{
    double sum = 0;
    for (int64_t j = 0; j < extent(&args[1], 1); j++)
        sum += cell(&args[1], at[0], j);
    return sum;
}

double expect_column_sum(const struct argument *args, const int64_t *at)
{
    double sum = 0;
    for (int64_t i = 0; i < extent(&args[1], 0); i++)
        sum += cell(&args[1], i, at[0]);
    return sum;
}

double expect_sum(const struct argument *args, const int64_t *at)
{
    (void)at;
    double sum = 0;
    for (int64_t i = 0; i < extent(&args[1], 0); i++)
        sum += item(&args[1], i);
    return sum;
}

double expect_dot(const struct argument *args, const int64_t *at)
{
    (void)at;
    double sum = 0;
    for (int64_t i = 0; i < extent(&args[1], 0); i++)
        sum += item(&args[1], i) * item(&args[2], i);
    return sum;
}

double expect_left_gradient(const struct argument *args, const int64_t *at)
{
    return expect_matmul_abt((const struct argument[]){args[0], args[2], args[4]}, at);
}

double expect_right_gradient(const struct argument *args, const int64_t *at)
{
    return expect_matmul_atb((const struct argument[]){args[1], args[3], args[2]}, at);
}
