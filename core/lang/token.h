/* Tokens, and the preprocessor that makes them from source text. */
#ifndef WEFT_LANG_TOKEN_H
#define WEFT_LANG_TOKEN_H

#include "base/diagnostic.h"
#include "lang/scalar.h"

enum token_kind {
    TOKEN_END,
    TOKEN_NAME,    /* keywords too */
    TOKEN_AT_NAME, /* `text` includes the @ */
    TOKEN_PUNCT,
    TOKEN_NUMBER, /* character constants too */
    TOKEN_STRING, /* adjacent strings are joined */
    TOKEN_NATIVE, /* all of @native(backend) { ... } */
};

struct token {
    enum token_kind kind;
    const char *text; /* the spelling; for a string, its contents with escapes decoded */
    /* Where the user wrote it: in a macro's argument, else where the macro was used. */
    struct location at;
    bool follows_space;
    struct constant number; /* with C's type; a float with no suffix is a double */
    bool is_unsuffixed_float;
};

/* A module as one text, which includes nothing but what is built in. It starts as zeros. */
struct flat_source {
    struct text text;
    VEC(const char *) files; /* that it was made from */
};

/* Both lists end with NULL, and may be NULL. A define is "NAME", "NAME=text" or "F(x)=text". */
struct preprocess_options {
    const char *const *defines;
    const char *const *include_dirs;
    struct flat_source *flat; /* to be filled, in the module's arena; may be NULL */
    bool is_formula;          /* an @einsum statement may define an array without `auto` */
};

/* Both lists end with TOKEN_END. The <weft/...> libraries that a module includes are preprocessed
 * by themselves, so that its macros cannot reach into them. */
struct module_tokens {
    const struct token *libraries; /* NULL if there are none */
    const struct token *own;
};

/* Copies what it keeps into `arena`. */
struct module_tokens preprocess_module(struct arena *arena, const char *name, const char *text,
                                       size_t length, const struct preprocess_options *options);
/* Only its own. */
const struct token *preprocess(struct arena *arena, const char *name, const char *text,
                               size_t length, const struct preprocess_options *options);
/* The same for a file of the embedded library, whose "quoted" includes are its neighbours. */
const struct token *preprocess_library(struct arena *arena, const char *path);

#endif
