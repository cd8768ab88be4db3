/* Peers use Vulkan 1.2 and shaderc directly, on the first queue that can compute. */
#ifndef WEFT_BENCH_PEERS_VULKAN_PLATFORM_H
#define WEFT_BENCH_PEERS_VULKAN_PLATFORM_H

#include "../peer.h"

#include <shaderc/shaderc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

enum {
    MAX_LISTED = 64
};

static VkDevice device;
static uint32_t family;
static VkPipelineLayout layout;

static void require(bool succeeded, const char *failure)
{
    if (!succeeded) {
        fprintf(stderr, "peer: %s\n", failure);
        exit(EXIT_FAILURE);
    }
}

#define CHECK(call) require((call) == VK_SUCCESS, #call " failed")

static VkPhysicalDevice find_device(const char *name, VkPhysicalDeviceProperties *properties)
{
    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion = VK_API_VERSION_1_2};
    VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pApplicationInfo = &application};
    VkInstance instance;
    CHECK(vkCreateInstance(&info, NULL, &instance));
    VkPhysicalDevice devices[MAX_LISTED];
    uint32_t count = MAX_LISTED;
    CHECK(vkEnumeratePhysicalDevices(instance, &count, devices));
    for (uint32_t i = 0; i < count; i++) {
        vkGetPhysicalDeviceProperties(devices[i], properties);
        if (strcmp(properties->deviceName, name) == 0)
            return devices[i];
    }
    require(false, "Vulkan does not list Weft's device");
    return NULL;
}

static uint32_t find_family(VkPhysicalDevice physical)
{
    VkQueueFamilyProperties families[MAX_LISTED];
    uint32_t count = MAX_LISTED, found = 0;
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    while (found < count && !(families[found].queueFlags & VK_QUEUE_COMPUTE_BIT))
        found++;
    require(found < count, "the device has no queue that can compute");
    return found;
}

/* Every feature is enabled, so that Weft's shaders load, except the one that slows accesses. */
static void create_device(VkPhysicalDevice physical)
{
    VkPhysicalDeviceVulkan12Features newer = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
    VkPhysicalDeviceFeatures2 features = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &newer};
    vkGetPhysicalDeviceFeatures2(physical, &features);
    features.features.robustBufferAccess = false;
    VkDeviceQueueCreateInfo queues = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = family, .queueCount = 1,
                                      .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features,
                               .queueCreateInfoCount = 1, .pQueueCreateInfos = &queues};
    CHECK(vkCreateDevice(physical, &info, NULL, &device));
}

void peer_open(const char *device_name)
{
    VkPhysicalDeviceProperties properties;
    VkPhysicalDevice physical = find_device(device_name, &properties);
    family = find_family(physical);
    create_device(physical);
    VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                 properties.limits.maxPushConstantsSize};
    VkPipelineLayoutCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                       .pushConstantRangeCount = 1, .pPushConstantRanges = &range};
    CHECK(vkCreatePipelineLayout(device, &info, NULL, &layout));
}

static VkPipeline build_pipeline(const char *source)
{
    shaderc_compile_options_t options = shaderc_compile_options_initialize();
    shaderc_compile_options_set_target_env(options, shaderc_target_env_vulkan,
                                           shaderc_env_version_vulkan_1_2);
    shaderc_compilation_result_t code =
        shaderc_compile_into_spv(shaderc_compiler_initialize(), source, strlen(source),
                                 shaderc_compute_shader, "peer", "main", options);
    require(!shaderc_result_get_compilation_status(code), shaderc_result_get_error_message(code));
    VkShaderModuleCreateInfo shader = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                       .codeSize = shaderc_result_get_length(code),
                                       .pCode = (const void *)shaderc_result_get_bytes(code)};
    VkComputePipelineCreateInfo info = {
        VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main"},
        .layout = layout,
    };
    CHECK(vkCreateShaderModule(device, &shader, NULL, &info.stage.module));
    VkPipeline pipeline;
    CHECK(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    return pipeline;
}

#endif
