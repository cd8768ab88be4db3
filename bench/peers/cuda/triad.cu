#include "platform.h"

__global__ void triad(float *__restrict__ a, const float *__restrict__ b,
                      const float *__restrict__ c, float scale, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        a[i] = b[i] + scale * c[i];
}

void peer_run(const struct peer_arg *args)
{
    int n = args[0].extents[0];
    triad<<<blocks(n, 256), 256, 0, stream>>>((float *)args[0].data, (float *)args[1].data,
                                              (float *)args[2].data, args[3].number, n);
}
