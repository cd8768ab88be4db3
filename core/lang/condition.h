/* The arithmetic of #if. */
#ifndef WEFT_LANG_CONDITION_H
#define WEFT_LANG_CONDITION_H

#include "lang/lexer.h"

/* `line` has its macros expanded, and ends with LEXEME_END. */
bool condition_holds(struct arena *arena, const struct lexeme *line);

#endif
