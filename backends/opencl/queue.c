/* The first command after a wait is flushed at once. Those that follow share a flush, which a
 * thread makes a moment later, so a launch among many pays for none. */
#include "backends/opencl/queue.h"

#include "runtime/process.h"

#include <stdatomic.h>
#include <time.h>

enum {
    FLUSH_DELAY_NANOSECONDS = 100 * 1000,
    STRETCH_COMMANDS = 1024
};

static cl_int note_and_unlock(struct queue *queue, cl_int result)
{
    if (!queue->failure)
        queue->failure = result;
    result = queue->failure;
    pthread_mutex_unlock(&queue->lock);
    return result;
}

cl_int queue_note(struct queue *queue, cl_int result)
{
    pthread_mutex_lock(&queue->lock);
    return note_and_unlock(queue, result);
}

cl_int queue_flush(struct queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    return note_and_unlock(queue, queue->cl->clFlush(queue->handle));
}

static void *flush_when_asked(void *context)
{
    struct queue *queue = context;
    for (;;) {
        sem_wait(&queue->alarm);
        if (queue->is_closing)
            return NULL;
        nanosleep(&(struct timespec){.tv_nsec = FLUSH_DELAY_NANOSECONDS}, NULL);
        queue->needs_flush = false;
        queue_flush(queue);
    }
}

weft_status queue_open(const struct backend_device *device, cl_command_queue handle,
                       struct queue *out)
{
    const struct opencl *cl = &device->cl;
    *out = (struct queue){cl, handle, .lock = PTHREAD_MUTEX_INITIALIZER};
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
    result = queue_flush(queue);
    if (!result)
        result = cl->clEnqueueBarrierWithWaitList(handle, 1, &end, NULL);
    cl->clReleaseEvent(end);
    if (!result)
        queue->former = atomic_exchange(&queue->handle, handle);
    return result;
}

static void start_stretch(struct queue *queue, cl_event milestone)
{
    if (queue->milestone)
        queue->cl->clReleaseEvent(queue->milestone);
    queue->milestone = milestone;
    queue->stretch_length = 0;
}

/* A driver may take any number of commands, with memory for each. So the host stays within two
 * stretches of the device. */
static void end_stretch(struct queue *queue)
{
    cl_event end = NULL;
    queue->cl->clEnqueueMarkerWithWaitList(queue->handle, 0, NULL, &end);
    if (!queue_flush(queue) && queue->milestone)
        queue_note(queue, queue->cl->clWaitForEvents(1, &queue->milestone));
    start_stretch(queue, end);
}

void queue_close(struct queue *queue)
{
    queue->is_closing = true;
    sem_post(&queue->alarm);
    pthread_join(queue->flusher, NULL);
    sem_destroy(&queue->alarm);
    pthread_mutex_destroy(&queue->lock);
    queue->cl->clReleaseCommandQueue(queue->handle);
    if (queue->former)
        queue->cl->clReleaseCommandQueue(queue->former);
}

/* If a flush fails, the next wait reports it. */
void queue_flush_soon(struct queue *queue)
{
    if (++queue->stretch_length == STRETCH_COMMANDS)
        end_stretch(queue);
    else if (!queue->is_busy || queue->flushes_each)
        queue_flush(queue);
    else if (!atomic_exchange(&queue->needs_flush, true))
        sem_post(&queue->alarm);
    queue->is_busy = true;
}

cl_int queue_finish(struct queue *queue)
{
    queue->is_busy = false;
    start_stretch(queue, NULL);
    return queue_note(queue, queue->cl->clFinish(queue->handle));
}
