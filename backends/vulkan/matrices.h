/* Cooperative matrices: Khronos's extension, and NVIDIA's older one, which every shaderc has. */
#ifndef WEFT_BACKENDS_VULKAN_MATRICES_H
#define WEFT_BACKENDS_VULKAN_MATRICES_H

#include "backends/vulkan/driver.h"
#include "backends/vulkan/target.h"

/* The features of both have NVIDIA's layout. */
struct matrix_extension {
    const char *name, *listing_function;
    VkStructureType features, listed;
};

extern const struct matrix_extension matrix_extensions[MATRIX_EXTENSIONS];

/* Whether a subgroup can add a product of `half` blocks of 16 by 16 to one of floats. The device
 * must have the extension. */
bool vulkan_multiplies_blocks(const struct vulkan_driver *vk, VkPhysicalDevice device,
                              enum matrix_extension_name extension);

#endif
