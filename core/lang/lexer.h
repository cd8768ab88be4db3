/* Lexemes: the pieces of source text that the preprocessor works on. */
#ifndef WEFT_LANG_LEXER_H
#define WEFT_LANG_LEXER_H

#include "base/diagnostic.h"

#include <string.h>

enum lexeme_kind {
    LEXEME_END,
    LEXEME_NEWLINE,
    LEXEME_NAME,
    LEXEME_AT_NAME,
    LEXEME_PUNCT,
    LEXEME_NUMBER,
    LEXEME_CHARACTER,
    LEXEME_STRING,
    LEXEME_NATIVE, /* all of @native(backend) { ... }, which is in another language */
    LEXEME_STRAY,  /* an error only if it reaches the parser */
};

struct lexeme {
    const char *chars; /* not terminated */
    struct location at;
    int length;
    enum lexeme_kind kind;
    bool follows_space;
    bool is_hidden; /* the name of a macro, met within its own expansion: it never expands */
    int parameter;  /* in a macro's body, the parameter's position from 1; else 0 */
};

typedef VEC(struct lexeme) lexeme_list;

struct lexer {
    struct arena *arena;
    const char *next;    /* in the text with its spliced lines joined */
    const char *located; /* the place in that text which `at` describes */
    struct location at;
};

struct lexer lexer_start(struct arena *arena, const struct source *source);
struct lexeme lexer_next(struct lexer *lexer);
/* The same, but <a/b.h> and "a\b.h" are each one string. */
struct lexeme lexer_next_header_name(struct lexer *lexer);

/* The kind and length of the lexeme at the start of terminated text. */
struct lexeme lexeme_scan(const char *chars);
struct native_parts {
    struct lexeme backend;
    const char *body; /* from its opening brace */
};

/* Of the terminated text of a LEXEME_NATIVE. */
struct native_parts lexeme_native_parts(const char *text);
/* Fails with what the stray lexeme is, and what to write instead. */
_Noreturn void lexeme_fail_stray(struct arena *arena, const struct lexeme *stray);

static inline bool lexeme_is(const struct lexeme *lexeme, const char *spelling)
{
    return (size_t)lexeme->length == strlen(spelling) &&
           !memcmp(lexeme->chars, spelling, strlen(spelling));
}

static inline bool lexeme_ends_line(const struct lexeme *lexeme)
{
    return lexeme->kind == LEXEME_NEWLINE || lexeme->kind == LEXEME_END;
}

/* The arguments for "%.*s" in a message: a very long lexeme is cut short. */
#define SPELLING(lexeme) ((lexeme)->length < 200 ? (lexeme)->length : 200), (lexeme)->chars

#endif
