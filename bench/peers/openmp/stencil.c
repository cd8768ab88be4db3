#include "platform.h"

static long min(long a, long b)
{
    return a < b ? a : b;
}

static long max(long a, long b)
{
    return a > b ? a : b;
}

static void stencil(float *restrict out, const float *restrict in, long m, long n)
{
#pragma omp parallel for
    for (long i = 0; i < m; i++)
        for (long j = 0; j < n; j++)
            out[i * n + j] =
                0.2f * (in[i * n + j] + in[max(i - 1, 0) * n + j] + in[min(i + 1, m - 1) * n + j] +
                        in[i * n + max(j - 1, 0)] + in[i * n + min(j + 1, n - 1)]);
}

void peer_run(const struct peer_arg *args)
{
    stencil(args[0].data, args[1].data, args[0].extents[0], args[0].extents[1]);
}
