#include "platform.h"

static void transpose(float *restrict out, const float *restrict in, long m, long n)
{
#pragma omp parallel for
    for (long i = 0; i < m; i++)
        for (long j = 0; j < n; j++)
            out[j * m + i] = in[i * n + j];
}

void peer_run(const struct peer_arg *args)
{
    transpose(args[0].data, args[1].data, args[1].extents[0], args[1].extents[1]);
}
