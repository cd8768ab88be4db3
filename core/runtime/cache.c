#include "runtime/cache.h"

#include "runtime/build_id.h"
#include "runtime/eviction.h"
#include "runtime/files.h"
#include "runtime/process.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    DEFAULT_CAPACITY = 256 << 20
};

/* "1000", "64K", "256M" or "2G". */
static weft_status parse_capacity(const char *text, int64_t *out)
{
    static const char *const units[] = {"", "K", "M", "G"};
    char *unit;
    errno = 0;
    long long count = strtoll(text, &unit, 10);
    for (int i = 0; i < COUNT_OF(units) && unit != text && count >= 0 && !errno; i++)
        if (!strcasecmp(unit, units[i]) && !__builtin_mul_overflow(count, 1 << 10 * i, out))
            return WEFT_OK;
    return error_set(WEFT_ERROR_ARGUMENT,
                     "WEFT_CACHE_SIZE is \"%s\"; write a count of bytes, such as 500M or 2G, or 0 "
                     "for no cache",
                     text);
}

weft_status cache_configure(struct cache *cache, bool verbose)
{
    static const struct {
        const char *variable, *below;
    } places[] = {{"WEFT_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "/weft"}, {"HOME", "/.cache/weft"}};
    *cache = (struct cache){.capacity = DEFAULT_CAPACITY, .verbose = verbose};
    const char *size = environment_text("WEFT_CACHE_SIZE");
    if (size && parse_capacity(size, &cache->capacity))
        return error_status();
    for (int i = 0; i < COUNT_OF(places) && cache->capacity; i++) {
        const char *base = environment_text(places[i].variable);
        /* The XDG specification has a relative path ignored. */
        if (!base || (*places[i].below && *base != '/'))
            continue;
        if (snprintf(cache->folder, PATH_MAX, "%s%s", base, places[i].below) >= PATH_MAX)
            return error_set(WEFT_ERROR_ARGUMENT, "%s is too long for a path", places[i].variable);
        break;
    }
    return WEFT_OK;
}

struct cache_key cache_key(const char *source, const char *build)
{
    size_t id_size;
    const void *id = build_id(&id_size);
    XXH128_hash_t parts[] = {
        XXH3_128bits(source, strlen(source)),
        XXH3_128bits(build, strlen(build)),
        XXH3_128bits(id, id_size),
    };
    XXH128_hash_t hash = XXH3_128bits(parts, sizeof parts);
    return (struct cache_key){hash.high64, hash.low64};
}

static void make_folders(const char *folder)
{
    char path[PATH_MAX];
    for (size_t i = 1; folder[i - 1]; i++)
        if (folder[i] == '/' || !folder[i]) {
            memcpy(path, folder, i);
            path[i] = '\0';
            mkdir(path, S_IRWXU);
        }
}

/* What is cached gets run, so it must be the user's own. The group's bits also show what an
 * access control list grants. */
static bool is_trusted(const struct stat *status)
{
    return status->st_uid == geteuid() && !(status->st_mode & (S_IWGRP | S_IWOTH));
}

/* A descriptor, or -1. */
static int open_folder(const struct cache *cache)
{
    if (!*cache->folder)
        return -1;
    int folder = open(cache->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0 && errno == ENOENT) {
        make_folders(cache->folder);
        folder = open(cache->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    }
    if (folder < 0) {
        say(cache->verbose, "not using the cache %s: %s", cache->folder, strerror(errno));
        return -1;
    }
    struct stat status;
    if (!fstat(folder, &status) && is_trusted(&status))
        return folder;
    say(cache->verbose, "not using the cache %s: other users can write to it", cache->folder);
    close(folder);
    return -1;
}

static void name_file(char name[NAME_MAX], struct cache_key key, const char *suffix)
{
    snprintf(name, NAME_MAX, "%016" PRIx64 "%016" PRIx64 "%s", key.high, key.low, suffix);
}

/* An entry is the binary, then this. The key is in it so that a renamed entry is refused. */
struct trailer {
    struct cache_key key;
    XXH128_hash_t checksum;
};

static struct trailer trailer_for(struct cache_key key, const struct binary *binary)
{
    return (struct trailer){key, XXH3_128bits(binary->bytes, binary->size)};
}

/* No damage may make Weft read a file of any size into memory. */
static bool has_likely_size(const struct cache *cache, off_t bytes)
{
    return bytes > (off_t)sizeof(struct trailer) &&
           (bytes <= cache->capacity || bytes <= DEFAULT_CAPACITY);
}

static bool read_entry(const struct cache *cache, int file, struct cache_key key,
                       struct binary *out)
{
    struct stat status;
    struct trailer found;
    if (fstat(file, &status) || !S_ISREG(status.st_mode) || !is_trusted(&status) ||
        !has_likely_size(cache, status.st_size))
        return false;
    out->size = (size_t)status.st_size - sizeof found;
    if (!file_read_at(file, &found, sizeof found, (off_t)out->size) ||
        memcmp(&found.key, &key, sizeof key) != 0)
        return false;
    out->bytes = malloc(out->size);
    if (out->bytes && file_read_at(file, out->bytes, out->size, 0) &&
        XXH128_isEqual(found.checksum, trailer_for(key, out).checksum))
        return true;
    free(out->bytes);
    return false;
}

static int open_file(int folder, const char *name, int flags)
{
    return openat(folder, name, flags | O_CLOEXEC | O_NOFOLLOW, S_IRUSR | S_IWUSR);
}

bool cache_load(const struct cache *cache, struct cache_key key, struct binary *out)
{
    int folder = open_folder(cache);
    if (folder < 0)
        return false;
    char name[NAME_MAX];
    name_file(name, key, ENTRY_SUFFIX);
    int file = open_file(folder, name, O_RDONLY | O_NONBLOCK);
    close(folder);
    if (file < 0)
        return false;
    bool is_sound = read_entry(cache, file, key, out);
    if (is_sound)
        futimens(file, NULL);
    else
        say(cache->verbose, "the cache entry %s is damaged, and will be rebuilt", name);
    close(file);
    return is_sound;
}

/* Closes the file, which is where a network's disk may first say that it is full. */
static bool write_entry(int file, struct cache_key key, const struct binary *binary)
{
    struct trailer trailer = trailer_for(key, binary);
    bool is_written = file_write_at(file, binary->bytes, binary->size, 0) &&
                      file_write_at(file, &trailer, sizeof trailer, (off_t)binary->size);
    return !close(file) && is_written;
}

static bool add_entry(int folder, struct cache_key key, const struct binary *binary)
{
    char name[NAME_MAX], temporary[NAME_MAX];
    name_file(name, key, ENTRY_SUFFIX);
    name_file(temporary, (struct cache_key){key.high, (uint64_t)gettid()}, TEMPORARY_SUFFIX);
    int file = open_file(folder, temporary, O_WRONLY | O_CREAT | O_EXCL);
    if (file < 0)
        return false;
    if (write_entry(file, key, binary) && !renameat(folder, temporary, folder, name))
        return true;
    int cause = errno;
    unlinkat(folder, temporary, 0);
    errno = cause;
    return false;
}

void cache_store(const struct cache *cache, struct cache_key key, const struct binary *binary)
{
    int folder = open_folder(cache);
    if (folder < 0)
        return;
    if (!add_entry(folder, key, binary))
        say(cache->verbose, "cannot write to the cache %s: %s", cache->folder, strerror(errno));
    evict(folder, cache->capacity, key.low);
    close(folder);
}
