/* The OpenCL loader, the devices of its platforms, and their failures in words. */
#ifndef WEFT_BACKENDS_OPENCL_DRIVER_H
#define WEFT_BACKENDS_OPENCL_DRIVER_H

#include "runtime/dynamic.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#define OPENCL_FUNCTIONS(X)         \
    X(clGetPlatformIDs)             \
    X(clGetPlatformInfo)            \
    X(clGetDeviceIDs)               \
    X(clGetDeviceInfo)              \
    X(clCreateContext)              \
    X(clRetainContext)              \
    X(clGetContextInfo)             \
    X(clReleaseContext)             \
    X(clCreateCommandQueue)         \
    X(clRetainCommandQueue)         \
    X(clGetCommandQueueInfo)        \
    X(clReleaseCommandQueue)        \
    X(clFlush)                      \
    X(clFinish)                     \
    X(clEnqueueMarkerWithWaitList)  \
    X(clEnqueueBarrierWithWaitList) \
    X(clWaitForEvents)              \
    X(clGetEventProfilingInfo)      \
    X(clReleaseEvent)               \
    X(clCreateBuffer)               \
    X(clCreateSubBuffer)            \
    X(clGetMemObjectInfo)           \
    X(clEnqueueMapBuffer)           \
    X(clEnqueueUnmapMemObject)      \
    X(clReleaseMemObject)           \
    X(clEnqueueWriteBuffer)         \
    X(clEnqueueReadBuffer)          \
    X(clEnqueueCopyBuffer)          \
    X(clEnqueueFillBuffer)          \
    X(clCreateProgramWithSource)    \
    X(clCreateProgramWithBinary)    \
    X(clBuildProgram)               \
    X(clGetProgramInfo)             \
    X(clGetProgramBuildInfo)        \
    X(clReleaseProgram)             \
    X(clCreateKernel)               \
    X(clReleaseKernel)              \
    X(clGetKernelWorkGroupInfo)     \
    X(clSetKernelArg)               \
    X(clEnqueueNDRangeKernel)

enum {
    MAX_OPENCL_DEVICES = 64
};

struct opencl {
    OPENCL_FUNCTIONS(DYNAMIC_POINTER)
    cl_device_id devices[MAX_OPENCL_DEVICES]; /* best first */
    int device_count;
};

/* Fails, saying what to do, unless there is a device that Weft can use. */
weft_status opencl_start(struct opencl *out);

/* Turns a result into a status. `action` completes "OpenCL could not ...". */
weft_status opencl_check(cl_int result, const char *action);

/* A property that is a number or a set of bits; 0 if the driver does not know it. */
uint64_t opencl_number(const struct opencl *cl, cl_device_id device, cl_device_info name);
bool opencl_is_gpu(const struct opencl *cl, cl_device_id device);

#endif
