#include "doom.h"

#include "wrapped.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>

static _Atomic enum doom manner;
static atomic_int submissions_left;
static atomic_bool is_doomed, is_lost;

void doom_start(enum doom chosen, int submissions)
{
    manner = chosen;
    submissions_left = submissions;
    is_doomed = true;
}

bool doom_has_struck(void)
{
    return is_lost;
}

void doom_end(void)
{
    is_doomed = is_lost = false;
}

/* Counts a submission, and tells whether its work is lost. */
__attribute__((unused)) static bool loses_work(void)
{
    if (is_doomed && submissions_left-- == 0)
        is_lost = true;
    return is_lost;
}

/* Starts the definition of a stand-in, which may call real_NAME. */
#define MOCK(type, name, ...)             \
    static __typeof__(name) *real_##name; \
    static type mock_##name(__VA_ARGS__)
#define TEXT(name) #name
#define ROW(name) ROW_OF(name, real_##name, mock_##name)
#define ROW_OF(symbol, real, mock)                    \
    {                                                 \
        TEXT(symbol), (void *)&(real), (void *)(mock) \
    }

#ifdef WEFT_HAVE_CUDA
#include <cuda.h>

/* CUDA promises that every later call fails too, so it hides nothing. */
static CUresult cuda_submission(void)
{
    return manner == DOOM_REFUSES ? CUDA_ERROR_ECC_UNCORRECTABLE : CUDA_SUCCESS;
}

/* NOLINTNEXTLINE(readability-function-size): the parameters are NVIDIA's */
MOCK(CUresult, cuLaunchKernel, CUfunction function, unsigned gx, unsigned gy, unsigned gz,
     unsigned bx, unsigned by, unsigned bz, unsigned shared, CUstream stream, void **values,
     void **more)
{
    return loses_work() ? cuda_submission()
                        : real_cuLaunchKernel(function, gx, gy, gz, bx, by, bz, shared, stream,
                                              values, more);
}

MOCK(CUresult, cuGraphLaunch, CUgraphExec graph, CUstream stream)
{
    return loses_work() ? cuda_submission() : real_cuGraphLaunch(graph, stream);
}

MOCK(CUresult, cuStreamSynchronize, CUstream stream)
{
    return is_lost ? CUDA_ERROR_ECC_UNCORRECTABLE : real_cuStreamSynchronize(stream);
}

MOCK(CUresult, cuEventSynchronize, CUevent event)
{
    return is_lost ? CUDA_ERROR_ECC_UNCORRECTABLE : real_cuEventSynchronize(event);
}
#endif

#ifdef WEFT_HAVE_OPENCL
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

static _Atomic(cl_command_queue) untold;

/* OpenCL leaves open what follows a command that was cut short. So a driver may say it just once,
 * to the first call that asks about that queue. */
static cl_int opencl_result(cl_command_queue queue, cl_int result)
{
    bool tells =
        is_lost && (manner != DOOM_HIDES || atomic_compare_exchange_strong(&untold, &queue, NULL));
    return tells ? CL_OUT_OF_RESOURCES : result;
}

MOCK(cl_int, clEnqueueNDRangeKernel, cl_command_queue queue, cl_kernel kernel, cl_uint rank,
     const size_t *offset, const size_t *items, const size_t *group, cl_uint count,
     const cl_event *after, cl_event *event)
{
    bool was_lost = is_lost;
    if (!loses_work() || (was_lost && manner == DOOM_HIDES))
        return real_clEnqueueNDRangeKernel(queue, kernel, rank, offset, items, group, count, after,
                                           event);
    untold = queue;
    return manner == DOOM_REFUSES ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
}

MOCK(cl_int, clFlush, cl_command_queue queue)
{
    return opencl_result(queue, real_clFlush(queue));
}

MOCK(cl_int, clFinish, cl_command_queue queue)
{
    return opencl_result(queue, real_clFinish(queue));
}

MOCK(cl_int, clEnqueueReadBuffer, cl_command_queue queue, cl_mem from, cl_bool waits, size_t offset,
     size_t bytes, void *to, cl_uint count, const cl_event *after, cl_event *event)
{
    cl_int result =
        real_clEnqueueReadBuffer(queue, from, waits, offset, bytes, to, count, after, event);
    return waits ? opencl_result(queue, result) : result;
}

MOCK(cl_int, clWaitForEvents, cl_uint count, const cl_event *events)
{
    cl_int result = real_clWaitForEvents(count, events);
    return is_lost ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : result;
}
#endif

#ifdef WEFT_HAVE_VULKAN
#include <vulkan/vulkan_core.h>

/* Dropped work still signals its semaphore, since a wait on a lost device must end. */
MOCK(VkResult, vkQueueSubmit, VkQueue queue, uint32_t count, const VkSubmitInfo *info,
     VkFence fence)
{
    if (!loses_work())
        return real_vkQueueSubmit(queue, count, info, fence);
    VkSubmitInfo empty = *info;
    empty.commandBufferCount = 0;
    return manner == DOOM_REFUSES ? VK_ERROR_DEVICE_LOST
                                  : real_vkQueueSubmit(queue, 1, &empty, fence);
}

MOCK(VkResult, vkWaitSemaphores, VkDevice device, const VkSemaphoreWaitInfo *info, uint64_t limit)
{
    VkResult result = real_vkWaitSemaphores(device, info, limit);
    return is_lost && manner != DOOM_HIDES ? VK_ERROR_DEVICE_LOST : result;
}

MOCK(VkResult, vkGetSemaphoreCounterValue, VkDevice device, VkSemaphore semaphore, uint64_t *out)
{
    VkResult result = real_vkGetSemaphoreCounterValue(device, semaphore, out);
    if (is_lost)
        *out = UINT64_MAX;
    return is_lost && manner != DOOM_HIDES ? VK_ERROR_DEVICE_LOST : result;
}
#endif

static const struct row {
    const char *name;
    void **real, *mock;
} rows[] = {
#ifdef WEFT_HAVE_CUDA
    ROW(cuLaunchKernel),
    ROW(cuGraphLaunch),
    ROW(cuStreamSynchronize),
    ROW(cuEventSynchronize),
#endif
#ifdef WEFT_HAVE_OPENCL
    ROW(clEnqueueNDRangeKernel),
    ROW(clFlush),
    ROW(clFinish),
    ROW(clEnqueueReadBuffer),
    ROW(clWaitForEvents),
#endif
#ifdef WEFT_HAVE_VULKAN
    ROW(vkQueueSubmit),
    ROW(vkWaitSemaphores),
    ROW(vkGetSemaphoreCounterValue),
#endif
    {0},
};

WRAPPED(void *, dlsym, void *library, const char *name)
{
    void *found = REAL(dlsym)(library, name);
    for (const struct row *row = rows; found && row->name; row++) {
        if (strcmp(row->name, name) != 0)
            continue;
        *row->real = found;
        return row->mock;
    }
    return found;
}
