/* Finds the //@ directives in a test file's comments. */
#ifndef WEFT_TOOLS_DIRECTIVES_H
#define WEFT_TOOLS_DIRECTIVES_H

#include "scope.h"

enum directive_kind {
    DIRECTIVE_RUN,
    DIRECTIVE_CHECK,
    DIRECTIVE_EXPECT,
    DIRECTIVE_OUTPUT,
    DIRECTIVE_ERROR,
    DIRECTIVE_SKIP,
};

struct directive {
    struct directive *next; /* in the same case */
    enum directive_kind kind;
    const char *text; /* after the name, with any lines that continue it */
    int line;
    bool follows_code;
    const char *device; /* the NAME of `--on NAME`, or NULL */
};

struct test_case {
    struct test_case *next;
    struct directive *start; /* a `run` or a `check` */
};

/* Fails if the file has no case, or has a directive that could never be checked. */
const struct test_case *cases_read(struct scope *scope, const char *path);
/* The first directive of that kind from `directive` on, or NULL. */
const struct directive *directive_find(const struct directive *directive, enum directive_kind kind);
/* Splits at spaces outside brackets, braces and quotes, and drops the quotes. */
struct words directive_words(struct scope *scope, const struct directive *directive);

#endif
