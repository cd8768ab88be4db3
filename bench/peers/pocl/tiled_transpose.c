#include "platform.h"

void peer_run(const struct peer_arg *args)
{
    int m = (int)args[1].extents[0], n = (int)args[1].extents[1];
    launch(&(struct launch){
        .name = "tiled_transpose",
        .arrays = args,
        .array_count = 2,
        .extents = {m, n},
        .extent_count = 2,
        .groups = {blocks(n, 32), blocks(m, 32)},
        .group_size = {32, 8},
    });
}
