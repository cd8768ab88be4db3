#include "files.h"

#include <errno.h>
#include <fts.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static void close_file(void *file)
{
    fclose(file);
}

static struct bytes read_stream(struct scope *scope, FILE *file, const char *name)
{
    /* A pipe has no size to go by, so the buffer may have to grow. */
    struct stat status;
    size_t capacity = (fstat(fileno(file), &status) ? 0 : status.st_size) + BUFSIZ, size = 0;
    char *data = allocate(scope, capacity, 1);
    while ((size += fread(data + size, 1, capacity - size, file)) == capacity) {
        capacity *= 2;
        data = memcpy(allocate(scope, capacity, 1), data, size);
    }
    if (ferror(file))
        fail(scope, "cannot read %s: %s", name, strerror(errno));
    return (struct bytes){data, size};
}

struct bytes file_read(struct scope *scope, const char *path)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        fail(scope, "cannot read %s: %s", path, strerror(errno));
    defer(scope, close_file, file);
    return read_stream(scope, file, path);
}

static struct bytes decode_utf16(struct scope *scope, struct bytes file, const char *path)
{
    size_t room = 2 * file.size;
    char *text = allocate(scope, room + 1, 1), *to = text, *from = (char *)file.data;
    iconv_t decoder = iconv_open("UTF-8", "UTF-16");
    bool is_decoded = false;
    if (decoder != (iconv_t)-1) {
        is_decoded = iconv(decoder, &from, &file.size, &to, &room) != (size_t)-1;
        iconv_close(decoder);
    }
    if (!is_decoded)
        fail(scope, "cannot decode %s as UTF-16; save it as UTF-8", path);
    return (struct bytes){text, to - text};
}

const char *text_read(struct scope *scope, const char *path)
{
    struct bytes file = file_read(scope, path);
    if (strncmp(file.data, "\xff\xfe", 2) == 0 || strncmp(file.data, "\xfe\xff", 2) == 0)
        file = decode_utf16(scope, file, path);
    if (strlen(file.data) != file.size)
        fail(scope, "%s holds zero bytes, so it is not text; save it as UTF-8", path);
    return file.data + (strncmp(file.data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
}

/* Closes the file. Gives 0, or the number of the first error. */
static int write_parts(FILE *file, const struct bytes *parts, int count)
{
    bool is_written = true;
    for (int i = 0; i < count && is_written; i++)
        is_written = fwrite(parts[i].data, 1, parts[i].size, file) == parts[i].size;
    int error = !is_written || fflush(file) || fsync(fileno(file)) ? errno : 0;
    return fclose(file) && !error ? errno : error;
}

void file_replace(struct scope *scope, const char *path, const struct bytes *parts, int count)
{
    const char *temporary = format(scope, "%s.%ld.partial", path, (long)getpid());
    FILE *file = fopen(temporary, "wbxe");
    if (!file)
        fail(scope, "cannot write %s: %s", path, strerror(errno));
    int error = write_parts(file, parts, count);
    if (!error && rename(temporary, path))
        error = errno;
    if (error) {
        unlink(temporary);
        fail(scope, "cannot write %s: %s", path, strerror(error));
    }
}

static bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

void folder_make(struct scope *scope, const char *path)
{
    for (const char *end = path; *end;) {
        end = strchrnul(end + 1, '/');
        const char *folder = copy_text(scope, path, end - path);
        int error = mkdir(folder, 0777) ? errno : 0;
        if (error && !is_folder(folder))
            fail(scope, "cannot make the folder %s: %s", folder, strerror(error));
    }
}

static int compare_entries(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static void close_walk(void *walk)
{
    fts_close(walk);
}

void files_find(struct scope *scope, const char *path, const char *suffix, struct words *found)
{
    if (!is_folder(path)) {
        words_add(scope, found, path);
        return;
    }
    char *roots[] = {format(scope, "%s", path), NULL};
    FTS *walk = fts_open(roots, FTS_LOGICAL, compare_entries);
    if (!walk)
        fail(scope, "cannot read %s: %s", path, strerror(errno));
    defer(scope, close_walk, walk);
    for (FTSENT *entry; (entry = fts_read(walk));) {
        if (entry->fts_level > 0 && entry->fts_name[0] == '.')
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR)
            fail(scope, "cannot read %s: %s", entry->fts_path, strerror(entry->fts_errno));
        else if (has_suffix(entry->fts_name, suffix) && !is_folder(entry->fts_path))
            words_add(scope, found, format(scope, "%s", entry->fts_path));
    }
}

const char *path_beside(struct scope *scope, const char *file, const char *path)
{
    const char *slash = file ? strrchr(file, '/') : NULL;
    if (!slash || path[0] == '/')
        return path;
    return format(scope, "%.*s/%s", (int)(slash - file), file, path);
}

bool has_suffix(const char *text, const char *suffix)
{
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && strcasecmp(text + length - suffix_length, suffix) == 0;
}

struct capture {
    FILE *file;
    int saved_output; /* -1 once restored */
};

static void restore_output(void *context)
{
    struct capture *capture = context;
    if (capture->saved_output < 0)
        return;
    fflush(stdout);
    dup2(capture->saved_output, STDOUT_FILENO);
    close(capture->saved_output);
    capture->saved_output = -1;
}

struct capture *capture_begin(struct scope *scope)
{
    struct capture *capture = allocate(scope, 1, sizeof *capture);
    int memory = memfd_create("output", MFD_CLOEXEC);
    capture->file = memory < 0 ? NULL : fdopen(memory, "r");
    if (!capture->file)
        fail(scope, "cannot capture the kernel's output: %s", strerror(errno));
    defer(scope, close_file, capture->file);
    fflush(stdout);
    capture->saved_output = dup(STDOUT_FILENO);
    defer(scope, restore_output, capture);
    if (capture->saved_output < 0 || dup2(memory, STDOUT_FILENO) < 0)
        fail(scope, "cannot capture the kernel's output: %s", strerror(errno));
    return capture;
}

const char *capture_end(struct scope *scope, struct capture *capture)
{
    restore_output(capture);
    fseek(capture->file, 0, SEEK_SET);
    return read_stream(scope, capture->file, "the kernel's output").data;
}
