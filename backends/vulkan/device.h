/* An open Vulkan device. */
#ifndef WEFT_BACKENDS_VULKAN_DEVICE_H
#define WEFT_BACKENDS_VULKAN_DEVICE_H

#include "backends/vulkan/compiler.h"
#include "backends/vulkan/survey.h"

#include <pthread.h>

struct backend_device {
    struct vulkan_driver vk;
    struct vulkan_survey survey;
    struct vulkan_target target;
    struct glsl_compiler compiler;
    VkDevice handle;
    VkQueue queues[MAX_QUEUES]; /* streams take them in turn */
    pthread_mutex_t queue_lock;
    struct pool *pool;
    pthread_mutex_t streams_lock; /* taken before any stream's; guards these two */
    struct backend_stream *streams;
    unsigned streams_made;
    VkPipelineLayout layout; /* of every kernel: push constants alone */
    _Atomic bool has_failed; /* in a stream that has ended */
    bool is_gpu;
    bool maps_buffers; /* the host reads and writes them in place */
    int64_t memory_bytes, max_buffer_bytes;
};

/* As in struct backend. */
weft_status vulkan_count_devices(int *count);
weft_status vulkan_open(int index, struct backend_device **out, struct device_info *info);
void vulkan_close(struct backend_device *device);

#endif
