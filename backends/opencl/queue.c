/* The first command after a wait is flushed at once. Those that follow share a flush, which a
 * thread makes a moment later, so a launch among many pays for none. */
#include "backends/opencl/queue.h"

#include "runtime/process.h"

#include <stdatomic.h>
#include <time.h>

enum {
    FLUSH_DELAY_NANOSECONDS = 100 * 1000
};

static void *flush_when_asked(void *context)
{
    struct queue *queue = context;
    for (;;) {
        sem_wait(&queue->alarm);
        if (queue->is_closing)
            return NULL;
        nanosleep(&(struct timespec){.tv_nsec = FLUSH_DELAY_NANOSECONDS}, NULL);
        queue->needs_flush = false;
        queue->cl->clFlush(queue->handle);
    }
}

weft_status queue_open(const struct backend_device *device, cl_command_queue handle,
                       struct queue *out)
{
    const struct opencl *cl = &device->cl;
    *out = (struct queue){cl, handle};
    out->flushes_each = device->is_simulator; /* it cannot take calls from two threads */
    sem_init(&out->alarm, 0, 0);
    if (!thread_start(&out->flusher, 0, flush_when_asked, out, "for the OpenCL device"))
        return WEFT_OK;
    sem_destroy(&out->alarm);
    cl->clReleaseCommandQueue(out->handle);
    return error_status();
}

cl_int queue_replace(struct queue *queue, cl_command_queue handle)
{
    const struct opencl *cl = queue->cl;
    cl_event end;
    cl_int result = cl->clEnqueueMarkerWithWaitList(queue->handle, 0, NULL, &end);
    if (result)
        return result;
    result = cl->clFlush(queue->handle);
    if (!result)
        result = cl->clEnqueueBarrierWithWaitList(handle, 1, &end, NULL);
    cl->clReleaseEvent(end);
    if (!result)
        queue->former = atomic_exchange(&queue->handle, handle);
    return result;
}

void queue_close(struct queue *queue)
{
    queue->is_closing = true;
    sem_post(&queue->alarm);
    pthread_join(queue->flusher, NULL);
    sem_destroy(&queue->alarm);
    queue->cl->clReleaseCommandQueue(queue->handle);
    if (queue->former)
        queue->cl->clReleaseCommandQueue(queue->former);
}

/* A flush that fails leaves its commands for the next wait, which reports the cause. */
void queue_flush_soon(struct queue *queue)
{
    if (!queue->is_busy || queue->flushes_each)
        queue->cl->clFlush(queue->handle);
    else if (!atomic_exchange(&queue->needs_flush, true))
        sem_post(&queue->alarm);
    queue->is_busy = true;
}

cl_int queue_finish(struct queue *queue)
{
    queue->is_busy = false;
    return queue->cl->clFinish(queue->handle);
}
