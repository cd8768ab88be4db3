#ifndef WEFT_EMIT_C_FAMILY_H
#define WEFT_EMIT_C_FAMILY_H

#include "ir/target.h"

/* Scalar arithmetic as C and the languages built on it spell it, obeying the arithmetic table. */
extern const struct spelling c_family_spellings[];

#endif
