/* Asks a device what it is and what it can do, and makes its target from the answers. */
#include "backends/opencl/device.h"

#include "backends/opencl/memory.h"
#include "runtime/process.h"

#include <CL/cl_ext.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    OLDEST_PTX_MAJOR = 7,
    BUFFER_GRANULE = 256,
    /* NVIDIA's driver is reported to add a few bytes of its own to a kernel's local memory. */
    NVIDIA_LOCAL_BYTES = 16
};

static int64_t number(const struct backend_device *device, cl_device_info name)
{
    return (int64_t)opencl_number(&device->cl, device->id, name);
}

static int64_t lesser(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

/* Empty if the driver does not know it. */
static const char *device_text(struct arena *arena, const struct backend_device *device,
                               cl_device_info name)
{
    size_t size = 0;
    device->cl.clGetDeviceInfo(device->id, name, 0, NULL, &size);
    char *text = arena_alloc(arena, size + 1, 1);
    device->cl.clGetDeviceInfo(device->id, name, size, text, NULL);
    return text;
}

cl_platform_id opencl_platform(const struct backend_device *device)
{
    cl_platform_id platform = NULL;
    device->cl.clGetDeviceInfo(device->id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform,
                               NULL);
    return platform;
}

static const char *platform_text(struct arena *arena, const struct backend_device *device,
                                 cl_platform_info name)
{
    size_t size = 0;
    device->cl.clGetPlatformInfo(opencl_platform(device), name, 0, NULL, &size);
    char *text = arena_alloc(arena, size + 1, 1);
    device->cl.clGetPlatformInfo(opencl_platform(device), name, size, text, NULL);
    return text;
}

/* A flat group has all of its items on the first axis. */
static int max_group_items(const struct backend_device *device)
{
    size_t sizes[16] = {MAX_GROUP_ITEMS};
    device->cl.clGetDeviceInfo(device->id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof sizes, sizes,
                               NULL);
    int64_t most = lesser(number(device, CL_DEVICE_MAX_WORK_GROUP_SIZE), (int64_t)sizes[0]);
    return (int)lesser(most, MAX_GROUP_ITEMS);
}

static struct opencl_abilities find_abilities(struct arena *arena,
                                              const struct backend_device *device)
{
    const char *extensions = device_text(arena, device, CL_DEVICE_EXTENSIONS);
    int64_t floats = number(device, CL_DEVICE_SINGLE_FP_CONFIG);
    bool is_nvidia = strstr(platform_text(arena, device, CL_PLATFORM_VENDOR), "NVIDIA");
    int64_t local_bytes =
        number(device, CL_DEVICE_LOCAL_MEM_SIZE) - (is_nvidia ? NVIDIA_LOCAL_BYTES : 0);
    return (struct opencl_abilities){
        .has_f64 = strstr(extensions, "cl_khr_fp64"),
        .has_int64_atomics = strstr(extensions, "cl_khr_int64_base_atomics") &&
                             strstr(extensions, "cl_khr_int64_extended_atomics"),
        .has_fma = floats & CL_FP_FMA,
        .divides_exactly = floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT,
        .has_ptx =
            is_nvidia && number(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) >= OLDEST_PTX_MAJOR,
        .is_cpu = number(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU,
        .is_pocl =
            strstr(platform_text(arena, device, CL_PLATFORM_NAME), "Portable Computing Language"),
        .max_group_items = max_group_items(device),
        .max_local_bytes = lesser(local_bytes, MAX_LOCAL_BYTES),
    };
}

struct description {
    struct backend_device *device;
    struct device_info *info;
};

static void describe(struct arena *arena, void *context)
{
    struct backend_device *device = ((struct description *)context)->device;
    struct device_info *info = ((struct description *)context)->info;
    device->abilities = find_abilities(arena, device);
    opencl_target_make(&device->target, device->abilities);
    device->is_simulator =
        device->abilities.is_cpu && (number(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU);
    device->memory_bytes = number(device, CL_DEVICE_GLOBAL_MEM_SIZE);
    device->max_buffer_bytes = number(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE) & -BUFFER_GRANULE;
    *info = (struct device_info){
        .is_gpu = opencl_is_gpu(&device->cl, device->id),
        .memory_bytes = device->memory_bytes,
        .max_buffer_bytes = device->max_buffer_bytes,
        .compute_units = (int)number(device, CL_DEVICE_MAX_COMPUTE_UNITS),
        .target = &device->target.target,
    };
    (void)snprintf(info->name, sizeof info->name, "%s", device_text(arena, device, CL_DEVICE_NAME));
    (void)snprintf(info->driver, sizeof info->driver, "%s %s",
                   platform_text(arena, device, CL_PLATFORM_NAME),
                   device_text(arena, device, CL_DRIVER_VERSION));
    (void)snprintf(device->identity, sizeof device->identity, "%s\n%s\n%s\n%s", info->name,
                   info->driver, device_text(arena, device, CL_DEVICE_VERSION),
                   platform_text(arena, device, CL_PLATFORM_VERSION));
}

static weft_status make_context(struct backend_device *device)
{
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                          (cl_context_properties)opencl_platform(device), 0};
    cl_int result;
    device->context = device->cl.clCreateContext(properties, 1, &device->id, NULL, NULL, &result);
    return opencl_check(result, "open the device");
}

static weft_status start(struct backend_device *device, int index, struct device_info *info)
{
    device->id = device->cl.devices[index];
    struct arena arena = {0};
    weft_status status = arena_try(&arena, describe, &(struct description){device, info});
    arena_free(&arena);
    if (status || (!device->context && make_context(device)))
        return error_status();
    cl_int result;
    device->side_queue = device->cl.clCreateCommandQueue(device->context, device->id, 0, &result);
    if (result)
        return opencl_check(result, "make a queue");
    device->pool = opencl_pool_new(device);
    return device->pool ? WEFT_OK : error_status();
}

static weft_status hand_over(struct backend_device *device, bool has_failed,
                             struct backend_device **out)
{
    if (has_failed && device)
        opencl_close(device);
    *out = has_failed ? NULL : device;
    return has_failed ? error_status() : WEFT_OK;
}

weft_status opencl_open(int index, struct backend_device **out, struct device_info *info)
{
    struct backend_device *device = host_allocate(sizeof *device);
    return hand_over(device, !device || opencl_start(&device->cl) || start(device, index, info),
                     out);
}

static bool has_device(const struct opencl *cl, cl_context context, cl_device_id id)
{
    cl_device_id devices[MAX_OPENCL_DEVICES] = {0};
    if (!context ||
        cl->clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof devices, devices, NULL))
        return false;
    for (int i = 0; i < MAX_OPENCL_DEVICES; i++)
        if (devices[i] == id)
            return true;
    return false;
}

static weft_status join(struct backend_device *device, cl_context context, cl_device_id id,
                        int *index)
{
    const struct opencl *cl = &device->cl;
    for (*index = 0; *index < cl->device_count && cl->devices[*index] != id;)
        ++*index;
    if (*index == cl->device_count || !has_device(cl, context, id))
        return error_set(WEFT_ERROR_ARGUMENT,
                         "weft_device_wrap: give a cl_context, and one of its devices that `weft "
                         "devices` lists");
    cl->clRetainContext(device->context = context);
    return WEFT_OK;
}

weft_status opencl_adopt(void *context, void *id, int *index, struct backend_device **out,
                         struct device_info *info)
{
    struct backend_device *device = host_allocate(sizeof *device);
    return hand_over(device,
                     !device || opencl_start(&device->cl) || join(device, context, id, index) ||
                         start(device, *index, info),
                     out);
}

void opencl_close(struct backend_device *device)
{
    if (device->pool)
        pool_free(device->pool);
    if (device->side_queue)
        device->cl.clReleaseCommandQueue(device->side_queue);
    if (device->context)
        device->cl.clReleaseContext(device->context);
    free(device);
}
