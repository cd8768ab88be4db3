/* The names that every module may use without declaring them. */
#ifndef WEFT_LANG_BUILTIN_H
#define WEFT_LANG_BUILTIN_H

#include "lang/advice.h"
#include "lang/op.h"

enum builtin_kind {
    BUILTIN_NONE,
    BUILTIN_CONSTANT,
    BUILTIN_OP,
    BUILTIN_ATOMIC,
    BUILTIN_COLLECTIVE,
    BUILTIN_BITCAST,
    BUILTIN_EPSILON,
    BUILTIN_TILE,
};

struct builtin {
    enum builtin_kind kind;
    struct constant constant;
    bool is_weak; /* the constant takes the float type that it meets */
    enum op op;
    unsigned types; /* that the op works in, under this name; if only one, operands convert to it */
    bool gives_long;
    enum atomic_op atomic;
    enum collective collective;
    enum tile_op tile_op;
};

struct builtin builtin_find(const char *name);
struct builtin builtin_find_constant(const char *name, size_t length);
/* Whether `name<` opens generic arguments. */
bool builtin_is_generic(const char *name);
void builtin_suggest(struct suggestion *suggestion);

#endif
