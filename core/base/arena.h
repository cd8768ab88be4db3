/* A compile allocates from one arena and fails through one exit. Code that runs under
 * arena_try() checks no allocation and returns no error: it calls arena_fail(). */
#ifndef WEFT_BASE_ARENA_H
#define WEFT_BASE_ARENA_H

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* All zeros is an empty arena. One thread uses it at a time. */
struct arena {
    struct arena_chunk *chunks;
    char *next, *end;
    size_t total;
};

/* Runs `work`, and gives the status of the arena_fail() that ended it, if one did. May nest: a
 * failure ends the thread's innermost, whatever its arena, so that none is left without its
 * clean-up. */
weft_status arena_try(struct arena *arena, void (*work)(struct arena *, void *), void *context);
_Noreturn void arena_fail(struct arena *arena, weft_status status, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* Leaves with the failure that error_set() has already recorded. */
_Noreturn void arena_leave(struct arena *arena);
void arena_free(struct arena *arena);

/* Zeroed, and aligned for any scalar. */
void *arena_alloc(struct arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
void *arena_copy(struct arena *arena, const void *data, size_t size);
char *arena_string(struct arena *arena, const char *chars, size_t length);
char *arena_format(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);

#define NEW(arena, type) ((type *)arena_alloc(arena, 1, sizeof(type)))
#define NEW_ARRAY(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* A growing array in an arena. All zeros is empty. */
#define VEC(type)            \
    struct {                 \
        type *items;         \
        int count, capacity; \
    }
#define VEC_PUSH(arena, vec, ...)                                                                  \
    ((vec)->items =                                                                                \
         vec_make_room(arena, (vec)->items, (vec)->count, &(vec)->capacity, sizeof *(vec)->items), \
     (vec)->items[(vec)->count] = (__VA_ARGS__), (void)(vec)->count++)
/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is declared */
#define VEC_EACH(item, vec)                              \
    for (__typeof__(&*(vec)->items) item = (vec)->items; \
         item && item < (vec)->items + (vec)->count; item++)
/* NOLINTEND(bugprone-macro-parentheses) */

void *vec_make_room(struct arena *arena, void *items, int count, int *capacity, size_t size);

#endif
