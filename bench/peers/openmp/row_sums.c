#include "platform.h"

static void row_sums(float *restrict sums, const float *restrict x, long m, long n)
{
#pragma omp parallel for
    for (long i = 0; i < m; i++) {
        float sum = 0;
        for (long j = 0; j < n; j++)
            sum += x[i * n + j];
        sums[i] = sum;
    }
}

void peer_run(const struct peer_arg *args)
{
    row_sums(args[0].data, args[1].data, args[1].extents[0], args[1].extents[1]);
}
