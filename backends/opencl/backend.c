/* An OpenCL device as a backend. A stream is an in-order queue and a pool, whose blocks are memory
 * objects. OpenCL has no addresses, so a buffer is such an object and an offset into it. */
#include "backends/opencl/program.h"
#include "backends/opencl/queue.h"
#include "runtime/pool.h"
#include "runtime/process.h"

#include <stdlib.h>

enum {
    /* NVIDIA's driver hangs on a fill of 2 GiB, so no transfer is made that large. */
    PIECE_BYTES = 1 << 30
};

struct backend_stream {
    struct backend_device *device;
    const struct opencl *cl;
    struct queue queue;
    cl_command_queue side_queue; /* for allocating, which must not wait for the stream's work */
    struct pool *pool;
};

static weft_status opencl_count_devices(int *count)
{
    struct opencl cl;
    if (opencl_start(&cl))
        return error_status();
    *count = cl.device_count;
    return WEFT_OK;
}

/* Drivers find the memory for an object only at its first use, so this uses it. */
static cl_int make_resident(const struct backend_stream *stream, cl_mem object)
{
    const struct opencl *cl = stream->cl;
    const cl_uint word = 0;
    cl_int result = cl->clEnqueueWriteBuffer(stream->side_queue, object, CL_TRUE, 0, sizeof word,
                                             &word, 0, NULL, NULL);
    cl_int finished = cl->clFinish(stream->side_queue);
    return result ? result : finished;
}

static cl_int create_object(const struct backend_stream *stream, int64_t bytes, cl_mem *out)
{
    cl_int result;
    *out = stream->cl->clCreateBuffer(stream->device->context, CL_MEM_READ_WRITE, (size_t)bytes,
                                      NULL, &result);
    if (result)
        return result;
    result = make_resident(stream, *out);
    if (result)
        stream->cl->clReleaseMemObject(*out);
    return result;
}

static bool is_out_of_memory(cl_int result)
{
    return result == CL_MEM_OBJECT_ALLOCATION_FAILURE || result == CL_OUT_OF_RESOURCES ||
           result == CL_OUT_OF_HOST_MEMORY;
}

static weft_status obtain_block(void *context, int64_t bytes, union pool_block *out)
{
    struct backend_stream *stream = context;
    cl_mem object;
    cl_int result = create_object(stream, bytes, &object);
    /* Queued work may be all that keeps a freed object. */
    if (is_out_of_memory(result)) {
        result = queue_finish(&stream->queue);
        if (result)
            return opencl_check(result, "finish the queued work");
        result = create_object(stream, bytes, &object);
    }
    if (result)
        return is_out_of_memory(result) ? WEFT_ERROR_MEMORY
                                        : opencl_check(result, "allocate memory");
    out->pointer = object;
    return WEFT_OK;
}

/* The driver keeps the object until the commands that use it have ended. */
static void give_back_block(void *context, union pool_block block)
{
    const struct backend_stream *stream = context;
    stream->device->releases++;
    stream->cl->clReleaseMemObject(block.pointer);
}

static void opencl_stream_free(struct backend_stream *stream)
{
    queue_finish(&stream->queue);
    if (stream->pool)
        pool_free(stream->pool);
    if (stream->side_queue)
        stream->cl->clReleaseCommandQueue(stream->side_queue);
    queue_close(&stream->queue);
    free(stream);
}

static weft_status add_pool(struct backend_stream *stream)
{
    const struct backend_device *device = stream->device;
    cl_int result;
    stream->side_queue = stream->cl->clCreateCommandQueue(device->context, device->id, 0, &result);
    if (result)
        return opencl_check(result, "make a queue");
    stream->pool = pool_new((struct pool_supplier){obtain_block, give_back_block, stream,
                                                   device->memory_bytes, device->max_buffer_bytes});
    return stream->pool ? WEFT_OK : WEFT_ERROR_MEMORY;
}

static weft_status opencl_stream_new(struct backend_device *device, struct backend_stream **out)
{
    struct backend_stream *stream = host_allocate(sizeof *stream);
    if (!stream || queue_open(device, &stream->queue)) {
        free(stream);
        return error_status();
    }
    stream->device = device;
    stream->cl = &device->cl;
    weft_status status = add_pool(stream);
    if (status)
        opencl_stream_free(stream);
    else
        *out = stream;
    return status;
}

static weft_status opencl_wait(struct backend_stream *stream)
{
    return opencl_check(queue_finish(&stream->queue), "finish the queued work");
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

static weft_status opencl_write(struct backend_stream *stream, struct address to, const void *from,
                                int64_t bytes)
{
    cl_int result = CL_SUCCESS;
    for (int64_t done = 0; done < bytes && !result; done += PIECE_BYTES)
        result = stream->cl->clEnqueueWriteBuffer(stream->queue.handle, object_of(to), CL_TRUE,
                                                  offset_of(to, done), piece_of(bytes, done),
                                                  (const char *)from + done, 0, NULL, NULL);
    return opencl_check(result, "copy to the device");
}

static weft_status opencl_read(struct backend_stream *stream, void *to, struct address from,
                               int64_t bytes)
{
    cl_int result = CL_SUCCESS;
    for (int64_t done = 0; done < bytes && !result; done += PIECE_BYTES)
        result = stream->cl->clEnqueueReadBuffer(stream->queue.handle, object_of(from), CL_TRUE,
                                                 offset_of(from, done), piece_of(bytes, done),
                                                 (char *)to + done, 0, NULL, NULL);
    return opencl_check(result, "copy from the device");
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

static weft_status opencl_fill(struct backend_stream *stream, struct address to, uint32_t pattern,
                               int size, int64_t count)
{
    int64_t bytes = count * size;
    /* Drivers store one pattern at a time, so a wider one is quicker. */
    for (; size < 4 && (to.offset | bytes) % (2L * size) == 0; size *= 2)
        pattern = (pattern & ((1U << 8 * size) - 1)) | pattern << 8 * size;
    cl_int result = CL_SUCCESS;
    for (int64_t done = 0; done < bytes && !result; done += PIECE_BYTES)
        result = stream->cl->clEnqueueFillBuffer(stream->queue.handle, object_of(to), &pattern,
                                                 (size_t)size, offset_of(to, done),
                                                 piece_of(bytes, done), 0, NULL, NULL);
    return queued(stream, result, "fill a buffer");
}

static void opencl_release(struct backend_stream *stream, struct backend_memory *memory)
{
    pool_release(stream->pool, memory);
}

static weft_status opencl_allocate(struct backend_stream *stream, int64_t bytes, bool zeroed,
                                   struct backend_memory **out)
{
    struct backend_memory *memory;
    if (pool_allocate(stream->pool, bytes, &memory))
        return error_status();
    weft_status status =
        zeroed ? opencl_fill(stream, (struct address){memory}, 0, 4, (bytes + 3) / 4) : WEFT_OK;
    if (status)
        opencl_release(stream, memory);
    else
        *out = memory;
    return status;
}

static weft_status opencl_launch(struct backend_stream *stream, struct backend_program *program,
                                 const struct plan *plan, const struct address *buffers,
                                 const struct dispatch *dispatch)
{
    cl_command_queue queue = stream->queue.handle;
    cl_int result = opencl_enqueue(queue, program, plan, buffers, dispatch);
    /* A launch allocates when its kernel needs more private memory than any before. */
    if (is_out_of_memory(result) && pool_trim(stream->pool) && !queue_finish(&stream->queue))
        result = opencl_enqueue(queue, program, plan, buffers, dispatch);
    if (result && opencl_explain_refusal(program, plan, result))
        return error_status();
    return queued(stream, result, "launch a kernel");
}

const struct backend opencl_backend = {
    .default_target = opencl_default_target,
    .count_devices = opencl_count_devices,
    .open = opencl_open,
    .close = opencl_close,
    .stream_new = opencl_stream_new,
    .stream_free = opencl_stream_free,
    .wait = opencl_wait,
    .allocate = opencl_allocate,
    .release = opencl_release,
    .write = opencl_write,
    .read = opencl_read,
    .copy = opencl_copy,
    .fill = opencl_fill,
    .identify_build = opencl_identify_build,
    .build = opencl_build,
    .load = opencl_load,
    .unload = opencl_unload,
    .launch = opencl_launch,
};
