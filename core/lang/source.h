/* Source text: where it comes from, and how it is brought into one form. */
#ifndef WEFT_LANG_SOURCE_H
#define WEFT_LANG_SOURCE_H

#include "base/diagnostic.h"

enum {
    MAX_SOURCE_MIB = 16, /* a module with all that it includes */
    MAX_SOURCE_BYTES = MAX_SOURCE_MIB << 20
};

/* A file's bytes as they were saved. */
struct source_file {
    const char *path;
    const char *bytes; /* NULL if there is no such file */
    size_t length;
    bool is_embedded;
};

/* The files under shaders/: a path, a NUL, the text and a NUL for each, then an empty path. */
extern const char source_library[];

struct source_file source_find_embedded(const char *path);
/* Reads at most one byte past MAX_SOURCE_BYTES. What exists but cannot be read fails at `at`. */
struct source_file source_read(struct arena *arena, const char *path, struct location at);
/* A string that is the same for every path to one file. */
const char *source_identity(struct arena *arena, const struct source_file *file);

/* The file as UTF-8, with "\n" after its lines. */
struct source *source_decode(struct arena *arena, const struct source_file *file);

/* The character at the start of valid UTF-8. */
uint32_t utf8_decode(const char *text);
/* Writes up to four bytes, and gives their count. */
size_t utf8_encode(uint32_t character, char *bytes);

#endif
