#include "platform.h"

void peer_run(const struct peer_arg *args)
{
    int m = (int)args[0].extents[0], n = (int)args[0].extents[1], p = (int)args[1].extents[1];
    launch(&(struct launch){
        .name = "tiled_matmul",
        .arrays = args,
        .array_count = 3,
        .extents = {m, n, p},
        .extent_count = 3,
        .groups = {blocks(n, 16), blocks(m, 16)},
        .group_size = {16, 16},
    });
}
