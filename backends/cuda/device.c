#include "backends/cuda/device.h"

#include "backends/cuda/memory.h"
#include "backends/cuda/target.h"
#include "runtime/process.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    OLDEST_ARCHITECTURE = 70
};

/* CUDA's own order has the fastest device first. */
weft_status cuda_count_devices(int *count)
{
    struct driver driver;
    if (driver_start(&driver))
        return error_status();
    *count = driver.device_count;
    return WEFT_OK;
}

static weft_status describe_device(struct backend_device *device, int index,
                                   struct device_info *info)
{
    struct driver *driver = &device->driver;
    *info = (struct device_info){.is_gpu = true, .target = &device->target};
    size_t bytes = 0;
    CUresult result = driver->cuDeviceGet(&driver->device, index);
    if (!result)
        result = driver->cuDeviceGetName(info->name, sizeof info->name - 1, driver->device);
    if (!result)
        result = driver->cuDeviceTotalMem(&bytes, driver->device);
    (void)snprintf(info->driver, sizeof info->driver, "CUDA %d.%d", driver->major, driver->minor);
    info->memory_bytes = info->max_buffer_bytes = (int64_t)bytes;
    device->target = *cuda_target();
    device->target.max_local_bytes =
        driver_attribute(driver, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
    device->target.max_group_items =
        driver_attribute(driver, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    info->compute_units = driver_attribute(driver, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    return driver_check(driver, result, "describe the device");
}

static void fit_matrix_unit(struct matrix_unit *unit, const struct nvrtc *nvrtc)
{
    unit->has_wide_products &= nvrtc->architecture == HOPPER && !nvrtc->makes_ptx;
    if (nvrtc->architecture < AMPERE)
        *unit = (struct matrix_unit){
            nvrtc->architecture < TURING ? 0 : unit->types & SCALAR_SET(F16), 8};
}

static weft_status find_compiler(struct backend_device *device, struct device_info *info)
{
    int major = driver_attribute(&device->driver, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
    int minor = driver_attribute(&device->driver, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    if (major * 10 + minor < OLDEST_ARCHITECTURE)
        return error_set(WEFT_ERROR_SYSTEM,
                         "%s has compute capability %d.%d, and the cuda backend needs 7.0; choose "
                         "another device with WEFT_BACKEND",
                         info->name, major, minor);
    (void)snprintf(info->features, sizeof info->features, "sm_%d%d", major, minor);
    return nvrtc_open(device->driver.major, major * 10 + minor, &device->nvrtc);
}

weft_status cuda_open(int index, struct backend_device **out, struct device_info *info)
{
    struct backend_device *device = host_allocate(sizeof *device);
    if (!device)
        return WEFT_ERROR_MEMORY;
    struct driver *driver = &device->driver;
    if (cuda_check_environment() || driver_start(driver) || describe_device(device, index, info) ||
        find_compiler(device, info) ||
        driver_check(driver, driver->cuDevicePrimaryCtxRetain(&driver->context, driver->device),
                     "open the device")) {
        free(device);
        return error_status();
    }
    fit_matrix_unit(&device->target.matrix_unit, &device->nvrtc);
    device->pool = cuda_pool_new(device, info->memory_bytes);
    if (!device->pool) {
        cuda_close(device);
        return error_status();
    }
    *out = device;
    return WEFT_OK;
}

void cuda_close(struct backend_device *device)
{
    if (device->pool)
        pool_free(device->pool);
    device->driver.cuDevicePrimaryCtxRelease(device->driver.device);
    free(device);
}
