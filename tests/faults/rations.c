#include "rations.h"

#include "wrapped.h"

#include <dirent.h>
#include <errno.h>
#include <locale.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MAX_BLOCKS = 1 << 14
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *blocks[MAX_BLOCKS];
static long block_count;
static _Atomic long page_count;

static struct {
    bool is_on, refuses_the_rest, counts_in_arenas, must_refuse;
    const struct arena *arena;
    long left, refused;
} rations;

void rations_start(long granted, bool refuses_the_rest)
{
    rations = (__typeof__(rations)){true, refuses_the_rest, .left = granted};
}

void rations_count_in(const struct arena *arena)
{
    rations.counts_in_arenas = true;
    rations.arena = arena;
}

void rations_end(void)
{
    rations.is_on = false;
}

long rations_refused(void)
{
    return rations.refused;
}

long blocks_held(void)
{
    return block_count;
}

long pages_held(void)
{
    return page_count;
}

static bool is_refused(void)
{
    if (!rations.is_on)
        return false;
    bool is_due = rations.counts_in_arenas ? rations.must_refuse : rations.left-- == 0;
    rations.must_refuse = false;
    if (!is_due && !(rations.refused && rations.refuses_the_rest))
        return false;
    rations.refused++;
    errno = ENOMEM;
    return true;
}

static struct arena *count_request(struct arena *arena)
{
    if (rations.is_on && rations.counts_in_arenas && (!rations.arena || rations.arena == arena) &&
        rations.left-- == 0) {
        arena->next = NULL;
        rations.must_refuse = true;
    }
    return arena;
}

static void *remember(void *block)
{
    pthread_mutex_lock(&lock);
    if (block_count == MAX_BLOCKS)
        abort();
    if (block)
        blocks[block_count++] = block;
    pthread_mutex_unlock(&lock);
    return block;
}

/* It may be one that the C library made. */
static void *forget(void *block)
{
    pthread_mutex_lock(&lock);
    long at = block ? block_count : 0;
    while (at && blocks[at - 1] != block)
        at--;
    if (at)
        blocks[at - 1] = blocks[--block_count];
    pthread_mutex_unlock(&lock);
    return block;
}

static long pages_in(size_t bytes)
{
    return ((long)bytes + getpagesize() - 1) / getpagesize();
}

WRAPPED(void *, malloc, size_t bytes)
{
    return is_refused() ? NULL : remember(REAL(malloc)(bytes));
}

WRAPPED(void *, calloc, size_t count, size_t size)
{
    return is_refused() ? NULL : remember(REAL(calloc)(count, size));
}

WRAPPED(void *, realloc, void *block, size_t bytes)
{
    return is_refused() ? NULL : remember(REAL(realloc)(forget(block), bytes));
}

WRAPPED(char *, strdup, const char *text)
{
    return is_refused() ? NULL : remember(REAL(strdup)(text));
}

WRAPPED(int, posix_memalign, void **out, size_t alignment, size_t bytes)
{
    int error = is_refused() ? ENOMEM : REAL(posix_memalign)(out, alignment, bytes);
    if (!error)
        remember(*out);
    return error;
}

WRAPPED(void, free, void *block)
{
    REAL(free)(forget(block));
}

WRAPPED(void *, mmap64, void *at, size_t bytes, int access, int flags, int file, off64_t offset)
{
    void *start = is_refused() ? MAP_FAILED : REAL(mmap64)(at, bytes, access, flags, file, offset);
    page_count += start == MAP_FAILED ? 0 : pages_in(bytes);
    return start;
}

WRAPPED(int, munmap, void *start, size_t bytes)
{
    page_count -= pages_in(bytes);
    return REAL(munmap)(start, bytes);
}

WRAPPED(locale_t, newlocale, int mask, const char *name, locale_t base)
{
    return is_refused() ? NULL : REAL(newlocale)(mask, name, base);
}

WRAPPED(int, pthread_create, pthread_t *out, const pthread_attr_t *attributes,
        void *(*work)(void *), void *context)
{
    return is_refused() ? EAGAIN : REAL(pthread_create)(out, attributes, work, context);
}

WRAPPED(int, pthread_setspecific, pthread_key_t key, const void *value)
{
    return is_refused() ? ENOMEM : REAL(pthread_setspecific)(key, value);
}

WRAPPED(int, memfd_create, const char *name, unsigned flags)
{
    return is_refused() ? -1 : REAL(memfd_create)(name, flags);
}

WRAPPED(int, scandirat64, int folder, const char *path, struct dirent64 ***out,
        int (*keeps)(const struct dirent64 *),
        int (*compare)(const struct dirent64 **, const struct dirent64 **))
{
    return is_refused() ? -1 : REAL(scandirat64)(folder, path, out, keeps, compare);
}

WRAPPED(void *, arena_alloc, struct arena *arena, size_t count, size_t size)
{
    return REAL(arena_alloc)(count_request(arena), count, size);
}

WRAPPED(void *, arena_copy, struct arena *arena, const void *data, size_t size)
{
    return REAL(arena_copy)(count_request(arena), data, size);
}

WRAPPED(char *, arena_string, struct arena *arena, const char *chars, size_t length)
{
    return REAL(arena_string)(count_request(arena), chars, length);
}

WRAPPED(void *, vec_make_room, struct arena *arena, void *items, int count, int *capacity,
        size_t size)
{
    return REAL(vec_make_room)(count < *capacity ? arena : count_request(arena), items, count,
                               capacity, size);
}
