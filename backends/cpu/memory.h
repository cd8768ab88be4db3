/* Copies and fills of host memory. */
#ifndef WEFT_BACKENDS_CPU_MEMORY_H
#define WEFT_BACKENDS_CPU_MEMORY_H

#include "backends/cpu/team.h"
#include "runtime/heap.h"

weft_status memory_copy(struct team *team, void *to, const void *from, int64_t bytes);
/* `size` is 1, 2 or 4. */
weft_status memory_fill(struct team *team, void *to, uint32_t pattern, int size, int64_t count);

#endif
