/* What the files that write a header share. */
#ifndef WEFT_HEADER_WRITING_H
#define WEFT_HEADER_WRITING_H

#include "runtime/instance.h"

struct launcher {
    const char *name;
    const char *text; /* for weft_kernel_get() */
    weft_kernel *kernel;
    const struct instance *instance;
};

struct host_struct {
    const struct type *type;
    const char *name; /* in C */
    const char *text; /* for weft_type_get() */
    bool is_written;
};

struct writing {
    struct arena *arena;
    weft_module *module;
    const char *identity; /* in hexadecimal digits */
    VEC(struct launcher) launchers;
    VEC(struct host_struct) structs;
    struct text out;
};

bool is_keyword(const char *name);
/* For a comment: it can neither end one nor start another line. */
const char *harmless(struct arena *arena, const char *text);
/* The items of an array of strings that make up `text`, and then NULL. */
void write_pieces(struct text *out, const char *text, int indent);

/* structs.c. Each but the first writes the type's definition, if that is still to do. */
void write_module_structs(struct writing *w);
/* A scalar's, a struct's or an array's type in C. */
const char *host_type(struct writing *w, const struct type *type);
/* An element's part in the name of a handle. */
const char *handle_element(struct writing *w, const struct type *element);

/* launchers.c. `requests` ends with NULL, or is NULL. */
void choose_launchers(struct writing *w, const char *const *requests);
void write_launcher(struct writing *w, int index);

/* cpu_code.c */
const char *cpu_code_text(const struct writing *w, const char *notice);

#endif
