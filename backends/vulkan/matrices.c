/* Headers before 1.3.255 lack Khronos's extension, so what is needed of it is stated here. */
#include "backends/vulkan/matrices.h"

#include <string.h>

enum {
    MOST_SHAPES = 128,
    SIDE = 16
};

const struct matrix_extension matrix_extensions[MATRIX_EXTENSIONS] = {
    [MATRICES_KHR] = {"VK_KHR_cooperative_matrix",
                      "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR",
                      (VkStructureType)1000506000, (VkStructureType)1000506001},
    [MATRICES_NV] = {VK_NV_COOPERATIVE_MATRIX_EXTENSION_NAME,
                     "vkGetPhysicalDeviceCooperativeMatrixPropertiesNV",
                     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_NV,
                     VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_NV},
};

/* An entry of Khronos's list. NVIDIA's has `scope` in place of `saturates`, and ends there. Both
 * give types and scopes the same numbers. */
struct listed_shape {
    VkStructureType type;
    void *next;
    uint32_t sides[3], components[4], saturates, scope;
};

typedef VkResult VKAPI_PTR listing_function(VkPhysicalDevice, uint32_t *, void *);

static bool is_wanted(const struct listed_shape *shape)
{
    static const uint32_t sides[] = {SIDE, SIDE, SIDE};
    static const uint32_t components[] = {
        VK_COMPONENT_TYPE_FLOAT16_NV, VK_COMPONENT_TYPE_FLOAT16_NV, VK_COMPONENT_TYPE_FLOAT32_NV,
        VK_COMPONENT_TYPE_FLOAT32_NV};
    return !memcmp(shape->sides, sides, sizeof sides) &&
           !memcmp(shape->components, components, sizeof components) && !shape->saturates &&
           shape->scope == VK_SCOPE_SUBGROUP_NV;
}

bool vulkan_multiplies_blocks(const struct vulkan_driver *vk, VkPhysicalDevice device,
                              enum matrix_extension_name extension)
{
    const struct matrix_extension *e = &matrix_extensions[extension];
    size_t size = extension == MATRICES_NV ? sizeof(VkCooperativeMatrixPropertiesNV)
                                           : sizeof(struct listed_shape);
    _Alignas(struct listed_shape) char entries[MOST_SHAPES * sizeof(struct listed_shape)] = {0};
    uint32_t count = MOST_SHAPES;
    for (uint32_t i = 0; i < count; i++)
        memcpy(entries + i * size, &e->listed, sizeof e->listed);
    listing_function *list =
        (listing_function *)vk->vkGetInstanceProcAddr(vk->instance, e->listing_function);
    if (!list || list(device, &count, entries) < 0)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        struct listed_shape shape = {0};
        memcpy(&shape, entries + i * size, size);
        if (extension == MATRICES_NV) {
            shape.scope = shape.saturates;
            shape.saturates = false;
        }
        if (is_wanted(&shape))
            return true;
    }
    return false;
}
