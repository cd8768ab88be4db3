/* A binary holds the size of the SPIR-V, the SPIR-V, and the data of a pipeline cache that has seen
 * only this kernel. Loading one therefore runs neither shaderc nor the driver's compiler. */
#include "backends/vulkan/program.h"

#include "runtime/process.h"

#include <stdlib.h>
#include <string.h>

weft_status vulkan_identify_build(struct backend_device *device, const struct plan *plan,
                                  struct text *out)
{
    (void)plan;
    const VkPhysicalDeviceProperties *properties = &device->survey.properties;
    text_format(out, "%s\n%x:%x, version %x, cache ", device->survey.driver, properties->vendorID,
                properties->deviceID, properties->driverVersion);
    for (unsigned i = 0; i < VK_UUID_SIZE; i++)
        text_format(out, "%02x", properties->pipelineCacheUUID[i]);
    text_add(out, "\n");
    glsl_compiler_identify(&device->compiler, out);
    return WEFT_OK;
}

static VkResult make_cache(const struct backend_device *device, struct binary data,
                           VkPipelineCache *out)
{
    VkPipelineCacheCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                                      .initialDataSize = data.size, .pInitialData = data.bytes};
    return device->vk.vkCreatePipelineCache(device->handle, &info, NULL, out);
}

static VkResult make_pipeline(const struct backend_device *device, const struct plan *plan,
                              struct binary spirv, VkPipelineCache cache, VkPipeline *out)
{
    const struct vulkan_driver *vk = &device->vk;
    VkShaderModuleCreateInfo code = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                     .codeSize = spirv.size, .pCode = spirv.bytes};
    VkComputePipelineCreateInfo info = {
        VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main"},
        .layout = device->layout,
    };
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfoEXT subgroups = {
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO_EXT,
        .requiredSubgroupSize = SUBGROUP_ITEMS};
    if (plan->uses_subgroups) {
        info.stage.pNext = &subgroups;
        info.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT_EXT;
    }
    VkResult result = vk->vkCreateShaderModule(device->handle, &code, NULL, &info.stage.module);
    if (result)
        return result;
    result = vk->vkCreateComputePipelines(device->handle, cache, 1, &info, NULL, out);
    vk->vkDestroyShaderModule(device->handle, info.stage.module, NULL);
    return result;
}

static VkResult pack(const struct backend_device *device, struct binary spirv,
                     VkPipelineCache cache, struct binary *out)
{
    size_t size = 0;
    VkResult result = device->vk.vkGetPipelineCacheData(device->handle, cache, &size, NULL);
    if (result)
        return result;
    size_t start = sizeof spirv.size + spirv.size;
    char *bytes = calloc(1, start + size);
    if (!bytes)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    memcpy(bytes, &spirv.size, sizeof spirv.size);
    memcpy(bytes + sizeof spirv.size, spirv.bytes, spirv.size);
    /* The SPIR-V is enough by itself. */
    if (device->vk.vkGetPipelineCacheData(device->handle, cache, &size, bytes + start))
        size = 0;
    *out = (struct binary){bytes, start + size};
    return VK_SUCCESS;
}

static VkResult compile_and_pack(const struct backend_device *device, const struct plan *plan,
                                 struct binary spirv, struct binary *out)
{
    VkPipelineCache cache;
    VkResult result = make_cache(device, (struct binary){0}, &cache);
    if (result)
        return result;
    VkPipeline pipeline;
    result = make_pipeline(device, plan, spirv, cache, &pipeline);
    if (!result) {
        result = pack(device, spirv, cache, out);
        device->vk.vkDestroyPipeline(device->handle, pipeline, NULL);
    }
    device->vk.vkDestroyPipelineCache(device->handle, cache, NULL);
    return result;
}

/* A driver need not check these. */
static weft_status check_group(const struct backend_device *device, const int size[3])
{
    const VkPhysicalDeviceLimits *limits = &device->survey.properties.limits;
    const uint32_t *most = limits->maxComputeWorkGroupSize;
    bool fits = (int64_t)size[0] * size[1] * size[2] <= limits->maxComputeWorkGroupInvocations;
    for (int axis = 0; axis < 3; axis++)
        fits &= (uint32_t)size[axis] <= most[axis];
    if (fits)
        return WEFT_OK;
    return error_set(WEFT_ERROR_ARGUMENT,
                     "a group of %d by %d by %d items is too large for this device, which allows "
                     "%u by %u by %u, and %u in all; use a smaller group",
                     size[0], size[1], size[2], most[0], most[1], most[2],
                     limits->maxComputeWorkGroupInvocations);
}

weft_status vulkan_build(struct backend_device *device, const struct plan *plan, const char *source,
                         struct binary *out)
{
    struct binary spirv;
    if (check_group(device, plan->group_size) || glsl_compile(&device->compiler, source, &spirv))
        return error_status();
    VkResult result = compile_and_pack(device, plan, spirv, out);
    free(spirv.bytes);
    return vulkan_check(result, "compile a kernel");
}

static VkResult unpack(const struct backend_device *device, const struct plan *plan,
                       const struct binary *binary, VkPipeline *out)
{
    char *bytes = binary->bytes;
    size_t size;
    memcpy(&size, bytes, sizeof size);
    size_t start = sizeof size + size;
    VkPipelineCache cache;
    VkResult result =
        make_cache(device, (struct binary){bytes + start, binary->size - start}, &cache);
    if (result)
        return result;
    result = make_pipeline(device, plan, (struct binary){bytes + sizeof size, size}, cache, out);
    device->vk.vkDestroyPipelineCache(device->handle, cache, NULL);
    return result;
}

weft_status vulkan_load(struct backend_device *device, const struct plan *plan,
                        const struct ir_kernel *kernel, const struct binary *binary,
                        struct backend_program **out)
{
    (void)kernel;
    struct backend_program *program = host_allocate(sizeof *program);
    if (!program ||
        vulkan_check(unpack(device, plan, binary, &program->pipeline), "load a kernel")) {
        free(program);
        return error_status();
    }
    *out = program;
    return WEFT_OK;
}

void vulkan_unload(struct backend_device *device, struct backend_program *program)
{
    device->vk.vkDestroyPipeline(device->handle, program->pipeline, NULL);
    free(program);
}
