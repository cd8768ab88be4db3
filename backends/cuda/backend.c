/* CUDA's commands, each for a stream or for a graph, and the backend's table. */
#include "backends/cuda/memory.h"
#include "backends/cuda/program.h"
#include "backends/cuda/stream.h"
#include "backends/cuda/target.h"

/* The runtime's names for the driver's types. */
typedef CUstream cudaStream_t;
typedef CUevent cudaEvent_t;
typedef CUgraph cudaGraph_t;
typedef CUgraphExec cudaGraphExec_t;

/* Adds a node that comes after the last. */
#define ADD_NODE(stream, kind, ...)                                                               \
    (stream)->device->driver.cuGraphAdd##kind##Node(                                              \
        &(stream)->last, (stream)->graph, (stream)->last ? &(CUgraphNode){(stream)->last} : NULL, \
        (stream)->last != NULL, __VA_ARGS__)

static weft_status cuda_upload(struct backend_stream *stream, struct address to, struct pinned from,
                               int64_t offset, int64_t bytes)
{
    const struct driver *driver = &stream->device->driver;
    bool entered = driver_enter(driver);
    CUresult result = driver->cuMemcpyHtoDAsync(pointer_to(to), from.bytes + offset, (size_t)bytes,
                                                stream->handle);
    return driver_finish(driver, entered, result, "copy to the device");
}

static weft_status cuda_download(struct backend_stream *stream, struct pinned to, int64_t offset,
                                 struct address from, int64_t bytes)
{
    const struct driver *driver = &stream->device->driver;
    bool entered = driver_enter(driver);
    CUresult result = driver->cuMemcpyDtoHAsync(to.bytes + offset, pointer_to(from), (size_t)bytes,
                                                stream->handle);
    return driver_finish(driver, entered, result, "copy from the device");
}

/* The host's memory may be pinned, and then the driver is done with it only after a wait. */
static weft_status cuda_write(struct backend_stream *stream, struct address to, const void *from,
                              int64_t bytes)
{
    weft_status status = cuda_upload(stream, to, (struct pinned){(char *)from}, 0, bytes);
    return status ? status : cuda_wait(stream);
}

static weft_status cuda_read(struct backend_stream *stream, void *to, struct address from,
                             int64_t bytes)
{
    weft_status status = cuda_download(stream, (struct pinned){to}, 0, from, bytes);
    return status ? status : cuda_wait(stream);
}

static CUresult add_copy(struct backend_stream *sequence, CUdeviceptr to, CUdeviceptr from,
                         size_t bytes)
{
    CUDA_MEMCPY3D copy = {.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                          .srcDevice = from,
                          .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                          .dstDevice = to,
                          .WidthInBytes = bytes,
                          .Height = 1,
                          .Depth = 1};
    return ADD_NODE(sequence, Memcpy, &copy, sequence->device->driver.context);
}

static weft_status cuda_copy(struct backend_stream *stream, struct address to, struct address from,
                             int64_t bytes)
{
    const struct driver *driver = &stream->device->driver;
    bool entered = driver_enter(driver);
    CUresult result = stream->graph
                          ? add_copy(stream, pointer_to(to), pointer_to(from), (size_t)bytes)
                          : driver->cuMemcpyDtoDAsync(pointer_to(to), pointer_to(from),
                                                      (size_t)bytes, stream->handle);
    return driver_finish(driver, entered, result, "copy a buffer");
}

static CUresult queue_fill(struct backend_stream *stream, const CUDA_MEMSET_NODE_PARAMS *fill)
{
    const struct driver *driver = &stream->device->driver;
    if (stream->graph)
        return ADD_NODE(stream, Memset, fill, driver->context);
    if (fill->elementSize == 1)
        return driver->cuMemsetD8Async(fill->dst, (uint8_t)fill->value, fill->width,
                                       stream->handle);
    if (fill->elementSize == 2)
        return driver->cuMemsetD16Async(fill->dst, (uint16_t)fill->value, fill->width,
                                        stream->handle);
    return driver->cuMemsetD32Async(fill->dst, fill->value, fill->width, stream->handle);
}

static weft_status cuda_fill(struct backend_stream *stream, struct address to, uint32_t pattern,
                             int size, int64_t count)
{
    const struct driver *driver = &stream->device->driver;
    CUDA_MEMSET_NODE_PARAMS fill = {pointer_to(to), 0, pattern, (unsigned)size, (size_t)count, 1};
    bool entered = driver_enter(driver);
    return driver_finish(driver, entered, queue_fill(stream, &fill), "fill a buffer");
}

static CUresult queue_kernel(struct backend_stream *stream, CUfunction function,
                             const int64_t *groups, const struct plan *plan, void **parameters)
{
    const int *size = plan->group_size;
    /* The driver checks the real limits, but would not see the bits that a cast drops. */
    if ((groups[0] | groups[1] | groups[2]) > INT32_MAX)
        return CUDA_ERROR_INVALID_VALUE;
    CUDA_KERNEL_NODE_PARAMS k = {function,
                                 (unsigned)groups[0],
                                 (unsigned)groups[1],
                                 (unsigned)groups[2],
                                 (unsigned)size[0],
                                 (unsigned)size[1],
                                 (unsigned)size[2],
                                 (unsigned)plan->local_block_bytes,
                                 parameters};
    if (stream->graph)
        return ADD_NODE(stream, Kernel, &k);
    return stream->device->driver.cuLaunchKernel(
        function, k.gridDimX, k.gridDimY, k.gridDimZ, k.blockDimX, k.blockDimY, k.blockDimZ,
        k.sharedMemBytes, stream->handle, parameters, NULL);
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
    bool entered = driver_enter(&stream->device->driver);
    CUresult result = queue_kernel(stream, program->function, groups, plan, parameters);
    /* A launch allocates when its kernel needs more private memory than any before. */
    if (result == CUDA_ERROR_OUT_OF_MEMORY && pool_trim(stream->device->pool))
        result = queue_kernel(stream, program->function, groups, plan, parameters);
    return driver_finish(&stream->device->driver, entered, result, "launch a kernel");
}

static struct handles cuda_list_handles(enum holder holder, void *object)
{
    const struct backend_device *device = object;
    const struct backend_stream *stream = object;
    const struct backend_event *event = object;
    const struct backend_program *program = object;
    const struct address *address = object;
    switch (holder) {
    case HOLDER_DEVICE:
        return (struct handles){
            {HANDLE(CUdevice, device->driver.device), HANDLE(CUcontext, device->driver.context)}};
    case HOLDER_STREAM:
        return (struct handles){
            {HANDLE(CUstream, stream->handle), HANDLE(cudaStream_t, stream->handle)}};
    case HOLDER_SEQUENCE:
        return (struct handles){{HANDLE(CUgraph, stream->graph), HANDLE(cudaGraph_t, stream->graph),
                                 HANDLE(CUgraphExec, stream->runnable),
                                 HANDLE(cudaGraphExec_t, stream->runnable)}};
    case HOLDER_EVENT:
        return (struct handles){
            {HANDLE(CUevent, event->handle), HANDLE(cudaEvent_t, event->handle)}};
    case HOLDER_MEMORY:
        return (struct handles){
            {HANDLE(void *, pointer_to(*address)), HANDLE(CUdeviceptr, pointer_to(*address))}};
    default:
        return (struct handles){
            {HANDLE(CUfunction, program->function), HANDLE(CUmodule, program->module)}};
    }
}

const struct backend cuda_backend = {
    .default_target = cuda_target,
    .count_devices = cuda_count_devices,
    .open = cuda_open,
    .close = cuda_close,
    .stream_new = cuda_stream_new,
    .stream_wrap = cuda_stream_wrap,
    .stream_free = cuda_stream_free,
    .wait = cuda_wait,
    .mark = cuda_mark,
    .event_free = cuda_event_free,
    .follow = cuda_follow,
    .event_wait = cuda_event_wait,
    .elapsed = cuda_elapsed,
    .sequence_new = cuda_sequence_new,
    .sequence_end = cuda_sequence_end,
    .replay = cuda_replay,
    .allocate = cuda_allocate,
    .release = cuda_release,
    .wrap = cuda_wrap,
    .locate = cuda_locate,
    .wait_for_others = cuda_wait_for_others,
    .write = cuda_write,
    .read = cuda_read,
    .copy = cuda_copy,
    .fill = cuda_fill,
    .pinned_new = cuda_pinned_new,
    .pinned_free = cuda_pinned_free,
    .upload = cuda_upload,
    .download = cuda_download,
    .identify_build = cuda_identify_build,
    .build = cuda_build,
    .load = cuda_load,
    .unload = cuda_unload,
    .launch = cuda_launch,
    .list_handles = cuda_list_handles,
    .dlpack_device = DLPACK_CUDA,
};
