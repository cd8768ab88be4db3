#include "platform.h"

/* Without `simd`, the compiler may not reorder a thread's additions into vectors. */
static float sum(const float *x, long n)
{
    float total = 0;
#pragma omp parallel for simd reduction(+ : total)
    for (long i = 0; i < n; i++)
        total += x[i];
    return total;
}

void peer_run(const struct peer_arg *args)
{
    *(float *)args[0].data = sum(args[1].data, args[1].extents[0]);
}
