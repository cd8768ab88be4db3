/* Memory on the device, the user's included, and pinned memory on the host. A pool's blocks are
 * memory objects. OpenCL has no addresses, so a buffer is such an object and an offset into it. */
#ifndef WEFT_BACKENDS_OPENCL_MEMORY_H
#define WEFT_BACKENDS_OPENCL_MEMORY_H

#include "backends/opencl/device.h"
#include "runtime/pool.h"

struct pool *opencl_pool_new(struct backend_device *device);

static inline bool is_out_of_memory(cl_int result)
{
    return result == CL_MEM_OBJECT_ALLOCATION_FAILURE || result == CL_OUT_OF_RESOURCES ||
           result == CL_OUT_OF_HOST_MEMORY;
}

/* As in struct backend. */
weft_status opencl_allocate(struct backend_device *device, int64_t bytes, bool zeroed,
                            struct backend_memory **out);
void opencl_release(struct backend_device *device, struct backend_memory *memory);
weft_status opencl_wrap(struct backend_device *device, const struct loan *loan,
                        struct backend_memory **out);
struct locus opencl_locate(const struct backend_memory *memory);
weft_status opencl_pinned_new(struct backend_device *device, int64_t bytes, struct pinned *out);
void opencl_pinned_free(struct backend_device *device, struct pinned pinned);

#endif
