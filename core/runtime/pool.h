/* A device's memory, cut from blocks that its backend supplies. Freed memory is handed out again at
 * once, which is safe because the runtime keeps its uses in order. */
#ifndef WEFT_RUNTIME_POOL_H
#define WEFT_RUNTIME_POOL_H

#include "runtime/backend.h"

/* The backend's name for a block. */
union pool_block {
    void *pointer;
    uint64_t number;
};

/* For every backend that uses a pool. */
struct backend_memory {
    union pool_block block;
    int64_t offset, bytes; /* from a pool, both are multiples of the alignment */
};

struct pool_supplier {
    /* Gives WEFT_ERROR_MEMORY, and need not set the error, if the device is full. */
    weft_status (*obtain)(void *context, int64_t bytes, union pool_block *out);
    /* Queued work may still use the block: the driver must not lose it before that has ended. */
    void (*give_back)(void *context, union pool_block block);
    void *context;
    int64_t device_bytes;
    int64_t max_buffer_bytes; /* no shared block is larger; 0 for no limit */
    int64_t max_spare_bytes;  /* in blocks that are wholly free; 0 for an eighth of the device */
    int alignment;            /* a power of two; 0 for 256 */
};

struct pool;

/* NULL, with the error set, if there is no host memory. Any thread may call the rest. */
struct pool *pool_new(struct pool_supplier supplier);
/* After all of its memory has been released. */
void pool_free(struct pool *pool);

weft_status pool_allocate(struct pool *pool, int64_t bytes, struct backend_memory **out);
void pool_release(struct pool *pool, struct backend_memory *memory);
/* Gives back every spare block, and tells whether there was one. */
bool pool_trim(struct pool *pool);

/* The user's memory, from malloc. */
weft_status pool_wrap(union pool_block block, int64_t offset, const struct loan *loan,
                      struct backend_memory **out);

#endif
