/* NVRTC, which turns generated code into a binary for one kind of device. It needs no GPU. */
#ifndef WEFT_BACKENDS_CUDA_COMPILER_H
#define WEFT_BACKENDS_CUDA_COMPILER_H

#include "runtime/backend.h"
#include "runtime/dynamic.h"

#include <nvrtc.h>

#define NVRTC_FUNCTIONS(X)       \
    X(nvrtcVersion)              \
    X(nvrtcGetErrorString)       \
    X(nvrtcGetNumSupportedArchs) \
    X(nvrtcGetSupportedArchs)    \
    X(nvrtcCreateProgram)        \
    X(nvrtcDestroyProgram)       \
    X(nvrtcCompileProgram)       \
    X(nvrtcGetProgramLogSize)    \
    X(nvrtcGetProgramLog)        \
    X(nvrtcGetCUBINSize)         \
    X(nvrtcGetCUBIN)             \
    X(nvrtcGetPTXSize)           \
    X(nvrtcGetPTX)

enum {
    TURING = 75,
    AMPERE = 80,
    HOPPER = 90 /* whose wgmma, in sm_90a, no later device has */
};

struct nvrtc {
    NVRTC_FUNCTIONS(DYNAMIC_POINTER)
    const char *path;
    int major, minor;
    int architecture; /* that it compiles for */
    bool makes_ptx;   /* the device is newer than NVRTC, so the driver finishes the job */
    char architecture_flag[48];
};

/* Finds an NVRTC whose code a driver for CUDA `driver_major` can load on a device of compute
 * capability `architecture` (90 for 9.0). */
weft_status nvrtc_open(int driver_major, int architecture, struct nvrtc *out);

void nvrtc_identify(const struct nvrtc *nvrtc, bool fastmath, struct text *out);
weft_status nvrtc_build(const struct nvrtc *nvrtc, bool fastmath, const char *source,
                        struct binary *out);

#endif
