#include "base/arena.h"

#include "base/sanitizers.h"

#include <setjmp.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* AddressSanitizer is told where each allocation ends. */
#ifdef SANITIZES_ADDRESSES
#include <sanitizer/asan_interface.h>
#define GAP_BYTES 16
#else
#define ASAN_POISON_MEMORY_REGION(start, bytes) ((void)0)
#define GAP_BYTES 0
#endif

enum {
    FIRST_CHUNK_BYTES = 4 << 10,
    LARGEST_CHUNK_BYTES = 64 << 10
};

struct arena_chunk {
    struct arena_chunk *older;
    max_align_t data[];
};

static _Thread_local jmp_buf *innermost_exit;

weft_status arena_try(struct arena *arena, void (*work)(struct arena *, void *), void *context)
{
    jmp_buf exit;
    jmp_buf *outer = innermost_exit;
    innermost_exit = &exit;
    if (setjmp(exit)) {
        innermost_exit = outer;
        return error_status();
    }
    work(arena, context);
    innermost_exit = outer;
    return WEFT_OK;
}

void arena_leave(struct arena *arena)
{
    (void)arena;
    longjmp(*innermost_exit, 1);
}

void arena_fail(struct arena *arena, weft_status status, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    error_set_v(status, format, args);
    va_end(args);
    arena_leave(arena);
}

void arena_free(struct arena *arena)
{
    while (arena->chunks) {
        struct arena_chunk *older = arena->chunks->older;
        free(arena->chunks);
        arena->chunks = older;
    }
    *arena = (struct arena){0};
}

static char *add_chunk(struct arena *arena, size_t bytes)
{
    struct arena_chunk *chunk = calloc(1, sizeof *chunk + bytes);
    if (!chunk)
        arena_fail(arena, WEFT_ERROR_MEMORY, "out of host memory: %zu more bytes needed", bytes);
    chunk->older = arena->chunks;
    arena->chunks = chunk;
    arena->total += bytes;
    return (char *)chunk->data;
}

static char *take(struct arena *arena, size_t bytes)
{
    if (bytes >= FIRST_CHUNK_BYTES)
        return add_chunk(arena, bytes);
    if (!arena->next || bytes > (size_t)(arena->end - arena->next)) {
        size_t room = FIRST_CHUNK_BYTES + arena->total;
        room = room < LARGEST_CHUNK_BYTES ? room : LARGEST_CHUNK_BYTES;
        arena->next = add_chunk(arena, room);
        arena->end = arena->next + room;
    }
    arena->next += bytes;
    return arena->next - bytes;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2)
        arena_fail(arena, WEFT_ERROR_MEMORY, "out of host memory: %zu items of %zu bytes needed",
                   count, size);
    size_t padded = (bytes + GAP_BYTES + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    char *memory = take(arena, padded);
    ASAN_POISON_MEMORY_REGION(memory + bytes, padded - bytes);
    return memory;
}

void *arena_copy(struct arena *arena, const void *data, size_t size)
{
    void *copy = arena_alloc(arena, 1, size);
    return size ? memcpy(copy, data, size) : copy;
}

char *arena_string(struct arena *arena, const char *chars, size_t length)
{
    char *copy = arena_alloc(arena, 1, length + 1);
    return length ? memcpy(copy, chars, length) : copy;
}

char *arena_format(struct arena *arena, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, args) + 1;
    va_end(args);
    char *chars = arena_alloc(arena, 1, size);
    va_start(args, format);
    (void)vsnprintf(chars, size, format, args);
    va_end(args);
    return chars;
}

void *vec_make_room(struct arena *arena, void *items, int count, int *capacity, size_t size)
{
    if (count < *capacity)
        return items;
    if (count > INT32_MAX / 2)
        arena_fail(arena, WEFT_ERROR_MEMORY, "out of host memory: a list of %d items", count);
    int room = count ? 2 * count : 4;
    void *larger = arena_alloc(arena, (size_t)room, size);
    *capacity = room; /* only now, since the list may outlive a failure */
    return count ? memcpy(larger, items, (size_t)count * size) : larger;
}
