/* The Vulkan backend behind its table, on the best device, with kernels written by hand. Faults of
 * a driver are played by replacing entries in the device's table of functions. */
#include "backends/vulkan/exit.h"
#include "backends/vulkan/spares.h"
#include "backends/vulkan/stream.h"

#include <criterion/criterion.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern const struct backend vulkan_backend;

#define OK(call) cr_assert_eq(call, WEFT_OK, "%s", error_message())
#define FAILS(call, status, words)                                        \
    do {                                                                  \
        cr_assert_eq(call, status);                                       \
        cr_assert(strstr(error_message(), words), "%s", error_message()); \
    } while (0)
#define KERNEL(parameters, name)                                                                \
    "#version 460\n"                                                                            \
    "#extension GL_EXT_buffer_reference : require\n"                                            \
    "layout(buffer_reference) buffer Total { uint value; };\n" parameters "void main() { " name \
    ".total.value = " name ".total.value * 3 + " name ".step; }"

static const struct backend *const vulkan = &vulkan_backend;

/* Each test has a process of its own. */
static struct backend_device *device;
static struct backend_stream *stream;
static struct backend_program *program;
static struct backend_memory *memory;
static struct plan plan = {.buffer_count = 1, .argument_bytes = 4, .group_size = {1, 1, 1}};

static void open_device(bool stages, int64_t bytes)
{
    int count;
    struct device_info info;
    setenv("WEFT_TEST_STAGING", stages ? "1" : "0", 1);
    if (vulkan->count_devices(&count))
        cr_skip_test("%s", error_message());
    OK(vulkan->open(0, &device, &info));
    OK(vulkan->stream_new(device, &stream));
    OK(vulkan->allocate(device, bytes, false, &memory));
    OK(vulkan->fill(stream, (struct address){memory}, 0, 1, bytes));
}

static void close_device(void)
{
    vulkan->wait(stream);
    if (program)
        vulkan->unload(device, program);
    vulkan->release(device, memory);
    vulkan->stream_free(stream);
    vulkan->close(device);
}

static struct address at(int64_t offset)
{
    return (struct address){memory, offset};
}

static void load_kernel(bool pushes_directly)
{
    static const char direct[] =
        KERNEL("layout(push_constant) uniform P { Total total; uint step; } p;\n", "p");
    static const char indirect[] =
        KERNEL("layout(buffer_reference, buffer_reference_align = 8) buffer A"
               "{ Total total; uint step; };\n"
               "layout(push_constant) uniform P { A a; } p;\n",
               "p.a");
    plan.argument_bytes = pushes_directly ? 4 : MAX_ARGUMENT_BYTES;
    struct binary binary;
    OK(vulkan->build(device, &plan, pushes_directly ? direct : indirect, &binary));
    OK(vulkan->load(device, &plan, NULL, &binary, &program));
    free(binary.bytes);
}

static weft_status launch(uint32_t step, int64_t groups)
{
    struct dispatch dispatch = {.groups = {1, groups, 1}};
    memcpy(dispatch.arguments, &step, sizeof step);
    return vulkan->launch(stream, program, &plan, (struct address[]){at(0)}, &dispatch);
}

Test(vulkan_driver, fills_and_copies_at_every_offset_and_length)
{
    open_device(true, 64);
    for (int size = 1; size <= 4; size *= 2) {
        for (int shape = 0; shape < 4 * 7; shape++) {
            int offset = shape % 4, count = 1 + shape / 4;
            unsigned char expected[64] = {0}, got[64];
            for (int i = 0; i < count * size; i++)
                expected[offset + i] = expected[35 + i] = (unsigned char)(1 + i % size);
            OK(vulkan->fill(stream, at(0), 0, 1, 64));
            OK(vulkan->fill(stream, at(offset), 0x04030201, size, count));
            OK(vulkan->copy(stream, at(35), at(offset), (int64_t)count * size));
            OK(vulkan->read(stream, got, at(0), sizeof got));
            cr_assert_arr_eq(got, expected, sizeof got, "%d of %d at %d", count, size, offset);
        }
    }
    close_device();
}

Test(vulkan_driver, moves_more_than_the_staging_ring_holds)
{
    enum {
        BYTES = 3 * RING_SEGMENTS * STAGING_SEGMENT_BYTES + 77
    };
    static unsigned char sent[BYTES], got[BYTES];
    for (int i = 0; i < BYTES; i++)
        sent[i] = (unsigned char)(i % 251);
    open_device(true, BYTES + 3);
    OK(vulkan->write(stream, at(3), sent, 5));
    OK(vulkan->write(stream, at(8), sent + 5, BYTES - 5));
    OK(vulkan->read(stream, got, at(3), BYTES));
    cr_assert(!memcmp(got, sent, BYTES));
    close_device();
}

static void expect_launches_in_order(bool pushes_directly)
{
    open_device(false, 4);
    load_kernel(pushes_directly);
    uint32_t expected = 0, got;
    int failures = 0;
    for (uint32_t step = 0; step < 5000; step++) {
        failures += launch(step, 1) != WEFT_OK;
        expected = expected * 3 + step;
    }
    OK(vulkan->read(stream, &got, at(0), sizeof got));
    cr_assert(!failures && got == expected);
    close_device();
}

Test(vulkan_driver, runs_many_batches_in_order)
{
    expect_launches_in_order(true);
}

Test(vulkan_driver, passes_more_arguments_than_the_ring_holds)
{
    expect_launches_in_order(false);
}

static PFN_vkQueueSubmit real_submit;
static sem_t submissions;

static VkResult count_submission(VkQueue queue, uint32_t count, const VkSubmitInfo *info,
                                 VkFence fence)
{
    sem_post(&submissions);
    return real_submit(queue, count, info, fence);
}

/* If nothing submits the work, this never ends. */
Test(vulkan_driver, submits_work_that_nobody_waits_for, .timeout = 300)
{
    open_device(false, 4);
    load_kernel(true);
    OK(vulkan->wait(stream));
    sem_init(&submissions, 0, 0);
    real_submit = device->vk.vkQueueSubmit;
    device->vk.vkQueueSubmit = count_submission;
    for (int i = 0; i < 4; i++) {
        OK(i % 2 ? vulkan->fill(stream, at(0), 0, 4, 1) : launch(1, 1));
        sem_wait(&submissions);
    }
    close_device();
}

static VkResult lose_device(VkQueue queue, uint32_t count, const VkSubmitInfo *info, VkFence fence)
{
    (void)queue, (void)count, (void)info, (void)fence;
    return VK_ERROR_DEVICE_LOST;
}

Test(vulkan_driver, a_lost_device_fails_every_later_call)
{
    open_device(true, 4);
    load_kernel(false);
    OK(vulkan->wait(stream));
    device->vk.vkQueueSubmit = lose_device;
    uint32_t word = 0;
    OK(vulkan->fill(stream, at(0), 0, 4, 1));
    FAILS(vulkan->wait(stream), WEFT_ERROR_KERNEL, "VK_ERROR_DEVICE_LOST");
    for (int i = 0; i < 100; i++)
        FAILS(launch(1, 1), WEFT_ERROR_KERNEL, "opened again");
    FAILS(vulkan->write(stream, at(0), &word, 4), WEFT_ERROR_KERNEL, "copy to");
    FAILS(vulkan->read(stream, &word, at(0), 4), WEFT_ERROR_KERNEL, "copy from");
    close_device();
}

Test(vulkan_driver, explains_refusals)
{
    open_device(false, 4);
    load_kernel(true);
    FAILS(launch(1, INT64_C(1) << 32), WEFT_ERROR_ARGUMENT, "1 by 4294967296 by 1 groups");
    struct binary binary;
    FAILS(vulkan->build(device, &plan, "#version 460\n#error planted", &binary), WEFT_ERROR_SYSTEM,
          "planted");
    plan.group_size[2] = 1 << 20;
    FAILS(vulkan->build(device, &plan, "", &binary), WEFT_ERROR_ARGUMENT, "use a smaller group");
    close_device();
}

/* Four devices, made from the real one. */
static struct vulkan_driver real;
static const struct disguise {
    VkPhysicalDeviceType kind;
    bool has_int64;
} disguises[] = {{VK_PHYSICAL_DEVICE_TYPE_CPU, true},
                 {VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU, false},
                 {VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU, true},
                 {VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU, true}};

#define DISGUISE(handle) ((const struct disguise *)(handle))

static void get_properties(VkPhysicalDevice handle, VkPhysicalDeviceProperties *out)
{
    real.vkGetPhysicalDeviceProperties(device->survey.handle, out);
    out->deviceType = DISGUISE(handle)->kind;
}

static void get_features(VkPhysicalDevice handle, VkPhysicalDeviceFeatures2 *out)
{
    real.vkGetPhysicalDeviceFeatures2(device->survey.handle, out);
    out->features.shaderInt64 = DISGUISE(handle)->has_int64;
}

static void get_properties2(VkPhysicalDevice handle, VkPhysicalDeviceProperties2 *out)
{
    (void)handle;
    real.vkGetPhysicalDeviceProperties2(device->survey.handle, out);
}

static void get_memory(VkPhysicalDevice handle, VkPhysicalDeviceMemoryProperties *out)
{
    (void)handle;
    *out = device->survey.memory;
}

static void get_families(VkPhysicalDevice handle, uint32_t *count, VkQueueFamilyProperties *out)
{
    (void)handle;
    real.vkGetPhysicalDeviceQueueFamilyProperties(device->survey.handle, count, out);
}

static VkResult get_extensions(VkPhysicalDevice handle, const char *layer, uint32_t *count,
                               VkExtensionProperties *out)
{
    (void)handle;
    return real.vkEnumerateDeviceExtensionProperties(device->survey.handle, layer, count, out);
}

Test(vulkan_driver, ranks_devices_and_names_what_one_lacks)
{
    open_device(false, 4);
    real = device->vk;
    struct vulkan_driver fake = {
        .vkEnumerateDeviceExtensionProperties = get_extensions,
        .vkGetPhysicalDeviceProperties = get_properties,
        .vkGetPhysicalDeviceProperties2 = get_properties2,
        .vkGetPhysicalDeviceFeatures2 = get_features,
        .vkGetPhysicalDeviceMemoryProperties = get_memory,
        .vkGetPhysicalDeviceQueueFamilyProperties = get_families,
    };
    for (int i = 0; i < COUNT_OF(disguises); i++)
        fake.devices[fake.device_count++] = (VkPhysicalDevice)&disguises[i];
    static const int order[] = {3, 2, 0, 1};
    struct vulkan_survey survey;
    for (int rank = 0; rank < COUNT_OF(order); rank++) {
        vulkan_survey_ranked(&fake, rank, &survey);
        cr_assert_eq(DISGUISE(survey.handle), &disguises[order[rank]]);
    }
    cr_assert_str_eq(survey.lack, "the feature shaderInt64");
    close_device();
}

static bool is_validated(void)
{
    static const struct dynamic_symbol symbol = {"vkEnumerateDeviceLayerProperties", 0};
    PFN_vkEnumerateDeviceLayerProperties list;
    OK(dynamic_open(&(struct dynamic_library){"the loader", "", &symbol, 1},
                    (const char *[]){"libvulkan.so.1", NULL}, (void *)&list));
    VkLayerProperties layers[64];
    uint32_t count = COUNT_OF(layers);
    list(device->survey.handle, &count, layers);
    while (count--)
        if (!strcmp(layers[count].layerName, "VK_LAYER_KHRONOS_validation"))
            return true;
    return false;
}

static volatile sig_atomic_t traps;

static void count_trap(int number)
{
    traps += number == SIGTRAP;
}

/* Shows that the layer, set up as for every Vulkan test, would end one that lacked a barrier. */
Test(vulkan_driver, a_validation_message_raises_a_signal)
{
    open_device(false, 4);
    if (!is_validated()) {
        close_device();
        cr_skip_test("the validation layer is not in use");
    }
    sigaction(SIGTRAP, &(struct sigaction){.sa_handler = count_trap}, NULL);
    struct block_place place = vulkan_place(at(0));
    batches_enter(&stream->batches);
    VkCommandBuffer commands = batches_record(&stream->batches, VK_PIPELINE_STAGE_TRANSFER_BIT);
    for (int i = 0; i < 2; i++)
        device->vk.vkCmdFillBuffer(commands, place.block->buffer, place.offset, 4, 0);
    OK(batches_leave(&stream->batches, "fill twice"));
    cr_assert_gt(traps, 0);
    close_device();
}

Test(vulkan_driver, a_forked_child_is_refused)
{
    open_device(false, 64);
    pid_t child = fork();
    int count;
    if (child == 0)
        _exit(!vulkan->count_devices(&count) || !strstr(error_message(), "after fork()"));
    int status = -1;
    cr_assert(waitpid(child, &status, 0) == child && status == 0);
    close_device();
}

static PFN_vkDestroyDevice real_destroy;
static int destroyed;

static void count_and_destroy(VkDevice handle, const VkAllocationCallbacks *allocator)
{
    destroyed++;
    real_destroy(handle, allocator);
}

static VkDevice open_one_that_is_kept(void)
{
    open_device(false, 4);
    device->survey.destroying_may_hang = true;
    real_destroy = device->vk.vkDestroyDevice;
    device->vk.vkDestroyDevice = count_and_destroy;
    return device->handle;
}

Test(vulkan_driver, a_kept_device_is_opened_again_until_it_is_lost)
{
    VkDevice first = open_one_that_is_kept();
    close_device();
    cr_assert(open_one_that_is_kept() == first && destroyed == 0);
    OK(vulkan->wait(stream));
    device->vk.vkQueueSubmit = lose_device;
    OK(vulkan->fill(stream, at(0), 0, 4, 1));
    close_device();
    cr_assert_eq(destroyed, 1);
}

static VkResult find_lost(VkDevice handle)
{
    (void)handle;
    return VK_ERROR_DEVICE_LOST;
}

Test(vulkan_driver, one_that_was_lost_while_it_was_kept_is_not_opened)
{
    open_one_that_is_kept();
    struct vulkan_driver vk = device->vk;
    VkPhysicalDevice physical = device->survey.handle;
    close_device();
    vk.vkDeviceWaitIdle = find_lost;
    cr_assert(!vulkan_spare_take(&vk, NULL) && destroyed == 0);
    cr_assert(!vulkan_spare_take(&vk, physical) && destroyed == 1);
}

/* As exit() would, but before the validation layer has been taken down. */
Test(vulkan_driver, the_exit_handlers_destroy_a_kept_device)
{
    open_one_that_is_kept();
    close_device();
    cr_assert_eq(destroyed, 0);
    __cxa_finalize(NULL);
    cr_assert_eq(destroyed, 1);
}
