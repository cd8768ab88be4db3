/* What the files that print a program as Weft share. The text declares all that it uses, with the
 * generics filled in, so that it compiles by itself. */
#ifndef WEFT_NOTATION_PRINT_H
#define WEFT_NOTATION_PRINT_H

#include "notation/notation.h"

struct named {
    const void *thing; /* a variable, a function or a struct */
    const char *name;
};

struct printing {
    struct arena *arena;
    struct text head;                       /* structs and constants */
    VEC(struct named) globals, locals;      /* the second are those in scope */
    struct map local_names;                 /* all that there have been */
    VEC(const struct function *) functions; /* that are called */
    const struct equation *equation;
    const struct expr *assigned;
    bool needs_linalg;
};

/* print_names.c */
const char *declare_local(struct printing *p, const struct variable *variable);
const char *variable_text(struct printing *p, const struct variable *variable);
const char *function_text(struct printing *p, const struct function *function);
const char *type_text_of(struct printing *p, const struct type *type);
const char *member_text(struct printing *p, const struct type *type, int index);
const char *constant_text(struct printing *p, struct constant value);

/* print_expr.c */
const char *expr_text(struct printing *p, const struct expr *x);
/* The right side of p->equation. */
const char *right_text(struct printing *p);

/* print_function.c */
/* "const float x[m, n]", with the variable in scope. */
const char *declaration_text(struct printing *p, const struct variable *variable);
/* From its name to its attributes. It opens a scope. */
const char *heading_text(struct printing *p, const struct function *function, const char *name);
void print_function(struct printing *p, struct text *out, const struct function *function);

#endif
