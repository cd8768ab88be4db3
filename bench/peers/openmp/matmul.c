#include "platform.h"

static void matmul(float *restrict c, const float *restrict a, const float *restrict b, long m,
                   long n, long p)
{
#pragma omp parallel for
    for (long i = 0; i < m; i++) {
        for (long j = 0; j < n; j++) {
            float sum = 0;
            for (long k = 0; k < p; k++)
                sum += a[i * p + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
    }
}

void peer_run(const struct peer_arg *args)
{
    matmul(args[0].data, args[1].data, args[2].data, args[0].extents[0], args[0].extents[1],
           args[1].extents[1]);
}
