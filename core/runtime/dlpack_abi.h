/* The layouts and numbers of DLPack 1, which few systems have a header for. The Python package
 * reads them too. */
#ifndef WEFT_RUNTIME_DLPACK_ABI_H
#define WEFT_RUNTIME_DLPACK_ABI_H

#include <stdint.h>

enum dlpack_device {
    DLPACK_NONE,
    DLPACK_CPU = 1,
    DLPACK_CUDA = 2,
    DLPACK_CUDA_HOST = 3,
    DLPACK_OPENCL = 4,
    DLPACK_CUDA_MANAGED = 13,
};

enum dlpack_code {
    DLPACK_INT = 0,
    DLPACK_UINT = 1,
    DLPACK_FLOAT = 2,
    DLPACK_BFLOAT = 4,
    DLPACK_BOOL = 6,
};

enum {
    DLPACK_MAJOR = 1,
    DLPACK_READ_ONLY = 1 /* a flag */
};

struct dlpack_tensor {
    void *data;
    int32_t device_kind, device_index;
    int32_t rank;
    uint8_t code, bits;
    uint16_t lanes;
    int64_t *extents;
    int64_t *strides; /* in elements; NULL for row-major */
    uint64_t byte_offset;
};

struct DLManagedTensorVersioned {
    uint32_t major, minor;
    void *context;
    void (*deleter)(struct DLManagedTensorVersioned *self); /* may be NULL */
    uint64_t flags;
    struct dlpack_tensor tensor;
};

/* What libraries exchanged before version 1. */
struct dlpack_unversioned {
    struct dlpack_tensor tensor;
    void *context;
    void (*deleter)(struct dlpack_unversioned *self);
};

#endif
