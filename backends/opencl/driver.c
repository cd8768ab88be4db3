/* Each device holds its own table of functions and list of devices, so that a start that failed can
 * be tried again. The loader lists platforms in no useful order, so devices are ranked here. */
#include "backends/opencl/driver.h"

#include "runtime/process.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define OPENCL_SYMBOL(name) DYNAMIC_SYMBOL(struct opencl, name)
static const struct dynamic_symbol symbols[] = {OPENCL_FUNCTIONS(OPENCL_SYMBOL)};

#define INSTALL_DRIVER                                                                       \
    "install the device's OpenCL driver (on Debian: nvidia-opencl-icd, intel-opencl-icd or " \
    "mesa-opencl-icd, or pocl-opencl-icd for the CPU)"
#define FREE_MEMORY "free some buffers, or end other programs that use the device"
#define KERNEL_WENT_WRONG                                                                     \
    "if a kernel has @inbounds, remove it to find the faulty index; if it has large private " \
    "arrays, shrink them"

#define FAILURE(name, status, advice) \
    {                                 \
        name, status, #name, advice   \
    }
static const struct failure {
    cl_int result;
    weft_status status;
    const char *name, *advice;
} failures[] = {
    FAILURE(CL_MEM_OBJECT_ALLOCATION_FAILURE, WEFT_ERROR_MEMORY, FREE_MEMORY),
    FAILURE(CL_OUT_OF_HOST_MEMORY, WEFT_ERROR_MEMORY, "the host has run out of memory"),
    FAILURE(CL_DEVICE_NOT_AVAILABLE, WEFT_ERROR_SYSTEM, "another program may hold the device"),
    FAILURE(CL_PROFILING_INFO_NOT_AVAILABLE, WEFT_ERROR_ARGUMENT,
            "make a queue that is to be timed with CL_QUEUE_PROFILING_ENABLE"),
    /* Drivers report a kernel that crashed in any of these ways. The last is NVIDIA's own. */
    FAILURE(CL_OUT_OF_RESOURCES, WEFT_ERROR_KERNEL, KERNEL_WENT_WRONG),
    FAILURE(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, WEFT_ERROR_KERNEL, KERNEL_WENT_WRONG),
    FAILURE(CL_INVALID_COMMAND_QUEUE, WEFT_ERROR_KERNEL, KERNEL_WENT_WRONG),
    {-9999, WEFT_ERROR_KERNEL, "an illegal access", KERNEL_WENT_WRONG},
};

weft_status opencl_check(cl_int result, const char *action)
{
    if (result == CL_SUCCESS)
        return WEFT_OK;
    for (const struct failure *known = failures; known < failures + COUNT_OF(failures); known++)
        if (known->result == result)
            return error_set(known->status, "OpenCL could not %s (%s, %d); %s", action, known->name,
                             result, known->advice);
    return error_set(WEFT_ERROR_SYSTEM, "OpenCL could not %s (error %d of CL/cl.h)", action,
                     result);
}

uint64_t opencl_number(const struct opencl *cl, cl_device_id device, cl_device_info name)
{
    /* Weft's hosts are little-endian, so this reads a number of any width. */
    uint64_t value = 0;
    return cl->clGetDeviceInfo(device, name, sizeof value, &value, NULL) ? 0 : value;
}

/* A simulator claims to be every kind of device. */
bool opencl_is_gpu(const struct opencl *cl, cl_device_id device)
{
    uint64_t type = opencl_number(cl, device, CL_DEVICE_TYPE);
    return (type & CL_DEVICE_TYPE_GPU) && !(type & CL_DEVICE_TYPE_CPU);
}

static bool is_usable(const struct opencl *cl, cl_device_id device)
{
    char version[256] = "";
    cl->clGetDeviceInfo(device, CL_DEVICE_OPENCL_C_VERSION, sizeof version - 1, version, NULL);
    return strcmp(version, "OpenCL C 1.2") >= 0 && opencl_number(cl, device, CL_DEVICE_AVAILABLE) &&
           opencl_number(cl, device, CL_DEVICE_COMPILER_AVAILABLE) &&
           opencl_number(cl, device, CL_DEVICE_ENDIAN_LITTLE);
}

/* GPUs with memory of their own, then other GPUs, then the rest. */
static int rank(const struct opencl *cl, cl_device_id device)
{
    if (!opencl_is_gpu(cl, device))
        return 2;
    return opencl_number(cl, device, CL_DEVICE_HOST_UNIFIED_MEMORY) ? 1 : 0;
}

static void insert_device(struct opencl *cl, cl_device_id device)
{
    int at = cl->device_count++;
    for (; at > 0 && rank(cl, cl->devices[at - 1]) > rank(cl, device); at--)
        cl->devices[at] = cl->devices[at - 1];
    cl->devices[at] = device;
}

static void add_devices(struct opencl *cl, cl_platform_id platform)
{
    cl_device_id devices[MAX_OPENCL_DEVICES];
    cl_uint count = 0;
    if (cl->clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_OPENCL_DEVICES, devices, &count))
        return;
    for (cl_uint i = 0; i < count && i < MAX_OPENCL_DEVICES; i++)
        if (cl->device_count < MAX_OPENCL_DEVICES && is_usable(cl, devices[i]))
            insert_device(cl, devices[i]);
}

/* Some loaders cut this variable short where it stands, as they split it into names. The program's
 * children would then see only the first driver. */
static cl_int list_platforms(const struct opencl *cl, cl_platform_id *platforms, cl_uint *count)
{
    char *names = getenv("OCL_ICD_FILENAMES");
    size_t length = names ? strlen(names) : 0;
    cl_int result = cl->clGetPlatformIDs(MAX_OPENCL_DEVICES, platforms, count);
    for (size_t i = 0; i < length; i++)
        if (names[i] == '\0')
            names[i] = ':';
    return result;
}

static weft_status list_devices(struct opencl *cl)
{
    cl_platform_id platforms[MAX_OPENCL_DEVICES];
    cl_uint count = 0;
    if (list_platforms(cl, platforms, &count) || count == 0)
        return error_set(WEFT_ERROR_SYSTEM, "the OpenCL loader found no platform; " INSTALL_DRIVER);
    cl->device_count = 0;
    for (cl_uint i = 0; i < count && i < MAX_OPENCL_DEVICES; i++)
        add_devices(cl, platforms[i]);
    if (cl->device_count == 0)
        return error_set(WEFT_ERROR_SYSTEM,
                         "no OpenCL platform has a device with OpenCL C 1.2; " INSTALL_DRIVER);
    return WEFT_OK;
}

/* A driver's threads do not survive fork(), and a child would wait for them for ever. */
static weft_status check_not_inherited(void)
{
    static atomic_uint starter; /* its generation plus 1 */
    unsigned first = 0, own = process_generation() + 1;
    if (atomic_compare_exchange_strong(&starter, &first, own) || first == own)
        return WEFT_OK;
    return error_set(WEFT_ERROR_SYSTEM, "OpenCL does not work after fork() if the parent has used "
                                        "it; use the cpu backend, or start the child with exec");
}

weft_status opencl_start(struct opencl *out)
{
    static const struct dynamic_library library = {
        "the OpenCL loader", "install the package ocl-icd-libopencl1, and " INSTALL_DRIVER, symbols,
        COUNT_OF(symbols)};
    if (dynamic_open(&library, (const char *[]){"libOpenCL.so.1", NULL}, out) ||
        check_not_inherited())
        return error_status();
    /* Some drivers list no device to a second thread while the first is starting them. */
    static pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&starting);
    weft_status status = list_devices(out);
    pthread_mutex_unlock(&starting);
    return status;
}
