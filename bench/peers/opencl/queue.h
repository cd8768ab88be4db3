/* Peers use OpenCL directly, in a context and an in-order queue of their own. */
#ifndef WEFT_BENCH_PEERS_OPENCL_QUEUE_H
#define WEFT_BENCH_PEERS_OPENCL_QUEUE_H

#include "../peer.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_LISTED = 64
};

static cl_context context;
static cl_command_queue queue;

static void check(cl_int result)
{
    if (result) {
        fprintf(stderr, "peer: OpenCL failed with error %d\n", result);
        exit(EXIT_FAILURE);
    }
}

typedef bool device_test(cl_device_id device, const char *name);

static cl_device_id find_device(cl_platform_id platform, device_test *is_wanted, const char *name)
{
    cl_device_id devices[MAX_LISTED];
    cl_uint count = 0;
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_LISTED, devices, &count);
    for (cl_uint i = 0; i < count && i < MAX_LISTED; i++)
        if (is_wanted(devices[i], name))
            return devices[i];
    return NULL;
}

static void open_queue(device_test *is_wanted, const char *name)
{
    cl_platform_id platforms[MAX_LISTED];
    cl_uint count = 0;
    clGetPlatformIDs(MAX_LISTED, platforms, &count);
    cl_device_id device = NULL;
    for (cl_uint i = 0; i < count && i < MAX_LISTED && !device; i++)
        device = find_device(platforms[i], is_wanted, name);
    if (!device) {
        fprintf(stderr, "peer: OpenCL does not list %s\n", name);
        exit(EXIT_FAILURE);
    }
    cl_int result;
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &result);
    check(result);
    queue = clCreateCommandQueue(context, device, 0, &result);
    check(result);
}

static cl_program build_program(const char *source, const char *flags)
{
    cl_int result;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &result);
    check(result);
    check(clBuildProgram(program, 0, NULL, flags, NULL, NULL));
    return program;
}

void peer_wait(void)
{
    check(clFinish(queue));
}

#endif
