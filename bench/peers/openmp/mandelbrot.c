#include "platform.h"

static void mandelbrot(int *restrict steps, long rows, long columns, int limit)
{
    /* Rows differ in cost, so a static schedule would leave threads idle. */
#pragma omp parallel for schedule(dynamic)
    for (long i = 0; i < rows; i++) {
        for (long j = 0; j < columns; j++) {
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
    }
}

void peer_run(const struct peer_arg *args)
{
    mandelbrot(args[0].data, args[0].extents[0], args[0].extents[1], (int)args[1].number);
}
