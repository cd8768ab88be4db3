/* What the parser's files share. It is a recursive descent whose functions are named for their
 * rules. A module is read in two rounds, declarations and then function bodies, so that a body may
 * use anything in the module. */
#ifndef WEFT_LANG_PARSER_H
#define WEFT_LANG_PARSER_H

#include "lang/ast.h"

#include <string.h>

enum keyword {
    KEYWORD_NONE,
    KEYWORD_OTHER,
    KEYWORD_SPECIFIER, /* may start a declaration */
};

/* What a name means now. */
struct word {
    enum keyword keyword;
    bool names_scalar;
    enum scalar scalar;
    struct symbol *symbol, *tag;
};

/* What each kind of recursion counts for, towards one limit. */
enum nesting {
    NESTING_CHAIN = 2, /* else if, and ?: */
    NESTING_FULL = 16,
};

struct parser {
    struct arena *arena;
    struct module *module;
    const struct token *first, *token;
    int level;       /* of the scope */
    int *slot_count; /* of the function or generic struct; NULL where nothing may be declared */
    int nesting;
    int loops, switches; /* around this statement */
    bool in_angles;      /* `>` ends the expression */
    bool is_half_closed; /* the first half of `>>` has been taken */
    bool in_params;      /* names wait in `pending` for the list's end */
    bool in_einsum;
    VEC(struct node *) pending;
};

struct specifiers {
    const struct node *type;
    const struct token *kernel, *is_static, *local; /* where each was said, or NULL */
    bool is_const, is_typedef;
    struct symbol *anonymous; /* a struct with no tag, if `type` defines one */
};

static inline bool token_is(const struct token *token, const char *text)
{
    return token->kind != TOKEN_STRING && token->kind != TOKEN_END && token->text[0] == text[0] &&
           !strcmp(token->text, text);
}

static inline bool at(const struct parser *p, const char *text)
{
    return token_is(p->token, text);
}

static inline const struct token *advance(struct parser *p)
{
    return p->token->kind == TOKEN_END ? p->token : p->token++;
}

static inline const struct token *peek(const struct parser *p)
{
    return p->token->kind == TOKEN_END ? p->token : p->token + 1;
}

static inline bool take(struct parser *p, const char *text)
{
    return at(p, text) && advance(p);
}

/* parser.c */
struct parser parser_start(struct arena *arena, struct module *module, const struct token *tokens);
_Noreturn void parser_expected(struct parser *p, const char *what);
/* Fails if the parentheses around here, or just before, follow a word of another language. */
void parser_reject_foreign_call(struct parser *p);
void parser_expect(struct parser *p, const char *text);
const struct token *parser_expect_name(struct parser *p);
void parser_enter(struct parser *p, enum nesting nesting);
void parser_leave(struct parser *p, enum nesting nesting);
/* The tokens from `first` to the current one, as written. */
const char *parser_spell(struct parser *p, const struct token *first);
struct node *node_with(struct parser *p, enum node_kind kind, const struct token *token,
                       const struct node *const *children, int count);
#define NODE(p, kind, token, ...)                                   \
    node_with(p, kind, token, (const struct node *[]){__VA_ARGS__}, \
              COUNT_OF(((const struct node *[]){__VA_ARGS__})))
#define LEAF(p, kind, token) node_with(p, kind, token, NULL, 0)

/* scope.c */
void scope_add_keywords(struct parser *p);
/* Whether the symbol, which may be NULL, was declared in the present scope. */
bool scope_holds(const struct parser *p, const struct symbol *symbol);
/* Never NULL. */
const struct word *scope_word(const struct parser *p, const struct token *token);
void scope_open(struct parser *p);
void scope_close(struct parser *p);
/* A symbol with a slot but, as yet, no name in scope. */
struct symbol *symbol_new(struct parser *p, enum symbol_kind kind, const struct token *name);
void scope_add(struct parser *p, struct symbol *symbol);
void scope_add_tag(struct parser *p, struct symbol *symbol);
struct symbol *scope_declare(struct parser *p, enum symbol_kind kind, const struct token *name);
/* Adds a NODE_DECLARE for each symbol declared after `mark`, in order. */
void scope_list_since(struct parser *p, const struct symbol *mark, node_list *out);

/* parse_type.c */
bool starts_type(const struct parser *p, const struct token *token);
struct specifiers parse_specifiers(struct parser *p);
const struct node *parse_type(struct parser *p);
/* `type` with the extents that follow, if any. */
const struct node *parse_extents(struct parser *p, const struct node *type);
const struct token *parse_declared_name(struct parser *p, const struct node *type);
void parse_generic_params(struct parser *p, struct decl *decl);
void parse_generic_arguments(struct parser *p, node_list *out);

/* parse_expr.c */
const struct node *parse_expression(struct parser *p);
struct node *parse_assignment(struct parser *p);
struct node *parse_conditional(struct parser *p);
const struct node *parse_subscript(struct parser *p);
const struct node *parse_initializer(struct parser *p);
struct node *parse_name(struct parser *p);

/* parse_einsum.c */
const struct node *parse_equations(struct parser *p);
/* @sum(x), @pad(i) or their kin; NULL if none stands here. */
struct node *parse_notation_form(struct parser *p);

/* parse_module.c */
const struct node *parse_ndrange(struct parser *p);

/* parse_stmt.c */
const struct node *parse_body(struct parser *p);
const struct node *parse_static_assert(struct parser *p);
/* Declares the variables or typedefs up to the semicolon; the first one's name has been read. */
void parse_declarators(struct parser *p, const struct specifiers *specifiers,
                       const struct token *name);

#endif
