#include "platform.h"

void peer_run(const struct peer_arg *args)
{
    check(cudaMemcpyAsync(args[0].data, args[1].data, args[0].extents[0] * args[0].element_bytes,
                          cudaMemcpyDeviceToDevice, stream));
}
