#include "platform.h"

#include <algorithm>

void peer_reset(const struct peer_arg *args)
{
    memcpy(args[0].data, args[1].data, args[0].extents[0] * sizeof(uint32_t));
}

void peer_run(const struct peer_arg *args)
{
    auto *keys = static_cast<uint32_t *>(args[0].data);
    std::sort(keys, keys + args[0].extents[0]);
}
