/* Freeing is given only a pointer, so one list holds the blocks of all devices. Each block has a
 * count on its own. */
#include "runtime/pinned.h"

#include "runtime/device.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    HOST_ALIGNMENT = 256
};

struct block {
    struct pinned pinned;
    size_t bytes;
    weft_device *device;
    struct block *next;
};

static struct block *blocks;
static pthread_mutex_t blocks_lock = PTHREAD_MUTEX_INITIALIZER;

static void lock_blocks(void)
{
    pthread_mutex_lock(&blocks_lock);
}

static void unlock_blocks(void)
{
    pthread_mutex_unlock(&blocks_lock);
}

static void watch_forks(void)
{
    pthread_atfork(lock_blocks, unlock_blocks, unlock_blocks);
}

static void enter(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    lock_blocks();
}

static weft_status obtain(weft_device *device, size_t bytes, struct pinned *out)
{
    /* Linux might promise more than it has, and end the process when that was used. */
    if (bytes / (size_t)getpagesize() > (size_t)sysconf(_SC_PHYS_PAGES))
        return out_of_host_memory(bytes);
    if (device->backend->pinned_new)
        return device->backend->pinned_new(device->native, (int64_t)bytes, out);
    void *memory;
    if (posix_memalign(&memory, HOST_ALIGNMENT, bytes))
        return out_of_host_memory(bytes);
    *out = (struct pinned){memory};
    return WEFT_OK;
}

void *weft_pinned_new(weft_device *device, size_t bytes)
{
    struct block *block = device_check(device) ? NULL : host_allocate(sizeof *block);
    if (!block || obtain(device, bytes ? bytes : 1, &block->pinned)) {
        free(block);
        return NULL;
    }
    device_retain(device);
    enter();
    *block = (struct block){block->pinned, bytes, device, blocks};
    blocks = block;
    unlock_blocks();
    return block->pinned.bytes;
}

/* NULL unless this process made it. */
static struct block *take_from_list(const void *memory)
{
    enter();
    struct block **place = &blocks;
    while (*place &&
           ((*place)->pinned.bytes != memory || process_inherited((*place)->device->generation)))
        place = &(*place)->next;
    struct block *block = *place;
    if (block)
        *place = block->next;
    unlock_blocks();
    return block;
}

void weft_pinned_free(void *memory)
{
    struct block *block = memory ? take_from_list(memory) : NULL;
    if (!block)
        return;
    weft_device *device = block->device;
    device_settle(device);
    if (device->backend->pinned_free)
        device->backend->pinned_free(device->native, block->pinned);
    else
        free(memory);
    free(block);
    device_release(device);
}

static bool holds(const struct block *block, const void *start, size_t bytes)
{
    uintptr_t offset = (uintptr_t)start - (uintptr_t)block->pinned.bytes;
    return offset <= block->bytes && bytes <= block->bytes - offset;
}

const struct pinned *pinned_find(const weft_device *device, const void *start, size_t bytes)
{
    enter();
    const struct block *block = blocks;
    while (block && (block->device != device || !holds(block, start, bytes)))
        block = block->next;
    unlock_blocks();
    return block ? &block->pinned : NULL;
}
