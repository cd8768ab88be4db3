/* Finds included files. A "quoted" name is sought beside the including file, then in the include
 * folders, then among what is built in. A <bracketed> name is sought among what is built in and
 * then in the folders, so that -I /usr/include never brings in the host's <math.h>. */
#include "lang/include.h"

#include <string.h>

/* What kernels use of these is always declared. */
static const char c_headers[][12] = {
    "assert.h", "ctype.h",     "errno.h",   "fenv.h",   "float.h",  "inttypes.h",  "limits.h",
    "math.h",   "stdalign.h",  "stdbool.h", "stddef.h", "stdint.h", "stdio.h",     "stdlib.h",
    "string.h", "stdatomic.h", "tgmath.h",  "cassert",  "cfloat",   "cinttypes",   "climits",
    "cmath",    "cstddef",     "cstdint",   "cstdio",   "cstdlib",  "sys/types.h",
};

static bool starts_with(const char *text, const char *prefix)
{
    return !strncmp(text, prefix, strlen(prefix));
}

/* The length of the folder that holds the first `length` bytes of `path`, with its slash. */
static int folder_length(const char *path, int length)
{
    while (length > 0 && path[length - 1] != '/')
        length--;
    return length;
}

static struct source_file find_neighbour(struct arena *arena, const struct include *include)
{
    const char *from = include->from->path;
    const char *name = include->name;
    int folder = folder_length(from, (int)strlen(from));
    if (!include->from->is_embedded)
        return source_read(arena, arena_format(arena, "%.*s%s", folder, from, name), include->at);
    for (; folder && starts_with(name, "../"); name += strlen("../"))
        folder = folder_length(from, folder - 1);
    return source_find_embedded(arena_format(arena, "%.*s%s", folder, from, name));
}

static struct source_file find_in_folders(struct arena *arena, const struct include *include)
{
    struct source_file file = {0};
    for (const char *const *folder = include->folders; folder && *folder && !file.bytes; folder++) {
        size_t length = strlen(*folder);
        const char *slash = length && (*folder)[length - 1] != '/' ? "/" : "";
        file = source_read(arena, arena_format(arena, "%s%s%s", *folder, slash, include->name),
                           include->at);
    }
    return file;
}

static struct source_file find_built_in(const char *name)
{
    for (int i = 0; i < COUNT_OF(c_headers); i++)
        if (!strcmp(name, c_headers[i]))
            return (struct source_file){c_headers[i], "", .is_embedded = true};
    return starts_with(name, "weft/") ? source_find_embedded(name) : (struct source_file){0};
}

static struct source_file search(struct arena *arena, const struct include *include)
{
    if (include->name[0] == '/')
        return source_read(arena, include->name, include->at);
    struct source_file file =
        include->is_quoted ? find_neighbour(arena, include) : find_built_in(include->name);
    if (!file.bytes)
        file = find_in_folders(arena, include);
    return file.bytes ? file : find_built_in(include->name);
}

static const char *advise(struct arena *arena, const struct include *include)
{
    if (starts_with(include->name, "weft/"))
        return "Weft has no library of that name";
    if (strchr(include->name, '\\'))
        return "write / between folders";
    if (include->name[0] == '/')
        return "there is no such file";
    if (!include->is_quoted)
        return "name its folder with -I, or write it in \"quotes\" if it is beside this file";
    return arena_format(arena, "put it beside %s, or name its folder with -I", include->from->path);
}

struct source_file include_find(struct arena *arena, const struct include *include)
{
    struct source_file file = search(arena, include);
    if (!file.bytes)
        fail_at(arena, include->at, "cannot find '%s'; %s", include->name, advise(arena, include));
    return file;
}
