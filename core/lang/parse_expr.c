/* Parses expressions and initialisers. Binary operators are read by precedence from one table. */
#include "lang/advice.h"
#include "lang/builtin.h"
#include "lang/parser.h"

#include <limits.h>

static const struct binary_operator {
    const char *text, *update_text;
    int precedence;
    enum op op;
} binary_operators[] = {
    {"||", NULL, 1, OP_OR},   {"&&", NULL, 2, OP_AND}, {"|", "|=", 3, OP_OR},
    {"^", "^=", 4, OP_XOR},   {"&", "&=", 5, OP_AND},  {"==", NULL, 6, OP_EQ},
    {"!=", NULL, 6, OP_NE},   {"<", NULL, 7, OP_LT},   {"<=", NULL, 7, OP_LE},
    {">", NULL, 7, OP_GT},    {">=", NULL, 7, OP_GE},  {"<<", "<<=", 8, OP_SHL},
    {">>", ">>=", 8, OP_SHR}, {"+", "+=", 9, OP_ADD},  {"-", "-=", 9, OP_SUB},
    {"*", "*=", 10, OP_MUL},  {"/", "/=", 10, OP_DIV}, {"%", "%=", 10, OP_REM},
};

enum {
    LAST_LOGICAL_PRECEDENCE = 2
};

static struct node *parse_unary(struct parser *p);

static struct node *with_op(struct node *node, enum op op)
{
    node->op = op;
    return node;
}

/* Inside brackets, `>` is an operator again. */
static struct node *parse_enclosed(struct parser *p)
{
    bool was_in_angles = p->in_angles;
    p->in_angles = false;
    struct node *node = parse_assignment(p);
    p->in_angles = was_in_angles;
    return node;
}

static void reject_comma(struct parser *p)
{
    if (at(p, ","))
        fail_at(p->arena, p->token->at,
                "Weft has no comma operator outside a 'for' header: write separate statements");
}

/* arguments = "(" assignment,* ")" */
static void parse_arguments(struct parser *p, node_list *out)
{
    parser_expect(p, "(");
    for (bool more = !at(p, ")"); more; more = take(p, ",")) {
        const struct node *argument = parse_enclosed(p);
        VEC_PUSH(p->arena, out, argument);
    }
    parser_expect(p, ")");
}

/* "(" ("global" | "local" | "group") ("," axis)? ")" */
static struct node *parse_index(struct parser *p, const struct token *word)
{
    static const char *const scopes[] = {
        [INDEX_GLOBAL] = "global", [INDEX_LOCAL] = "local", [INDEX_GROUP] = "group"};
    parser_expect(p, "(");
    enum index_scope scope = INDEX_GLOBAL;
    while (!take(p, scopes[scope]))
        if (scope++ == INDEX_GROUP)
            fail_at(p->arena, p->token->at, "%s", advice_for_index(p->token->text));
    const struct node *axis = take(p, ",") ? parse_enclosed(p) : NULL;
    parser_expect(p, ")");
    struct node *node = NODE(p, NODE_INDEX, word, axis);
    node->scope = scope;
    return node;
}

/* "(" condition ("," string)? ")" */
static struct node *parse_assertion(struct parser *p, enum node_kind kind, const struct token *word)
{
    parser_expect(p, "(");
    const struct token *first = p->token;
    const struct node *condition = parse_enclosed(p);
    struct node *node = NODE(p, kind, word, condition);
    if (!take(p, ","))
        node->text = parser_spell(p, first);
    else if (p->token->kind == TOKEN_STRING)
        node->text = advance(p)->text;
    else
        parser_expected(p, "a string");
    parser_expect(p, ")");
    return node;
}

const struct node *parse_static_assert(struct parser *p)
{
    if (!at(p, "static_assert") && !at(p, "_Static_assert"))
        return NULL;
    const struct node *node = parse_assertion(p, NODE_STATIC_ASSERT, advance(p));
    parser_expect(p, ";");
    return node;
}

/* The @ words that are written like calls. */
static const struct at_call {
    const char *text, *usage;
    enum node_kind kind;
    int least, most; /* arguments */
} at_calls[] = {
    {"@ndrange", "@ndrange(axis)", NODE_RANGE, 1, 1},
    {"@groups", "@groups(axis)", NODE_GROUPS, 1, 1},
    {"@groupsize", "@groupsize(axis)", NODE_GROUP_SIZE, 1, 1},
    {"@inrange", "@inrange()", NODE_IN_RANGE, 0, 0},
    {"@synchronize", "@synchronize()", NODE_BARRIER, 0, 0},
    {"@shape", "@shape(array, axis)", NODE_SHAPE, 2, 2},
    {"@print", "@print(\"format\", values...)", NODE_PRINT, 1, INT_MAX},
};

static struct node *parse_at_call(struct parser *p, const struct at_call *form)
{
    const struct token *word = advance(p);
    if (!at(p, "("))
        fail_at(p->arena, word->at, "expected '(' after '%s': write %s", word->text, form->usage);
    node_list arguments = {0};
    parse_arguments(p, &arguments);
    if (arguments.count < form->least || arguments.count > form->most)
        fail_at(p->arena, word->at, "wrong number of arguments: write %s", form->usage);
    return node_with(p, form->kind, word, arguments.items, arguments.count);
}

static struct node *parse_at_form(struct parser *p)
{
    static const char *const orders[] = {
        [ORDER_ACQUIRE] = "@acquire", [ORDER_RELEASE] = "@release", [ORDER_ACQ_REL] = "@acq_rel"};
    const struct token *word = p->token;
    struct node *notation = p->in_einsum ? parse_notation_form(p) : NULL;
    if (notation)
        return notation;
    if (take(p, "@index"))
        return parse_index(p, word);
    if (take(p, "@assert"))
        return parse_assertion(p, NODE_ASSERT, word);
    for (enum atomic_order order = ORDER_ACQUIRE; order <= ORDER_ACQ_REL; order++)
        if (take(p, orders[order])) {
            struct node *node = LEAF(p, NODE_ORDER, word);
            node->order = order;
            return node;
        }
    for (int i = 0; i < COUNT_OF(at_calls); i++)
        if (at(p, at_calls[i].text))
            return parse_at_call(p, &at_calls[i]);
    parser_expected(p, "an expression");
}

static bool is_generic(const struct symbol *symbol, const struct token *name)
{
    if (!symbol)
        return builtin_is_generic(name->text);
    return symbol->kind == SYMBOL_FUNCTION && symbol->decl->generics.count;
}

/* name generic-arguments? */
struct node *parse_name(struct parser *p)
{
    const struct token *name = parser_expect_name(p);
    const struct symbol *symbol = scope_word(p, name)->symbol;
    node_list arguments = {0};
    if (at(p, "<") && is_generic(symbol, name))
        parse_generic_arguments(p, &arguments);
    else if (at(p, "<") && starts_type(p, peek(p)) && token_is(p->token + 2, ">"))
        fail_at(p->arena, name->at, "'%s' is not generic: drop '<%s>', and convert with '(%s)x'",
                name->text, peek(p)->text, peek(p)->text);
    struct node *node = node_with(p, NODE_NAME, name, arguments.items, arguments.count);
    node->symbol = symbol;
    node->visible = p->module->visible;
    if (p->in_params)
        VEC_PUSH(p->arena, &p->pending, node);
    return node;
}

static struct node *parse_number(struct parser *p)
{
    struct node *node = LEAF(p, NODE_NUMBER, p->token);
    node->number = p->token->kind == TOKEN_NUMBER ? p->token->number
                                                  : constant_integer(SCALAR_BOOL, at(p, "true"));
    advance(p);
    return node;
}

static struct node *parse_primary(struct parser *p)
{
    const struct token *token = p->token;
    if (token->kind == TOKEN_NUMBER || at(p, "true") || at(p, "false"))
        return parse_number(p);
    if (token->kind == TOKEN_STRING)
        return LEAF(p, NODE_STRING, advance(p));
    if (token->kind == TOKEN_AT_NAME)
        return parse_at_form(p);
    if (take(p, "(")) {
        struct node *inner = parse_enclosed(p);
        reject_comma(p);
        parser_expect(p, ")");
        return inner;
    }
    if (at(p, "{"))
        fail_at(p->arena, token->at,
                "braces need a type here: write a compound literal, such as '(float[2]){1, 2}'");
    if (at(p, "[") && token_is(peek(p), "["))
        fail_at(p->arena, token->at, "Weft has no attributes in '[[...]]': leave this out");
    if (token->kind == TOKEN_NAME && token_is(peek(p), "(") && starts_type(p, token))
        fail_at(p->arena, token->at, "'%s' is a type: convert with '(%s)x', or write '(%s){...}'",
                token->text, token->text, token->text);
    if (token->kind != TOKEN_NAME || scope_word(p, token)->keyword)
        parser_expected(p, "an expression");
    if (!p->in_params && starts_type(p, token)) {
        parser_reject_foreign_call(p);
        fail_at(p->arena, token->at, "expected an expression, but '%s' is a type", token->text);
    }
    struct node *name = parse_name(p);
    bool is_element =
        p->in_einsum && name->symbol && name->symbol->is_view && !name->symbol->rank && !at(p, "[");
    return is_element ? NODE(p, NODE_SUBSCRIPT, token, name) : name;
}

/* subscript = assignment | assignment? ":" assignment? */
const struct node *parse_subscript(struct parser *p)
{
    const struct token *first = p->token;
    const struct node *start = at(p, ":") ? NULL : parse_enclosed(p);
    if (!take(p, ":"))
        return start;
    bool is_open = at(p, "]") || at(p, ",") || at(p, ":") || at(p, ")");
    const struct node *stop = is_open ? NULL : parse_enclosed(p);
    if (at(p, ":"))
        fail_at(p->arena, p->token->at,
                "a slice has no step: write 'start:stop', and multiply the index instead");
    return NODE(p, NODE_SLICE, first, start, stop);
}

static struct node *parse_brackets(struct parser *p, const struct node *array)
{
    const struct token *bracket = advance(p);
    node_list children = {0};
    VEC_PUSH(p->arena, &children, array);
    for (bool more = !at(p, "]"); more; more = take(p, ",")) {
        const struct node *subscript = parse_subscript(p);
        VEC_PUSH(p->arena, &children, subscript);
    }
    parser_expect(p, "]");
    return node_with(p, NODE_SUBSCRIPT, bracket, children.items, children.count);
}

static struct node *parse_call(struct parser *p, const struct node *callee)
{
    if (callee->kind != NODE_NAME)
        fail_at(p->arena, p->token->at,
                "only a function's name can be called; is an operator or a ';' missing?");
    node_list children = {0};
    VEC_PUSH(p->arena, &children, callee);
    parse_arguments(p, &children);
    return node_with(p, NODE_CALL, callee->token, children.items, children.count);
}

static struct node *step_node(struct parser *p, const struct token *token, const struct node *place)
{
    return with_op(NODE(p, NODE_UPDATE, token, place, NULL),
                   token_is(token, "++") ? OP_ADD : OP_SUB);
}

/* postfix = primary (brackets | arguments | "." name | "++" | "--")* */
static struct node *parse_postfix(struct parser *p, struct node *node)
{
    for (;;) {
        if (at(p, "[")) {
            node = parse_brackets(p, node);
        } else if (at(p, "(")) {
            node = parse_call(p, node);
        } else if (take(p, ".")) {
            const struct token *name = parser_expect_name(p);
            node = NODE(p, NODE_MEMBER, name, node);
        } else if (at(p, "++") || at(p, "--")) {
            node = step_node(p, advance(p), node);
            node->is_postfix = true;
        } else if (at(p, "->")) {
            fail_at(p->arena, p->token->at, "Weft has no pointers: write '.' for a member");
        } else {
            return node;
        }
    }
}

static bool at_parenthesized_type(const struct parser *p)
{
    if (!at(p, "(") || !starts_type(p, peek(p)))
        return false;
    /* `(float(x) + y)` is an expression, if a wrong one. */
    return peek(p)->kind == TOKEN_AT_NAME || !token_is(p->token + 2, "(");
}

static const struct node *parse_parenthesized_type(struct parser *p)
{
    advance(p);
    const struct node *type = parse_type(p);
    parser_expect(p, ")");
    return type;
}

static struct node *parse_literal(struct parser *p, const struct token *first,
                                  const struct node *type)
{
    const struct node *braces = parse_initializer(p);
    return parse_postfix(p, NODE(p, NODE_LITERAL, first, type, braces));
}

/* cast = "(" type ")" (unary | braces) */
static struct node *parse_cast(struct parser *p)
{
    const struct token *first = p->token;
    const struct node *type = parse_parenthesized_type(p);
    if (at(p, "{"))
        return parse_literal(p, first, type);
    const struct node *operand = parse_unary(p);
    return NODE(p, NODE_CAST, first, type, operand);
}

static struct node *parse_sizeof(struct parser *p, enum node_kind kind)
{
    const struct token *word = advance(p);
    const struct node *operand =
        at_parenthesized_type(p) ? parse_parenthesized_type(p) : parse_unary(p);
    if (node_is_type(operand) && at(p, "{"))
        operand = parse_literal(p, word + 1, operand);
    return NODE(p, kind, word, operand);
}

static struct node *parse_prefixed(struct parser *p)
{
    static const struct {
        const char *text;
        enum op op;
    } prefixes[] = {{"+", OP_ADD}, {"-", OP_NEG}, {"~", OP_NOT}, {"!", OP_EQ}};
    const struct token *token = p->token;
    for (int i = 0; i < COUNT_OF(prefixes); i++)
        if (take(p, prefixes[i].text)) {
            const struct node *operand = parse_unary(p);
            return with_op(NODE(p, NODE_UNARY, token, operand), prefixes[i].op);
        }
    if (take(p, "++") || take(p, "--"))
        return step_node(p, token, parse_unary(p));
    if (at(p, "&")) {
        parser_reject_foreign_call(p);
        fail_at(p->arena, token->at,
                "Weft has no pointers: drop the '&', as in 'atomic_add(x[i], v)', or pass a slice "
                "such as 'x[i:n]'");
    }
    if (at(p, "*"))
        fail_at(p->arena, token->at,
                "Weft has no pointers: write 'x[i]' for an element (and 'pow(x, y)' for a power)");
    if (at(p, "sizeof"))
        return parse_sizeof(p, NODE_SIZEOF);
    if (at(p, "_Alignof") || (at(p, "alignof") && !scope_word(p, token)->symbol))
        return parse_sizeof(p, NODE_ALIGNOF);
    return at_parenthesized_type(p) ? parse_cast(p) : parse_postfix(p, parse_primary(p));
}

static struct node *parse_unary(struct parser *p)
{
    parser_enter(p, NESTING_FULL);
    struct node *node = parse_prefixed(p);
    parser_leave(p, NESTING_FULL);
    return node;
}

static const struct binary_operator *find_operator(const struct parser *p, bool is_update)
{
    if (p->token->kind != TOKEN_PUNCT || (p->in_angles && (at(p, ">") || at(p, ">>"))))
        return NULL;
    for (int i = 0; i < COUNT_OF(binary_operators); i++) {
        const char *text = is_update ? binary_operators[i].update_text : binary_operators[i].text;
        if (text && at(p, text))
            return &binary_operators[i];
    }
    return NULL;
}

static struct node *parse_binary(struct parser *p, int least_precedence)
{
    struct node *left = parse_unary(p);
    for (;;) {
        const struct binary_operator *found = find_operator(p, false);
        if (!found || found->precedence < least_precedence)
            return left;
        const struct token *token = advance(p);
        const struct node *right = parse_binary(p, found->precedence + 1);
        bool is_logical = found->precedence <= LAST_LOGICAL_PRECEDENCE;
        left = with_op(NODE(p, is_logical ? NODE_LOGICAL : NODE_BINARY, token, left, right),
                       found->op);
    }
}

/* conditional = binary ("?" assignment ":" conditional)? */
struct node *parse_conditional(struct parser *p)
{
    struct node *condition = parse_binary(p, 1);
    const struct token *token = p->token;
    if (!take(p, "?"))
        return condition;
    parser_enter(p, NESTING_CHAIN);
    const struct node *left = parse_enclosed(p);
    reject_comma(p);
    parser_expect(p, ":");
    const struct node *right = parse_conditional(p);
    parser_leave(p, NESTING_CHAIN);
    return NODE(p, NODE_CONDITIONAL, token, condition, left, right);
}

/* assignment = conditional (("=" | "+=" | ...) assignment)? */
struct node *parse_assignment(struct parser *p)
{
    struct node *place = parse_conditional(p);
    const struct binary_operator *update = find_operator(p, true);
    if (!update && !at(p, "="))
        return place;
    const struct token *token = advance(p);
    parser_enter(p, NESTING_FULL);
    const struct node *value = parse_assignment(p);
    parser_leave(p, NESTING_FULL);
    if (!update)
        return NODE(p, NODE_ASSIGN, token, place, value);
    return with_op(NODE(p, NODE_UPDATE, token, place, value), update->op);
}

const struct node *parse_expression(struct parser *p)
{
    const struct node *node = parse_assignment(p);
    reject_comma(p);
    return node;
}

/* designator = "." name | "[" expression,+ "]" */
static void parse_designator(struct parser *p, node_list *out)
{
    if (take(p, ".")) {
        const struct node *field = LEAF(p, NODE_FIELD, parser_expect_name(p));
        VEC_PUSH(p->arena, out, field);
        return;
    }
    advance(p);
    do {
        const struct node *index = parse_enclosed(p);
        VEC_PUSH(p->arena, out, index);
    } while (take(p, ","));
    parser_expect(p, "]");
}

/* item = (designator+ "=")? initializer */
static const struct node *parse_item(struct parser *p)
{
    const struct token *first = p->token;
    node_list children = {0};
    while (at(p, ".") || at(p, "["))
        parse_designator(p, &children);
    if (!children.count)
        return parse_initializer(p);
    parser_expect(p, "=");
    const struct node *value = parse_initializer(p);
    VEC_PUSH(p->arena, &children, value);
    return node_with(p, NODE_DESIGNATED, first, children.items, children.count);
}

/* initializer = assignment | "{" item,* "}" */
const struct node *parse_initializer(struct parser *p)
{
    const struct token *brace = p->token;
    if (at(p, "["))
        fail_at(p->arena, brace->at, "a list is written in braces, as in '{1, 2, 3}'");
    if (!take(p, "{"))
        return parse_enclosed(p);
    parser_enter(p, NESTING_FULL);
    node_list items = {0};
    for (bool more = !at(p, "}"); more; more = take(p, ",") && !at(p, "}")) {
        const struct node *item = parse_item(p);
        VEC_PUSH(p->arena, &items, item);
    }
    if (!take(p, "}"))
        parser_expected(p, "',' or '}'");
    parser_leave(p, NESTING_FULL);
    return node_with(p, NODE_BRACES, brace, items.items, items.count);
}
