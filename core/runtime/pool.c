/* A block is a chain of spans, each in use or free. A small request takes the front of a free span
 * in a shared block, and merges with its free neighbours when it is released. A large one has a
 * block to itself, so that no small buffer can pin it. Free spans are binned by size, so a search
 * takes the same time however many there are. A block that is wholly free is spare: past the limit
 * the oldest go back to the driver, and all do when the device is full. */
#include "runtime/pool.h"

#include "runtime/process.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/queue.h>

enum {
    DEFAULT_ALIGNMENT = 256,
    MAX_SHARED_BLOCK_BYTES = 32 << 20,
    /* A shared block is at most 1/64 of the device, and a small request 1/4 of such a block. */
    BLOCK_DIVISOR = 64,
    SMALL_DIVISOR = 4,
    SPARE_DIVISOR = 8,
    /* Each doubling of the size has 8 bins. */
    BIN_BITS = 3,
    BIN_COUNT = 64 << BIN_BITS,
    MAX_TRIES_IN_BIN = 8
};

struct span {
    struct backend_memory memory;
    struct span *before, *after; /* in its block */
    bool is_free, is_shared;
    LIST_ENTRY(span) in_bin;
    TAILQ_ENTRY(span) in_spares;
};

LIST_HEAD(bin, span);

struct pool {
    struct pool_supplier supplier;
    pthread_mutex_t lock;
    int64_t shared_block_bytes, held_bytes, used_bytes, spare_bytes;
    struct bin bins[2][BIN_COUNT]; /* by is_shared */
    TAILQ_HEAD(, span) spares;     /* the oldest first */
};

static int64_t aligned(const struct pool *pool, int64_t bytes)
{
    return (bytes + pool->supplier.alignment - 1) & -(int64_t)pool->supplier.alignment;
}

struct pool *pool_new(struct pool_supplier supplier)
{
    struct pool *pool = host_allocate(sizeof *pool);
    if (!pool)
        return NULL;
    if (!supplier.alignment)
        supplier.alignment = DEFAULT_ALIGNMENT;
    if (!supplier.max_spare_bytes)
        supplier.max_spare_bytes = supplier.device_bytes / SPARE_DIVISOR;
    pool->supplier = supplier;
    /* One shared block can always stay, or a lone buffer would call the driver at each use. */
    int64_t limits[] = {supplier.device_bytes / BLOCK_DIVISOR, supplier.max_spare_bytes,
                        supplier.max_buffer_bytes};
    int64_t bytes = MAX_SHARED_BLOCK_BYTES;
    for (int i = 0; i < COUNT_OF(limits); i++)
        while (limits[i] && bytes > limits[i])
            bytes /= 2;
    pool->shared_block_bytes = bytes;
    TAILQ_INIT(&pool->spares);
    pthread_mutex_init(&pool->lock, NULL);
    return pool;
}

void pool_free(struct pool *pool)
{
    pool_trim(pool);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

static int bin_of(int64_t bytes)
{
    int shift = 63 - __builtin_clzll((uint64_t)bytes | 1U << BIN_BITS) - BIN_BITS;
    return (shift << BIN_BITS) + (int)(bytes >> shift);
}

static bool is_whole_block(const struct span *span)
{
    return !span->before && !span->after;
}

static void add_free(struct pool *pool, struct span *span)
{
    span->is_free = true;
    LIST_INSERT_HEAD(&pool->bins[span->is_shared][bin_of(span->memory.bytes)], span, in_bin);
    if (is_whole_block(span)) {
        TAILQ_INSERT_TAIL(&pool->spares, span, in_spares);
        pool->spare_bytes += span->memory.bytes;
    }
}

static void remove_free(struct pool *pool, struct span *span)
{
    span->is_free = false;
    LIST_REMOVE(span, in_bin);
    if (is_whole_block(span)) {
        TAILQ_REMOVE(&pool->spares, span, in_spares);
        pool->spare_bytes -= span->memory.bytes;
    }
}

static void give_back(struct pool *pool, struct span *span)
{
    pool->held_bytes -= span->memory.bytes;
    pool->supplier.give_back(pool->supplier.context, span->memory.block);
    free(span);
}

static bool trim_to(struct pool *pool, int64_t bytes)
{
    bool has_excess = pool->spare_bytes > bytes;
    for (struct span *span = TAILQ_FIRST(&pool->spares), *next; pool->spare_bytes > bytes;
         span = next) {
        next = TAILQ_NEXT(span, in_spares);
        remove_free(pool, span);
        give_back(pool, span);
    }
    return has_excess;
}

bool pool_trim(struct pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    bool had_spares = trim_to(pool, 0);
    pthread_mutex_unlock(&pool->lock);
    return had_spares;
}

/* A block of its own is never split, so it may be only a little too large. */
static struct span *find_free(struct pool *pool, int64_t bytes, bool is_shared)
{
    int first = bin_of(bytes);
    int last = is_shared ? bin_of(pool->shared_block_bytes) : first + 1;
    for (int bin = first; bin <= last; bin++) {
        struct span *span = LIST_FIRST(&pool->bins[is_shared][bin]);
        for (int tries = 0; span && tries < MAX_TRIES_IN_BIN; tries++) {
            if (span->memory.bytes >= bytes)
                return span;
            span = LIST_NEXT(span, in_bin);
        }
    }
    return NULL;
}

/* Some drivers grant more than the device has, and fail when it is used. */
static weft_status ask_supplier(const struct pool *pool, int64_t bytes, union pool_block *out)
{
    const struct pool_supplier *supplier = &pool->supplier;
    if (pool->held_bytes + bytes > supplier->device_bytes)
        return WEFT_ERROR_MEMORY;
    return supplier->obtain(supplier->context, bytes, out);
}

static weft_status obtain(struct pool *pool, int64_t bytes, struct backend_memory *out)
{
    weft_status status = ask_supplier(pool, bytes, &out->block);
    if (status == WEFT_ERROR_MEMORY && trim_to(pool, 0))
        status = ask_supplier(pool, bytes, &out->block);
    out->bytes = status ? 0 : bytes;
    pool->held_bytes += out->bytes;
    return status;
}

static weft_status refuse(const struct pool *pool, int64_t bytes)
{
    return error_set(WEFT_ERROR_MEMORY,
                     "out of memory on the device: %" PRId64
                     " bytes were asked for, and Weft's buffers hold %" PRId64 " of its %" PRId64
                     "; free some buffers, use smaller ones, or end other programs that use it",
                     bytes, pool->used_bytes, pool->supplier.device_bytes);
}

/* A device too full for another shared block may still have room for the request alone. */
static struct span *new_block(struct pool *pool, int64_t bytes, bool is_shared)
{
    struct span *span = host_allocate(sizeof *span);
    if (!span)
        return NULL;
    weft_status status =
        is_shared ? obtain(pool, pool->shared_block_bytes, &span->memory) : WEFT_ERROR_MEMORY;
    span->is_shared = !status;
    if (status == WEFT_ERROR_MEMORY)
        status = obtain(pool, aligned(pool, bytes), &span->memory);
    if (!status)
        return span;
    if (status == WEFT_ERROR_MEMORY)
        refuse(pool, bytes);
    free(span);
    return NULL;
}

/* With no host memory to record the rest in, the span stays whole. */
static void split(struct pool *pool, struct span *span, int64_t bytes)
{
    struct span *rest = span->is_shared && span->memory.bytes > bytes ? malloc(sizeof *rest) : NULL;
    if (!rest)
        return;
    *rest = *span;
    rest->memory.offset += bytes;
    rest->memory.bytes -= bytes;
    rest->before = span;
    if (rest->after)
        rest->after->before = rest;
    span->after = rest;
    span->memory.bytes = bytes;
    add_free(pool, rest);
}

static weft_status allocate(struct pool *pool, int64_t bytes, struct backend_memory **out)
{
    if (bytes > pool->supplier.device_bytes)
        return refuse(pool, bytes);
    int64_t needed = aligned(pool, bytes);
    bool is_shared = needed <= pool->shared_block_bytes / SMALL_DIVISOR;
    struct span *span = find_free(pool, needed, is_shared);
    if (span)
        remove_free(pool, span);
    else
        span = new_block(pool, bytes, is_shared);
    if (!span)
        return error_status();
    split(pool, span, needed);
    pool->used_bytes += span->memory.bytes;
    *out = &span->memory;
    return WEFT_OK;
}

weft_status pool_allocate(struct pool *pool, int64_t bytes, struct backend_memory **out)
{
    pthread_mutex_lock(&pool->lock);
    weft_status status = allocate(pool, bytes, out);
    pthread_mutex_unlock(&pool->lock);
    return status;
}

static void absorb_next(struct span *span)
{
    struct span *next = span->after;
    span->memory.bytes += next->memory.bytes;
    span->after = next->after;
    if (span->after)
        span->after->before = span;
    free(next);
}

static struct span *merge(struct pool *pool, struct span *span)
{
    if (span->after && span->after->is_free) {
        remove_free(pool, span->after);
        absorb_next(span);
    }
    struct span *before = span->before;
    if (!before || !before->is_free)
        return span;
    remove_free(pool, before);
    absorb_next(before);
    return before;
}

void pool_release(struct pool *pool, struct backend_memory *memory)
{
    pthread_mutex_lock(&pool->lock);
    pool->used_bytes -= memory->bytes;
    struct span *span = merge(pool, (struct span *)memory);
    if (span->memory.bytes > pool->supplier.max_spare_bytes)
        give_back(pool, span);
    else
        add_free(pool, span);
    trim_to(pool, pool->supplier.max_spare_bytes);
    pthread_mutex_unlock(&pool->lock);
}

weft_status pool_wrap(union pool_block block, int64_t offset, const struct loan *loan,
                      struct backend_memory **out)
{
    *out = host_allocate(sizeof **out);
    if (!*out)
        return WEFT_ERROR_MEMORY;
    **out = (struct backend_memory){block, offset + loan->first, loan->end - loan->first};
    return WEFT_OK;
}
