#include "platform.h"

__global__ void tiled_transpose(float *__restrict__ out, const float *__restrict__ in, int m, int n)
{
    __shared__ float tile[32][33];
    int y = threadIdx.y, x = threadIdx.x;
    int top = blockIdx.y * 32;
    int left = blockIdx.x * 32;
    for (int k = 0; k < 32; k += 8)
        if (top + y + k < m && left + x < n)
            tile[y + k][x] = in[(top + y + k) * n + left + x];
    __syncthreads();
    for (int k = 0; k < 32; k += 8)
        if (left + y + k < n && top + x < m)
            out[(left + y + k) * m + top + x] = tile[x][y + k];
}

void peer_run(const struct peer_arg *args)
{
    int m = args[1].extents[0], n = args[1].extents[1];
    dim3 grid(blocks(n, 32), blocks(m, 32));
    tiled_transpose<<<grid, dim3(32, 8), 0, stream>>>((float *)args[0].data, (float *)args[1].data,
                                                      m, n);
}
