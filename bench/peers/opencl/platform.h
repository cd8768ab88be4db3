/* Peers run on the OpenCL device that Weft opened. */
#ifndef WEFT_BENCH_PEERS_OPENCL_PLATFORM_H
#define WEFT_BENCH_PEERS_OPENCL_PLATFORM_H

#include "queue.h"

#include <string.h>

static bool has_name(cl_device_id device, const char *wanted)
{
    char name[256];
    check(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL));
    return strcmp(name, wanted) == 0;
}

void peer_open(const char *device_name)
{
    open_queue(has_name, device_name);
}

void *peer_upload(const void *data, size_t bytes)
{
    cl_int result;
    cl_mem copy = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, (void *)data, &result);
    check(result);
    return copy;
}

void peer_free(void *array)
{
    check(clReleaseMemObject(array));
}

#endif
