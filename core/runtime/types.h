/* Public type handles. A scalar's is a small number. A struct's points into a process-wide list
 * that only grows, and so needs no lock. */
#ifndef WEFT_RUNTIME_TYPES_H
#define WEFT_RUNTIME_TYPES_H

#include "lang/type.h"

enum {
    TYPE_NAME_BYTES = 128
};

/* The handle of a scalar or struct; NULL, with the error set, if memory ran out. */
weft_type handle_of(const struct type *type);
/* It lasts as long as the process. */
const struct type *type_of(weft_type handle);
/* One handle for all the types that share a layout. */
weft_type layout_of(weft_type handle);
/* An array's shape; rank 0 for any other value. */
weft_shape shape_of_value(const struct type *type);
/* The size of the smallest scalar in it. */
int64_t smallest_scalar(const struct type *type);

/* The name for a message. It lasts to the end of the enclosing block. */
#define NAME_OF(type) type_name(type, (char[TYPE_NAME_BYTES]){0}, TYPE_NAME_BYTES)

#endif
