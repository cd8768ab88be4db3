/* Temporary files live in a folder of their own that only this user can enter, so that their names
 * can be fixed. Descriptors close on exec, since other threads may be starting programs. */
#include "backends/cpu/scratch.h"

#include "runtime/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct scratch {
    char folder[PATH_MAX + 16];
    void (*work)(struct arena *, const char *, void *);
    void *context;
};

/* The path is absolute, so that it neither looks like a flag nor depends on the working folder. */
static bool make_folder(struct scratch *scratch, const char *parent)
{
    char real[PATH_MAX];
    if (!parent || !realpath(parent, real))
        return false;
    (void)snprintf(scratch->folder, sizeof scratch->folder, "%s/weft-XXXXXX", real);
    return mkdtemp(scratch->folder) != NULL;
}

/* Without opendir(), which needs memory. */
static void remove_folder(const char *path)
{
    _Alignas(struct dirent64) char entries[1024];
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (ssize_t size; folder >= 0 && (size = getdents64(folder, entries, sizeof entries)) > 0;)
        for (char *at = entries; at < entries + size; at += ((struct dirent64 *)at)->d_reclen)
            unlinkat(folder, at + offsetof(struct dirent64, d_name), 0);
    if (folder >= 0)
        close(folder);
    rmdir(path);
}

static void run_work(struct arena *arena, void *context)
{
    struct scratch *scratch = context;
    scratch->work(arena, scratch->folder, scratch->context);
}

weft_status scratch_try(void (*work)(struct arena *, const char *folder, void *), void *context)
{
    struct scratch scratch = {.work = work, .context = context};
    if (!make_folder(&scratch, getenv("TMPDIR")) && !make_folder(&scratch, "/tmp"))
        return error_set(WEFT_ERROR_SYSTEM,
                         "cannot make a temporary folder in /tmp (%s); set TMPDIR to a folder "
                         "that you can write",
                         strerror(errno));
    struct arena arena = {0};
    weft_status status = arena_try(&arena, run_work, &scratch);
    arena_free(&arena);
    remove_folder(scratch.folder);
    return status;
}

const char *scratch_write(struct arena *arena, const char *folder, const char *name,
                          const void *bytes, size_t size)
{
    const char *path = arena_format(arena, "%s/%s", folder, name);
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRWXU);
    int error = file >= 0 && file_write_at(file, bytes, size, 0) ? 0 : errno;
    if (file >= 0 && close(file) != 0)
        error = errno;
    if (error)
        arena_fail(arena, WEFT_ERROR_SYSTEM,
                   "cannot write %s (%s); set TMPDIR to a folder with room", path, strerror(error));
    return path;
}

char *scratch_read(struct arena *arena, const char *path, size_t *size)
{
    struct stat status;
    size_t expected = stat(path, &status) == 0 ? (size_t)status.st_size : 0;
    char *bytes = arena_alloc(arena, 1, expected + 1);
    *size = file_read_start(path, bytes, expected + 1);
    return bytes;
}
