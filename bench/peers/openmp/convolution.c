#include "platform.h"

enum {
    K = 7
};

/* Divides only at the edges. */
static long wrap(long index, long length)
{
    return index >= 0 && index < length ? index : (index % length + length) % length;
}

static void convolution(float *restrict out, const float *restrict in,
                        const float (*restrict weights)[K], long m, long n)
{
#pragma omp parallel for
    for (long i = 0; i < m; i++)
        for (long j = 0; j < n; j++) {
            float sum = 0;
            for (int y = 0; y < K; y++)
                for (int x = 0; x < K; x++)
                    sum += weights[y][x] * in[wrap(i + y - K / 2, m) * n + wrap(j + x - K / 2, n)];
            out[i * n + j] = sum;
        }
}

void peer_run(const struct peer_arg *args)
{
    convolution(args[0].data, args[1].data, args[2].data, args[0].extents[0], args[0].extents[1]);
}
