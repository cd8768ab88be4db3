/* A submission costs several times what a command does, so commands gather in an open batch. That
 * is submitted when it is full or awaited, and at once if it launches a kernel on a device known to
 * be idle. Otherwise a thread, the courier, submits it a moment later, so that it runs even if the
 * user never calls again. While the device has a batch in hand behind the one that it is running,
 * or commands come so fast that it will soon be full, the courier lets the open one grow. */
#include "backends/vulkan/batches.h"

#include "backends/vulkan/exit.h"
#include "runtime/process.h"

#include <string.h>
#include <time.h>

enum {
    MAX_BATCH_COMMANDS = 256,
    BURST_COMMANDS = 32, /* within one gathering */
    GATHER_NANOSECONDS = 50000,
    SPIN_NANOSECONDS = 200000,
    TIMESTAMPS_PER_POOL = 512,
    COMPUTE = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
    TRANSFER = VK_PIPELINE_STAGE_TRANSFER_BIT
};

static bool succeeds(struct batches *batches, VkResult result)
{
    if (!batches->failure)
        batches->failure = result;
    return !batches->failure;
}

static int64_t nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* Some drivers release the waiters on a lost device by giving each semaphore its greatest value. */
static VkResult poll_batch(const struct batches *batches, uint64_t number)
{
    const struct backend_device *device = batches->device;
    uint64_t ended = 0;
    VkResult result =
        device->vk.vkGetSemaphoreCounterValue(device->handle, batches->timeline, &ended);
    if (result)
        return result;
    return ended == UINT64_MAX ? VK_ERROR_DEVICE_LOST : ended < number ? VK_NOT_READY : VK_SUCCESS;
}

/* Needs no lock. Vulkan promises that it returns if the device is lost. */
static VkResult sleep_until(const struct batches *batches, uint64_t number)
{
    const struct backend_device *device = batches->device;
    VkSemaphoreWaitInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, .semaphoreCount = 1,
                                .pSemaphores = &batches->timeline, .pValues = &number};
    VkResult result;
    do
        result = device->vk.vkWaitSemaphores(device->handle, &info, UINT64_MAX);
    while (result == VK_TIMEOUT);
    return result ? result : poll_batch(batches, number);
}

/* Waking from sleep takes longer than a short kernel. A CPU device needs the core itself. */
VkResult batches_watch(const struct batches *batches, uint64_t number)
{
    VkResult result = VK_NOT_READY;
    if (batches->device->is_gpu)
        for (int64_t end = nanoseconds() + SPIN_NANOSECONDS;
             result == VK_NOT_READY && nanoseconds() < end;)
            result = poll_batch(batches, number);
    return result == VK_NOT_READY ? sleep_until(batches, number) : result;
}

static VkCommandBuffer open_buffer(const struct batches *batches)
{
    return batches->buffers[batches->submitted % BATCH_SLOTS];
}

static void add_barrier(const struct batches *batches, VkPipelineStageFlags from,
                        VkPipelineStageFlags to, VkAccessFlags access)
{
    VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL,
                               (from & COMPUTE ? VK_ACCESS_SHADER_WRITE_BIT : 0) |
                                   (from & TRANSFER ? VK_ACCESS_TRANSFER_WRITE_BIT : 0),
                               access};
    batches->device->vk.vkCmdPipelineBarrier(open_buffer(batches), from, to, 0, 1, &barrier, 0,
                                             NULL, 0, NULL);
}

void batches_submit(struct batches *batches)
{
    if (!batches->command_count || batches->failure)
        return;
    struct backend_device *device = batches->device;
    VkCommandBuffer buffer = open_buffer(batches);
    add_barrier(batches, COMPUTE | TRANSFER, VK_PIPELINE_STAGE_HOST_BIT,
                VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT);
    batches->command_count = 0;
    if (!succeeds(batches, device->vk.vkEndCommandBuffer(buffer)))
        return;
    uint64_t number = batches->submitted + 1;
    uint32_t waits = batches->leader != VK_NULL_HANDLE;
    VkTimelineSemaphoreSubmitInfo values = {
        VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO, .waitSemaphoreValueCount = waits,
        .pWaitSemaphoreValues = &batches->leaders_batch, .signalSemaphoreValueCount = 1,
        .pSignalSemaphoreValues = &number};
    VkSubmitInfo info = {
        VK_STRUCTURE_TYPE_SUBMIT_INFO,
        &values,
        .waitSemaphoreCount = waits,
        .pWaitSemaphores = &batches->leader,
        .pWaitDstStageMask = &(VkPipelineStageFlags){VK_PIPELINE_STAGE_ALL_COMMANDS_BIT},
        .commandBufferCount = 1,
        .pCommandBuffers = &buffer,
        .signalSemaphoreCount = 1,
        .pSignalSemaphores = &batches->timeline,
    };
    pthread_mutex_lock(&device->queue_lock);
    if (succeeds(batches, device->vk.vkQueueSubmit(batches->queue, 1, &info, VK_NULL_HANDLE)))
        batches->submitted = number;
    pthread_mutex_unlock(&device->queue_lock);
    batches->leader = VK_NULL_HANDLE;
}

/* It waits even after a failure, since the caller may be about to free what earlier work uses. */
bool batches_await(struct batches *batches, uint64_t number)
{
    if (number > batches->submitted) {
        batches_submit(batches);
        number = batches->submitted;
    }
    if (number > batches->seen_ended && succeeds(batches, batches_watch(batches, number)))
        batches->seen_ended = number;
    return !batches->failure;
}

static VkResult make_slot(struct batches *batches, int slot)
{
    const struct backend_device *device = batches->device;
    VkCommandPoolCreateInfo pool_info = {
        VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .flags = batches->queue ? VK_COMMAND_POOL_CREATE_TRANSIENT_BIT : 0,
        .queueFamilyIndex = device->survey.queue_family};
    VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                        .level = batches->queue ? VK_COMMAND_BUFFER_LEVEL_PRIMARY
                                                                : VK_COMMAND_BUFFER_LEVEL_SECONDARY,
                                        .commandBufferCount = 1};
    VkResult result =
        device->vk.vkCreateCommandPool(device->handle, &pool_info, NULL, &info.commandPool);
    if (result)
        return result;
    batches->pools[slot] = info.commandPool;
    return device->vk.vkAllocateCommandBuffers(device->handle, &info, &batches->buffers[slot]);
}

/* NVIDIA's driver (580) keeps about 32 bytes of each timestamp until the pool is destroyed. */
static VkResult clear_slot(struct batches *batches, int slot)
{
    const struct backend_device *device = batches->device;
    if (batches->timestamps[slot] < TIMESTAMPS_PER_POOL)
        return device->vk.vkResetCommandPool(device->handle, batches->pools[slot], 0);
    device->vk.vkDestroyCommandPool(device->handle, batches->pools[slot], NULL);
    batches->pools[slot] = VK_NULL_HANDLE;
    batches->timestamps[slot] = 0;
    return make_slot(batches, slot);
}

static bool open_batch(struct batches *batches)
{
    const struct backend_device *device = batches->device;
    uint64_t number = batches->submitted + 1;
    VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                     .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    batches->bound = VK_NULL_HANDLE;
    return batches_await(batches, number > BATCH_SLOTS ? number - BATCH_SLOTS : 0) &&
           succeeds(batches, clear_slot(batches, (int)(batches->submitted % BATCH_SLOTS))) &&
           succeeds(batches, device->vk.vkBeginCommandBuffer(open_buffer(batches), &info));
}

static bool make_ready(struct batches *batches)
{
    return !batches->failure && (batches->command_count || !batches->queue || open_batch(batches));
}

/* A barrier also orders the commands of earlier batches. In a run of one stage, the first barrier
 * has dealt with the other stage. */
VkCommandBuffer batches_record(struct batches *batches, VkPipelineStageFlags stage)
{
    if (!make_ready(batches))
        return NULL;
    add_barrier(batches, stage == batches->last_stage ? stage : COMPUTE | TRANSFER, stage,
                stage == COMPUTE ? VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT
                                 : VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT);
    batches->last_stage = stage;
    batches->command_count++;
    return open_buffer(batches);
}

void batches_timestamp(struct batches *batches, VkQueryPool queries, uint32_t query)
{
    const struct vulkan_driver *vk = &batches->device->vk;
    VkCommandBuffer commands = batches_record(batches, TRANSFER);
    if (!commands)
        return;
    vk->vkCmdResetQueryPool(commands, queries, query, 1);
    vk->vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries, query);
    batches->timestamps[batches->submitted % BATCH_SLOTS]++;
}

/* The sequence starts with a barrier of its own, and may end in either stage. */
void batches_call(struct batches *batches, VkCommandBuffer sequence)
{
    if (!make_ready(batches))
        return;
    batches->device->vk.vkCmdExecuteCommands(open_buffer(batches), 1, &sequence);
    batches->bound = VK_NULL_HANDLE;
    batches->last_stage = COMPUTE | TRANSFER;
    batches->command_count++;
}

/* A batch waits before it starts, so the earlier commands go ahead without it. */
void batches_follow(struct batches *batches, const struct batches *leader, uint64_t number)
{
    batches_submit(batches);
    if (!batches_record(batches, TRANSFER))
        return;
    batches->leader = leader->timeline;
    batches->leaders_batch = number;
}

void batches_enter(struct batches *batches)
{
    pthread_mutex_lock(&batches->lock);
}

weft_status batches_leave(struct batches *batches, const char *action)
{
    bool is_idle = batches->seen_ended == batches->submitted;
    if (batches->queue && (batches->command_count >= MAX_BATCH_COMMANDS ||
                           (is_idle && batches->last_stage & COMPUTE)))
        batches_submit(batches);
    bool is_news = batches->command_count && batches->announced <= batches->submitted;
    if (is_news)
        batches->announced = batches->submitted + 1;
    VkResult result = batches->failure;
    pthread_mutex_unlock(&batches->lock);
    if (is_news)
        pthread_cond_signal(&batches->has_news);
    return vulkan_check(result, action);
}

VkResult batches_drain(struct batches *batches)
{
    pthread_mutex_lock(&batches->lock);
    batches_await(batches, UINT64_MAX);
    VkResult result = batches->failure;
    pthread_mutex_unlock(&batches->lock);
    return result;
}

static void deliver(struct batches *batches)
{
    uint64_t submitted = batches->submitted;
    int count = batches->command_count;
    bool may_be_busy = submitted > batches->seen_ended + 1;
    pthread_mutex_unlock(&batches->lock);
    nanosleep(&(struct timespec){.tv_nsec = GATHER_NANOSECONDS}, NULL);
    VkResult result = may_be_busy ? sleep_until(batches, submitted - 1) : VK_SUCCESS;
    pthread_mutex_lock(&batches->lock);
    bool is_filling_fast = batches->command_count - count >= BURST_COMMANDS;
    if (succeeds(batches, result) && batches->submitted == submitted && !is_filling_fast)
        batches_submit(batches);
}

static void *run_courier(void *context)
{
    struct batches *batches = context;
    pthread_mutex_lock(&batches->lock);
    while (!batches->is_closing) {
        if (batches->command_count && !batches->failure)
            deliver(batches);
        else
            pthread_cond_wait(&batches->has_news, &batches->lock);
    }
    pthread_mutex_unlock(&batches->lock);
    return NULL;
}

static weft_status start_courier(struct batches *batches)
{
    weft_status status = thread_start(&batches->courier, 0, run_courier, batches, "for Vulkan");
    batches->has_courier = !status;
    return status;
}

static VkResult make_objects(struct batches *batches)
{
    const struct backend_device *device = batches->device;
    VkSemaphoreTypeCreateInfo type = {VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                      .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    VkSemaphoreCreateInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type};
    VkSemaphore timeline;
    VkResult result = device->vk.vkCreateSemaphore(device->handle, &info, NULL, &timeline);
    if (!result)
        batches->timeline = timeline;
    for (int slot = 0; slot < BATCH_SLOTS && !result; slot++)
        result = make_slot(batches, slot);
    return result;
}

/* A driver that is torn down in the middle of its work crashes the program as it exits. The lock
 * may never come free, if exit() was called from a signal handler. */
static void drain_at_exit(void *context)
{
    struct batches *batches = context;
    struct timespec limit = {.tv_sec = time(NULL) + 2};
    if (process_inherited(batches->generation) || pthread_mutex_timedlock(&batches->lock, &limit))
        return;
    batches_await(batches, UINT64_MAX);
    pthread_mutex_unlock(&batches->lock);
}

static void set_up(struct batches *batches, struct backend_device *device, VkQueue queue)
{
    batches->device = device;
    batches->queue = queue;
    batches->generation = process_generation();
    pthread_mutex_init(&batches->lock, NULL);
    pthread_cond_init(&batches->has_news, NULL);
}

weft_status batches_start_sequence(struct batches *out, struct backend_device *device)
{
    VkCommandBufferInheritanceInfo none = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO};
    VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL,
                                     VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT, &none};
    set_up(out, device, NULL);
    VkResult result = make_slot(out, 0);
    return vulkan_check(result ? result : device->vk.vkBeginCommandBuffer(out->buffers[0], &info),
                        "start a recording");
}

weft_status batches_start(struct batches *out, struct backend_device *device, VkQueue queue)
{
    set_up(out, device, queue);
    if (vulkan_check(make_objects(out), "make a stream") || start_courier(out))
        return error_status();
    __cxa_atexit(drain_at_exit, out, out);
    return WEFT_OK;
}

void batches_end(struct batches *batches)
{
    const struct backend_device *device = batches->device;
    pthread_mutex_lock(&batches->lock);
    if (batches->queue)
        batches_await(batches, UINT64_MAX);
    batches->is_closing = true;
    pthread_mutex_unlock(&batches->lock);
    pthread_cond_signal(&batches->has_news);
    if (batches->has_courier)
        pthread_join(batches->courier, NULL);
    if (batches->queue)
        __cxa_finalize(batches);
    if (batches->failure)
        batches->device->has_failed = true;
    for (int slot = 0; slot < BATCH_SLOTS; slot++)
        device->vk.vkDestroyCommandPool(device->handle, batches->pools[slot], NULL);
    device->vk.vkDestroySemaphore(device->handle, batches->timeline, NULL);
    pthread_cond_destroy(&batches->has_news);
    pthread_mutex_destroy(&batches->lock);
}
