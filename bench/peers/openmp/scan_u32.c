#include "platform.h"

static void scan(uint32_t *restrict out, const uint32_t *restrict in, long n)
{
    uint32_t total = 0;
    for (long i = 0; i < n; i++)
        out[i] = total += in[i];
}

void peer_run(const struct peer_arg *args)
{
    scan(args[0].data, args[1].data, args[1].extents[0]);
}
