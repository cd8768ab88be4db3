#include "platform.h"

static void diffusion(float *restrict next, const float *restrict u, float rate, long l, long m,
                      long n)
{
#pragma omp parallel for
    for (long i = 1; i < l - 1; i++)
        for (long j = 1; j < m - 1; j++)
            for (long k = 1; k < n - 1; k++) {
                long at = (i * m + j) * n + k;
                float around =
                    u[at - m * n] + u[at + m * n] + u[at - n] + u[at + n] + u[at - 1] + u[at + 1];
                next[at] = u[at] + rate * (around - 6.0f * u[at]);
            }
}

void peer_run(const struct peer_arg *args)
{
    diffusion(args[0].data, args[1].data, (float)args[2].number, args[0].extents[0],
              args[0].extents[1], args[0].extents[2]);
}
