#include "platform.h"

__global__ void tree_sum(float *__restrict__ sums, const float *__restrict__ x, int n)
{
    __shared__ float partial[256];
    int item = threadIdx.x;
    int i = blockIdx.x * 256 + item;
    partial[item] = i < n ? x[i] : 0.0f;
    __syncthreads();
    for (int stride = 128; stride > 0; stride /= 2) {
        if (item < stride)
            partial[item] += partial[item + stride];
        __syncthreads();
    }
    if (item == 0)
        sums[blockIdx.x] = partial[0];
}

void peer_run(const struct peer_arg *args)
{
    int n = args[1].extents[0];
    tree_sum<<<blocks(n, 256), 256, 0, stream>>>((float *)args[0].data, (float *)args[1].data, n);
}
