#include "platform.h"

static void triad(float *restrict a, const float *restrict b, const float *restrict c, float scale,
                  long n)
{
#pragma omp parallel for
    for (long i = 0; i < n; i++)
        a[i] = b[i] + scale * c[i];
}

void peer_run(const struct peer_arg *args)
{
    triad(args[0].data, args[1].data, args[2].data, (float)args[3].number, args[0].extents[0]);
}
