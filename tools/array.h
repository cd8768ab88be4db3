/* Row-major arrays in host memory. */
#ifndef WEFT_TOOLS_ARRAY_H
#define WEFT_TOOLS_ARRAY_H

#include "scope.h"

struct array {
    weft_type type;
    weft_shape shape;
    char *data;
};

/* Reads "4x4", or "" for rank 0. */
bool shape_parse(const char *text, weft_shape *shape);
/* "[4, 4]". */
const char *shape_text(struct scope *scope, weft_shape shape);
bool shape_equal(weft_shape a, weft_shape b);
/* The number of elements, or INT64_MAX if there are more. */
int64_t shape_count(weft_shape shape);

struct array array_zeros(struct scope *scope, weft_type type, weft_shape shape);
/* Counts from 0. A struct's scalars count on through its members. */
struct array array_arange(struct scope *scope, weft_type type, weft_shape shape);
/* The same for the same `seed`. */
struct array array_random(struct scope *scope, weft_type type, weft_shape shape, const char *seed);
struct array array_read(struct scope *scope, const weft_buffer *buffer);

size_t array_bytes(struct array array);
/* These three share the array's data. */
struct array array_row(struct array array, int64_t index);
struct array array_element(struct array array, int64_t position);
struct array array_member(struct array element, const weft_member *member);

#endif
