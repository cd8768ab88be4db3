/* Compiled kernels on disk, one file each, named by a hash of all that shaped it. An entry is
 * checksummed, written by rename and read without locks, so any number of processes may share a
 * folder. Its modification time is its last use. Trouble with the cache never fails a launch. */
#ifndef WEFT_RUNTIME_CACHE_H
#define WEFT_RUNTIME_CACHE_H

#include "runtime/backend.h"

#include <limits.h>

struct cache {
    char folder[PATH_MAX]; /* empty if there is none */
    int64_t capacity;      /* in bytes */
    bool verbose;
};

struct cache_key {
    uint64_t high, low;
};

/* Reads the environment, and touches no file. */
weft_status cache_configure(struct cache *cache, bool verbose);
/* `build` is the backend's account of its compiler, flags and device. */
struct cache_key cache_key(const char *source, const char *build);
bool cache_load(const struct cache *cache, struct cache_key key, struct binary *out);
void cache_store(const struct cache *cache, struct cache_key key, const struct binary *binary);

#endif
