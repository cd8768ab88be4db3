#include "platform.h"

__global__ void tiled_matmul(float *__restrict__ c, const float *__restrict__ a,
                             const float *__restrict__ b, int m, int n, int p)
{
    __shared__ float a_tile[16][16];
    __shared__ float b_tile[16][16];
    int y = threadIdx.y, x = threadIdx.x;
    int i = blockIdx.y * 16 + y, j = blockIdx.x * 16 + x;
    float sum = 0;
    for (int start = 0; start < p; start += 16) {
        a_tile[y][x] = i < m && start + x < p ? a[i * p + start + x] : 0.0f;
        b_tile[y][x] = start + y < p && j < n ? b[(start + y) * n + j] : 0.0f;
        __syncthreads();
        for (int k = 0; k < 16; k++)
            sum += a_tile[y][k] * b_tile[k][x];
        __syncthreads();
    }
    if (i < m && j < n)
        c[i * n + j] = sum;
}

void peer_run(const struct peer_arg *args)
{
    int m = args[0].extents[0], n = args[0].extents[1], p = args[1].extents[1];
    dim3 grid(blocks(n, 16), blocks(m, 16));
    tiled_matmul<<<grid, dim3(16, 16), 0, stream>>>((float *)args[0].data, (float *)args[1].data,
                                                    (float *)args[2].data, m, n, p);
}
