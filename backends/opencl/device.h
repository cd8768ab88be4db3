/* One OpenCL device, in a context of its own or the user's. */
#ifndef WEFT_BACKENDS_OPENCL_DEVICE_H
#define WEFT_BACKENDS_OPENCL_DEVICE_H

#include "backends/opencl/driver.h"
#include "backends/opencl/target.h"
#include "runtime/backend.h"

struct backend_device {
    struct opencl cl;
    cl_device_id id;
    cl_context context;
    struct opencl_abilities abilities;
    struct opencl_target target;
    bool is_simulator;   /* Oclgrind, which claims to be every kind of device */
    char identity[1024]; /* of the device and its compiler */
    int64_t memory_bytes, max_buffer_bytes;
    /* Counts freed and wrapped memory objects: the driver may give out an old handle again. */
    _Atomic uint64_t releases;
    cl_command_queue side_queue; /* for allocating, which must not wait for any stream's work */
    struct pool *pool;
    _Atomic bool has_stream;
};

cl_platform_id opencl_platform(const struct backend_device *device);

/* As in struct backend. */
weft_status opencl_open(int index, struct backend_device **out, struct device_info *info);
weft_status opencl_adopt(void *context, void *id, int *index, struct backend_device **out,
                         struct device_info *info);
void opencl_close(struct backend_device *device);

#endif
