/* The Vulkan loader, and the process's instance. */
#ifndef WEFT_BACKENDS_VULKAN_DRIVER_H
#define WEFT_BACKENDS_VULKAN_DRIVER_H

#include "runtime/dynamic.h"

#include <vulkan/vulkan_core.h>

/* The loader exports every function of Vulkan 1.2. */
#define VULKAN_FUNCTIONS(X)                     \
    X(vkCreateInstance)                         \
    X(vkDestroyInstance)                        \
    X(vkGetInstanceProcAddr)                    \
    X(vkEnumeratePhysicalDevices)               \
    X(vkEnumerateDeviceExtensionProperties)     \
    X(vkGetPhysicalDeviceProperties)            \
    X(vkGetPhysicalDeviceProperties2)           \
    X(vkGetPhysicalDeviceFeatures2)             \
    X(vkGetPhysicalDeviceMemoryProperties)      \
    X(vkGetPhysicalDeviceQueueFamilyProperties) \
    X(vkCreateDevice)                           \
    X(vkDestroyDevice)                          \
    X(vkDeviceWaitIdle)                         \
    X(vkGetDeviceQueue)                         \
    X(vkQueueSubmit)                            \
    X(vkCreateSemaphore)                        \
    X(vkDestroySemaphore)                       \
    X(vkGetSemaphoreCounterValue)               \
    X(vkWaitSemaphores)                         \
    X(vkCreateBuffer)                           \
    X(vkDestroyBuffer)                          \
    X(vkGetBufferMemoryRequirements)            \
    X(vkGetBufferDeviceAddress)                 \
    X(vkAllocateMemory)                         \
    X(vkFreeMemory)                             \
    X(vkBindBufferMemory)                       \
    X(vkMapMemory)                              \
    X(vkCreateShaderModule)                     \
    X(vkDestroyShaderModule)                    \
    X(vkCreatePipelineCache)                    \
    X(vkDestroyPipelineCache)                   \
    X(vkGetPipelineCacheData)                   \
    X(vkCreatePipelineLayout)                   \
    X(vkDestroyPipelineLayout)                  \
    X(vkCreateComputePipelines)                 \
    X(vkDestroyPipeline)                        \
    X(vkCreateCommandPool)                      \
    X(vkDestroyCommandPool)                     \
    X(vkResetCommandPool)                       \
    X(vkAllocateCommandBuffers)                 \
    X(vkBeginCommandBuffer)                     \
    X(vkEndCommandBuffer)                       \
    X(vkCmdPipelineBarrier)                     \
    X(vkCmdBindPipeline)                        \
    X(vkCmdPushConstants)                       \
    X(vkCmdDispatch)                            \
    X(vkCmdExecuteCommands)                     \
    X(vkCreateQueryPool)                        \
    X(vkDestroyQueryPool)                       \
    X(vkGetQueryPoolResults)                    \
    X(vkCmdResetQueryPool)                      \
    X(vkCmdWriteTimestamp)                      \
    X(vkCmdCopyBuffer)                          \
    X(vkCmdFillBuffer)

enum {
    VULKAN_MAX_DEVICES = 64
};

struct vulkan_driver {
    VULKAN_FUNCTIONS(DYNAMIC_POINTER)
    VkInstance instance;
    VkPhysicalDevice devices[VULKAN_MAX_DEVICES]; /* in the loader's order */
    int device_count;
    unsigned generation; /* of the process that started it */
};

/* Fails, saying what to install, unless there is a device. */
weft_status vulkan_driver_start(struct vulkan_driver *out);

/* Held while an instance or a device is made or destroyed. Vulkan lets threads do that at once, but
 * its loader and NVIDIA's driver have races there. */
void vulkan_lock_lifetimes(void);
bool vulkan_try_lock_lifetimes(void);
void vulkan_unlock_lifetimes(void);

/* Turns a result into a status. `action` completes "Vulkan could not ...". */
weft_status vulkan_check(VkResult result, const char *action);

#endif
