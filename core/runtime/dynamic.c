/* Opens a library from a list of candidates. When none serves, the message gives the reason of the
 * one that came closest: a library that lacks a function says more than one that is absent. */
#include "runtime/dynamic.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* The first symbol that is missing, or NULL. */
static const char *find_symbols(const struct dynamic_library *library, void *handle,
                                char *functions)
{
    for (int i = 0; i < library->symbol_count; i++) {
        void *address = dlsym(handle, library->symbols[i].name);
        if (!address)
            return library->symbols[i].name;
        memcpy(functions + library->symbols[i].offset, &address, sizeof address);
    }
    return NULL;
}

weft_status dynamic_open(const struct dynamic_library *library, const char *const *files,
                         void *functions)
{
    char reason[1024] = "";
    for (const char *const *file = files; *file; file++) {
        void *handle = dlopen(*file, RTLD_NOW | RTLD_LOCAL);
        if (!handle) {
            if (!*reason)
                (void)snprintf(reason, sizeof reason, "%s", dlerror());
            continue;
        }
        const char *missing = find_symbols(library, handle, functions);
        if (!missing)
            return WEFT_OK;
        (void)snprintf(reason, sizeof reason, "%s is too old: it lacks %s", *file, missing);
    }
    return error_set(WEFT_ERROR_SYSTEM, "cannot load %s (%s); %s", library->title, reason,
                     library->advice);
}

void dynamic_identify(struct text *out, const char *path)
{
    char real[PATH_MAX];
    struct stat status;
    if (realpath(path, real) && stat(real, &status) == 0)
        text_format(out, "%s, %lld bytes, changed at %lld\n", real, (long long)status.st_size,
                    (long long)status.st_mtime);
    else
        text_format(out, "%s\n", path);
}
