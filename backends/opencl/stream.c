/* A queue that can be timed does more for every command. So a device's first stream starts with one
 * that cannot, and changes over if it is ever timed or its handle is taken. */
#include "backends/opencl/stream.h"

#include "runtime/process.h"

#include <stdatomic.h>
#include <stdlib.h>

static cl_command_queue new_queue(const struct backend_device *device, bool is_timed,
                                  cl_int *result)
{
    return device->cl.clCreateCommandQueue(device->context, device->id,
                                           is_timed ? CL_QUEUE_PROFILING_ENABLE : 0, result);
}

static weft_status start(struct backend_device *device, cl_command_queue handle, bool is_final,
                         struct backend_stream **out)
{
    struct backend_stream *stream = host_allocate(sizeof *stream);
    if (!stream) {
        device->cl.clReleaseCommandQueue(handle);
        return WEFT_ERROR_MEMORY;
    }
    *stream = (struct backend_stream){device, &device->cl, .is_final = is_final};
    weft_status status = queue_open(device, handle, &stream->queue);
    if (status)
        free(stream);
    else
        *out = stream;
    return status;
}

weft_status opencl_stream_new(struct backend_device *device, struct backend_stream **out)
{
    bool is_later = atomic_exchange(&device->has_stream, true);
    cl_int result;
    cl_command_queue handle = new_queue(device, is_later, &result);
    return result ? opencl_check(result, "make a queue") : start(device, handle, is_later, out);
}

static uint64_t property(const struct opencl *cl, cl_command_queue queue,
                         cl_command_queue_info name)
{
    uint64_t value = 0;
    return cl->clGetCommandQueueInfo(queue, name, sizeof value, &value, NULL) ? 0 : value;
}

weft_status opencl_stream_wrap(struct backend_device *device, void *queue,
                               struct backend_stream **out)
{
    const struct opencl *cl = &device->cl;
    if (!queue || property(cl, queue, CL_QUEUE_CONTEXT) != (uintptr_t)device->context ||
        property(cl, queue, CL_QUEUE_DEVICE) != (uintptr_t)device->id)
        return error_set(
            WEFT_ERROR_ARGUMENT,
            "the queue given is not of this device and its context; open the device in "
            "the queue's context, with weft_device_wrap");
    if (property(cl, queue, CL_QUEUE_PROPERTIES) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        return error_set(WEFT_ERROR_ARGUMENT,
                         "the queue given runs its commands out of order; make "
                         "it without CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE");
    cl->clRetainCommandQueue(queue);
    return start(device, queue, true, out);
}

void opencl_stream_free(struct backend_stream *stream)
{
    queue_finish(&stream->queue);
    queue_close(&stream->queue);
    free(stream);
}

weft_status opencl_wait(struct backend_stream *stream)
{
    return opencl_check(queue_finish(&stream->queue), "finish the queued work");
}

cl_int opencl_make_final(struct backend_stream *stream)
{
    if (stream->is_final)
        return CL_SUCCESS;
    cl_int result;
    cl_command_queue timed = new_queue(stream->device, true, &result);
    if (!result && (result = queue_replace(&stream->queue, timed)))
        stream->cl->clReleaseCommandQueue(timed);
    stream->is_final = !result;
    return result;
}

/* Another queue may wait only for a command that has been flushed. */
weft_status opencl_mark(struct backend_stream *stream, bool is_timed, struct backend_event **out)
{
    struct backend_event *event = host_allocate(sizeof *event);
    if (!event)
        return WEFT_ERROR_MEMORY;
    const struct opencl *cl = event->cl = stream->cl;
    cl_int result = is_timed ? opencl_make_final(stream) : CL_SUCCESS;
    if (!result)
        result = cl->clEnqueueMarkerWithWaitList(stream->queue.handle, 0, NULL, &event->handle);
    if (!result)
        result = queue_flush(&stream->queue);
    if (result)
        opencl_event_free(event);
    else
        *out = event;
    return opencl_check(result, "make an event");
}

void opencl_event_free(struct backend_event *event)
{
    if (event->handle)
        event->cl->clReleaseEvent(event->handle);
    free(event);
}

weft_status opencl_follow(struct backend_stream *stream, struct backend_event *event)
{
    return opencl_check(
        stream->cl->clEnqueueBarrierWithWaitList(stream->queue.handle, 1, &event->handle, NULL),
        "put two streams in order");
}

weft_status opencl_event_wait(struct backend_event *event)
{
    return opencl_check(event->cl->clWaitForEvents(1, &event->handle), "wait for an event");
}

static cl_int read_time(const struct backend_event *event, cl_ulong *nanoseconds)
{
    return event->cl->clGetEventProfilingInfo(event->handle, CL_PROFILING_COMMAND_END,
                                              sizeof *nanoseconds, nanoseconds, NULL);
}

weft_status opencl_elapsed(struct backend_event *start, struct backend_event *stop, double *seconds)
{
    cl_ulong from = 0, to = 0;
    cl_int result = read_time(start, &from);
    if (!result)
        result = read_time(stop, &to);
    *seconds = (double)(int64_t)(to - from) / 1e9;
    return opencl_check(result, "time two events");
}
