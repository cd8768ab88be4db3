#include "runtime/eviction.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    KEY_DIGITS = 32,
    FILES_PER_CALL = 512, /* looked at, on average, in a large folder */
    STALE_SECONDS = 600
};

struct entry {
    const char *name;
    int64_t bytes;
    struct timespec used;
};

static bool is_named(const char *name, const char *suffix)
{
    return strspn(name, "0123456789abcdef") == KEY_DIGITS && !strcmp(name + KEY_DIGITS, suffix);
}

static int is_ours(const struct dirent *file)
{
    return is_named(file->d_name, ENTRY_SUFFIX) || is_named(file->d_name, TEMPORARY_SUFFIX);
}

static int newest_first(const void *left, const void *right)
{
    struct timespec a = ((const struct entry *)left)->used, b = ((const struct entry *)right)->used;
    if (a.tv_sec != b.tv_sec)
        return a.tv_sec < b.tv_sec ? 1 : -1;
    return (a.tv_nsec < b.tv_nsec) - (a.tv_nsec > b.tv_nsec);
}

/* Sweeps stale temporaries on the way. Returns the count of entries. */
static size_t survey(int folder, struct dirent **files, size_t count, struct entry *entries)
{
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        const char *name = files[i]->d_name;
        struct stat status;
        if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) || !S_ISREG(status.st_mode))
            continue;
        if (is_named(name, ENTRY_SUFFIX))
            entries[found++] = (struct entry){name, status.st_size, status.st_mtim};
        else if (status.st_mtime < time(NULL) - STALE_SECONDS)
            unlinkat(folder, name, 0);
    }
    return found;
}

static void trim(int folder, struct dirent **files, size_t count, int64_t capacity)
{
    struct entry *entries = calloc(count, sizeof *entries);
    if (!entries)
        return;
    count = survey(folder, files, count, entries);
    qsort(entries, count, sizeof *entries, newest_first);
    int64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        /* One that could never fit goes alone, and does not take the older ones with it. */
        bool can_fit = entries[i].bytes <= capacity;
        total += can_fit ? entries[i].bytes : 0;
        if (!can_fit || total > capacity)
            unlinkat(folder, entries[i].name, 0);
    }
    free(entries);
}

void evict(int folder, int64_t capacity, uint64_t random)
{
    struct dirent **files;
    int count = scandirat(folder, ".", &files, is_ours, NULL);
    if (count < 0)
        return;
    if (count && random % (uint64_t)count < FILES_PER_CALL)
        trim(folder, files, (size_t)count, capacity);
    for (int i = 0; i < count; i++)
        free(files[i]);
    free(files);
}
