/* What the tests see of a fake libcuda: one small device, whose memory is the host's. It shows how
 * the backend uses the driver, not that a GPU computes the right thing. */
#ifndef WEFT_TESTS_CUDA_DRIVER_FAKE_H
#define WEFT_TESTS_CUDA_DRIVER_FAKE_H

#include <cuda.h>
#include <stdbool.h>

enum {
    FAKE_MEMORY_BYTES = 1 << 20,
    FAKE_MULTIPROCESSORS = 7,
    FAKE_BLOCK_THREADS = 512,
    FAKE_SHARED_BYTES = 99 << 10 /* for a function that asks */
};

struct fake {
    /* Set by tests. */
    CUresult start_result, wait_result;
    int architecture;
    int function_threads; /* the most that a function's registers allow in a block */
    struct fake_allocation {
        CUdeviceptr start;
        size_t bytes;
        int device;
    } users_memory;

    int event_waits, null_stream_waits, graph_launches;
    int chained_nodes;    /* that each depend on just the one before */
    int retains, objects; /* of the context; and live streams, modules and blocks */
    int strays;           /* calls made without the context */
    int early_frees;      /* of blocks, while work was queued */
    bool is_busy;
    size_t used;
    bool image_is_ptx;
    int asked_shared_bytes;
    /* The last launch, of a kernel that takes three pointers and a long. */
    unsigned shape[6], shared_bytes;
    CUdeviceptr parameters[4];
};

extern struct fake fake;

#endif
