/* Local memory that is too large for a thread's stack. */
#ifndef WEFT_BACKENDS_CPU_LOCAL_BLOCKS_H
#define WEFT_BACKENDS_CPU_LOCAL_BLOCKS_H

#include "backends/cpu/team.h"
#include "runtime/heap.h"

struct local_blocks {
    struct heap *heap;
    struct backend_memory *kept; /* may be NULL */
};

void local_blocks_release(struct local_blocks *blocks);
/* Runs the job, with the plan's local block after its buffers. */
weft_status run_with_local_blocks(struct team *team, struct local_blocks *blocks,
                                  const struct plan *plan, struct job job);

#endif
