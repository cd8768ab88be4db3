#include "platform.h"

__global__ void matmul(float *__restrict__ c, const float *__restrict__ a,
                       const float *__restrict__ b, int m, int n, int p)
{
    int i = blockIdx.y * blockDim.y + threadIdx.y;
    int j = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= m || j >= n)
        return;
    float sum = 0;
    for (int k = 0; k < p; k++)
        sum += a[i * p + k] * b[k * n + j];
    c[i * n + j] = sum;
}

void peer_run(const struct peer_arg *args)
{
    int m = args[0].extents[0], n = args[0].extents[1], p = args[1].extents[1];
    dim3 block(32, 8);
    dim3 grid(blocks(n, block.x), blocks(m, block.y));
    matmul<<<grid, block, 0, stream>>>((float *)args[0].data, (float *)args[1].data,
                                       (float *)args[2].data, m, n, p);
}
