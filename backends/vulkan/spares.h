/* Logical devices that have been closed, and are kept to be opened again. */
#ifndef WEFT_BACKENDS_VULKAN_SPARES_H
#define WEFT_BACKENDS_VULKAN_SPARES_H

#include "backends/vulkan/driver.h"

/* Both are called under vulkan_lock_lifetimes(). The device must have no work and no objects. */
void vulkan_spare_keep(const struct vulkan_driver *vk, VkPhysicalDevice physical, VkDevice device);
/* NULL if there is none. */
VkDevice vulkan_spare_take(const struct vulkan_driver *vk, VkPhysicalDevice physical);

#endif
