/* What the tests see of a fake libcuda: one small device, whose memory is the host's. It shows how
 * the backend uses the driver, not that a GPU computes the right thing. */
#ifndef WEFT_TESTS_CUDA_DRIVER_FAKE_H
#define WEFT_TESTS_CUDA_DRIVER_FAKE_H

#include <cuda.h>
#include <stdbool.h>

enum {
    FAKE_MEMORY_BYTES = 1 << 20,
    FAKE_MULTIPROCESSORS = 7
};

struct fake {
    /* Set by tests. */
    CUresult start_result, wait_result;
    int architecture;
    bool has_pools;

    int retains, objects; /* of the context; and live streams, pools, modules and blocks */
    int strays;           /* calls made without the context */
    size_t used, pooled;  /* freed memory stays pooled until it is trimmed */
    bool image_is_ptx;
    /* The last launch, of a kernel that takes three pointers and a long. */
    unsigned shape[6];
    CUdeviceptr parameters[4];
};

extern struct fake fake;

#endif
