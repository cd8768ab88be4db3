/* A Vulkan 1.2 device behind the backend's table. Kernels reach buffers by address, so there are no
 * descriptors, and a launch is a barrier, push constants and a dispatch. */
#include "backends/vulkan/event.h"
#include "backends/vulkan/memory.h"
#include "backends/vulkan/program.h"
#include "backends/vulkan/transfer.h"

#include <inttypes.h>
#include <string.h>

static weft_status check_groups(const int64_t groups[3], const int64_t most[3])
{
    if (groups[0] <= most[0] && groups[1] <= most[1] && groups[2] <= most[2])
        return WEFT_OK;
    return error_set(WEFT_ERROR_ARGUMENT,
                     "the range is too large for this device: it needs %" PRId64 " by %" PRId64
                     " by %" PRId64 " groups, and the limit is %" PRId64 " by %" PRId64
                     " by %" PRId64 "; split it among several launches",
                     groups[0], groups[1], groups[2], most[0], most[1], most[2]);
}

static VkDeviceAddress device_address(struct block_place place)
{
    return place.block->address + place.offset;
}

struct parameters {
    uint64_t words[MAX_KERNEL_PARAMS + 1 + MAX_ARGUMENT_BYTES / sizeof(uint64_t)];
    uint32_t bytes;
};

static void gather(const struct plan *plan, const struct address *buffers,
                   const struct dispatch *dispatch, struct parameters *out)
{
    int count = plan->buffer_count + plan->uses_log;
    for (int i = 0; i < count; i++)
        out->words[i] = buffers[i].memory ? device_address(vulkan_place(buffers[i])) : 0;
    /* Push constants come in fours. */
    uint32_t argument_bytes = ((uint32_t)plan->argument_bytes + 3) & ~3U;
    memcpy(out->words + count, dispatch->arguments, argument_bytes);
    out->bytes = (uint32_t)(count * sizeof *out->words) + argument_bytes;
}

/* Replaces the parameters with the address of a copy. */
static void pass_by_address(struct backend_stream *stream, struct parameters *parameters)
{
    struct block_place room =
        vulkan_ring_take(&stream->arguments, &stream->batches, parameters->bytes);
    if (!room.block)
        return;
    memcpy(vulkan_host_pointer(room), parameters->words, parameters->bytes);
    parameters->words[0] = device_address(room);
    parameters->bytes = sizeof *parameters->words;
}

static void record_dispatch(struct backend_stream *stream, VkPipeline pipeline,
                            const struct parameters *parameters, const int64_t groups[3])
{
    const struct vulkan_driver *vk = &stream->device->vk;
    struct batches *batches = &stream->batches;
    VkCommandBuffer commands = batches_record(batches, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT);
    if (!commands)
        return;
    if (batches->bound != pipeline)
        vk->vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    batches->bound = pipeline;
    if (parameters->bytes)
        vk->vkCmdPushConstants(commands, stream->device->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                               parameters->bytes, parameters->words);
    vk->vkCmdDispatch(commands, (uint32_t)groups[0], (uint32_t)groups[1], (uint32_t)groups[2]);
}

static weft_status vulkan_launch(struct backend_stream *stream, struct backend_program *program,
                                 const struct plan *plan, const struct address *buffers,
                                 const struct dispatch *dispatch)
{
    const struct vulkan_abilities *abilities = &stream->device->target.abilities;
    if (check_groups(dispatch->groups, abilities->max_groups))
        return error_status();
    struct parameters parameters;
    gather(plan, buffers, dispatch, &parameters);
    batches_enter(&stream->batches);
    if (!vulkan_pushes_directly(abilities, plan->buffer_count + plan->uses_log,
                                plan->argument_bytes, plan->has_narrow_arguments))
        pass_by_address(stream, &parameters);
    record_dispatch(stream, program->pipeline, &parameters, dispatch->groups);
    return batches_leave(&stream->batches, "launch a kernel");
}

static struct handles memory_handles(struct address address)
{
    static const struct block none;
    struct block_place place = address.memory ? vulkan_place(address) : (struct block_place){&none};
    return (struct handles){{
        HANDLE(VkBuffer, place.block->buffer, true, (int64_t)place.offset),
        HANDLE(VkDeviceMemory, place.block->memory, true, (int64_t)place.offset),
        HANDLE(VkDeviceAddress, device_address(place)),
    }};
}

/* Whoever takes a stream's queue needs Weft's commands to be in it. */
static struct handles stream_handles(struct backend_stream *stream)
{
    struct batches *batches = &stream->batches;
    batches_enter(batches);
    batches_submit(batches);
    batches_leave(batches, "submit the queued work");
    return (struct handles){
        {HANDLE(VkQueue, batches->queue),
         {"queueFamilyIndex", stream->device->survey.queue_family, sizeof(uint32_t)}}};
}

static struct handles vulkan_list_handles(enum holder holder, void *object)
{
    const struct backend_device *device = object;
    const struct backend_event *event = object;
    switch (holder) {
    case HOLDER_DEVICE:
        return (struct handles){
            {HANDLE(VkDevice, device->handle), HANDLE(VkPhysicalDevice, device->survey.handle),
             HANDLE(VkInstance, device->vk.instance), HANDLE(VkPipelineLayout, device->layout)}};
    case HOLDER_STREAM:
        return stream_handles(object);
    case HOLDER_SEQUENCE:
        return (struct handles){
            {HANDLE(VkCommandBuffer, ((struct backend_stream *)object)->batches.buffers[0])}};
    case HOLDER_EVENT:
        return (struct handles){{HANDLE(VkSemaphore, event->stream->batches.timeline),
                                 {"semaphoreValue", event->batch, sizeof event->batch}}};
    case HOLDER_MEMORY:
        return memory_handles(*(struct address *)object);
    default:
        return (struct handles){{HANDLE(VkPipeline, ((struct backend_program *)object)->pipeline)}};
    }
}

const struct backend vulkan_backend = {
    .default_target = vulkan_default_target,
    .count_devices = vulkan_count_devices,
    .open = vulkan_open,
    .close = vulkan_close,
    .stream_new = vulkan_stream_new,
    .stream_free = vulkan_stream_free,
    .wait = vulkan_wait,
    .mark = vulkan_mark,
    .event_free = vulkan_event_free,
    .follow = vulkan_follow,
    .event_wait = vulkan_event_wait,
    .elapsed = vulkan_elapsed,
    .sequence_new = vulkan_sequence_new,
    .sequence_end = vulkan_sequence_end,
    .replay = vulkan_replay,
    .allocate = vulkan_allocate,
    .release = vulkan_release,
    .locate = vulkan_locate,
    .write = vulkan_write,
    .read = vulkan_read,
    .copy = vulkan_copy,
    .fill = vulkan_fill,
    .pinned_new = vulkan_pinned_new,
    .pinned_free = vulkan_pinned_free,
    .upload = vulkan_upload,
    .download = vulkan_download,
    .identify_build = vulkan_identify_build,
    .build = vulkan_build,
    .load = vulkan_load,
    .unload = vulkan_unload,
    .launch = vulkan_launch,
    .list_handles = vulkan_list_handles,
};
