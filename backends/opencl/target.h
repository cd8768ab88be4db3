/* What the compiler needs to know of an OpenCL device, and how its code is called. */
#ifndef WEFT_BACKENDS_OPENCL_TARGET_H
#define WEFT_BACKENDS_OPENCL_TARGET_H

#include "ir/target.h"

struct opencl_abilities {
    bool has_f64, has_int64_atomics, has_fma;
    bool divides_exactly; /* given -cl-fp32-correctly-rounded-divide-sqrt */
    bool has_ptx;         /* NVIDIA's driver, on compute capability 7.0 or later */
    bool is_cpu, is_pocl;
    int max_group_items;
    int64_t max_local_bytes;
};

struct opencl_target {
    struct target target;
    struct dialect dialect;
    const struct spelling *spellings[5];
};

/* `out` must not move afterwards.
 *
 * The code is OpenCL C 1.2. A kernel's parameters are a memory object for each buffer, then one
 * struct, unless that would be empty: each buffer's byte offset in 64 bits, then the argument
 * block. Unless opencl_passes_by_value(), the struct is in a memory object too. */
void opencl_target_make(struct opencl_target *out, struct opencl_abilities abilities);
const struct target *opencl_default_target(void);

enum {
    OPENCL_PARAMETER_BYTES = 1024 /* what every device allows */
};

/* `buffer_count` counts the log too. */
static inline bool opencl_passes_by_value(int buffer_count, int argument_bytes)
{
    return 16 * buffer_count + argument_bytes <= OPENCL_PARAMETER_BYTES;
}

#endif
