/* A stream's commands, gathered into batches that are numbered from 1 and run in order. */
#ifndef WEFT_BACKENDS_VULKAN_BATCHES_H
#define WEFT_BACKENDS_VULKAN_BATCHES_H

#include "backends/vulkan/device.h"

enum {
    BATCH_SLOTS = 8
};

struct batches {
    struct backend_device *device;
    VkQueue queue;        /* none for a sequence */
    VkSemaphore timeline; /* counts the batches that have ended */
    VkCommandPool pools[BATCH_SLOTS];
    VkCommandBuffer buffers[BATCH_SLOTS];
    pthread_t courier;
    bool has_courier;
    unsigned generation;

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t has_news;
    bool is_closing;
    VkResult failure; /* the first, which is for good: later work would rest on what was lost */
    uint64_t submitted, seen_ended, announced;
    int timestamps[BATCH_SLOTS]; /* that each pool has recorded in its life */
    int command_count;           /* in the open batch, whose number is submitted + 1 */
    VkPipeline bound;            /* in the open batch */
    VkPipelineStageFlags last_stage;
    VkSemaphore leader; /* another stream's, if the open batch waits for one of its batches */
    uint64_t leaders_batch;
};

/* `out` starts as zeros, must not move, and must be ended even if this fails. */
weft_status batches_start(struct batches *out, struct backend_device *device, VkQueue queue);
/* Likewise, but all that is recorded goes into buffers[0], a secondary command buffer. */
weft_status batches_start_sequence(struct batches *out, struct backend_device *device);
/* Waits for all work first. */
void batches_end(struct batches *batches);
/* Waits for all work. */
VkResult batches_drain(struct batches *batches);
/* Waits for a batch that has been submitted. Other threads may go on recording meanwhile. */
VkResult batches_watch(const struct batches *batches, uint64_t number);

/* The rest are called between these two. Leaving sees to it that what was recorded is submitted
 * soon, and reports any failure. `action` completes "Vulkan could not ...". */
void batches_enter(struct batches *batches);
weft_status batches_leave(struct batches *batches, const char *action);

/* Where to record one command of `stage`, which will see all earlier ones. NULL after a failure. */
VkCommandBuffer batches_record(struct batches *batches, VkPipelineStageFlags stage);
/* Resets the query, and has it take the time once all earlier commands have ended. */
void batches_timestamp(struct batches *batches, VkQueryPool queries, uint32_t query);
/* Records a call of a sequence's buffer. */
void batches_call(struct batches *batches, VkCommandBuffer sequence);
/* What is recorded next comes after a batch of another stream, which has been submitted. */
void batches_follow(struct batches *batches, const struct batches *leader, uint64_t number);
void batches_submit(struct batches *batches);
/* Waits for a batch, whose writes the host then sees. False after a failure. */
bool batches_await(struct batches *batches, uint64_t number);

#endif
