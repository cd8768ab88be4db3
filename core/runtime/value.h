/* The rules by which a number or a struct from the host becomes a value of the language. */
#ifndef WEFT_RUNTIME_VALUE_H
#define WEFT_RUNTIME_VALUE_H

#include "lang/type.h"

static inline bool arg_is_buffer(const weft_arg *arg)
{
    return arg->kind == WEFT_ARG_BUFFER || arg->kind == WEFT_ARG_CONST_BUFFER;
}

/* "a buffer", "a number" and so on, for a message. */
const char *arg_noun(const weft_arg *arg);

/* The argument's bytes as a `type`; a number's are put in `number`. On failure it gives NULL, with
 * a message that lacks its subject: "has type int, which cannot hold 3000000000". */
const void *value_bytes(const weft_arg *arg, const struct type *type, int64_t *number);

#endif
