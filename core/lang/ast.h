/* The parsed tree. It is immutable, and shared by every instance of a generic. Expressions, types
 * and statements are all nodes with a list of children. The parser resolves names, so a node
 * refers to a symbol, whose meaning in one instance the checker keeps in the symbol's slot. */
#ifndef WEFT_LANG_AST_H
#define WEFT_LANG_AST_H

#include "base/map.h"
#include "lang/lang.h"

/* Each comment lists the children; one marked ? may be NULL. */
enum node_kind {
    NODE_NUMBER,      /* `number` */
    NODE_STRING,      /* its token's text */
    NODE_NAME,        /* generic arguments...; `symbol` is NULL unless the module declares it */
    NODE_UNARY,       /* operand; `op` is OP_ADD, OP_NEG, OP_NOT, or OP_EQ for `!` */
    NODE_BINARY,      /* left, right; `op` */
    NODE_LOGICAL,     /* left, right; `op` is OP_AND or OP_OR */
    NODE_CONDITIONAL, /* condition, left, right */
    NODE_ASSIGN,      /* place, value */
    NODE_UPDATE,      /* place, value? (none for ++ and --); `op`, `is_postfix` */
    NODE_CAST,        /* type, operand */
    NODE_LITERAL,     /* type, braces */
    NODE_SIZEOF,      /* type or operand */
    NODE_ALIGNOF,     /* type or operand */
    NODE_CALL,        /* name, arguments... */
    NODE_MEMBER,      /* struct; the token is the member's name */
    NODE_SUBSCRIPT,   /* array, subscripts...: one pair of brackets */
    NODE_INDEX,       /* @index(`scope`, axis?) */
    NODE_RANGE,       /* @ndrange(axis) */
    NODE_GROUPS,      /* @groups(axis) */
    NODE_GROUP_SIZE,  /* @groupsize(axis) */
    NODE_IN_RANGE,    /* @inrange() */
    NODE_BARRIER,     /* @synchronize() */
    NODE_SHAPE,       /* @shape(array, axis) */
    NODE_PRINT,       /* @print(arguments...) */
    NODE_ASSERT,      /* @assert(condition); `text` */
    NODE_ORDER,       /* `order` */
    NODE_REDUCE,      /* @sum(term) and its kin; `op` */
    NODE_PAD,         /* @pad(subscript) */

    NODE_SLICE,      /* start?, stop? */
    NODE_LABELLED,   /* a generic argument, given by the token's name */
    NODE_BRACES,     /* items... */
    NODE_DESIGNATED, /* designators..., value; a designator is a NODE_FIELD or an index */
    NODE_FIELD,      /* `.name` as a designator, or a struct's member: type; `is_const` */
    NODE_UNDEF,

    NODE_TYPE_VOID,
    NODE_TYPE_SCALAR,   /* `scalar` */
    NODE_TYPE_NAME,     /* generic arguments...; `symbol` */
    NODE_TYPE_ACCUM,    /* type */
    NODE_TYPE_PROMOTED, /* type; what arithmetic on it gives, for libraries only */
    NODE_TYPE_ARRAY,    /* element, extents?... */
    NODE_TYPE_TILE,     /* element, rows, columns */
    NODE_TYPE_AUTO,
    NODE_TYPE_VIEW, /* @view */

    NODE_BLOCK,         /* statements... */
    NODE_SEQUENCE,      /* statements..., with no scope of their own */
    NODE_DECLARE,       /* `symbol` */
    NODE_UNPACK,        /* value, NODE_DECLAREs... */
    NODE_DISCARD,       /* expression */
    NODE_IF,            /* condition, body, otherwise? */
    NODE_LOOP,          /* condition?, step?, body; `tests_last`, `unroll` */
    NODE_SWITCH,        /* value, statements and NODE_CASEs... */
    NODE_CASE,          /* label? (none for default) */
    NODE_BREAK,         /* */
    NODE_CONTINUE,      /* */
    NODE_RETURN,        /* value? */
    NODE_STATIC_ASSERT, /* condition; `text` */
    NODE_LAUNCH,        /* NODE_CALL, range? */

    /* left, right, NODE_OVERs...; `op` is OP_EQ, OP_ADD or OP_SUB; `symbol`, if it defines one */
    NODE_EQUATION,
    NODE_OVER, /* lo?, hi?; `symbol` is the index */
};

struct node {
    enum node_kind kind;
    int depth;                 /* of the tree below */
    const struct token *token; /* where errors point */
    const struct node *const *children;
    int count;
    bool is_postfix, tests_last, unroll, is_const;
    const char *text; /* also the spelling of a type or an extent */
    const struct symbol *symbol;
    union {
        enum op op;
        enum scalar scalar;
        enum atomic_order order;
        enum index_scope scope;
        struct constant number;
        const struct symbol *visible; /* for a name with no symbol: the last one declared */
    };
};

typedef VEC(const struct node *) node_list;

static inline bool node_is_type(const struct node *node)
{
    return node->kind >= NODE_TYPE_VOID && node->kind <= NODE_TYPE_VIEW;
}

enum symbol_kind {
    SYMBOL_VARIABLE,        /* type, value? */
    SYMBOL_PARAM,           /* type; a view's is a NODE_TYPE_ARRAY */
    SYMBOL_EXTENT,          /* a name that a view parameter's extent brings in */
    SYMBOL_ENUMERATOR,      /* value, or `index` more than `base` (than 0 if there is none) */
    SYMBOL_GENERIC_INTEGER, /* type, and value? for the default; `index` among the generics */
    SYMBOL_FUNCTION,        /* decl */
    SYMBOL_GENERIC_TYPE,    /* value?, index */
    SYMBOL_TYPEDEF,         /* type; an enum's tag is one too */
    SYMBOL_STRUCT,          /* decl, or NULL if it is never defined */
};

struct symbol {
    enum symbol_kind kind;
    const char *name;
    const struct token *token;
    int level; /* of its scope: 0 is the module's */
    int slot;  /* among the module's symbols, or those of the function or generic struct */
    struct binding *binding; /* in place of a slot, for one that is made after parsing */
    const struct node *type, *value;
    const struct decl *decl;
    const struct symbol *base;
    struct symbol *overload; /* the next form of a library's function */
    int index;
    int rank; /* of a view parameter, or of the array that a typedef names */
    bool is_const, is_view;
    bool is_library; /* so a module's own name may hide it */
    bool is_local;   /* @localmem */
    bool is_extent;  /* a parameter that an extent reads, which makes it a read-only long */

    struct symbol *previous;            /* visible, and declared just before */
    struct symbol *hidden, *hidden_tag; /* what its name meant before */
};

static inline bool symbol_is_type(const struct symbol *symbol)
{
    return symbol->kind >= SYMBOL_GENERIC_TYPE;
}

/* The axes that a type has as it is written. */
int type_node_rank(const struct node *type);

/* As struct derived_param. */
struct derived_symbols {
    const struct symbol *original, *value, *d_before, *d_after;
};

/* A function or a struct. */
struct decl {
    const struct symbol *symbol;
    const struct token *token;
    VEC(struct symbol *) generics;
    int slot_count;

    node_list members; /* NODE_FIELDs; an anonymous one has no `text` */

    const struct node *result;
    VEC(struct symbol *) params;
    VEC(struct symbol *) extents;
    const struct node *range;      /* its children are the axes, or NULL */
    const struct node *group_size; /* likewise */
    const struct node *body;       /* NULL for a prototype */
    const struct token *body_end;  /* the closing brace */
    VEC(struct native_body) natives;
    bool is_kernel, inbounds, nofuse, fastmath;

    bool is_einsum; /* it is a kernel too */
    /* A derivative has the body of an @einsum function, and one of these for each parameter. */
    enum derivation derivation;
    VEC(struct derived_symbols) derived;
};

/* `decl` may be NULL. */
static inline bool decl_is_function(const struct decl *decl)
{
    return decl && decl->symbol->kind == SYMBOL_FUNCTION;
}

struct module {
    struct map words; /* the parser's table of names */
    struct symbol *visible;
    int slot_count;
    node_list items; /* NODE_DECLAREs and NODE_STATIC_ASSERTs, in order */
    VEC(const struct decl *) prototypes;
    VEC(struct native_body) natives; /* of all its functions */
    bool is_library;                 /* the part being parsed, and afterwards the last */
    bool is_formula;                 /* as in struct preprocess_options */
};

/* May be called again, for a part that sees what the earlier ones have declared. */
void parse_module(struct arena *arena, struct module *module, const struct token *tokens);
/* All of `tokens` as a type, or as a name with generic arguments, in the module's scope. The tokens
 * must hold no brace or semicolon, so that they declare nothing. */
const struct node *parse_lone_type(struct arena *arena, struct module *module,
                                   const struct token *tokens);
const struct node *parse_lone_name(struct arena *arena, struct module *module,
                                   const struct token *tokens);
/* What a name means in the module's scope, or NULL. */
const struct symbol *module_find(const struct module *module, const char *name, size_t length);

#endif
