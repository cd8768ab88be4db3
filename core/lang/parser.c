/* The parser's cursor: taking tokens, making nodes, bounding depth, and wording syntax errors. */
#include "lang/parser.h"

#include "lang/advice.h"

#include <ctype.h>

enum {
    MAX_NESTING = 4096,
    MAX_NODE_DEPTH = 4096
};

struct parser parser_start(struct arena *arena, struct module *module, const struct token *tokens)
{
    return (struct parser){.arena = arena, .module = module, .first = tokens, .token = tokens};
}

/* Just past the token, or past the macro's name that gave it. */
static struct location token_end(const struct token *token)
{
    struct location end = token->at;
    if (!end.source)
        return end;
    const char *text = end.source->text;
    size_t length = strlen(token->text);
    if (token->kind != TOKEN_NAME && !strncmp(text + end.offset, token->text, length))
        end.offset += (uint32_t)length;
    else
        while (isalnum((unsigned char)text[end.offset]) || text[end.offset] == '_')
            end.offset++;
    return end;
}

/* A word from another language is the likelier cause of a syntax error next to it. */
static void reject_foreign_word(struct parser *p, const struct token *token)
{
    if (token->kind == TOKEN_STRING || token->kind == TOKEN_END || scope_word(p, token)->symbol)
        return;
    const char *advice = advice_for(p->arena, token->text);
    if (advice)
        fail_at(p->arena, token->at, "%s", advice);
}

void parser_reject_foreign_call(struct parser *p)
{
    const struct token *token = p->token - (p->token > p->first && token_is(p->token - 1, ")"));
    for (int depth = 1; depth; depth += token_is(token, ")") - token_is(token, "(")) {
        if (token - p->first < 3 || token_is(token - 1, ";"))
            return;
        token--;
    }
    const struct token *before = token - 2;
    bool may_declare = token_is(before, "]") || token_is(before, ">") ||
                       (before->kind == TOKEN_NAME && !token_is(before, "return"));
    if (token[-1].kind == TOKEN_NAME && !may_declare)
        reject_foreign_word(p, token - 1);
}

static const char *describe(struct parser *p, const struct token *token)
{
    if (token->kind == TOKEN_END)
        return "the end of the text";
    return token->kind == TOKEN_STRING ? "a string" : arena_format(p->arena, "'%s'", token->text);
}

static _Noreturn void fail_expected(struct parser *p, struct location where, const char *what)
{
    const struct token *before = p->token - p->first >= 2 ? p->token - 2 : NULL;
    bool may_be_member = !before || before->kind != TOKEN_PUNCT || strchr(".,}]>", before->text[0]);
    if (!may_be_member && p->token[-1].kind == TOKEN_NAME)
        reject_foreign_word(p, p->token - 1);
    parser_reject_foreign_call(p);
    fail_at(p->arena, where, "expected %s before %s", what, describe(p, p->token));
}

void parser_expected(struct parser *p, const char *what)
{
    reject_foreign_word(p, p->token);
    bool is_at_end = p->token->kind == TOKEN_END && p->token > p->first;
    fail_expected(p, is_at_end ? token_end(p->token - 1) : p->token->at, what);
}

void parser_expect(struct parser *p, const char *text)
{
    if (take(p, text))
        return;
    const char *quoted = arena_format(p->arena, "'%s'", text);
    if (text[0] == ';')
        fail_expected(p, token_end(p->token - 1), quoted);
    parser_expected(p, quoted);
}

const struct token *parser_expect_name(struct parser *p)
{
    if (p->token->kind != TOKEN_NAME)
        parser_expected(p, "a name");
    if (scope_word(p, p->token)->keyword)
        fail_at(p->arena, p->token->at, "expected a name, but '%s' is a keyword", p->token->text);
    return advance(p);
}

void parser_enter(struct parser *p, enum nesting nesting)
{
    p->nesting += (int)nesting;
    if (p->nesting > MAX_NESTING)
        fail_at(p->arena, p->token->at,
                "this is nested too deeply (the limit is %d levels, or %d branches of one chain); "
                "move parts of it into variables or functions",
                MAX_NESTING / NESTING_FULL, MAX_NESTING / NESTING_CHAIN);
}

void parser_leave(struct parser *p, enum nesting nesting)
{
    p->nesting -= (int)nesting;
}

const char *parser_spell(struct parser *p, const struct token *first)
{
    if (p->token == first + 1)
        return first->text;
    struct text text = {p->arena};
    for (const struct token *token = first; token < p->token; token++) {
        text_add(&text, token > first && token->follows_space ? " " : "");
        text_add(&text, token->text);
    }
    return text_string(&text);
}

struct node *node_with(struct parser *p, enum node_kind kind, const struct token *token,
                       const struct node *const *children, int count)
{
    struct node *node = NEW(p->arena, struct node);
    *node = (struct node){.kind = kind, .token = token, .count = count};
    if (count)
        node->children = arena_copy(p->arena, children, (size_t)count * sizeof *children);
    for (int i = 0; i < count; i++)
        if (children[i] && children[i]->depth >= node->depth)
            node->depth = children[i]->depth + 1;
    if (node->depth > MAX_NODE_DEPTH)
        fail_at(p->arena, token->at,
                "this expression is too long (the limit is %d operators in a row); split it into "
                "several statements",
                MAX_NODE_DEPTH);
    return node;
}
