/* The device's pool, and pinned memory on the host. */
#ifndef WEFT_BACKENDS_VULKAN_MEMORY_H
#define WEFT_BACKENDS_VULKAN_MEMORY_H

#include "backends/vulkan/block.h"
#include "runtime/pool.h"

struct pool *vulkan_pool_new(struct backend_device *device);

/* As in struct backend. */
weft_status vulkan_allocate(struct backend_device *device, int64_t bytes, bool zeroed,
                            struct backend_memory **out);
void vulkan_release(struct backend_device *device, struct backend_memory *memory);
struct locus vulkan_locate(const struct backend_memory *memory);
weft_status vulkan_pinned_new(struct backend_device *device, int64_t bytes, struct pinned *out);
void vulkan_pinned_free(struct backend_device *device, struct pinned pinned);

#endif
