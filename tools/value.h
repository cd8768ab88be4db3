/* The VALUE of NAME=VALUE. It is opened first, for what it says of its type and shape, and made
 * into an array once the kernel has decided the rest. */
#ifndef WEFT_TOOLS_VALUE_H
#define WEFT_TOOLS_VALUE_H

#include "npy.h"

enum value_kind {
    VALUE_ZEROS,
    VALUE_ARANGE,
    VALUE_RANDOM,
    VALUE_FILE,
    VALUE_LIST,
    VALUE_ELEMENT, /* a number or a struct, which fills any shape */
};

struct value {
    enum value_kind kind;
    const char *name, *text;
    weft_type type; /* NULL if it takes the type that it meets */
    weft_shape shape;
    const struct npy *npy;
};

/* Splits NAME=VALUE into a value that is not yet open. */
struct value value_split(struct scope *scope, const char *word);
/* A file is looked for beside `origin`, which may be NULL. */
void value_open(struct scope *scope, struct value *value, weft_module *module, const char *origin);
/* The array, of `type`. `shape` must be the value's own, unless it is an element. */
struct array value_array(struct scope *scope, const struct value *value, weft_type type,
                         weft_shape shape);

#endif
