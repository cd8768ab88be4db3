#include "platform.h"

__global__ void histogram(int *__restrict__ counts, const unsigned char *__restrict__ x, int n)
{
    __shared__ int bins[256];
    int item = threadIdx.x;
    bins[item] = 0;
    __syncthreads();
    int first = blockIdx.x * 256 * 64 + item;
    for (int k = 0; k < 64; k++) {
        int i = first + k * 256;
        if (i < n)
            atomicAdd(&bins[x[i]], 1);
    }
    __syncthreads();
    atomicAdd(&counts[item], bins[item]);
}

void peer_run(const struct peer_arg *args)
{
    int n = args[1].extents[0];
    histogram<<<blocks(n, 256 * 64), 256, 0, stream>>>((int *)args[0].data,
                                                       (unsigned char *)args[1].data, n);
}
