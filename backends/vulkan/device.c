/* Opens and describes a device. It is opened in the default floating-point mode, since the
 * threads that a driver makes inherit that, and on a CPU device they run the kernels. */
#include "backends/vulkan/device.h"

#include "backends/vulkan/memory.h"
#include "backends/vulkan/spares.h"
#include "runtime/process.h"

#include <stdio.h>
#include <stdlib.h>

weft_status vulkan_count_devices(int *count)
{
    struct vulkan_driver driver;
    if (vulkan_driver_start(&driver))
        return error_status();
    *count = driver.device_count;
    return WEFT_OK;
}

/* Finding out takes a compile, which is spared where NVIDIA's extension can stand in. */
static void fit_matrices(bool *has, const struct glsl_compiler *compiler)
{
    if (has[MATRICES_KHR] && !has[MATRICES_NV])
        has[MATRICES_KHR] = glsl_compiler_has_matrices(compiler);
}

static weft_status choose(struct backend_device *device, int index)
{
    struct vulkan_survey *survey = &device->survey;
    vulkan_survey_ranked(&device->vk, index, survey);
    if (survey->lack)
        return error_set(WEFT_ERROR_SYSTEM,
                         "%s lacks %s, which the vulkan backend needs; update its driver, or "
                         "choose another device with WEFT_BACKEND",
                         survey->properties.deviceName, survey->lack);
    VkPhysicalDeviceType kind = survey->properties.deviceType;
    device->is_gpu = kind != VK_PHYSICAL_DEVICE_TYPE_CPU && kind != VK_PHYSICAL_DEVICE_TYPE_OTHER;
    if (glsl_compiler_open(&device->compiler))
        return error_status();
    fit_matrices(survey->abilities.has_matrices, &device->compiler);
    vulkan_target_make(&device->target, survey->abilities);
    return WEFT_OK;
}

static weft_status connect_to(struct backend_device *device)
{
    const struct vulkan_driver *vk = &device->vk;
    VkDevice handle = vulkan_spare_take(vk, device->survey.handle);
    if (!handle &&
        vulkan_check(vulkan_survey_enable(vk, &device->survey, &handle), "open the device"))
        return error_status();
    device->handle = handle;
    for (uint32_t i = 0; i < device->survey.queue_count; i++)
        vk->vkGetDeviceQueue(handle, device->survey.queue_family, i, &device->queues[i]);
    VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                 (uint32_t)device->survey.abilities.push_constant_bytes};
    VkPipelineLayoutCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                       .pushConstantRangeCount = 1, .pPushConstantRanges = &range};
    VkPipelineLayout layout;
    if (vulkan_check(vk->vkCreatePipelineLayout(handle, &info, NULL, &layout), "open the device"))
        return error_status();
    device->layout = layout;
    return vulkan_check(vulkan_measure_memory(device), "open the device");
}

static void disconnect(const struct backend_device *device)
{
    device->vk.vkDestroyPipelineLayout(device->handle, device->layout, NULL);
    vulkan_lock_lifetimes();
    if (device->survey.destroying_may_hang && !device->has_failed)
        vulkan_spare_keep(&device->vk, device->survey.handle, device->handle);
    else
        device->vk.vkDestroyDevice(device->handle, NULL);
    vulkan_unlock_lifetimes();
}

static void describe(const struct backend_device *device, struct device_info *info)
{
    const struct vulkan_survey *survey = &device->survey;
    *info = (struct device_info){
        .is_gpu = device->is_gpu,
        .memory_bytes = device->memory_bytes,
        .max_buffer_bytes = device->max_buffer_bytes,
        .compute_units = survey->compute_units,
        .target = &device->target.target,
    };
    uint32_t version = survey->properties.apiVersion;
    (void)snprintf(info->name, sizeof info->name, "%.127s", survey->properties.deviceName);
    (void)snprintf(info->driver, sizeof info->driver, "%.100s, Vulkan %u.%u", survey->driver,
                   VK_API_VERSION_MAJOR(version), VK_API_VERSION_MINOR(version));
}

struct opening {
    struct backend_device *device;
    int index;
};

static void open_device(struct arena *arena, void *context)
{
    const struct opening *opening = context;
    struct backend_device *device = opening->device;
    if (choose(device, opening->index) || connect_to(device) ||
        !(device->pool = vulkan_pool_new(device)))
        arena_leave(arena);
}

weft_status vulkan_open(int index, struct backend_device **out, struct device_info *info)
{
    struct backend_device *device = host_allocate(sizeof *device);
    if (!device || vulkan_driver_start(&device->vk)) {
        free(device);
        return error_status();
    }
    pthread_mutex_init(&device->queue_lock, NULL);
    pthread_mutex_init(&device->streams_lock, NULL);
    vulkan_lock_lifetimes();
    weft_status status =
        neutral_try(&(struct arena){0}, open_device, &(struct opening){device, index});
    vulkan_unlock_lifetimes();
    if (status) {
        vulkan_close(device);
        return error_status();
    }
    describe(device, info);
    *out = device;
    return WEFT_OK;
}

void vulkan_close(struct backend_device *device)
{
    if (device->pool)
        pool_free(device->pool);
    if (device->handle)
        disconnect(device);
    glsl_compiler_close(&device->compiler);
    pthread_mutex_destroy(&device->queue_lock);
    pthread_mutex_destroy(&device->streams_lock);
    free(device);
}
