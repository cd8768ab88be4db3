#include "platform.h"

static void csr(float *restrict y, const int *restrict starts, const int *restrict columns,
                const float *restrict values, const float *restrict x, long m)
{
#pragma omp parallel for
    for (long i = 0; i < m; i++) {
        float sum = 0;
        for (int k = starts[i]; k < starts[i + 1]; k++)
            sum += values[k] * x[columns[k]];
        y[i] = sum;
    }
}

void peer_run(const struct peer_arg *args)
{
    csr(args[0].data, args[1].data, args[2].data, args[3].data, args[4].data, args[0].extents[0]);
}
