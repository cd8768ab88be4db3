/* Buffers in host memory, for the backends that run on the host. */
#ifndef WEFT_RUNTIME_HEAP_H
#define WEFT_RUNTIME_HEAP_H

#include "runtime/backend.h"

/* All zeros, until heap_start(). */
struct heap {
    int64_t limit;
    _Atomic int64_t used;
    _Atomic unsigned mappings_made;
};

struct backend_memory {
    char *bytes;
    int64_t size;
};

/* Also fills in the device's memory sizes. */
void heap_start(struct heap *heap, struct device_info *info);

weft_status heap_allocate(struct heap *heap, int64_t bytes, bool zeroed,
                          struct backend_memory **memory);
void heap_release(struct heap *heap, struct backend_memory *memory);

/* As in struct backend. */
weft_status heap_wrap(struct backend_device *device, const struct loan *loan,
                      struct backend_memory **memory);
struct locus heap_locate(const struct backend_memory *memory);
struct handles heap_list_handles(enum holder holder, void *object);

/* Repeats the low `size` bytes of the pattern: 1, 2 or 4. */
void heap_fill(char *to, uint32_t pattern, int size, int64_t bytes);

static inline char *heap_pointer(struct address address)
{
    return address.memory ? address.memory->bytes + address.offset : NULL;
}

#endif
