/* Linked into the sanitized build. The Vulkan loader unloads drivers, and LeakSanitizer would then
 * take what their globals point to for leaks, in code that it cannot name. This keeps them. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <link.h>
#include <string.h>

int dlclose(void *handle)
{
    struct link_map *library;
    if (dlinfo(handle, RTLD_DI_LINKMAP, (void *)&library) == 0 &&
        (strstr(library->l_name, "vulkan") || strstr(library->l_name, "VkLayer")))
        return 0;
    int (*unload)(void *) = (int (*)(void *))dlsym(RTLD_NEXT, "dlclose");
    return unload(handle);
}
