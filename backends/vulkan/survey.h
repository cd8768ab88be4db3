/* What a physical device is and can do. */
#ifndef WEFT_BACKENDS_VULKAN_SURVEY_H
#define WEFT_BACKENDS_VULKAN_SURVEY_H

#include "backends/vulkan/driver.h"
#include "backends/vulkan/target.h"

enum {
    MAX_QUEUES = 4
};

struct vulkan_survey {
    VkPhysicalDevice handle;
    const char *lack; /* the first thing that Weft needs and it has not, or NULL */
    VkPhysicalDeviceProperties properties;
    /* The rest is known only of a device with Vulkan 1.2. */
    VkPhysicalDeviceMemoryProperties memory;
    char driver[VK_MAX_DRIVER_NAME_SIZE + VK_MAX_DRIVER_INFO_SIZE];
    uint32_t queue_family, queue_count;
    uint32_t timestamp_bits; /* 0 if its queues cannot be timed */
    uint64_t max_block_bytes;
    int compute_units;
    bool destroying_may_hang; /* see spares.c */
    struct vulkan_abilities abilities;
};

/* The device of this rank, where 0 is the best. */
void vulkan_survey_ranked(const struct vulkan_driver *driver, int rank, struct vulkan_survey *out);

/* Makes a logical device with the survey's queues, and with every ability in it enabled. */
VkResult vulkan_survey_enable(const struct vulkan_driver *driver,
                              const struct vulkan_survey *survey, VkDevice *out);

#endif
