/* Values written out in text: numbers, [lists] and {structs}. Text has no type of its own, so it
 * is read twice: for its shape, and again once the kernel has decided its type. */
#ifndef WEFT_TOOLS_LITERAL_H
#define WEFT_TOOLS_LITERAL_H

#include "array.h"

/* The shape that the first item at each depth shows; rank 0 unless `text` is a list. */
weft_shape literal_shape(struct scope *scope, const char *text);
/* A single element stands for all of the array, or all of a struct's array member. */
void literal_read(struct scope *scope, const char *text, struct array into);

#endif
