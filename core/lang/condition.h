/* The arithmetic of #if. */
#ifndef WEFT_LANG_CONDITION_H
#define WEFT_LANG_CONDITION_H

#include "lang/macro.h"

/* `line` ends with LEXEME_END. */
bool condition_holds(struct expander *expander, const struct lexeme *line);

#endif
