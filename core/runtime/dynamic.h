/* Libraries that are opened at first use, so that Weft loads on a machine without them. A backend
 * lists the functions it calls once, and expands that list into a struct of pointers and a table
 * of symbols. */
#ifndef WEFT_RUNTIME_DYNAMIC_H
#define WEFT_RUNTIME_DYNAMIC_H

#include "base/text.h"

struct dynamic_symbol {
    const char *name;
    size_t offset; /* of its pointer, in the struct */
};

/* Both see a name after the library's header has renamed it, as to `name_v2`. */
#define DYNAMIC_POINTER(name) __typeof__(name) *(name);
#define DYNAMIC_SYMBOL(type, name) {DYNAMIC_STRING(name), offsetof(type, name)},
#define DYNAMIC_STRING(name) #name

struct dynamic_library {
    const char *title;  /* "the NVIDIA driver" */
    const char *advice; /* what to install */
    const struct dynamic_symbol *symbols;
    int symbol_count;
};

/* Fills `functions` from the first of `files` that opens and has every symbol. Each is a name for
 * the system to find, or a path; NULL ends the list. The library stays loaded for good, since
 * drivers leave threads and exit handlers behind. */
weft_status dynamic_open(const struct dynamic_library *library, const char *const *files,
                         void *functions);

/* Adds a line that changes when the program or library at `path` is replaced. */
void dynamic_identify(struct text *out, const char *path);

#endif
