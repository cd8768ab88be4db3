/* One allocation holds a block for each thread, and then each thread's list of buffers. It lasts
 * for one launch, since it can be hundreds of megabytes. */
#include "backends/cpu/local_blocks.h"

#include <inttypes.h>
#include <string.h>

enum {
    BLOCK_GRANULE = 128, /* processors fetch cache lines in pairs */
    LIST_BYTES = JOB_BUFFERS * sizeof(void *)
};

weft_status run_with_local_blocks(struct team *team, struct heap *heap, const struct plan *plan,
                                  struct job job)
{
    int64_t tiles = job.last - job.first;
    int threads = tiles < team_size() ? (int)tiles : team_size();
    int64_t bytes = (plan->local_block_bytes + BLOCK_GRANULE - 1) / BLOCK_GRANULE * BLOCK_GRANULE;
    struct backend_memory *memory;
    if (heap_allocate(heap, threads * (bytes + LIST_BYTES), false, &memory))
        return error_set(WEFT_ERROR_MEMORY,
                         "'%s' needs %" PRId64
                         " bytes on each of %d threads, for its local memory and "
                         "what its work-items keep across barriers; use smaller groups, or lower "
                         "OMP_NUM_THREADS (%s)",
                         plan->name, bytes, threads, error_message());
    void **lists = (void *)(memory->bytes + threads * bytes);
    int count = plan->buffer_count + plan->uses_log;
    for (int64_t thread = 0; thread < threads; thread++) {
        void **list = lists + thread * JOB_BUFFERS;
        memcpy(list, job.buffers, (size_t)count * sizeof *list);
        list[count] = memory->bytes + thread * bytes;
    }
    job.buffers = lists;
    job.thread_count = threads;
    weft_status status = team_run(team, job);
    heap_release(heap, memory);
    return status;
}
