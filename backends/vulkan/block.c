/* Chooses a type of memory for each use, and makes blocks of it. Vulkan promises a type that is
 * local to the device and one that is coherent with the host, and lists plainer types first. */
#include "backends/vulkan/block.h"

#include "runtime/process.h"

enum {
    LOCAL = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
    MAPPED = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
    CACHED = VK_MEMORY_PROPERTY_HOST_CACHED_BIT,
    NO_TYPE = -1
};

static int find_type(const struct backend_device *device, uint32_t allowed, uint32_t flags)
{
    const VkPhysicalDeviceMemoryProperties *memory = &device->survey.memory;
    for (uint32_t type = 0; type < memory->memoryTypeCount; type++)
        if (allowed >> type & 1 && (memory->memoryTypes[type].propertyFlags & flags) == flags)
            return (int)type;
    return NO_TYPE;
}

static uint32_t needed_flags(const struct backend_device *device, enum block_use use)
{
    return use != BLOCK_STORAGE ? MAPPED : device->maps_buffers ? LOCAL | MAPPED | CACHED : LOCAL;
}

static VkResult make_buffer(const struct backend_device *device, int64_t bytes, VkBuffer *out,
                            VkMemoryRequirements *needs)
{
    VkBufferCreateInfo info = {
        VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = (VkDeviceSize)bytes,
        .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
    VkBuffer buffer;
    VkResult result = device->vk.vkCreateBuffer(device->handle, &info, NULL, &buffer);
    if (result)
        return result;
    device->vk.vkGetBufferMemoryRequirements(device->handle, buffer, needs);
    *out = buffer;
    return VK_SUCCESS;
}

/* All buffers of one usage allow the same types, so a small one answers for the rest. */
VkResult vulkan_measure_memory(struct backend_device *device)
{
    const struct vulkan_survey *survey = &device->survey;
    VkBuffer sample;
    VkMemoryRequirements needs;
    VkResult result = make_buffer(device, BLOCK_ALIGNMENT, &sample, &needs);
    if (result)
        return result;
    device->vk.vkDestroyBuffer(device->handle, sample, NULL);
    device->maps_buffers =
        survey->properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU &&
        find_type(device, needs.memoryTypeBits, LOCAL | MAPPED | CACHED) != NO_TYPE &&
        !environment_flag("WEFT_TEST_STAGING", false);
    int type = find_type(device, needs.memoryTypeBits, needed_flags(device, BLOCK_STORAGE));
    if (type == NO_TYPE)
        return VK_ERROR_INITIALIZATION_FAILED;
    uint64_t heap = survey->memory.memoryHeaps[survey->memory.memoryTypes[type].heapIndex].size;
    uint64_t limit = heap < survey->max_block_bytes ? heap : survey->max_block_bytes;
    device->memory_bytes = (int64_t)heap;
    device->max_buffer_bytes = (int64_t)(limit - limit % BLOCK_ALIGNMENT);
    return VK_SUCCESS;
}

static VkResult allocate(const struct backend_device *device, const VkMemoryRequirements *needs,
                         uint32_t flags, VkDeviceMemory *out)
{
    int type = find_type(device, needs->memoryTypeBits, flags);
    if (type == NO_TYPE)
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    VkMemoryAllocateFlagsInfo addressed = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                           .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &addressed, needs->size,
                                 (uint32_t)type};
    VkDeviceMemory memory;
    VkResult result = device->vk.vkAllocateMemory(device->handle, &info, NULL, &memory);
    if (!result)
        *out = memory;
    return result;
}

static VkResult add_memory(const struct backend_device *device, enum block_use use,
                           const VkMemoryRequirements *needs, struct block *block)
{
    static const uint32_t wanted[] = {[BLOCK_STAGING] = CACHED, [BLOCK_ARGUMENTS] = LOCAL};
    const struct vulkan_driver *vk = &device->vk;
    uint32_t flags = needed_flags(device, use);
    VkResult result = allocate(device, needs, flags | wanted[use], &block->memory);
    if (result && wanted[use])
        result = allocate(device, needs, flags, &block->memory);
    if (!result)
        result = vk->vkBindBufferMemory(device->handle, block->buffer, block->memory, 0);
    void *host = NULL;
    if (!result && flags & MAPPED)
        result = vk->vkMapMemory(device->handle, block->memory, 0, VK_WHOLE_SIZE, 0, &host);
    block->host = host;
    return result;
}

VkResult vulkan_block_make(const struct backend_device *device, enum block_use use, int64_t bytes,
                           struct block *out)
{
    *out = (struct block){0};
    VkMemoryRequirements needs;
    VkResult result = make_buffer(device, bytes, &out->buffer, &needs);
    if (!result)
        result = add_memory(device, use, &needs, out);
    if (result) {
        vulkan_block_free(device, out);
        return result;
    }
    VkBufferDeviceAddressInfo info = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                      .buffer = out->buffer};
    out->address = device->vk.vkGetBufferDeviceAddress(device->handle, &info);
    return VK_SUCCESS;
}

void vulkan_block_free(const struct backend_device *device, struct block *block)
{
    device->vk.vkDestroyBuffer(device->handle, block->buffer, NULL);
    device->vk.vkFreeMemory(device->handle, block->memory, NULL);
    *block = (struct block){0};
}
