/* One allocation holds a block for each thread, and then each thread's list of buffers. It can be
 * hundreds of megabytes, so only a small one is kept, for the next launch to find its pages in
 * place. */
#include "backends/cpu/local_blocks.h"

#include <inttypes.h>
#include <string.h>

enum {
    BLOCK_GRANULE = 128, /* processors fetch cache lines in pairs */
    LARGEST_KEPT_BLOCK = 4 << 20,
    LIST_BYTES = JOB_BUFFERS * sizeof(void *)
};

void local_blocks_release(struct local_blocks *blocks)
{
    if (blocks->kept)
        heap_release(blocks->heap, blocks->kept);
    blocks->kept = NULL;
}

static weft_status reserve(struct local_blocks *blocks, int64_t bytes)
{
    if (blocks->kept && blocks->kept->size >= bytes)
        return WEFT_OK;
    local_blocks_release(blocks);
    return heap_allocate(blocks->heap, bytes, false, &blocks->kept);
}

weft_status run_with_local_blocks(struct team *team, struct local_blocks *blocks,
                                  const struct plan *plan, struct job job)
{
    int64_t tiles = job.last - job.first;
    int threads = tiles < team_size() ? (int)tiles : team_size();
    int64_t bytes = (plan->local_block_bytes + BLOCK_GRANULE - 1) / BLOCK_GRANULE * BLOCK_GRANULE;
    if (reserve(blocks, threads * (bytes + LIST_BYTES)))
        return error_set(WEFT_ERROR_MEMORY,
                         "'%s' needs %" PRId64
                         " bytes on each of %d threads, for its local memory and "
                         "what its work-items keep across barriers; use smaller groups, or lower "
                         "OMP_NUM_THREADS (%s)",
                         plan->name, bytes, threads, error_message());
    const struct backend_memory *memory = blocks->kept;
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
    if (bytes > LARGEST_KEPT_BLOCK)
        local_blocks_release(blocks);
    return status;
}
