#include "platform.h"

static void column_sums(float *restrict sums, const float *restrict x, long m, long n)
{
#pragma omp parallel for
    for (long j = 0; j < n; j++) {
        float sum = 0;
        for (long i = 0; i < m; i++)
            sum += x[i * n + j];
        sums[j] = sum;
    }
}

void peer_run(const struct peer_arg *args)
{
    column_sums(args[0].data, args[1].data, args[1].extents[0], args[1].extents[1]);
}
