#include "platform.h"

/* The grid covers the walls too, so that each warp starts on a cache line. */
__global__ void diffusion(float *__restrict__ next, const float *__restrict__ u, float rate, int l,
                          int m, int n)
{
    int i = blockIdx.z * blockDim.z + threadIdx.z;
    int j = blockIdx.y * blockDim.y + threadIdx.y;
    int k = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < 1 || i >= l - 1 || j < 1 || j >= m - 1 || k < 1 || k >= n - 1)
        return;
    int at = (i * m + j) * n + k;
    float around = u[at - m * n] + u[at + m * n] + u[at - n] + u[at + n] + u[at - 1] + u[at + 1];
    next[at] = u[at] + rate * (around - 6.0f * u[at]);
}

void peer_run(const struct peer_arg *args)
{
    int l = args[0].extents[0], m = args[0].extents[1], n = args[0].extents[2];
    dim3 block(64, 4, 1);
    dim3 grid(blocks(n, block.x), blocks(m, block.y), blocks(l, block.z));
    diffusion<<<grid, block, 0, stream>>>((float *)args[0].data, (float *)args[1].data,
                                          args[2].number, l, m, n);
}
