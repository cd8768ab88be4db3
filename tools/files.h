/* Files, folders and standard output, with failures reported through a scope. */
#ifndef WEFT_TOOLS_FILES_H
#define WEFT_TOOLS_FILES_H

#include "scope.h"

struct bytes {
    const char *data;
    size_t size;
};

/* A zero byte follows the data. */
struct bytes file_read(struct scope *scope, const char *path);
/* As UTF-8 with no byte-order mark. Like kernel source, the file may be UTF-16 if it has one. */
const char *text_read(struct scope *scope, const char *path);
/* Writes the parts to a new file that then takes the name, so a failure loses nothing. */
void file_replace(struct scope *scope, const char *path, const struct bytes *parts, int count);
/* With any parents that are missing. */
void folder_make(struct scope *scope, const char *path);
/* Adds the files under `path` whose names end in `suffix`, in order; or `path`, if no folder. */
void files_find(struct scope *scope, const char *path, const char *suffix, struct words *found);

/* `path` as seen from the folder that holds `file`. With a NULL `file`, it is unchanged. */
const char *path_beside(struct scope *scope, const char *file, const char *path);
bool has_suffix(const char *text, const char *suffix);

/* Diverts standard output, until capture_end() or the scope's release. */
struct capture *capture_begin(struct scope *scope);
const char *capture_end(struct scope *scope, struct capture *capture);

#endif
