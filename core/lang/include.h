/* What an #include means. */
#ifndef WEFT_LANG_INCLUDE_H
#define WEFT_LANG_INCLUDE_H

#include "lang/source.h"

struct include {
    const char *name;
    bool is_quoted;
    struct location at;
    const struct source_file *from;
    const char *const *folders; /* ends with NULL, and may be NULL */
};

/* Fails if there is no such file. A header of C's library is an empty file. */
struct source_file include_find(struct arena *arena, const struct include *include);

#endif
