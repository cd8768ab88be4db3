/* Macros: their definitions, and their expansion in a stream of lexemes. */
#ifndef WEFT_LANG_MACRO_H
#define WEFT_LANG_MACRO_H

#include "base/map.h"
#include "lang/builtin.h"
#include "lang/lexer.h"

/* Set the first three members, and zero the rest. */
struct expander {
    struct arena *arena;
    struct lexeme (*read)(void *context); /* the next lexeme of the source */
    void *context;

    struct map macros;
    struct map undefined;             /* the names that #undef has met */
    VEC(struct expansion) expansions; /* being read, the innermost last */
    struct lexeme unread;             /* the next lexeme, unless its kind is LEXEME_END */
    size_t copied_lexemes, copied_bytes;
};

/* In each of these, `line` is what follows a directive's name, ending with LEXEME_END. */
void macro_define(struct expander *expander, const struct lexeme *line, bool may_replace);
void macro_undefine(struct expander *expander, const struct lexeme *line);
bool macro_is_defined(const struct expander *expander, const struct lexeme *line);
/* The built-in constant that a condition sees under this name, if any. */
struct builtin macro_find_constant(const struct expander *expander, const struct lexeme *name);
/* Expands the line alone. In a condition, `defined NAME` becomes 0 or 1. */
const struct lexeme *macro_expand_line(struct expander *expander, const struct lexeme *line,
                                       bool is_condition);

/* The next lexeme of the source, with macros expanded. */
struct lexeme macro_next(struct expander *expander);

#endif
