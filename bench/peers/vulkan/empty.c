/* Dispatches in order, as a hand-written program batches them: the device runs some command buffers
 * while the next is recorded. The shader reads no memory, so the address that it gets is null. */
#include "platform.h"

enum {
    BATCHES = 4,
    DISPATCHES_IN_BATCH = 256
};

static const char shader[] = "#version 460\n"
                             "layout(local_size_x = 1) in;\n"
                             "layout(push_constant) uniform arguments { uvec2 address, length; };\n"
                             "void main() {}\n";

static VkQueue queue;
static VkPipeline pipeline;
static VkCommandBuffer batches[BATCHES];
static VkFence fences[BATCHES];
static int current, recorded;

static void set_up(void)
{
    vkGetDeviceQueue(device, family, 0, &queue);
    pipeline = build_pipeline(shader);
    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                    .queueFamilyIndex = family};
    VkCommandBufferAllocateInfo buffers = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                           .commandBufferCount = BATCHES};
    CHECK(vkCreateCommandPool(device, &pool, NULL, &buffers.commandPool));
    CHECK(vkAllocateCommandBuffers(device, &buffers, batches));
    VkFenceCreateInfo fence = {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO,
                               .flags = VK_FENCE_CREATE_SIGNALED_BIT};
    for (int i = 0; i < BATCHES; i++)
        CHECK(vkCreateFence(device, &fence, NULL, &fences[i]));
}

static void begin_batch(void)
{
    CHECK(vkWaitForFences(device, 1, &fences[current], true, UINT64_MAX));
    CHECK(vkResetFences(device, 1, &fences[current]));
    VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                     .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    CHECK(vkBeginCommandBuffer(batches[current], &info));
    vkCmdBindPipeline(batches[current], VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
}

static void submit_batch(void)
{
    CHECK(vkEndCommandBuffer(batches[current]));
    VkSubmitInfo info = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                         .pCommandBuffers = &batches[current]};
    CHECK(vkQueueSubmit(queue, 1, &info, fences[current]));
    current = (current + 1) % BATCHES;
    recorded = 0;
}

void peer_run(const struct peer_arg *args)
{
    if (!queue)
        set_up();
    if (recorded == 0)
        begin_batch();
    VkCommandBuffer batch = batches[current];
    const uint64_t constants[] = {0, (uint64_t)args[0].extents[0]};
    vkCmdPushConstants(batch, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof constants, constants);
    vkCmdDispatch(batch, 1, 1, 1);
    VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_SHADER_WRITE_BIT,
                               VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT};
    vkCmdPipelineBarrier(batch, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                         VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, 0, 1, &barrier, 0, NULL, 0, NULL);
    if (++recorded == DISPATCHES_IN_BATCH)
        submit_batch();
}

void peer_wait(void)
{
    if (recorded)
        submit_batch();
    CHECK(vkWaitForFences(device, BATCHES, fences, true, UINT64_MAX));
}
