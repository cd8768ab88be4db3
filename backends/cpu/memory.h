/* Buffers in host memory. */
#ifndef WEFT_BACKENDS_CPU_MEMORY_H
#define WEFT_BACKENDS_CPU_MEMORY_H

#include "backends/cpu/team.h"
#include "runtime/backend.h"

struct heap {
    int64_t limit;
    _Atomic int64_t used;
    _Atomic unsigned mappings_made;
};

struct backend_memory {
    char *bytes;
    int64_t size;
};

/* What the machine has, or less if a container limits it. */
int64_t memory_limit(void);

weft_status memory_allocate(struct heap *heap, int64_t bytes, bool zeroed,
                            struct backend_memory **memory);
void memory_release(struct heap *heap, struct backend_memory *memory);

weft_status memory_copy(struct team *team, void *to, const void *from, int64_t bytes);
/* `size` is 1, 2 or 4. */
weft_status memory_fill(struct team *team, void *to, uint32_t pattern, int size, int64_t count);

#endif
