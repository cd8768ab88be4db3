/* dlopen() wants a path, so the library goes into an anonymous file that /proc names, or else into
 * a temporary one. Given a path that it has seen, dlopen() returns the old library unread, and
 * both kinds of path come round again. So each path spells out its file's inode number in
 * components that change nothing: the number is not reused while the library is mapped. */
#include "backends/cpu/loader.h"

#include "backends/cpu/scratch.h"
#include "runtime/files.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* `path` is absolute. */
static void *open_afresh(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return NULL;
    char unique[PATH_MAX];
    char *end = unique;
    for (uint64_t bits = status.st_ino; bits; bits >>= 1)
        end = stpcpy(end, bits & 1 ? "/." : "/");
    (void)snprintf(end, sizeof unique - (size_t)(end - unique), "%s", path);
    return dlopen(unique, RTLD_NOW | RTLD_LOCAL);
}

/* The path has the process's number, since a debugger would take "self" to mean itself. */
static void *open_from_memory(const struct binary *binary, int *kept)
{
    char process[24] = "";
    if (readlink("/proc/self", process, sizeof process - 1) < 0)
        return NULL;
    int file = memfd_create("weft-kernel", MFD_CLOEXEC);
    if (file < 0)
        return NULL;
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/%s/fd/%d", process, file);
    void *library = file_write_at(file, binary->bytes, binary->size, 0) ? open_afresh(path) : NULL;
    if (library && kept)
        *kept = file;
    else
        close(file);
    return library;
}

struct load {
    const struct binary *binary;
    void **library;
};

static void open_from_file(struct arena *arena, const char *folder, void *context)
{
    const struct load *load = context;
    *load->library = open_afresh(
        scratch_write(arena, folder, "kernel.so", load->binary->bytes, load->binary->size));
    if (*load->library)
        return;
    const char *reason = dlerror();
    const char *after_folder = reason ? strstr(reason, "kernel.so: ") : NULL;
    arena_fail(arena, WEFT_ERROR_SYSTEM,
               "cannot load a compiled kernel (%s); if programs may not run from the temporary "
               "folder, set TMPDIR to one where they may",
               after_folder ? after_folder : (reason ? reason : "its file is gone"));
}

weft_status loader_open(const struct binary *binary, bool is_for_debugger, struct library *out)
{
    out->descriptor = -1;
    out->handle = open_from_memory(binary, is_for_debugger ? &out->descriptor : NULL);
    return out->handle ? WEFT_OK
                       : scratch_try(open_from_file, &(struct load){binary, &out->handle});
}

void loader_close(const struct library *library)
{
    if (!library->handle)
        return;
    dlclose(library->handle);
    if (library->descriptor >= 0)
        close(library->descriptor);
}
