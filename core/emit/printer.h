/* What the printer's files share. The printer decides nothing: each node becomes its row in the
 * dialect's spellings. */
#ifndef WEFT_EMIT_PRINTER_H
#define WEFT_EMIT_PRINTER_H

#include "ir/interface.h"

struct printer {
    struct arena *arena;
    const struct ir_kernel *kernel;
    const struct dialect *dialect;
    struct text types, helpers, body; /* the first two grow as the body needs them */
    const struct kernel_interface *interface;
    struct map defined;        /* names in `types` and `helpers` */
    name_list names;           /* the same, and the rest that the whole file sees */
    const char **texts;        /* by id: the name or expression that stands for a value */
    const bool *is_inlined;    /* by id */
    struct location next_line; /* where the compiler takes the body's next line to be */
    int indent;
    bool has_one_barrier;
    bool declares_early;   /* since some values are used outside the braces that make them */
    struct text variables; /* declared before the body: blocks, and if `declares_early`, all */
};

/* One use of a spelling. */
struct phrase {
    const char *name;
    enum scalar type, from;
    int lanes;
    enum atomic_order order;
    const char *result_type; /* NULL for a statement */
    int count;
    const char *arguments[4], *argument_types[4];
};

/* spell.c */
/* Whether the file has yet to define the name, which the caller then does. */
bool is_new(struct printer *p, const char *name);
const char *type_spelling(struct printer *p, enum scalar type, int lanes);
void add_argument(struct phrase *phrase, const char *type, const char *text);
bool can_spell(const struct printer *p, const struct phrase *phrase);
/* Renames the phrase for a more particular row, where the dialect has one. */
void prefer(const struct printer *p, struct phrase *phrase, const char *name);
const char *spell(struct printer *p, const struct phrase *phrase);
/* A row that is never a function, on scalars. */
const char *spell_plain(struct printer *p, const char *name, enum scalar type, int count,
                        const char *const *arguments);
/* An operation on vectors as a loop over its scalar spelling. */
const char *spell_by_lanes(struct printer *p, const struct phrase *phrase,
                           const struct ir_node *node);

/* expression.c */
const char *literal_text(struct printer *p, struct constant value);
const char *zero_text(struct printer *p, const struct ir_node *like);
const char *array_text(struct printer *p, const struct ir_array *array);
const char *field_text(struct printer *p, const struct field *field);
/* What stands for the value as a whole expression, and as an operand. */
const char *value_text(struct printer *p, const struct ir_node *value);
const char *operand_text(struct printer *p, const struct ir_node *value);
/* The expression that computes a node, or for a store or a barrier, the statement. */
const char *node_text(struct printer *p, const struct ir_node *node);

/* matrix_blocks.c */
const char *block_instruction_text(struct printer *p, const struct ir_node *node);

/* matrix_ptx.c */
/* The statement, with the declarations of its outputs. */
const char *instruction_text(struct printer *p, const struct ir_node *node);
const char *output_text(struct printer *p, const struct ir_node *instruction, int index);

/* native.c */
const char *native_text(struct printer *p, const struct ir_node *call);

/* statement.c */
void print_line_mark(struct printer *p, struct text *out, struct location at, bool names_file);
void print_body(struct printer *p);

#endif
