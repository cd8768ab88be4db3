#include "platform.h"

static void brighten(uint8_t *restrict out, const uint8_t *restrict in, int amount, long n)
{
#pragma omp parallel for
    for (long i = 0; i < n; i++) {
        int sum = in[i] + amount;
        out[i] = (uint8_t)(sum < 255 ? sum : 255);
    }
}

void peer_run(const struct peer_arg *args)
{
    brighten(args[0].data, args[1].data, (int)args[2].number, args[0].extents[0]);
}
