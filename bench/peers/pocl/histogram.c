#include "platform.h"

void peer_run(const struct peer_arg *args)
{
    int n = (int)args[1].extents[0];
    launch(&(struct launch){
        .name = "histogram",
        .arrays = args,
        .array_count = 2,
        .extents = {n},
        .extent_count = 1,
        .groups = {blocks(n, 256 * 64), 1},
        .group_size = {256, 1},
    });
}
