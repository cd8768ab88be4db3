#include "backends/cuda/stream.h"

#include "runtime/process.h"

#include <stdatomic.h>
#include <stdlib.h>

static weft_status keep(struct backend_stream stream, struct backend_stream **out)
{
    *out = host_allocate(sizeof **out);
    if (!*out)
        return WEFT_ERROR_MEMORY;
    **out = stream;
    return WEFT_OK;
}

static weft_status finish_making(struct backend_stream *stream, bool entered, CUresult result,
                                 const char *action)
{
    weft_status status = driver_finish(&stream->device->driver, entered, result, action);
    if (status)
        free(stream);
    return status;
}

/* The first stays in order with CUDA's default stream, so that a program that knows nothing of
 * streams can mix Weft's calls with cudaMemcpy() and libraries. */
weft_status cuda_stream_new(struct backend_device *device, struct backend_stream **out)
{
    if (keep((struct backend_stream){device, .is_own = true}, out))
        return error_status();
    bool is_first = !atomic_exchange(&device->has_stream, true);
    bool entered = driver_enter(&device->driver);
    CUresult result = device->driver.cuStreamCreate(
        &(*out)->handle, is_first ? CU_STREAM_DEFAULT : CU_STREAM_NON_BLOCKING);
    return finish_making(*out, entered, result, "make a stream");
}

weft_status cuda_stream_wrap(struct backend_device *device, void *queue,
                             struct backend_stream **out)
{
    const struct driver *driver = &device->driver;
    if (queue == CU_STREAM_PER_THREAD)
        return error_set(WEFT_ERROR_ARGUMENT,
                         "cudaStreamPerThread names another stream on each thread, so it cannot be "
                         "wrapped; make one with cudaStreamCreate");
    CUcontext context = NULL;
    bool entered = driver_enter(driver);
    if (driver_finish(driver, entered, driver->cuStreamGetCtx(queue, &context),
                      "describe the stream given"))
        return error_status();
    if (context != driver->context)
        return error_set(WEFT_ERROR_ARGUMENT,
                         "the stream given is not of cuda:%d's primary context; open the device "
                         "that it was made on",
                         driver->device);
    return keep((struct backend_stream){device, queue}, out);
}

void cuda_stream_free(struct backend_stream *stream)
{
    const struct driver *driver = &stream->device->driver;
    bool entered = driver_enter(driver);
    if (stream->is_own)
        driver->cuStreamDestroy(stream->handle);
    if (stream->runnable)
        driver->cuGraphExecDestroy(stream->runnable);
    if (stream->graph)
        driver->cuGraphDestroy(stream->graph);
    driver_leave(driver, entered);
    free(stream);
}

weft_status cuda_wait(struct backend_stream *stream)
{
    const struct driver *driver = &stream->device->driver;
    bool entered = driver_enter(driver);
    return driver_finish(driver, entered, driver->cuStreamSynchronize(stream->handle),
                         "finish the queued work");
}

weft_status cuda_mark(struct backend_stream *stream, bool is_timed, struct backend_event **out)
{
    struct backend_event *event = host_allocate(sizeof *event);
    if (!event)
        return WEFT_ERROR_MEMORY;
    const struct driver *driver = event->driver = &stream->device->driver;
    bool entered = driver_enter(driver);
    CUresult result = driver->cuEventCreate(&event->handle,
                                            is_timed ? CU_EVENT_DEFAULT : CU_EVENT_DISABLE_TIMING);
    if (!result)
        result = driver->cuEventRecord(event->handle, stream->handle);
    if (result)
        cuda_event_free(event);
    else
        *out = event;
    return driver_finish(driver, entered, result, "make an event");
}

void cuda_event_free(struct backend_event *event)
{
    bool entered = driver_enter(event->driver);
    if (event->handle)
        event->driver->cuEventDestroy(event->handle);
    driver_leave(event->driver, entered);
    free(event);
}

weft_status cuda_follow(struct backend_stream *stream, struct backend_event *event)
{
    const struct driver *driver = event->driver;
    bool entered = driver_enter(driver);
    return driver_finish(driver, entered,
                         driver->cuStreamWaitEvent(stream->handle, event->handle, 0),
                         "put two streams in order");
}

weft_status cuda_event_wait(struct backend_event *event)
{
    const struct driver *driver = event->driver;
    bool entered = driver_enter(driver);
    return driver_finish(driver, entered, driver->cuEventSynchronize(event->handle),
                         "wait for an event");
}

weft_status cuda_elapsed(struct backend_event *start, struct backend_event *stop, double *seconds)
{
    const struct driver *driver = start->driver;
    float milliseconds = 0;
    bool entered = driver_enter(driver);
    CUresult result = driver->cuEventElapsedTime(&milliseconds, start->handle, stop->handle);
    *seconds = milliseconds / 1e3;
    return driver_finish(driver, entered, result, "time two events");
}

/* Nodes are added one by one. Capturing a stream would make the program's other threads fail if
 * they waited for the device meanwhile. */
weft_status cuda_sequence_new(struct backend_device *device, int64_t count, int64_t argument_bytes,
                              struct backend_stream **out)
{
    (void)count, (void)argument_bytes;
    if (keep((struct backend_stream){device}, out))
        return error_status();
    bool entered = driver_enter(&device->driver);
    return finish_making(*out, entered, device->driver.cuGraphCreate(&(*out)->graph, 0),
                         "make a graph");
}

weft_status cuda_sequence_end(struct backend_stream *sequence)
{
    const struct driver *driver = &sequence->device->driver;
    bool entered = driver_enter(driver);
    CUresult result = driver->cuGraphInstantiateWithFlags(&sequence->runnable, sequence->graph, 0);
    return driver_finish(driver, entered, result, "make a graph");
}

weft_status cuda_replay(struct backend_stream *stream, struct backend_stream *sequence)
{
    const struct driver *driver = &stream->device->driver;
    bool entered = driver_enter(driver);
    return driver_finish(driver, entered, driver->cuGraphLaunch(sequence->runnable, stream->handle),
                         "replay a recording");
}
