/* NVIDIA's driver library, and one device's primary context. */
#ifndef WEFT_BACKENDS_CUDA_DRIVER_H
#define WEFT_BACKENDS_CUDA_DRIVER_H

#include "runtime/dynamic.h"

#include <cuda.h>

/* CUDA 13's header renames this to a symbol that drivers before 12.8 lack. */
#undef cuEventElapsedTime
/* NOLINTNEXTLINE(readability-*) */
CUresult CUDAAPI cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end);

/* Each has the same symbol in the headers of CUDA 12 and 13. */
#define DRIVER_FUNCTIONS(X)        \
    X(cuInit)                      \
    X(cuDriverGetVersion)          \
    X(cuGetErrorName)              \
    X(cuGetErrorString)            \
    X(cuDeviceGetCount)            \
    X(cuDeviceGet)                 \
    X(cuDeviceGetName)             \
    X(cuDeviceGetAttribute)        \
    X(cuDeviceTotalMem)            \
    X(cuDevicePrimaryCtxRetain)    \
    X(cuDevicePrimaryCtxRelease)   \
    X(cuCtxGetCurrent)             \
    X(cuCtxPushCurrent)            \
    X(cuCtxPopCurrent)             \
    X(cuCtxSynchronize)            \
    X(cuStreamCreate)              \
    X(cuStreamDestroy)             \
    X(cuStreamSynchronize)         \
    X(cuStreamGetCtx)              \
    X(cuStreamWaitEvent)           \
    X(cuEventCreate)               \
    X(cuEventDestroy)              \
    X(cuEventRecord)               \
    X(cuEventSynchronize)          \
    X(cuEventElapsedTime)          \
    X(cuGraphCreate)               \
    X(cuGraphDestroy)              \
    X(cuGraphAddKernelNode)        \
    X(cuGraphAddMemcpyNode)        \
    X(cuGraphAddMemsetNode)        \
    X(cuGraphInstantiateWithFlags) \
    X(cuGraphExecDestroy)          \
    X(cuGraphLaunch)               \
    X(cuPointerGetAttributes)      \
    X(cuMemHostAlloc)              \
    X(cuMemFreeHost)               \
    X(cuMemAlloc)                  \
    X(cuMemFree)                   \
    X(cuMemcpyHtoDAsync)           \
    X(cuMemcpyDtoHAsync)           \
    X(cuMemcpyDtoDAsync)           \
    X(cuMemsetD8Async)             \
    X(cuMemsetD16Async)            \
    X(cuMemsetD32Async)            \
    X(cuModuleLoadData)            \
    X(cuModuleUnload)              \
    X(cuModuleGetFunction)         \
    X(cuFuncGetAttribute)          \
    X(cuFuncSetAttribute)          \
    X(cuLaunchKernel)

struct driver {
    DRIVER_FUNCTIONS(DYNAMIC_POINTER)
    int major, minor; /* the latest CUDA that it runs */
    int device_count;
    CUdevice device;
    CUcontext context;
};

/* Fills all but the device and the context. Fails, saying what to do, unless there is a device. */
weft_status driver_start(struct driver *out);

/* Turns a result into a status. `action` completes "CUDA could not ...". */
weft_status driver_check(const struct driver *driver, CUresult result, const char *action);

/* 0 if the driver does not know it. */
int driver_attribute(const struct driver *driver, CUdevice_attribute attribute);

/* Makes the context current on this thread, and tells whether driver_leave() must put back the
 * caller's. A thread that had none keeps the first device's, just as its first call to the CUDA
 * runtime would leave it, so that its later calls switch nothing. */
static inline bool driver_enter(const struct driver *driver)
{
    CUcontext current = NULL;
    driver->cuCtxGetCurrent(&current);
    return current != driver->context &&
           driver->cuCtxPushCurrent(driver->context) == CUDA_SUCCESS &&
           (current || driver->device != 0);
}

static inline void driver_leave(const struct driver *driver, bool must_restore)
{
    CUcontext ours;
    if (must_restore)
        driver->cuCtxPopCurrent(&ours);
}

/* Leaves the context, and reports how the work in it went. */
static inline weft_status driver_finish(const struct driver *driver, bool entered, CUresult result,
                                        const char *action)
{
    driver_leave(driver, entered);
    return result ? driver_check(driver, result, action) : WEFT_OK;
}

#endif
