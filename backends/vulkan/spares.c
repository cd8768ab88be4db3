/* NVIDIA's vkDestroyDevice (580) holds a lock while it joins a thread of its own. That thread's
 * clean-up waits for any other thread's, which may need the lock. So the call can hang for good if
 * a thread that has used Vulkan ends meanwhile, and it is put off until the program exits. Leaving
 * it out is reported to crash the driver then. */
#include "backends/vulkan/spares.h"

#include "backends/vulkan/exit.h"
#include "runtime/process.h"

enum {
    MOST_SPARES = 256
};

static struct {
    VkPhysicalDevice physical;
    VkDevice device;
} spares[MOST_SPARES];
static int spare_count;
static struct vulkan_driver driver;

/* Does nothing under the lock: the thread that exits may be the one that holds it. */
static void destroy_spares(void *unused)
{
    (void)unused;
    if (process_inherited(driver.generation) || !vulkan_try_lock_lifetimes())
        return;
    while (spare_count)
        driver.vkDestroyDevice(spares[--spare_count].device, NULL);
    vulkan_unlock_lifetimes();
}

/* A handler that a destructor adds runs only after the driver's destructors. This runs before them,
 * and is the last of its own library's. */
__attribute__((destructor(101))) static void destroy_late_spares(void)
{
    destroy_spares(NULL);
}

void vulkan_spare_keep(const struct vulkan_driver *vk, VkPhysicalDevice physical, VkDevice device)
{
    if (spare_count == MOST_SPARES) {
        vk->vkDestroyDevice(device, NULL);
        return;
    }
    driver = *vk;
    spares[spare_count].physical = physical;
    spares[spare_count++].device = device;
    /* Handlers run last first, and this must come before any that the driver has added since. */
    __cxa_finalize(spares);
    __cxa_atexit(destroy_spares, NULL, spares);
}

VkDevice vulkan_spare_take(const struct vulkan_driver *vk, VkPhysicalDevice physical)
{
    for (int i = spare_count - 1; i >= 0; i--) {
        if (spares[i].physical != physical)
            continue;
        VkDevice device = spares[i].device;
        spares[i] = spares[--spare_count];
        if (!vk->vkDeviceWaitIdle(device))
            return device;
        vk->vkDestroyDevice(device, NULL); /* it has been lost since */
    }
    return NULL;
}
