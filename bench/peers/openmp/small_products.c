#include "platform.h"

static void small_products(float (*restrict c)[3][3], const float (*restrict a)[3][3],
                           const float (*restrict b)[3][3], long count)
{
#pragma omp parallel for
    for (long e = 0; e < count; e++)
        for (int i = 0; i < 3; i++)
            for (int j = 0; j < 3; j++) {
                float sum = 0;
                for (int k = 0; k < 3; k++)
                    sum += a[e][i][k] * b[e][k][j];
                c[e][i][j] = sum;
            }
}

void peer_run(const struct peer_arg *args)
{
    small_products(args[0].data, args[1].data, args[2].data, args[0].extents[0]);
}
