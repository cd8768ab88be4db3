/* A command queue that the device never leaves waiting. A driver may hold commands back until they
 * are flushed, and a flush can cost as much as a launch. */
#ifndef WEFT_BACKENDS_OPENCL_QUEUE_H
#define WEFT_BACKENDS_OPENCL_QUEUE_H

#include "backends/opencl/device.h"

#include <pthread.h>
#include <semaphore.h>

struct queue {
    const struct opencl *cl;
    cl_command_queue _Atomic handle;
    cl_command_queue former; /* that the flusher may still be looking at */
    bool flushes_each;
    bool is_busy;       /* something was queued since the last wait */
    int stretch_length; /* in commands */
    cl_event milestone; /* the end of the stretch before */
    _Atomic bool needs_flush, is_closing;
    sem_t alarm;
    pthread_t flusher;
    pthread_mutex_t lock; /* held from a flush until its result is noted */
    cl_int failure;       /* under that; the first, which is for good */
};

/* Takes over a count on `handle`, even if it fails. `out` must not move afterwards. */
weft_status queue_open(const struct backend_device *device, cl_command_queue handle,
                       struct queue *out);
/* Once at most: later commands go to `handle`, and still come after the earlier ones. */
cl_int queue_replace(struct queue *queue, cl_command_queue handle);
void queue_close(struct queue *queue);

/* Call after queueing a command. It waits if the device is far behind. */
void queue_flush_soon(struct queue *queue);
/* These three give the queue's failure, if it has had one: a driver need tell only one call that a
 * command was cut short. The first takes the result of a call that waited. */
cl_int queue_note(struct queue *queue, cl_int result);
cl_int queue_flush(struct queue *queue);
cl_int queue_finish(struct queue *queue);

#endif
