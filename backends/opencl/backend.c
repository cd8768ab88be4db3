/* OpenCL's commands, and the backend's table. */
#include "backends/opencl/memory.h"
#include "backends/opencl/program.h"
#include "backends/opencl/stream.h"

enum {
    /* NVIDIA's driver hangs on a fill of 2 GiB, so no transfer is made that large. */
    PIECE_BYTES = 1 << 30,
    WINDOW_ALIGNMENT = 1 << 20 /* more than any driver asks of a sub-buffer */
};

static weft_status opencl_count_devices(int *count)
{
    struct opencl cl;
    if (opencl_start(&cl))
        return error_status();
    *count = cl.device_count;
    return WEFT_OK;
}

static weft_status queued(struct backend_stream *stream, cl_int result, const char *action)
{
    queue_flush_soon(&stream->queue);
    return opencl_check(result, action);
}

static cl_mem object_of(struct address address)
{
    return address.memory->block.pointer;
}

static size_t offset_of(struct address address, int64_t done)
{
    return (size_t)(address.memory->offset + address.offset + done);
}

static size_t piece_of(int64_t bytes, int64_t done)
{
    return (size_t)(bytes - done < PIECE_BYTES ? bytes - done : PIECE_BYTES);
}

static cl_int send(struct backend_stream *stream, struct address to, const char *from,
                   int64_t bytes, cl_bool waits)
{
    cl_int result = CL_SUCCESS;
    for (int64_t done = 0; done < bytes && !result; done += PIECE_BYTES)
        result = stream->cl->clEnqueueWriteBuffer(stream->queue.handle, object_of(to), waits,
                                                  offset_of(to, done), piece_of(bytes, done),
                                                  from + done, 0, NULL, NULL);
    return result;
}

static cl_int fetch(struct backend_stream *stream, char *to, struct address from, int64_t bytes,
                    cl_bool waits)
{
    cl_int result = CL_SUCCESS;
    for (int64_t done = 0; done < bytes && !result; done += PIECE_BYTES)
        result = stream->cl->clEnqueueReadBuffer(stream->queue.handle, object_of(from), waits,
                                                 offset_of(from, done), piece_of(bytes, done),
                                                 to + done, 0, NULL, NULL);
    return result;
}

/* A call that blocks may be the one that learns of an earlier command's failure. */
static weft_status awaited(struct backend_stream *stream, cl_int result, const char *action)
{
    return opencl_check(queue_note(&stream->queue, result), action);
}

static weft_status opencl_write(struct backend_stream *stream, struct address to, const void *from,
                                int64_t bytes)
{
    return awaited(stream, send(stream, to, from, bytes, CL_TRUE), "copy to the device");
}

static weft_status opencl_read(struct backend_stream *stream, void *to, struct address from,
                               int64_t bytes)
{
    return awaited(stream, fetch(stream, to, from, bytes, CL_TRUE), "copy from the device");
}

static weft_status opencl_upload(struct backend_stream *stream, struct address to,
                                 struct pinned from, int64_t offset, int64_t bytes)
{
    return queued(stream, send(stream, to, from.bytes + offset, bytes, CL_FALSE),
                  "copy to the device");
}

static weft_status opencl_download(struct backend_stream *stream, struct pinned to, int64_t offset,
                                   struct address from, int64_t bytes)
{
    return queued(stream, fetch(stream, to.bytes + offset, from, bytes, CL_FALSE),
                  "copy from the device");
}

static weft_status opencl_copy(struct backend_stream *stream, struct address to,
                               struct address from, int64_t bytes)
{
    cl_int result = CL_SUCCESS;
    for (int64_t done = 0; done < bytes && !result; done += PIECE_BYTES)
        result = stream->cl->clEnqueueCopyBuffer(
            stream->queue.handle, object_of(from), object_of(to), offset_of(from, done),
            offset_of(to, done), piece_of(bytes, done), 0, NULL, NULL);
    return queued(stream, result, "copy a buffer");
}

/* NVIDIA's fill (driver 580) loses the device at offsets of some GiB, so far pieces are filled
 * through a sub-buffer. */
static cl_int fill_piece(struct backend_stream *stream, cl_mem object, size_t offset, size_t bytes,
                         uint32_t pattern, int size)
{
    const struct opencl *cl = stream->cl;
    cl_buffer_region window = {offset / WINDOW_ALIGNMENT * WINDOW_ALIGNMENT};
    window.size = offset - window.origin + bytes;
    cl_int result = CL_SUCCESS;
    bool is_far = offset + bytes > INT32_MAX;
    if (is_far) {
        object = cl->clCreateSubBuffer(object, 0, CL_BUFFER_CREATE_TYPE_REGION, &window, &result);
        offset -= window.origin;
    }
    if (result)
        return result;
    result = cl->clEnqueueFillBuffer(stream->queue.handle, object, &pattern, (size_t)size, offset,
                                     bytes, 0, NULL, NULL);
    if (is_far)
        cl->clReleaseMemObject(object);
    return result;
}

static weft_status opencl_fill(struct backend_stream *stream, struct address to, uint32_t pattern,
                               int size, int64_t count)
{
    int64_t bytes = count * size;
    /* Drivers store one pattern at a time, so a wider one is quicker. */
    for (; size < 4 && ((int64_t)offset_of(to, 0) | bytes) % (2L * size) == 0; size *= 2)
        pattern = (pattern & ((1U << 8 * size) - 1)) | pattern << 8 * size;
    cl_int result = CL_SUCCESS;
    for (int64_t done = 0; done < bytes && !result; done += PIECE_BYTES)
        result = fill_piece(stream, object_of(to), offset_of(to, done), piece_of(bytes, done),
                            pattern, size);
    return queued(stream, result, "fill a buffer");
}

static weft_status opencl_launch(struct backend_stream *stream, struct backend_program *program,
                                 const struct plan *plan, const struct address *buffers,
                                 const struct dispatch *dispatch)
{
    cl_command_queue queue = stream->queue.handle;
    cl_int result = opencl_enqueue(queue, program, plan, buffers, dispatch);
    /* A launch allocates when its kernel needs more private memory than any before. */
    if (is_out_of_memory(result) && pool_trim(stream->device->pool) &&
        !queue_finish(&stream->queue))
        result = opencl_enqueue(queue, program, plan, buffers, dispatch);
    if (result && opencl_explain_refusal(program, plan, result))
        return error_status();
    return queued(stream, result, "launch a kernel");
}

static struct handles opencl_list_handles(enum holder holder, void *object)
{
    const struct backend_device *device = object;
    struct backend_stream *stream = object;
    const struct address *at = object;
    switch (holder) {
    case HOLDER_DEVICE:
        return (struct handles){{HANDLE(cl_device_id, device->id),
                                 HANDLE(cl_context, device->context),
                                 HANDLE(cl_platform_id, opencl_platform(device))}};
    case HOLDER_STREAM:
        opencl_make_final(stream);
        stream->is_final = true; /* even if it cannot be timed, since the handle must last */
        return (struct handles){{HANDLE(cl_command_queue, stream->queue.handle)}};
    case HOLDER_EVENT:
        return (struct handles){{HANDLE(cl_event, ((struct backend_event *)object)->handle)}};
    case HOLDER_MEMORY:
        return (struct handles){{HANDLE(cl_mem, at->memory ? object_of(*at) : NULL, true,
                                        at->memory ? (int64_t)offset_of(*at, 0) : 0)}};
    default:
        return opencl_program_handles(object);
    }
}

const struct backend opencl_backend = {
    .default_target = opencl_default_target,
    .count_devices = opencl_count_devices,
    .open = opencl_open,
    .adopt = opencl_adopt,
    .close = opencl_close,
    .stream_new = opencl_stream_new,
    .stream_wrap = opencl_stream_wrap,
    .stream_free = opencl_stream_free,
    .wait = opencl_wait,
    .mark = opencl_mark,
    .event_free = opencl_event_free,
    .follow = opencl_follow,
    .event_wait = opencl_event_wait,
    .elapsed = opencl_elapsed,
    .allocate = opencl_allocate,
    .release = opencl_release,
    .wrap = opencl_wrap,
    .locate = opencl_locate,
    .write = opencl_write,
    .read = opencl_read,
    .copy = opencl_copy,
    .fill = opencl_fill,
    .pinned_new = opencl_pinned_new,
    .pinned_free = opencl_pinned_free,
    .upload = opencl_upload,
    .download = opencl_download,
    .identify_build = opencl_identify_build,
    .build = opencl_build,
    .load = opencl_load,
    .unload = opencl_unload,
    .launch = opencl_launch,
    .list_handles = opencl_list_handles,
    .dlpack_device = DLPACK_OPENCL,
};
