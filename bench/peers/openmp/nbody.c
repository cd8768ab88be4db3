#include "platform.h"

#include <math.h>

static void nbody(float (*restrict acceleration)[3], const float (*restrict position)[3],
                  const float *restrict mass, float softening, long n)
{
#pragma omp parallel for
    for (long i = 0; i < n; i++) {
        float ax = 0, ay = 0, az = 0;
        for (long j = 0; j < n; j++) {
            float dx = position[j][0] - position[i][0];
            float dy = position[j][1] - position[i][1];
            float dz = position[j][2] - position[i][2];
            float inverse = 1.0f / sqrtf(dx * dx + dy * dy + dz * dz + softening);
            float pull = mass[j] * inverse * inverse * inverse;
            ax += pull * dx;
            ay += pull * dy;
            az += pull * dz;
        }
        acceleration[i][0] = ax;
        acceleration[i][1] = ay;
        acceleration[i][2] = az;
    }
}

void peer_run(const struct peer_arg *args)
{
    nbody(args[0].data, args[1].data, args[2].data, (float)args[3].number, args[0].extents[0]);
}
