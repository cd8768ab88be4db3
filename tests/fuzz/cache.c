/* The cache gives back what was stored or nothing, whatever becomes of the entry's file. The input
 * is stored, and then also says how to damage the file. */
#include "runtime/cache.h"
#include "runtime/eviction.h"
#include "target.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

struct trial {
    struct cache cache;
    struct cache_key key;
    struct binary stored;
    glob_t paths; /* only the entry's */
    struct binary entry;
};

enum {
    TRAILER_BYTES = sizeof(struct cache_key) + sizeof(XXH128_hash_t)
};

/* The stored entry, or another with its key and a true checksum, which a search can copy from the
 * reader's comparisons. */
static bool is_entry(const struct trial *trial, const uint8_t *bytes, size_t size)
{
    if (size <= TRAILER_BYTES)
        return false;
    XXH128_hash_t checksum = XXH3_128bits(bytes, size - TRAILER_BYTES);
    return !memcmp(bytes + size - TRAILER_BYTES, &trial->key, sizeof trial->key) &&
           !memcmp(bytes + size - sizeof checksum, &checksum, sizeof checksum);
}

static void expect_load_after(const struct trial *trial, const uint8_t *bytes, size_t size)
{
    write_file(*trial->paths.gl_pathv, bytes, size);
    struct binary loaded;
    bool has_loaded = cache_load(&trial->cache, trial->key, &loaded);
    require(has_loaded == is_entry(trial, bytes, size), "just an intact entry loads");
    if (!has_loaded)
        return;
    require(loaded.size == size - TRAILER_BYTES && !memcmp(loaded.bytes, bytes, loaded.size),
            "an entry comes back the same");
    free(loaded.bytes);
}

static void store(struct trial *trial)
{
    require(!setenv("WEFT_CACHE_DIR", scratch_path("cache"), 1) &&
                !cache_configure(&trial->cache, false),
            "the cache is set up");
    cache_store(&trial->cache, trial->key, &trial->stored);
    require(!glob(scratch_path("cache/*" ENTRY_SUFFIX), 0, NULL, &trial->paths) &&
                trial->paths.gl_pathc == 1,
            "one entry is stored");
    trial->entry.bytes = read_file(*trial->paths.gl_pathv, &trial->entry.size);
    require(trial->entry.size == trial->stored.size + TRAILER_BYTES &&
                !memcmp(trial->entry.bytes, trial->stored.bytes, trial->stored.size) &&
                is_entry(trial, trial->entry.bytes, trial->entry.size),
            "the entry holds what was stored");
}

static void damage(const struct trial *trial)
{
    const uint8_t *input = trial->stored.bytes;
    size_t size = trial->entry.size, room = size + UINT8_MAX;
    uint8_t *copy = calloc(room, 1);
    require(copy, "there is memory");
    memcpy(copy, trial->entry.bytes, size);
    expect_load_after(trial, input, trial->stored.size);
    expect_load_after(trial, copy, size);
    expect_load_after(trial, copy, room * input[0] / UINT8_MAX);
    for (size_t i = 1; i + 1 < trial->stored.size; i += 2)
        copy[size - 1 - input[i] % size] ^= input[i + 1];
    expect_load_after(trial, copy, size);
    free(copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size)
        return 0;
    struct trial trial = {.key = cache_key("source", "build"), .stored = {(void *)data, size}};
    store(&trial);
    damage(&trial);
    free(trial.entry.bytes);
    globfree(&trial.paths);
    return 0;
}
