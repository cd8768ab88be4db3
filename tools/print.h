/* Arrays as text, in the form that the command reads, laid out and shortened as NumPy does. */
#ifndef WEFT_TOOLS_PRINT_H
#define WEFT_TOOLS_PRINT_H

#include "array.h"

/* An element, or a struct's array member, on one line. */
const char *item_text(struct scope *scope, struct array item);
/* Writes "name = [...]" to standard output. */
void array_print(struct scope *scope, const char *name, struct array array);

#endif
