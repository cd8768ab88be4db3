/* The values of numbers, character constants and strings. */
#ifndef WEFT_LANG_LITERAL_H
#define WEFT_LANG_LITERAL_H

#include "lang/lexer.h"
#include "lang/scalar.h"

/* The value of a number or a character constant, with C's type on 64-bit Linux. */
struct constant literal_number(struct arena *arena, const struct lexeme *lexeme);
/* Adds a string's contents, with escapes decoded. */
void literal_add_string(struct text *out, const struct lexeme *lexeme);

#endif
