/* Starts the driver, and words its failures. Each device holds its own table of functions, so that
 * nothing here is process-wide, and a start that failed can be tried again. */
#include "backends/cuda/driver.h"

enum {
    OLDEST_VERSION = 12000
};

#define DRIVER_SYMBOL(name) DYNAMIC_SYMBOL(struct driver, name)
static const struct dynamic_symbol symbols[] = {DRIVER_FUNCTIONS(DRIVER_SYMBOL)};

#define INSTALL_DRIVER                                                                        \
    "for an NVIDIA GPU, install its driver, version 525 or later (on Ubuntu: ubuntu-drivers " \
    "install; on Debian: apt install nvidia-driver)"
#define CONTEXT_IS_LOST "CUDA cannot be used again until the program is restarted"
#define KERNEL_WENT_WRONG \
    "if a kernel has @inbounds, remove it to find the faulty index; " CONTEXT_IS_LOST

static const struct failure {
    CUresult result;
    weft_status status;
    const char *advice;
} failures[] = {
    {CUDA_ERROR_OUT_OF_MEMORY, WEFT_ERROR_MEMORY,
     "free some buffers, or end other programs that use the GPU"},
    {CUDA_ERROR_NO_DEVICE, WEFT_ERROR_SYSTEM,
     "check that nvidia-smi lists a GPU, and that CUDA_VISIBLE_DEVICES does not hide it"},
    {CUDA_ERROR_STUB_LIBRARY, WEFT_ERROR_SYSTEM,
     "take the toolkit's stubs folder out of LD_LIBRARY_PATH; " INSTALL_DRIVER},
    {CUDA_ERROR_SYSTEM_DRIVER_MISMATCH, WEFT_ERROR_SYSTEM,
     "restart the machine if the driver has just been updated"},
    {CUDA_ERROR_NOT_INITIALIZED, WEFT_ERROR_SYSTEM,
     "CUDA does not work after fork() if the parent has used it"},
    {CUDA_ERROR_UNSUPPORTED_PTX_VERSION, WEFT_ERROR_SYSTEM,
     "update the NVIDIA driver, which is older than NVRTC"},
    {CUDA_ERROR_LAUNCH_TIMEOUT, WEFT_ERROR_KERNEL,
     "a GPU that drives a display limits each kernel's time, so split the work; " CONTEXT_IS_LOST},
    {CUDA_ERROR_ECC_UNCORRECTABLE, WEFT_ERROR_SYSTEM,
     "the GPU's memory is faulty, so see what nvidia-smi -q says; " CONTEXT_IS_LOST},
    {CUDA_ERROR_ILLEGAL_ADDRESS, WEFT_ERROR_KERNEL, KERNEL_WENT_WRONG},
    {CUDA_ERROR_MISALIGNED_ADDRESS, WEFT_ERROR_KERNEL, KERNEL_WENT_WRONG},
    {CUDA_ERROR_LAUNCH_FAILED, WEFT_ERROR_KERNEL, KERNEL_WENT_WRONG},
};

static struct failure find_failure(CUresult result)
{
    for (int i = 0; i < COUNT_OF(failures); i++)
        if (failures[i].result == result)
            return failures[i];
    return (struct failure){result, WEFT_ERROR_SYSTEM, ""};
}

weft_status driver_check(const struct driver *driver, CUresult result, const char *action)
{
    if (result == CUDA_SUCCESS)
        return WEFT_OK;
    const char *name = NULL;
    const char *meaning = NULL;
    driver->cuGetErrorName(result, &name);
    driver->cuGetErrorString(result, &meaning);
    struct failure failure = find_failure(result);
    return error_set(failure.status, "CUDA could not %s: %s (%s, %d)%s%s", action,
                     meaning ? meaning : "the driver failed", name ? name : "error", (int)result,
                     *failure.advice ? "; " : "", failure.advice);
}

weft_status driver_start(struct driver *out)
{
    static const struct dynamic_library library = {"the NVIDIA driver", INSTALL_DRIVER, symbols,
                                                   COUNT_OF(symbols)};
    if (dynamic_open(&library, (const char *[]){"libcuda.so.1", NULL}, out))
        return error_status();
    int version = 0;
    CUresult result = out->cuInit(0);
    if (!result)
        result = out->cuDriverGetVersion(&version);
    if (!result)
        result = out->cuDeviceGetCount(&out->device_count);
    if (result || out->device_count == 0)
        return driver_check(out, result ? result : CUDA_ERROR_NO_DEVICE, "start");
    out->major = version / 1000;
    out->minor = version % 1000 / 10;
    if (version < OLDEST_VERSION)
        return error_set(WEFT_ERROR_SYSTEM,
                         "the NVIDIA driver runs CUDA %d.%d, and Weft needs 12; " INSTALL_DRIVER,
                         out->major, out->minor);
    return WEFT_OK;
}

int driver_attribute(const struct driver *driver, CUdevice_attribute attribute)
{
    int value = 0;
    return driver->cuDeviceGetAttribute(&value, attribute, driver->device) ? 0 : value;
}
