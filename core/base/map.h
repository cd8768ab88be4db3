/* A hash table in an arena, from byte strings to pointers. */
#ifndef WEFT_BASE_MAP_H
#define WEFT_BASE_MAP_H

#include "base/arena.h"

/* All zeros is empty. */
struct map {
    struct map_entry *entries;
    size_t count, capacity;
};

/* NULL if the key is absent. */
void *map_get(const struct map *map, const void *key, size_t size);
/* Adds or replaces; the key is copied. Putting NULL removes. */
void map_put(struct arena *arena, struct map *map, const void *key, size_t size, void *value);

#endif
