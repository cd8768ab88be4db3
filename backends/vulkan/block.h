/* A Vulkan buffer with memory of its own. */
#ifndef WEFT_BACKENDS_VULKAN_BLOCK_H
#define WEFT_BACKENDS_VULKAN_BLOCK_H

#include "backends/vulkan/device.h"

enum {
    BLOCK_ALIGNMENT = 256
};

enum block_use {
    BLOCK_STORAGE,  /* the user's buffers */
    BLOCK_STAGING,  /* on its way between the host and those */
    BLOCK_ARGUMENTS /* written by the host, and read by kernels */
};

struct block {
    VkBuffer buffer;
    VkDeviceMemory memory;
    VkDeviceAddress address;
    char *host; /* coherent; NULL for storage, unless the device maps its buffers */
};

/* Fills in the device's maps_buffers, memory_bytes and max_buffer_bytes. */
VkResult vulkan_measure_memory(struct backend_device *device);

/* A block that could not be made is left as zeros, and freeing that does nothing. */
VkResult vulkan_block_make(const struct backend_device *device, enum block_use use, int64_t bytes,
                           struct block *out);
void vulkan_block_free(const struct backend_device *device, struct block *block);

#endif
