/* Copies and fills run as jobs, so that large ones use every thread. */
#include "backends/cpu/memory.h"

#include <string.h>

enum {
    TILE_BYTES = 64 << 10,
    BYTES_PER_INSTRUCTION = 4,
};

struct transfer {
    char *to;
    const char *from; /* or NULL, to repeat the pattern */
    uint32_t pattern;
    int pattern_size;
    int64_t bytes;
};

static void transfer_tiles(void *const *buffers, const void *arguments, int64_t first, int64_t last)
{
    (void)buffers;
    const struct transfer *transfer = arguments;
    int64_t start = first * TILE_BYTES;
    int64_t end = last * TILE_BYTES < transfer->bytes ? last * TILE_BYTES : transfer->bytes;
    if (transfer->from)
        memcpy(transfer->to + start, transfer->from + start, (size_t)(end - start));
    else
        heap_fill(transfer->to + start, transfer->pattern, transfer->pattern_size, end - start);
}

static weft_status run_transfer(struct team *team, const struct transfer *transfer)
{
    if (transfer->bytes <= TILE_BYTES) {
        if (transfer->bytes > 0)
            transfer_tiles(NULL, transfer, 0, 1);
        return WEFT_OK;
    }
    int64_t instructions = transfer->bytes / BYTES_PER_INSTRUCTION;
    return team_run(team, (struct job){.run = transfer_tiles,
                                       .arguments = transfer,
                                       .last = (transfer->bytes - 1) / TILE_BYTES + 1,
                                       .work = (double)instructions});
}

weft_status memory_copy(struct team *team, void *to, const void *from, int64_t bytes)
{
    return run_transfer(team, &(struct transfer){.to = to, .from = from, .bytes = bytes});
}

weft_status memory_fill(struct team *team, void *to, uint32_t pattern, int size, int64_t count)
{
    return run_transfer(team, &(struct transfer){to, NULL, pattern, size, count * size});
}
