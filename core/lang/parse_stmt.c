/* Parses statements, and the declarations of variables and typedefs. */
#include "lang/parser.h"

static const struct node *parse_statement(struct parser *p);

static struct node *node_of_list(struct parser *p, enum node_kind kind, const struct token *token,
                                 const node_list *list)
{
    return node_with(p, kind, token, list->items, list->count);
}

static void declare_typedef(struct parser *p, const struct specifiers *specifiers,
                            const struct token *name, const struct node *type)
{
    struct symbol *symbol = scope_declare(p, SYMBOL_TYPEDEF, name);
    symbol->type = type;
    symbol->is_const = specifiers->is_const;
    symbol->rank = type_node_rank(type);
    struct symbol *anonymous = specifiers->anonymous;
    if (anonymous && anonymous->name == anonymous->token->text && type->kind == NODE_TYPE_NAME)
        anonymous->name = name->text;
}

static void declare_variable(struct parser *p, const struct specifiers *specifiers,
                             const struct token *name, const struct node *type)
{
    if (!specifiers->is_const && !p->level)
        fail_at(p->arena, name->at,
                "a global must be 'const'; to keep state, pass a buffer as a parameter");
    if (!specifiers->is_const && specifiers->is_static)
        fail_at(p->arena, specifiers->is_static->at,
                "a 'static' local must be 'const'; to keep state, pass a buffer as a parameter");
    struct symbol *symbol = scope_declare(p, SYMBOL_VARIABLE, name);
    symbol->type = type;
    symbol->is_const = specifiers->is_const;
    symbol->is_view = type->kind == NODE_TYPE_VIEW;
    symbol->is_local = specifiers->local;
    if (symbol->is_local && at(p, "="))
        fail_at(p->arena, p->token->at,
                "@localmem takes no initialiser: let the work-items store to '%s', and then write "
                "'@synchronize();'",
                name->text);
    if (take(p, "="))
        symbol->value = at(p, "@undef") ? LEAF(p, NODE_UNDEF, advance(p)) : parse_initializer(p);
}

/* declarators = (name extents ("=" (initializer | "@undef"))?),+ ";" */
void parse_declarators(struct parser *p, const struct specifiers *specifiers,
                       const struct token *name)
{
    if (at(p, "(") && p->level)
        fail_at(p->arena, name->at,
                "a function is declared at the top level; is a '}' missing before this?");
    if (specifiers->kernel)
        fail_at(p->arena, specifiers->kernel->at,
                "%s marks a function at the top level, as in '%s void f(float x[n])'%s",
                specifiers->kernel->text, specifiers->kernel->text,
                p->level ? "; is a '}' missing before this?" : "");
    for (;; name = parse_declared_name(p, specifiers->type)) {
        const struct node *type = parse_extents(p, specifiers->type);
        if (specifiers->is_typedef)
            declare_typedef(p, specifiers, name, type);
        else
            declare_variable(p, specifiers, name, type);
        if (!take(p, ","))
            break;
    }
    parser_expect(p, ";");
}

/* unpacking = "[" name,+ "]" "=" assignment ";" */
static const struct node *parse_unpacking(struct parser *p, const struct specifiers *specifiers)
{
    const struct token *bracket = advance(p);
    VEC(const struct token *) names = {0};
    do {
        const struct token *name = parser_expect_name(p);
        VEC_PUSH(p->arena, &names, name);
    } while (take(p, ","));
    parser_expect(p, "]");
    parser_expect(p, "=");
    node_list children = {0};
    const struct node *value = parse_expression(p);
    VEC_PUSH(p->arena, &children, value);
    parser_expect(p, ";");
    const struct symbol *mark = p->module->visible;
    VEC_EACH (name, &names)
        scope_declare(p, SYMBOL_VARIABLE, *name)->is_const = specifiers->is_const;
    scope_list_since(p, mark, &children);
    return node_of_list(p, NODE_UNPACK, bracket, &children);
}

/* local-specifiers = "@localmem" specifiers */
static struct specifiers parse_local_specifiers(struct parser *p)
{
    const struct token *word = advance(p);
    struct specifiers specifiers = parse_specifiers(p);
    enum node_kind kind = specifiers.type->kind;
    if (specifiers.is_const)
        fail_at(p->arena, word->at,
                "@localmem cannot be 'const', as the work-items must fill it: remove 'const'");
    if (specifiers.is_typedef || specifiers.is_static || kind == NODE_TYPE_AUTO ||
        kind == NODE_TYPE_VIEW || at(p, ";"))
        fail_at(p->arena, word->at,
                "@localmem takes just a type and names, as in '@localmem float tile[16, 16];'");
    specifiers.local = word;
    return specifiers;
}

/* declaration = (specifiers | local-specifiers) (";" | unpacking | declarators) */
static const struct node *parse_declaration(struct parser *p)
{
    const struct token *first = p->token;
    const struct symbol *mark = p->module->visible;
    struct specifiers specifiers =
        at(p, "@localmem") ? parse_local_specifiers(p) : parse_specifiers(p);
    if (specifiers.type->kind == NODE_TYPE_AUTO && at(p, "["))
        return parse_unpacking(p, &specifiers);
    if (specifiers.type->kind == NODE_TYPE_ARRAY && at(p, "="))
        fail_at(p->arena, first->at, "expected a name; to unpack, write 'auto [a, b] = ...'");
    if (!take(p, ";"))
        parse_declarators(p, &specifiers, parse_declared_name(p, specifiers.type));
    node_list declared = {0};
    scope_list_since(p, mark, &declared);
    return node_of_list(p, NODE_SEQUENCE, first, &declared);
}

/* Two names in a row are a declaration even if the first is unknown, which then gets the blame. */
static bool at_declaration(const struct parser *p)
{
    const struct word *word = scope_word(p, p->token);
    if (starts_type(p, p->token) || at(p, "@localmem"))
        return true;
    return p->token->kind == TOKEN_NAME && !word->keyword && !word->symbol &&
           peek(p)->kind == TOKEN_NAME;
}

static const struct node *discard(struct parser *p, const struct node *value)
{
    return NODE(p, NODE_DISCARD, value->token, value);
}

/* A clause of a `for` header, in which commas part expressions. */
static node_list parse_clause(struct parser *p, const char *end)
{
    node_list parts = {0};
    for (bool more = !at(p, end); more; more = take(p, ",")) {
        const struct node *part = discard(p, parse_assignment(p));
        VEC_PUSH(p->arena, &parts, part);
    }
    parser_expect(p, end);
    return parts;
}

static const struct node *parse_condition(struct parser *p)
{
    parser_expect(p, "(");
    const struct node *condition = parse_expression(p);
    parser_expect(p, ")");
    return condition;
}

static const struct node *parse_substatement(struct parser *p)
{
    if (starts_type(p, p->token) || at(p, "@localmem"))
        fail_at(p->arena, p->token->at, "a declaration cannot stand alone here: put it in braces");
    return parse_statement(p);
}

static const struct node *parse_loop_body(struct parser *p)
{
    p->loops++;
    const struct node *body = parse_substatement(p);
    p->loops--;
    return body;
}

/* Makes the test `a, b` the start of the body: `a; if (b) body else break;`. */
static const struct node *test_in_body(struct parser *p, node_list *test, const struct node *body)
{
    const struct node *last = test->items[test->count - 1];
    const struct node *leave = LEAF(p, NODE_BREAK, last->token);
    test->items[test->count - 1] = NODE(p, NODE_IF, last->token, last->children[0], body, leave);
    return node_of_list(p, NODE_SEQUENCE, last->token, test);
}

/* for = "for" "(" (declaration | clause ";") clause ";" clause ")" statement */
static const struct node *parse_for(struct parser *p, bool unroll)
{
    const struct token *word = advance(p);
    parser_expect(p, "(");
    scope_open(p);
    node_list block = {0};
    if (at_declaration(p)) {
        const struct node *declaration = parse_declaration(p);
        VEC_PUSH(p->arena, &block, declaration);
    } else {
        block = parse_clause(p, ";");
    }
    node_list test = parse_clause(p, ";");
    node_list steps = parse_clause(p, ")");
    const struct node *body = parse_loop_body(p);
    scope_close(p);
    if (test.count > 1)
        body = test_in_body(p, &test, body);
    const struct node *condition = test.count == 1 ? test.items[0]->children[0] : NULL;
    const struct node *step = steps.count ? node_of_list(p, NODE_SEQUENCE, word, &steps) : NULL;
    struct node *loop = NODE(p, NODE_LOOP, word, condition, step, body);
    loop->unroll = unroll;
    VEC_PUSH(p->arena, &block, loop);
    return node_of_list(p, NODE_BLOCK, word, &block);
}

/* loop = "@unroll"? (for | "while" condition statement | "do" statement "while" condition ";") */
static const struct node *parse_loop(struct parser *p)
{
    bool unroll = take(p, "@unroll");
    const struct token *word = p->token;
    if (at(p, "for"))
        return parse_for(p, unroll);
    if (at(p, "("))
        fail_at(p->arena, word->at, "@unroll takes no count: write '@unroll for (...)'");
    bool tests_last = take(p, "do");
    if (!tests_last && !at(p, "while"))
        fail_at(p->arena, word->at, "@unroll stands just before a loop: '@unroll for (...)'");
    const struct node *body = tests_last ? parse_loop_body(p) : NULL;
    parser_expect(p, "while");
    const struct node *condition = parse_condition(p);
    if (tests_last)
        parser_expect(p, ";");
    else
        body = parse_loop_body(p);
    struct node *loop = NODE(p, NODE_LOOP, word, condition, NULL, body);
    loop->tests_last = tests_last;
    loop->unroll = unroll;
    return loop;
}

/* if = "if" condition statement ("else" statement)? */
static const struct node *parse_if(struct parser *p)
{
    const struct token *word = advance(p);
    parser_enter(p, NESTING_CHAIN);
    const struct node *condition = parse_condition(p);
    const struct node *body = parse_substatement(p);
    const struct node *otherwise = NULL;
    if (take(p, "else"))
        otherwise = at(p, "if") ? parse_if(p) : parse_substatement(p);
    parser_leave(p, NESTING_CHAIN);
    return NODE(p, NODE_IF, word, condition, body, otherwise);
}

static bool at_label(const struct parser *p)
{
    return at(p, "case") || at(p, "default");
}

/* label = ("case" expression | "default") ":" */
static const struct node *parse_label(struct parser *p)
{
    const struct token *word = advance(p);
    const struct node *value = token_is(word, "case") ? parse_conditional(p) : NULL;
    if (at(p, "...") || at(p, ","))
        fail_at(p->arena, p->token->at,
                "a case has one value: write 'case 1: case 2:', or an 'if'");
    parser_expect(p, ":");
    return NODE(p, NODE_CASE, word, value);
}

/* items = "{" (statement | label)* "}" */
static void parse_items(struct parser *p, node_list *out, bool has_labels)
{
    const struct token *brace = p->token;
    parser_expect(p, "{");
    while (!take(p, "}")) {
        if (p->token->kind == TOKEN_END)
            fail_at(p->arena, brace->at, "this '{' is never closed: expected '}' before the end");
        const struct node *item = has_labels && at_label(p) ? parse_label(p) : parse_statement(p);
        VEC_PUSH(p->arena, out, item);
    }
}

static const struct node *parse_switch(struct parser *p)
{
    const struct token *word = advance(p);
    node_list children = {0};
    const struct node *value = parse_condition(p);
    VEC_PUSH(p->arena, &children, value);
    scope_open(p);
    p->switches++;
    parse_items(p, &children, true);
    p->switches--;
    scope_close(p);
    return node_of_list(p, NODE_SWITCH, word, &children);
}

/* A block in the current scope, which for a function is that of its parameters. */
const struct node *parse_body(struct parser *p)
{
    const struct token *brace = p->token;
    node_list items = {0};
    parse_items(p, &items, false);
    return node_of_list(p, NODE_BLOCK, brace, &items);
}

static const struct node *parse_block(struct parser *p)
{
    scope_open(p);
    const struct node *block = parse_body(p);
    scope_close(p);
    return block;
}

/* launch = "@launch" call ndrange? */
static const struct node *parse_launch(struct parser *p)
{
    const struct token *word = advance(p);
    const struct node *call = p->token->kind == TOKEN_NAME ? parse_conditional(p) : NULL;
    if (!call || call->kind != NODE_CALL)
        fail_at(p->arena, word->at,
                "@launch takes a kernel and its arguments, as in '@launch child(x[i, :], 2);'");
    const struct node *range = at(p, "@ndrange") ? parse_ndrange(p) : NULL;
    if (at(p, "@groupsize"))
        fail_at(p->arena, p->token->at,
                "@groupsize stands on the child; to choose it here, make it a generic, as in "
                "'@launch %s<G = 64>(...)'",
                call->token->text);
    return NODE(p, NODE_LAUNCH, word, call, range);
}

/* A statement that ends at its semicolon, without that. */
static const struct node *parse_simple(struct parser *p)
{
    const struct token *first = p->token;
    if (take(p, "return")) {
        const struct node *value = at(p, ";") || at(p, "}") ? NULL : parse_expression(p);
        return NODE(p, NODE_RETURN, first, value);
    }
    if (first->kind == TOKEN_NAME && token_is(peek(p), "<<") && token_is(first + 2, "<"))
        fail_at(p->arena, first->at, "Weft has no '<<<': write '@launch %s(...) @ndrange(n);'",
                first->text);
    if (at(p, "@launch"))
        return parse_launch(p);
    if (at(p, "break") && !p->loops && !p->switches)
        fail_at(p->arena, first->at, "'break' is outside any loop or switch; write 'return'");
    if (at(p, "continue") && !p->loops)
        fail_at(p->arena, first->at, "'continue' is outside any loop; write 'return'");
    if (take(p, "break") || take(p, "continue"))
        return LEAF(p, token_is(first, "break") ? NODE_BREAK : NODE_CONTINUE, first);
    if (at_label(p))
        fail_at(p->arena, first->at, "'%s' must stand directly inside the braces of a switch",
                first->text);
    if (first->kind == TOKEN_NAME && token_is(peek(p), ":") && !token_is(first + 2, ":"))
        fail_at(p->arena, first->at,
                "Weft has no labels or 'goto': use a loop, 'break', 'continue' or 'return'");
    return at(p, ";") ? LEAF(p, NODE_SEQUENCE, first) : discard(p, parse_expression(p));
}

static const struct node *parse_any_statement(struct parser *p)
{
    if (at(p, "{"))
        return parse_block(p);
    if (at(p, "if"))
        return parse_if(p);
    if (at(p, "for") || at(p, "while") || at(p, "do") || at(p, "@unroll"))
        return parse_loop(p);
    if (at(p, "switch"))
        return parse_switch(p);
    if (at_declaration(p))
        return parse_declaration(p);
    const struct node *statement = parse_static_assert(p);
    if (!statement) {
        statement = parse_simple(p);
        parser_expect(p, ";");
    }
    return statement;
}

static const struct node *parse_statement(struct parser *p)
{
    parser_enter(p, NESTING_FULL);
    const struct node *statement = parse_any_statement(p);
    parser_leave(p, NESTING_FULL);
    return statement;
}
