#include "base/map.h"

#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

struct map_entry {
    const void *key;
    uint32_t size, hash;
    void *value;
};

__attribute__((nonnull)) static uint32_t hash_key(const void *key, size_t size)
{
    return (uint32_t)XXH64(key, size, 0);
}

static struct map_entry *find_slot(const struct map *map, const void *key, size_t size,
                                   uint32_t hash)
{
    for (size_t i = hash;; i++) {
        struct map_entry *entry = &map->entries[i & (map->capacity - 1)];
        if (!entry->key ||
            (entry->hash == hash && entry->size == size && !memcmp(entry->key, key, size)))
            return entry;
    }
}

static void grow(struct arena *arena, struct map *map)
{
    struct map larger = {.count = map->count, .capacity = map->capacity ? 2 * map->capacity : 16};
    larger.entries = NEW_ARRAY(arena, struct map_entry, larger.capacity);
    for (size_t i = 0; i < map->capacity; i++) {
        const struct map_entry *entry = &map->entries[i];
        if (entry->key)
            *find_slot(&larger, entry->key, entry->size, entry->hash) = *entry;
    }
    *map = larger;
}

void *map_get(const struct map *map, const void *key, size_t size)
{
    return map->count ? find_slot(map, key, size, hash_key(key, size))->value : NULL;
}

void map_put(struct arena *arena, struct map *map, const void *key, size_t size, void *value)
{
    if (4 * map->count >= 3 * map->capacity)
        grow(arena, map);
    uint32_t hash = hash_key(key, size);
    struct map_entry *entry = find_slot(map, key, size, hash);
    if (!entry->key) {
        *entry = (struct map_entry){arena_copy(arena, key, size), (uint32_t)size, hash, NULL};
        map->count++;
    }
    entry->value = value;
}
