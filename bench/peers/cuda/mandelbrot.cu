#include "platform.h"

__global__ void mandelbrot(int *__restrict__ steps, int rows, int columns, int limit)
{
    int i = blockIdx.y * blockDim.y + threadIdx.y;
    int j = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= rows || j >= columns)
        return;
    float cx = -2.0f + 3.0f * j / columns;
    float cy = -1.5f + 3.0f * i / rows;
    float x = 0, y = 0;
    int count = 0;
    while (count < limit && x * x + y * y <= 4.0f) {
        float next = x * x - y * y + cx;
        y = 2.0f * x * y + cy;
        x = next;
        count++;
    }
    steps[i * columns + j] = count;
}

void peer_run(const struct peer_arg *args)
{
    int rows = args[0].extents[0], columns = args[0].extents[1];
    dim3 block(32, 8);
    dim3 grid(blocks(columns, block.x), blocks(rows, block.y));
    mandelbrot<<<grid, block, 0, stream>>>((int *)args[0].data, rows, columns, args[1].number);
}
