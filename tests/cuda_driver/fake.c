/* Each function is defined under cuda.h's own prototype. */
#include "fake.h"

#include "backends/cuda/driver.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(readability-*): the parameters are NVIDIA's */
#pragma GCC diagnostic ignored "-Wunused-parameter"

#define PRIMARY ((CUcontext)&fake)
#define HOST(pointer) ((void *)(uintptr_t)(pointer))
#define DEFINE(name, parameters, ...) \
    CUresult name parameters          \
    {                                 \
        __VA_ARGS__;                  \
        return CUDA_SUCCESS;          \
    }
#define DEFINE_IN_CONTEXT(name, parameters, ...) \
    DEFINE(name, parameters, fake.strays += contexts[depth] != PRIMARY; __VA_ARGS__)

struct fake fake = {.architecture = 90, .function_threads = FAKE_BLOCK_THREADS};

static _Thread_local CUcontext contexts[8];
static _Thread_local int depth;

static void *new_object(void)
{
    fake.objects++;
    return &fake;
}

static int attribute_value(CUdevice_attribute attribute)
{
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
        return fake.architecture / 10;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
        return fake.architecture % 10;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
        return FAKE_MULTIPROCESSORS;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
        return FAKE_BLOCK_THREADS;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN:
        return FAKE_SHARED_BYTES;
    default:
        return 0;
    }
}

/* A block has its size before it, and starts as junk. */
static CUresult allocate(CUdeviceptr *out, size_t bytes)
{
    if (fake.used + bytes > FAKE_MEMORY_BYTES)
        return CUDA_ERROR_OUT_OF_MEMORY;
    size_t *block = malloc(sizeof bytes + bytes);
    *block = bytes;
    *out = (uintptr_t)memset(block + 1, 0xa5, bytes);
    fake.used += bytes;
    fake.objects++;
    return CUDA_SUCCESS;
}

static void release(CUdeviceptr pointer)
{
    size_t *block = (size_t *)HOST(pointer) - 1;
    fake.used -= *block;
    fake.objects--;
    fake.early_frees += fake.is_busy;
    free(block);
}

static void repeat(CUdeviceptr to, const void *value, size_t size, size_t count)
{
    fake.is_busy = true;
    for (size_t i = 0; i < count; i++)
        memcpy(HOST(to + i * size), value, size);
}

CUresult cuInit(unsigned flags)
{
    return fake.start_result;
}

CUresult cuStreamSynchronize(CUstream stream)
{
    fake.strays += contexts[depth] != PRIMARY;
    fake.is_busy = false;
    fake.null_stream_waits += !stream;
    return fake.wait_result;
}

CUresult cuMemAlloc(CUdeviceptr *out, size_t bytes)
{
    fake.strays += contexts[depth] != PRIMARY;
    return allocate(out, bytes);
}

static void add_node(CUgraphNode *out, const CUgraphNode *before, size_t count)
{
    static uintptr_t made;
    fake.chained_nodes += made ? count == 1 && *before == (CUgraphNode)made : count == 0;
    *out = (CUgraphNode)++made;
}

static void describe_pointer(CUpointer_attribute name, void *out, CUdeviceptr pointer)
{
    struct fake_allocation known = fake.users_memory;
    if (pointer - known.start >= known.bytes)
        return;
    if (name == CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
        *(unsigned *)out = CU_MEMORYTYPE_DEVICE;
    if (name == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL)
        *(int *)out = known.device;
    if (name == CU_POINTER_ATTRIBUTE_RANGE_START_ADDR)
        *(CUdeviceptr *)out = known.start;
    if (name == CU_POINTER_ATTRIBUTE_RANGE_SIZE)
        *(size_t *)out = known.bytes;
}

#define DEFINE_NODE(name, ...)                                                                \
    DEFINE_IN_CONTEXT(                                                                        \
        name,                                                                                 \
        (CUgraphNode * out, CUgraph graph, const CUgraphNode *before, size_t n, __VA_ARGS__), \
        add_node(out, before, n))

/* clang-format off */
DEFINE(cuDriverGetVersion, (int *out), *out = 13000)
DEFINE(cuGetErrorName, (CUresult result, const char **out), *out = "FAKE_ERROR")
DEFINE(cuGetErrorString, (CUresult result, const char **out), *out = "a fake failure")
DEFINE(cuDeviceGetCount, (int *out), *out = 1)
DEFINE(cuDeviceGet, (CUdevice *out, int index), *out = index)
DEFINE(cuDeviceGetName, (char *out, int size, CUdevice device), snprintf(out, size, "Fake"))
DEFINE(cuDeviceGetAttribute, (int *out, CUdevice_attribute attribute, CUdevice device),
       *out = attribute_value(attribute))
DEFINE(cuDeviceTotalMem, (size_t *out, CUdevice device), *out = FAKE_MEMORY_BYTES)
DEFINE(cuDevicePrimaryCtxRetain, (CUcontext *out, CUdevice device), *out = PRIMARY; fake.retains++)
DEFINE(cuDevicePrimaryCtxRelease, (CUdevice device), fake.retains--)
DEFINE(cuCtxGetCurrent, (CUcontext *out), *out = contexts[depth])
DEFINE(cuCtxPushCurrent, (CUcontext context), contexts[++depth] = context)
DEFINE(cuCtxPopCurrent, (CUcontext *out), *out = contexts[depth--])

DEFINE_IN_CONTEXT(cuStreamCreate, (CUstream *out, unsigned flags), *out = new_object())
DEFINE_IN_CONTEXT(cuStreamDestroy, (CUstream stream), fake.objects--)
DEFINE_IN_CONTEXT(cuStreamGetCtx, (CUstream stream, CUcontext *out), *out = (uintptr_t)stream > 1 ? NULL : PRIMARY)
DEFINE_IN_CONTEXT(cuStreamWaitEvent, (CUstream stream, CUevent event, unsigned flags), fake.event_waits++)
DEFINE_IN_CONTEXT(cuCtxSynchronize, (void), fake.is_busy = false)
DEFINE_IN_CONTEXT(cuEventCreate, (CUevent *out, unsigned flags), *out = new_object())
DEFINE_IN_CONTEXT(cuEventDestroy, (CUevent event), fake.objects--)
DEFINE_IN_CONTEXT(cuEventRecord, (CUevent event, CUstream stream), )
DEFINE_IN_CONTEXT(cuEventSynchronize, (CUevent event), )
DEFINE_IN_CONTEXT(cuEventElapsedTime, (float *out, CUevent start, CUevent end), *out = 0)
DEFINE_IN_CONTEXT(cuGraphCreate, (CUgraph *out, unsigned flags), *out = new_object())
DEFINE_IN_CONTEXT(cuGraphDestroy, (CUgraph graph), fake.objects--)
DEFINE_NODE(cuGraphAddKernelNode, const CUDA_KERNEL_NODE_PARAMS *kernel)
DEFINE_NODE(cuGraphAddMemcpyNode, const CUDA_MEMCPY3D *copy, CUcontext context)
DEFINE_NODE(cuGraphAddMemsetNode, const CUDA_MEMSET_NODE_PARAMS *fill, CUcontext context)
DEFINE_IN_CONTEXT(cuGraphInstantiateWithFlags, (CUgraphExec *out, CUgraph graph, unsigned long long flags),
                  *out = new_object())
DEFINE_IN_CONTEXT(cuGraphExecDestroy, (CUgraphExec graph), fake.objects--)
DEFINE_IN_CONTEXT(cuGraphLaunch, (CUgraphExec graph, CUstream stream), fake.graph_launches++)
DEFINE_IN_CONTEXT(cuPointerGetAttributes,
                  (unsigned count, CUpointer_attribute *names, void **values, CUdeviceptr pointer),
                  for (unsigned i = 0; i < count; i++) describe_pointer(names[i], values[i], pointer))
DEFINE_IN_CONTEXT(cuMemHostAlloc, (void **out, size_t bytes, unsigned flags), *out = malloc(bytes))
DEFINE_IN_CONTEXT(cuMemFreeHost, (void *memory), free(memory))
DEFINE_IN_CONTEXT(cuMemFree, (CUdeviceptr pointer), release(pointer))
DEFINE_IN_CONTEXT(cuMemcpyHtoDAsync, (CUdeviceptr to, const void *from, size_t bytes, CUstream s),
                  memcpy(HOST(to), from, bytes))
DEFINE_IN_CONTEXT(cuMemcpyDtoHAsync, (void *to, CUdeviceptr from, size_t bytes, CUstream s),
                  memcpy(to, HOST(from), bytes))
DEFINE_IN_CONTEXT(cuMemcpyDtoDAsync, (CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream s),
                  memcpy(HOST(to), HOST(from), bytes))
DEFINE_IN_CONTEXT(cuMemsetD8Async, (CUdeviceptr to, unsigned char value, size_t count, CUstream s),
                  repeat(to, &value, sizeof value, count))
DEFINE_IN_CONTEXT(cuMemsetD16Async, (CUdeviceptr to, uint16_t value, size_t count, CUstream s),
                  repeat(to, &value, sizeof value, count))
DEFINE_IN_CONTEXT(cuMemsetD32Async, (CUdeviceptr to, unsigned value, size_t count, CUstream s),
                  repeat(to, &value, sizeof value, count))
DEFINE_IN_CONTEXT(cuModuleLoadData, (CUmodule *out, const void *image),
                  *out = new_object(); fake.image_is_ptx = memcmp(image, "\177ELF", 4) != 0)
DEFINE_IN_CONTEXT(cuModuleUnload, (CUmodule module), fake.objects--)
DEFINE_IN_CONTEXT(cuModuleGetFunction, (CUfunction *out, CUmodule module, const char *name),
                  *out = (CUfunction)module)
DEFINE_IN_CONTEXT(cuFuncGetAttribute, (int *out, CUfunction_attribute attribute, CUfunction f),
                  *out = attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? fake.function_threads : 0)
DEFINE_IN_CONTEXT(cuFuncSetAttribute, (CUfunction f, CUfunction_attribute attribute, int value),
                  if (attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
                      fake.asked_shared_bytes = value)
DEFINE_IN_CONTEXT(cuLaunchKernel,
                  (CUfunction function, unsigned gx, unsigned gy, unsigned gz, unsigned bx,
                   unsigned by, unsigned bz, unsigned shared, CUstream s, void **values, void **more),
                  memcpy(fake.shape, (unsigned[]){gx, gy, gz, bx, by, bz}, sizeof fake.shape);
                  fake.shared_bytes = shared;
                  for (int i = 0; i < 4; i++)
                      memcpy(&fake.parameters[i], values[i], sizeof fake.parameters[i]))
/* clang-format on */

/* NOLINTEND(readability-*) */
