#ifndef WEFT_EMIT_C_FAMILY_H
#define WEFT_EMIT_C_FAMILY_H

#include "ir/target.h"

/* Scalar arithmetic as C and the languages built on it spell it, obeying the arithmetic table. */
extern const struct spelling c_family_spellings[];

/* Defines `struct arguments`, unless it would be empty. */
void c_family_argument_block(struct text *out, const char *fields);

#endif
