/* Small buffers come from malloc. Large ones are mapped, so that they cost nothing until used, and
 * lie on huge pages but for a short head and tail. The head's length differs from one to the next,
 * which keeps the same element of several buffers out of the same cache set.
 *
 * Linux promises more memory than it has, and kills the process that uses it. So the heap keeps
 * count, and refuses what cannot fit. */
#include "runtime/heap.h"

#include "runtime/files.h"
#include "runtime/process.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    ALIGNMENT = 64,
    SMALLEST_MAPPING = 1 << 20,
    HUGE_PAGE = 2 << 20,
    HEAD_STEP = 4096 + 5 * 256,
    HEAD_LENGTHS = 16,
};

/* 0 if the file holds no number. */
static int64_t read_number(const char *path)
{
    char line[32];
    file_read_start(path, line, sizeof line);
    return strtoll(line, NULL, 10);
}

/* What the machine has, or less if a container limits it. */
static int64_t memory_limit(void)
{
    int64_t machine = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    int64_t container = read_number("/sys/fs/cgroup/memory.max");
    return container > 0 && container < machine ? container : machine;
}

void heap_start(struct heap *heap, struct device_info *info)
{
    info->memory_bytes = info->max_buffer_bytes = heap->limit = memory_limit();
}

static char *round_down(char *address, size_t unit)
{
    return address - (uintptr_t)address % unit;
}

static char *round_up(char *address, size_t unit)
{
    return round_down(address + unit - 1, unit);
}

static void unmap(char *start, char *end)
{
    if (start < end)
        munmap(start, (size_t)(end - start));
}

static char *map_block(struct heap *heap, size_t bytes)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t head =
        (size_t)(1 + atomic_fetch_add(&heap->mappings_made, 1) % HEAD_LENGTHS) * HEAD_STEP;
    size_t room = bytes + HUGE_PAGE;
    char *start = mmap(NULL, room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    char *block = round_up(start + head, HUGE_PAGE) - head;
    unmap(start, round_down(block, page));
    unmap(round_up(block + bytes, page), round_up(start + room, page));
    madvise(block + head, bytes - head, MADV_HUGEPAGE);
    return block;
}

static char *new_block(struct heap *heap, size_t bytes, bool zeroed)
{
    if (bytes >= SMALLEST_MAPPING)
        return map_block(heap, bytes);
    void *block;
    if (posix_memalign(&block, ALIGNMENT, bytes) != 0)
        return NULL;
    return zeroed ? memset(block, 0, bytes) : block;
}

static bool reserve(struct heap *heap, int64_t bytes)
{
    int64_t used = atomic_load(&heap->used);
    while (bytes <= heap->limit - used)
        if (atomic_compare_exchange_weak(&heap->used, &used, used + bytes))
            return true;
    return false;
}

static weft_status refuse(struct heap *heap, int64_t bytes, const char *reason)
{
    return error_set(WEFT_ERROR_MEMORY,
                     "out of memory on the CPU: %" PRId64 " bytes were asked for, with %" PRId64
                     " of %" PRId64 " in use%s; free some buffers or use smaller ones",
                     bytes, atomic_load(&heap->used), heap->limit, reason);
}

weft_status heap_allocate(struct heap *heap, int64_t bytes, bool zeroed,
                          struct backend_memory **memory)
{
    if (!reserve(heap, bytes))
        return refuse(heap, bytes, "");
    struct backend_memory *fresh = malloc(sizeof *fresh);
    char *block = fresh ? new_block(heap, (size_t)bytes, zeroed) : NULL;
    if (!block) {
        free(fresh);
        atomic_fetch_sub(&heap->used, bytes);
        return refuse(heap, bytes, ", and the system refused (see ulimit -v)");
    }
    *fresh = (struct backend_memory){block, bytes};
    *memory = fresh;
    return WEFT_OK;
}

void heap_release(struct heap *heap, struct backend_memory *memory)
{
    if (memory->size >= SMALLEST_MAPPING)
        unmap(round_down(memory->bytes, (size_t)sysconf(_SC_PAGESIZE)),
              memory->bytes + memory->size);
    else
        free(memory->bytes);
    atomic_fetch_sub(&heap->used, memory->size);
    free(memory);
}

weft_status heap_wrap(struct backend_device *device, const struct loan *loan,
                      struct backend_memory **memory)
{
    (void)device;
    *memory = host_allocate(sizeof **memory);
    if (!*memory)
        return WEFT_ERROR_MEMORY;
    **memory = (struct backend_memory){(char *)loan->handle + loan->first, loan->end - loan->first};
    return WEFT_OK;
}

struct locus heap_locate(const struct backend_memory *memory)
{
    return (struct locus){0, (intptr_t)memory->bytes};
}

struct handles heap_list_handles(enum holder holder, void *object)
{
    if (holder != HOLDER_MEMORY)
        return (struct handles){0};
    return (struct handles){{HANDLE(void *, heap_pointer(*(struct address *)object))}};
}

void heap_fill(char *to, uint32_t pattern, int size, int64_t bytes)
{
    if (size == 1)
        pattern = (uint8_t)pattern * UINT32_C(0x01010101);
    if (size == 2)
        pattern = (uint16_t)pattern * UINT32_C(0x00010001);
    uint32_t line[ALIGNMENT / sizeof pattern];
    for (int i = 0; i < COUNT_OF(line); i++)
        line[i] = pattern;
    for (; bytes >= ALIGNMENT; bytes -= ALIGNMENT, to += ALIGNMENT)
        memcpy(to, line, ALIGNMENT);
    memcpy(to, line, (size_t)bytes);
}
