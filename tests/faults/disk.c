/* Disks that are full, read-only or another user's. The failures are made in the C library's calls,
 * since root can write anywhere, and other users can mount nothing. */
#include "../api/census.h"
#include "../api/support.h"
#include "wrapped.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static struct {
    const char *full_folder; /* part of a path */
    off_t room;              /* in each file there */
    bool writes_in_pieces, is_read_only, has_no_temporary_folder;
    mode_t foreign_kind; /* of file that another user owns */
} disk;
static int compiles;

static bool is_on_full_disk(int file)
{
    char link[64], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    return disk.full_folder && readlink(link, path, sizeof path - 1) > 0 &&
           strstr(path, disk.full_folder);
}

static int fail_with(int error)
{
    errno = error;
    return -1;
}

WRAPPED(ssize_t, pwrite64, int file, const void *bytes, size_t size, off64_t offset)
{
    bool is_limited = is_on_full_disk(file);
    if (is_limited && offset >= disk.room)
        return fail_with(ENOSPC);
    size_t most = is_limited ? (size_t)(disk.room - offset) : disk.writes_in_pieces ? 7 : size;
    return REAL(pwrite64)(file, bytes, size < most ? size : most, offset);
}

WRAPPED(int, openat64, int folder, const char *name, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return disk.is_read_only && flags & O_CREAT ? fail_with(EROFS)
                                                : REAL(openat64)(folder, name, flags, mode);
}

WRAPPED(int, mkdir, const char *path, mode_t mode)
{
    return disk.is_read_only ? fail_with(EROFS) : REAL(mkdir)(path, mode);
}

WRAPPED(int, futimens, int file, const struct timespec times[2])
{
    return disk.is_read_only ? fail_with(EROFS) : REAL(futimens)(file, times);
}

WRAPPED(char *, mkdtemp, char *pattern)
{
    if (!disk.has_no_temporary_folder)
        return REAL(mkdtemp)(pattern);
    errno = EROFS;
    return NULL;
}

WRAPPED(int, fstat64, int file, struct stat64 *out)
{
    int result = REAL(fstat64)(file, out);
    out->st_uid += !result && (out->st_mode & S_IFMT) == disk.foreign_kind;
    return result;
}

WRAPPED(int, posix_spawn, pid_t *child, const char *path, const posix_spawn_file_actions_t *actions,
        const posix_spawnattr_t *attributes, char *const words[], char *const variables[])
{
    compiles++;
    return REAL(posix_spawn)(child, path, actions, attributes, words, variables);
}

static void use_own_folders(void)
{
    setenv("WEFT_CACHE_DIR", scratch_path("cache"), 1);
    cr_assert(!mkdir(scratch_path("tmp"), S_IRWXU));
    setenv("TMPDIR", scratch_path("tmp"), 1);
    unsetenv("WEFT_CACHE_SIZE");
}

TestSuite(disk, .init = use_own_folders, .fini = close_device);

static bool works_on(const char *backend)
{
    weft_device *own = weft_open(backend);
    bool works = axpy_works(own);
    weft_close(own);
    return works;
}

/* Runs a kernel, and tells whether that took the compiler. */
static bool compiles_to_run(void)
{
    compiles = 0;
    cr_assert(works_on("cpu"), "%s", weft_error());
    return compiles;
}

static long files_in(const char *name)
{
    return count_files(scratch_path(name));
}

/* Fills the cache and empties it again. */
static off_t measure_entry(void)
{
    glob_t found;
    struct stat status;
    cr_assert(compiles_to_run() && !glob(scratch_path("cache/*"), 0, NULL, &found));
    cr_assert(!stat(found.gl_pathv[0], &status) && !unlink(found.gl_pathv[0]));
    globfree(&found);
    return status.st_size;
}

Test(disk, a_full_cache_is_done_without_and_keeps_no_part_of_an_entry)
{
    off_t bytes = measure_entry(), rooms[] = {0, bytes / 2, bytes - 1};
    disk.full_folder = "/cache/";
    for (int i = 0; i < 3; i++) {
        disk.room = rooms[i];
        cr_assert(compiles_to_run() && files_in("cache") == 0);
    }
    disk.room = bytes;
    cr_assert(compiles_to_run() && !compiles_to_run());
}

Test(disk, short_writes_are_continued)
{
    disk.writes_in_pieces = true;
    cr_assert(compiles_to_run() && !compiles_to_run());
}

Test(disk, a_read_only_cache_serves_what_it_has)
{
    disk.is_read_only = true;
    cr_assert(compiles_to_run() && access(scratch_path("cache"), F_OK) != 0);
    cr_assert(!REAL(mkdir)(scratch_path("cache"), S_IRWXU));
    cr_assert(compiles_to_run() && files_in("cache") == 0);
    disk.is_read_only = false;
    cr_assert(compiles_to_run());
    disk.is_read_only = true;
    cr_assert(!compiles_to_run());
}

Test(disk, another_users_folder_or_entry_is_not_trusted)
{
    cr_assert(compiles_to_run() && !compiles_to_run());
    disk.foreign_kind = S_IFDIR;
    cr_assert(compiles_to_run());
    disk.foreign_kind = S_IFREG;
    cr_assert(compiles_to_run());
}

Test(disk, a_full_temporary_folder_is_named_and_left_empty)
{
    disk.full_folder = "/kernel.c";
    cr_assert(!works_on("cpu"));
    SAYS("No space left on device); set TMPDIR");
    cr_assert(files_in("tmp") == 0);
    disk.full_folder = NULL;
    cr_assert(compiles_to_run());
}

Test(disk, only_a_compile_needs_a_temporary_folder)
{
    disk.has_no_temporary_folder = true;
    cr_assert(!works_on("cpu"));
    SAYS("set TMPDIR to a folder that you can write");
    disk.has_no_temporary_folder = false;
    cr_assert(compiles_to_run());
    disk.has_no_temporary_folder = true;
    cr_assert(!compiles_to_run());
}

/* gcc looks for another folder by itself, but clang does not. */
Test(disk, the_compiler_is_not_given_an_unusable_temporary_folder)
{
    write_file(scratch_path("cc"), "#!/bin/sh\ntouch \"$TMPDIR/litter\" && exec cc \"$@\"\n");
    cr_assert(!chmod(scratch_path("cc"), S_IRWXU));
    setenv("WEFT_CC", scratch_path("cc"), 1);
    setenv("WEFT_CACHE_SIZE", "0", 1);
    cr_assert(compiles_to_run() && files_in("tmp") == 0);
    setenv("TMPDIR", scratch_path("absent"), 1);
    cr_assert(compiles_to_run());
}

static bool works_with_files_of(rlim_t bytes, const char *backend)
{
    struct rlimit before;
    cr_assert(!getrlimit(RLIMIT_FSIZE, &before));
    cr_assert(!setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, before.rlim_max}));
    bool works = works_on(backend);
    cr_assert(!setrlimit(RLIMIT_FSIZE, &before));
    return works;
}

Test(disk, a_limit_on_the_size_of_files_does_not_end_the_process)
{
    cr_assert(works_with_files_of((rlim_t)measure_entry() - 1, "cpu"), "%s", weft_error());
    cr_assert(files_in("cache") == 0);
    cr_assert(!works_with_files_of(100, "cpu"));
    SAYS("File too large");
    setenv("WEFT_TRACE", scratch_path("trace.json"), 1);
    cr_assert(works_with_files_of(300, "check"), "%s", weft_error());
}

Test(disk, a_trace_on_a_full_disk_stays_whole)
{
    disk.full_folder = "/trace.json";
    disk.room = 400;
    setenv("WEFT_TRACE", scratch_path("trace.json"), 1);
    cr_assert(works_on("check"), "%s", weft_error());
    char text[512] = "";
    int file = open(scratch_path("trace.json"), O_RDONLY);
    ssize_t length = read(file, text, sizeof text - 1);
    close(file);
    cr_assert(length > 5 && !strcmp(text + length - 5, "}\n]}\n"), "%s", text);
}
