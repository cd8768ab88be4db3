#include "heat.h"

#include "../common/support.h"

#include <stdlib.h>

/* The walls stay at 1. Inside is a rough pattern up to 2, so that a misplaced halo shows at once.
 * Nothing comes near the subnormals, which some devices flush. */
static float first_temperature(struct box whole, int64_t i, int64_t j, int64_t k)
{
    if (i < 0 || j < 0 || k < 0 || i >= whole.size[0] || j >= whole.size[1] || k >= whole.size[2])
        return 1;
    return 1 + (float)((37 * i * i + 101 * j * j + 59 * k * k + i * j * k) % 1021) / 1024;
}

float *heat_at_start(struct box whole, struct box part)
{
    float *u = zeroed((size_t)box_cells(part), sizeof *u);
    FOR_EACH_CELL (part, i, j, k)
        u[cell_offset(part, i, j, k)] = first_temperature(whole, i, j, k);
    return u;
}

static void step(struct box whole, float *next, const float *u)
{
    struct box walled = box_with_halo(whole);
    int64_t row = walled.size[2], plane = walled.size[1] * row;
    FOR_EACH_CELL (whole, i, j, k) {
        int64_t at = cell_offset(walled, i, j, k);
        float around =
            u[at - plane] + u[at + plane] + u[at - row] + u[at + row] + u[at - 1] + u[at + 1];
        next[at] = u[at] + HEAT_RATE * (around - 6 * u[at]);
    }
}

float *heat_by_loops(struct box whole, int steps)
{
    struct box walled = box_with_halo(whole);
    float *u[] = {heat_at_start(whole, walled), heat_at_start(whole, walled)};
    for (int i = 0; i < steps; i++)
        step(whole, u[(i + 1) % 2], u[i % 2]);
    free(u[(steps + 1) % 2]);
    return without_halo(u[steps % 2], whole);
}

float *without_halo(float *values, struct box box)
{
    struct box all = box_with_halo(box);
    FOR_EACH_CELL (box, i, j, k)
        values[cell_offset(box, i, j, k)] = values[cell_offset(all, i, j, k)];
    return values;
}
