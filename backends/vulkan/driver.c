/* Starts the loader, and words its failures. One instance serves the process and is never
 * destroyed: that would unload the drivers, which are slow to load, and leak each time. A start
 * that failed can be tried again. */
#include "backends/vulkan/driver.h"

#include "runtime/process.h"

#define VULKAN_SYMBOL(name) DYNAMIC_SYMBOL(struct vulkan_driver, name)
static const struct dynamic_symbol symbols[] = {VULKAN_FUNCTIONS(VULKAN_SYMBOL)};

#define INSTALL_DRIVER                                                                       \
    "install a Vulkan driver (on Debian or Ubuntu: apt install mesa-vulkan-drivers; for an " \
    "NVIDIA GPU, nvidia-vulkan-icd on Debian, or ubuntu-drivers install)"
#define NAMED(result) result, #result

static const struct failure {
    VkResult result;
    const char *name;
    weft_status status;
    const char *advice;
} failures[] = {
    {NAMED(VK_ERROR_OUT_OF_HOST_MEMORY), WEFT_ERROR_MEMORY, "the host is out of memory"},
    {NAMED(VK_ERROR_OUT_OF_DEVICE_MEMORY), WEFT_ERROR_MEMORY,
     "free some buffers, or end other programs that use the device"},
    {NAMED(VK_ERROR_TOO_MANY_OBJECTS), WEFT_ERROR_MEMORY,
     "the driver limits the number of large buffers, so free or join some"},
    {NAMED(VK_ERROR_MEMORY_MAP_FAILED), WEFT_ERROR_MEMORY, "the host is out of address space"},
    {NAMED(VK_ERROR_INCOMPATIBLE_DRIVER), WEFT_ERROR_SYSTEM, INSTALL_DRIVER},
    {NAMED(VK_ERROR_INITIALIZATION_FAILED), WEFT_ERROR_SYSTEM,
     "see what vulkaninfo (in the package vulkan-tools) says"},
    {NAMED(VK_ERROR_LAYER_NOT_PRESENT), WEFT_ERROR_SYSTEM,
     "a layer that VK_INSTANCE_LAYERS names is not installed"},
    {NAMED(VK_ERROR_DEVICE_LOST), WEFT_ERROR_KERNEL,
     "if a kernel has @inbounds, remove it to find the faulty index, and if one runs for seconds, "
     "split its work, since drivers limit that; the device must be closed and opened again"},
};

weft_status vulkan_check(VkResult result, const char *action)
{
    if (result == VK_SUCCESS)
        return WEFT_OK;
    for (const struct failure *known = failures; known < failures + COUNT_OF(failures); known++)
        if (known->result == result)
            return error_set(known->status, "Vulkan could not %s (%s); %s", action, known->name,
                             known->advice);
    return error_set(WEFT_ERROR_SYSTEM, "Vulkan could not %s: the driver failed (VkResult %d)",
                     action, (int)result);
}

/* The loader reports a failure to initialize when no installed driver finds its hardware. */
static weft_status list_devices(struct vulkan_driver *driver)
{
    uint32_t count = VULKAN_MAX_DEVICES;
    VkResult result = driver->vkEnumeratePhysicalDevices(driver->instance, &count, driver->devices);
    if (result == VK_ERROR_INITIALIZATION_FAILED || (!result && !count))
        return error_set(WEFT_ERROR_SYSTEM, "Vulkan found no device; " INSTALL_DRIVER);
    driver->device_count = (int)count;
    return result == VK_INCOMPLETE ? WEFT_OK : vulkan_check(result, "list the devices");
}

static weft_status start(struct vulkan_driver *out)
{
    static const struct dynamic_library library = {
        "the Vulkan loader",
        "install it and a driver (on Debian or Ubuntu: apt install libvulkan1 mesa-vulkan-drivers)",
        symbols, COUNT_OF(symbols)};
    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO, .pEngineName = "Weft",
                                     .apiVersion = VK_API_VERSION_1_2};
    VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pApplicationInfo = &application};
    if (dynamic_open(&library, (const char *[]){"libvulkan.so.1", NULL}, out) ||
        vulkan_check(out->vkCreateInstance(&info, NULL, &out->instance), "start"))
        return error_status();
    weft_status status = list_devices(out);
    if (status)
        out->vkDestroyInstance(out->instance, NULL);
    return status;
}

/* The threads that a driver makes inherit the floating-point mode, and may run kernels. */
static void start_in_default_mode(struct arena *arena, void *driver)
{
    if (start(driver))
        arena_leave(arena);
}

static pthread_mutex_t lifetimes = PTHREAD_MUTEX_INITIALIZER;

/* A child of fork() lacks the thread that may have held it. */
static void renew_lock(void)
{
    pthread_mutex_init(&lifetimes, NULL);
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, renew_lock);
}

void vulkan_lock_lifetimes(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    pthread_mutex_lock(&lifetimes);
}

bool vulkan_try_lock_lifetimes(void)
{
    return !pthread_mutex_trylock(&lifetimes);
}

void vulkan_unlock_lifetimes(void)
{
    pthread_mutex_unlock(&lifetimes);
}

static weft_status start_once(struct vulkan_driver *out)
{
    static struct vulkan_driver shared;
    static bool is_started; /* or was starting, as the parent forked */
    /* A driver's threads do not survive fork(), and a child would wait for them for ever. */
    if (is_started && process_inherited(shared.generation))
        return error_set(WEFT_ERROR_SYSTEM,
                         "Vulkan does not work after fork() if the parent has used "
                         "it; use the cpu backend, or start the child with exec");
    if (!is_started) {
        shared = (struct vulkan_driver){.generation = process_generation()};
        is_started = true;
        if (neutral_try(&(struct arena){0}, start_in_default_mode, &shared)) {
            is_started = false;
            return error_status();
        }
    }
    *out = shared;
    return WEFT_OK;
}

weft_status vulkan_driver_start(struct vulkan_driver *out)
{
    vulkan_lock_lifetimes();
    weft_status status = start_once(out);
    vulkan_unlock_lifetimes();
    return status;
}
