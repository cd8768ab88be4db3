/* An NVIDIA GPU as a device, through the driver API. It works in the device's primary context,
 * which the CUDA runtime and its libraries share. Every call enters that context and leaves it, so
 * any thread may make one. */
#include "backends/cuda/compiler.h"
#include "backends/cuda/driver.h"
#include "backends/cuda/target.h"
#include "runtime/pool.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    OLDEST_ARCHITECTURE = 70
};

struct backend_device {
    struct driver driver;
    struct nvrtc nvrtc;
    struct target target;
    int64_t memory_bytes;
    struct pool *pool; /* its stream's, which gives up spare memory to load a kernel */
};

struct backend_stream {
    const struct driver *driver;
    struct pool *pool;
    CUstream handle;
};

struct backend_program {
    CUmodule module;
    CUfunction function;
};

static weft_status out_of_memory(void)
{
    return error_set(WEFT_ERROR_MEMORY, "out of host memory");
}

static CUdeviceptr pointer_to(struct address address)
{
    const struct backend_memory *memory = address.memory;
    return memory ? memory->block.number + (CUdeviceptr)(memory->offset + address.offset) : 0;
}

/* Leaves the context, and reports how the work in it went. */
static weft_status finish(const struct driver *driver, bool entered, CUresult result,
                          const char *action)
{
    driver_leave(driver, entered);
    return result ? driver_check(driver, result, action) : WEFT_OK;
}

/* CUDA's own order has the fastest device first. */
static weft_status cuda_count_devices(int *count)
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

static weft_status cuda_open(int index, struct backend_device **out, struct device_info *info)
{
    struct backend_device *device = calloc(1, sizeof *device);
    if (!device)
        return out_of_memory();
    struct driver *driver = &device->driver;
    if (driver_start(driver) || describe_device(device, index, info) ||
        find_compiler(device, info) ||
        driver_check(driver, driver->cuDevicePrimaryCtxRetain(&driver->context, driver->device),
                     "open the device")) {
        free(device);
        return error_status();
    }
    device->memory_bytes = info->memory_bytes;
    *out = device;
    return WEFT_OK;
}

static void cuda_close(struct backend_device *device)
{
    device->driver.cuDevicePrimaryCtxRelease(device->driver.device);
    free(device);
}

/* The driver's own stream-ordered pools are not used, since they take 15 MB of host memory. */
static weft_status obtain_block(void *context, int64_t bytes, union pool_block *out)
{
    const struct driver *driver = ((struct backend_stream *)context)->driver;
    CUdeviceptr pointer = 0;
    bool entered = driver_enter(driver);
    CUresult result = driver->cuMemAlloc(&pointer, (size_t)bytes);
    driver_leave(driver, entered);
    out->number = pointer;
    return result == CUDA_ERROR_OUT_OF_MEMORY ? WEFT_ERROR_MEMORY
                                              : driver_check(driver, result, "allocate memory");
}

static void give_back_block(void *context, union pool_block block)
{
    const struct backend_stream *stream = context;
    bool entered = driver_enter(stream->driver);
    stream->driver->cuStreamSynchronize(stream->handle);
    stream->driver->cuMemFree(block.number);
    driver_leave(stream->driver, entered);
}

static void cuda_stream_free(struct backend_stream *stream)
{
    const struct driver *driver = stream->driver;
    if (stream->pool)
        pool_free(stream->pool);
    bool entered = driver_enter(driver);
    driver->cuStreamSynchronize(stream->handle);
    driver->cuStreamDestroy(stream->handle);
    driver_leave(driver, entered);
    free(stream);
}

static weft_status cuda_stream_new(struct backend_device *device, struct backend_stream **out)
{
    struct backend_stream *stream = malloc(sizeof *stream);
    if (!stream)
        return out_of_memory();
    const struct driver *driver = stream->driver = &device->driver;
    bool entered = driver_enter(driver);
    CUresult result = driver->cuStreamCreate(&stream->handle, CU_STREAM_NON_BLOCKING);
    if (finish(driver, entered, result, "make a stream")) {
        free(stream);
        return error_status();
    }
    device->pool = stream->pool = pool_new(
        (struct pool_supplier){obtain_block, give_back_block, stream, device->memory_bytes});
    if (!stream->pool) {
        cuda_stream_free(stream);
        return error_status();
    }
    *out = stream;
    return WEFT_OK;
}

static weft_status cuda_wait(struct backend_stream *stream)
{
    const struct driver *driver = stream->driver;
    bool entered = driver_enter(driver);
    return finish(driver, entered, driver->cuStreamSynchronize(stream->handle),
                  "finish the queued work");
}

/* The driver is done with pinned host memory only once the stream has reached the copy. */
static weft_status cuda_write(struct backend_stream *stream, struct address to, const void *from,
                              int64_t bytes)
{
    const struct driver *driver = stream->driver;
    bool entered = driver_enter(driver);
    CUresult result =
        driver->cuMemcpyHtoDAsync(pointer_to(to), from, (size_t)bytes, stream->handle);
    if (!result)
        result = driver->cuStreamSynchronize(stream->handle);
    return finish(driver, entered, result, "copy to the device");
}

static weft_status cuda_read(struct backend_stream *stream, void *to, struct address from,
                             int64_t bytes)
{
    const struct driver *driver = stream->driver;
    bool entered = driver_enter(driver);
    CUresult result =
        driver->cuMemcpyDtoHAsync(to, pointer_to(from), (size_t)bytes, stream->handle);
    if (!result)
        result = driver->cuStreamSynchronize(stream->handle);
    return finish(driver, entered, result, "copy from the device");
}

static weft_status cuda_copy(struct backend_stream *stream, struct address to, struct address from,
                             int64_t bytes)
{
    const struct driver *driver = stream->driver;
    bool entered = driver_enter(driver);
    CUresult result =
        driver->cuMemcpyDtoDAsync(pointer_to(to), pointer_to(from), (size_t)bytes, stream->handle);
    return finish(driver, entered, result, "copy a buffer");
}

static weft_status cuda_fill(struct backend_stream *stream, struct address to, uint32_t pattern,
                             int size, int64_t count)
{
    const struct driver *driver = stream->driver;
    CUdeviceptr start = pointer_to(to);
    bool entered = driver_enter(driver);
    CUresult result;
    if (size == 1)
        result = driver->cuMemsetD8Async(start, (uint8_t)pattern, (size_t)count, stream->handle);
    else if (size == 2)
        result = driver->cuMemsetD16Async(start, (uint16_t)pattern, (size_t)count, stream->handle);
    else
        result = driver->cuMemsetD32Async(start, pattern, (size_t)count, stream->handle);
    return finish(driver, entered, result, "fill a buffer");
}

static void cuda_release(struct backend_stream *stream, struct backend_memory *memory)
{
    pool_release(stream->pool, memory);
}

static weft_status cuda_allocate(struct backend_stream *stream, int64_t bytes, bool zeroed,
                                 struct backend_memory **out)
{
    struct backend_memory *memory;
    if (pool_allocate(stream->pool, bytes, &memory))
        return error_status();
    weft_status status =
        zeroed ? cuda_fill(stream, (struct address){memory}, 0, 1, bytes) : WEFT_OK;
    if (status)
        cuda_release(stream, memory);
    else
        *out = memory;
    return status;
}

static weft_status cuda_identify_build(struct backend_device *device, const struct plan *plan,
                                       struct text *out)
{
    nvrtc_identify(&device->nvrtc, plan->fastmath, out);
    return WEFT_OK;
}

static weft_status cuda_build(struct backend_device *device, const struct plan *plan,
                              const char *source, struct binary *out)
{
    return nvrtc_build(&device->nvrtc, plan->fastmath, source, out);
}

static CUresult load_function(const struct driver *driver, const void *image, const char *name,
                              struct backend_program *program)
{
    CUresult result = driver->cuModuleLoadData(&program->module, image);
    if (result)
        return result;
    result = driver->cuModuleGetFunction(&program->function, program->module, name);
    if (result)
        driver->cuModuleUnload(program->module);
    return result;
}

/* A function may have more than 48 KiB of shared memory only if it has asked for that. */
static weft_status prepare_groups(const struct driver *driver, const struct plan *plan,
                                  CUfunction function)
{
    int most_items = 0;
    bool entered = driver_enter(driver);
    CUresult result =
        driver->cuFuncGetAttribute(&most_items, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function);
    if (!result && plan->local_block_bytes)
        result =
            driver->cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                       (int)plan->local_block_bytes);
    if (finish(driver, entered, result, "load a kernel"))
        return error_status();
    return plan_check_group(plan, most_items);
}

static void cuda_unload(struct backend_device *device, struct backend_program *program)
{
    bool entered = driver_enter(&device->driver);
    device->driver.cuModuleUnload(program->module);
    driver_leave(&device->driver, entered);
    free(program);
}

static weft_status cuda_load(struct backend_device *device, const struct plan *plan,
                             const struct ir_kernel *kernel, const struct binary *binary,
                             struct backend_program **out)
{
    (void)kernel;
    struct backend_program *program = malloc(sizeof *program);
    if (!program)
        return out_of_memory();
    const struct driver *driver = &device->driver;
    bool entered = driver_enter(driver);
    CUresult result = load_function(driver, binary->bytes, plan->entry, program);
    if (result == CUDA_ERROR_OUT_OF_MEMORY && pool_trim(device->pool))
        result = load_function(driver, binary->bytes, plan->entry, program);
    if (finish(driver, entered, result, "load a kernel")) {
        free(program);
        return error_status();
    }
    weft_status status = prepare_groups(driver, plan, program->function);
    if (status)
        cuda_unload(device, program);
    else
        *out = program;
    return status;
}

static CUresult queue_kernel(const struct backend_stream *stream, CUfunction function,
                             const int64_t *groups, const struct plan *plan, void **parameters)
{
    const int *size = plan->group_size;
    /* The driver checks the real limits, but would not see the bits that a cast drops. */
    if ((groups[0] | groups[1] | groups[2]) > INT32_MAX)
        return CUDA_ERROR_INVALID_VALUE;
    return stream->driver->cuLaunchKernel(function, (unsigned)groups[0], (unsigned)groups[1],
                                          (unsigned)groups[2], (unsigned)size[0], (unsigned)size[1],
                                          (unsigned)size[2], (unsigned)plan->local_block_bytes,
                                          stream->handle, parameters, NULL);
}

static weft_status cuda_launch(struct backend_stream *stream, struct backend_program *program,
                               const struct plan *plan, const struct address *buffers,
                               const struct dispatch *dispatch)
{
    CUdeviceptr pointers[MAX_KERNEL_PARAMS + 1];
    void *parameters[MAX_KERNEL_PARAMS + 2];
    int count = plan->buffer_count + plan->uses_log;
    for (int i = 0; i < count; i++) {
        pointers[i] = pointer_to(buffers[i]);
        parameters[i] = &pointers[i];
    }
    /* The driver reads only as many parameters as the kernel has. */
    parameters[count] = (void *)dispatch->arguments;

    const int64_t *groups = dispatch->groups;
    bool entered = driver_enter(stream->driver);
    CUresult result = queue_kernel(stream, program->function, groups, plan, parameters);
    /* A launch allocates when its kernel needs more private memory than any before. */
    if (result == CUDA_ERROR_OUT_OF_MEMORY && pool_trim(stream->pool))
        result = queue_kernel(stream, program->function, groups, plan, parameters);
    return finish(stream->driver, entered, result, "launch a kernel");
}

const struct backend cuda_backend = {
    .default_target = cuda_target,
    .count_devices = cuda_count_devices,
    .open = cuda_open,
    .close = cuda_close,
    .stream_new = cuda_stream_new,
    .stream_free = cuda_stream_free,
    .wait = cuda_wait,
    .allocate = cuda_allocate,
    .release = cuda_release,
    .write = cuda_write,
    .read = cuda_read,
    .copy = cuda_copy,
    .fill = cuda_fill,
    .identify_build = cuda_identify_build,
    .build = cuda_build,
    .load = cuda_load,
    .unload = cuda_unload,
    .launch = cuda_launch,
};
