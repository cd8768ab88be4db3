/* Parses the body of an @einsum function. A statement's indexes have no declaration, so its tokens
 * are searched for them first. Its expressions are then ordinary ones. */
#include "lang/builtin.h"
#include "lang/parser.h"

enum {
    MAX_INDEXES = 16,
    MAX_STATEMENTS = 256
};

struct node *parse_notation_form(struct parser *p)
{
    static const struct {
        const char *text;
        enum op op;
    } forms[] = {
        {"@sum", OP_ADD}, {"@product", OP_MUL}, {"@min", OP_MIN}, {"@max", OP_MAX}, {"@pad"}};
    const struct token *word = p->token;
    for (int i = 0; i < COUNT_OF(forms); i++) {
        if (!take(p, forms[i].text))
            continue;
        parser_expect(p, "(");
        const struct node *operand = parse_assignment(p);
        parser_expect(p, ")");
        struct node *node = NODE(p, token_is(word, "@pad") ? NODE_PAD : NODE_REDUCE, word, operand);
        node->op = forms[i].op;
        return node;
    }
    return NULL;
}

typedef VEC(struct node *) index_list;

static void declare_index(struct parser *p, const struct token *name, index_list *indexes)
{
    if (indexes->count == MAX_INDEXES)
        fail_at(p->arena, name->at, "too many indexes: the limit is %d for a statement",
                MAX_INDEXES);
    struct node *index = NODE(p, NODE_OVER, name, NULL, NULL);
    struct symbol *symbol = scope_declare(p, SYMBOL_VARIABLE, name);
    symbol->is_const = true;
    index->symbol = symbol;
    VEC_PUSH(p->arena, indexes, index);
}

static bool is_unknown_value(const struct parser *p, const struct token *token)
{
    const struct word *word = scope_word(p, token);
    if (token->kind != TOKEN_NAME || word->keyword || word->names_scalar ||
        token_is(token - 1, ".") || token_is(token + 1, "(") || token_is(token + 1, "["))
        return false;
    if (word->symbol)
        return word->symbol->kind == SYMBOL_FUNCTION && !token_is(token + 1, "<");
    return builtin_find(token->text).kind != BUILTIN_CONSTANT && !builtin_is_generic(token->text);
}

static bool ends_statement(const struct token *token)
{
    return token->kind == TOKEN_END || token_is(token, ";");
}

static bool has_one_argument(const struct token *token)
{
    for (int depth = 0; !ends_statement(token) && !(depth == 1 && token_is(token, ",")); token++)
        if (!(depth += token_is(token, "(") + token_is(token, "[") - token_is(token, ")") -
                       token_is(token, "]")))
            return true;
    return false;
}

/* Catches NumPy's ways of saying it. */
static void reject_foreign_forms(struct parser *p)
{
    static const char *const words[][2] = {
        {"sum", "@sum(...)"},      {"prod", "@product(...)"}, {"product", "@product(...)"},
        {"mean", "@sum(...) / n"}, {"min", "@min(...)"},      {"max", "@max(...)"},
    };
    for (const struct token *token = p->token; !ends_statement(token); token++) {
        if (token_is(token, "->"))
            fail_at(p->arena, token->at, "write a formula, such as 'c[i, j] = a[i, k] * b[k, j]'");
        for (int i = 0; i < COUNT_OF(words); i++)
            if (token_is(token, words[i][0]) && token_is(token + 1, "(") &&
                !scope_word(p, token)->symbol && has_one_argument(token + 1))
                fail_at(p->arena, token->at, "to reduce over an index, write '%s'", words[i][1]);
    }
}

/* Those that @over names, which may hide other names, and the unknown names in subscripts. */
static index_list declare_indexes(struct parser *p)
{
    index_list indexes = {0};
    bool is_over = false;
    for (const struct token *token = p->token; !ends_statement(token); token++) {
        is_over |= token_is(token, "@over");
        if (is_over && token->kind == TOKEN_NAME && token_is(token + 1, "=") &&
            !scope_holds(p, scope_word(p, token)->symbol))
            declare_index(p, token, &indexes);
    }
    int depth = 0;
    for (const struct token *token = p->token; !ends_statement(token); token++) {
        depth += token_is(token, "[") - token_is(token, "]");
        if (depth > 0 && is_unknown_value(p, token))
            declare_index(p, token, &indexes);
    }
    return indexes;
}

/* range = name "=" (expression ":")? expression */
static void parse_range(struct parser *p, index_list *indexes)
{
    const struct token *name = parser_expect_name(p);
    parser_expect(p, "=");
    const struct node *range = parse_subscript(p);
    const struct node *lo = range->kind == NODE_SLICE ? range->children[0] : NULL;
    const struct node *hi = range->kind == NODE_SLICE ? range->children[1] : NULL;
    if (!hi)
        fail_at(p->arena, name->at, "write the range of '%s' as 'lo:hi', which excludes 'hi'",
                name->text);
    VEC_EACH (index, indexes) {
        const struct symbol *symbol = (*index)->symbol;
        if (strcmp(symbol->name, name->text) != 0)
            continue;
        if ((*index)->children[1])
            fail_at(p->arena, name->at, "the index '%s' is given a range twice", name->text);
        *index = NODE(p, NODE_OVER, name, lo, hi);
        (*index)->symbol = symbol;
    }
}

/* over = ("@over" "(" range,+ ")")* */
static void parse_over(struct parser *p, index_list *indexes)
{
    while (take(p, "@over")) {
        parser_expect(p, "(");
        do
            parse_range(p, indexes);
        while (take(p, ","));
        parser_expect(p, ")");
    }
}

/* An array that a statement declares. */
struct head {
    const struct token *name;
    const struct node *element;
    const struct node *axes; /* a NODE_TYPE_ARRAY: its extents, or the indexes that define it */
};

static struct head parse_head(struct parser *p)
{
    const struct token *first = p->token;
    struct specifiers specifiers = starts_type(p, first)
                                       ? parse_specifiers(p)
                                       : (struct specifiers){LEAF(p, NODE_TYPE_AUTO, first)};
    if (specifiers.is_typedef || specifiers.is_static || specifiers.kernel)
        fail_at(p->arena, first->at, "an @einsum function declares only arrays and numbers");
    struct head head = {parse_declared_name(p, specifiers.type), specifiers.type};
    head.axes = parse_extents(p, head.element);
    if (head.axes == head.element || !head.axes->children[1])
        head.axes = NODE(p, NODE_TYPE_ARRAY, head.name, head.element);
    return head;
}

static struct symbol *declare_array(struct parser *p, struct head head)
{
    struct symbol *symbol = scope_declare(p, SYMBOL_PARAM, head.name);
    symbol->is_view = true;
    symbol->type = head.axes;
    symbol->rank = head.axes->count - 1;
    return symbol;
}

static const struct node *defined_element(struct parser *p, struct head head,
                                          const struct symbol *symbol)
{
    struct node *name = LEAF(p, NODE_NAME, head.name);
    name->symbol = symbol;
    const struct node *children[1 + MAX_RANK] = {name};
    for (int i = 1; i < head.axes->count; i++)
        children[i] = head.axes->children[i];
    return node_with(p, NODE_SUBSCRIPT, head.name, children, head.axes->count);
}

static enum op parse_sign(struct parser *p, bool defines)
{
    if (take(p, "="))
        return OP_EQ;
    if (defines || (!at(p, "+=") && !at(p, "-=")))
        parser_expected(p, defines ? "'='" : "'=', '+=' or '-='");
    return token_is(advance(p), "+=") ? OP_ADD : OP_SUB;
}

static bool at_new_name(struct parser *p)
{
    const struct word *word = scope_word(p, p->token);
    if (starts_type(p, p->token))
        return true;
    if (word->keyword || at(p, "{"))
        fail_at(p->arena, p->token->at,
                "an @einsum function holds only statements such as 'y[i] = x[i, j];'; move '%s' "
                "into a function, or write '?:'",
                p->token->text);
    if (p->token->kind != TOKEN_NAME || (word->symbol && word->symbol->level))
        return false;
    if (!p->module->is_formula && !word->symbol)
        fail_at(p->arena, p->token->at, "'%s' is undeclared; write 'auto' before it to define it",
                p->token->text);
    return p->module->is_formula;
}

/* equation = (type name subscripts? "=" | element ("=" | "+=" | "-=")) expression over */
static const struct node *parse_equation(struct parser *p, bool defines)
{
    const struct token *first = p->token;
    scope_open(p);
    index_list indexes = declare_indexes(p);
    struct head head = defines ? parse_head(p) : (struct head){0};
    const struct node *children[2 + MAX_INDEXES] = {defines ? NULL : parse_conditional(p)};
    enum op sign = parse_sign(p, defines);
    children[1] = parse_conditional(p);
    parse_over(p, &indexes);
    scope_close(p);
    const struct symbol *defined = defines ? declare_array(p, head) : NULL;
    if (defines)
        children[0] = defined_element(p, head, defined);
    for (int i = 0; i < indexes.count; i++)
        children[2 + i] = indexes.items[i];
    struct node *equation = node_with(p, NODE_EQUATION, first, children, 2 + indexes.count);
    equation->op = sign;
    equation->symbol = defined;
    return equation;
}

static bool has_sign(const struct token *token)
{
    while (!ends_statement(token) && !token_is(token, "="))
        token++;
    return !ends_statement(token);
}

/* statement = equation | type name extents */
static const struct node *parse_statement(struct parser *p)
{
    reject_foreign_forms(p);
    bool declares = at_new_name(p);
    if (!starts_type(p, p->token) || has_sign(p->token))
        return parse_equation(p, declares);
    struct head head = parse_head(p);
    struct node *node = LEAF(p, NODE_DECLARE, head.name);
    node->symbol = declare_array(p, head);
    return node;
}

const struct node *parse_equations(struct parser *p)
{
    const struct token *brace = advance(p);
    node_list statements = {0};
    p->in_einsum = true;
    while (!take(p, "}")) {
        if (take(p, ";"))
            continue;
        if (statements.count == MAX_STATEMENTS)
            fail_at(p->arena, p->token->at,
                    "too many statements: the limit is %d for an @einsum function", MAX_STATEMENTS);
        const struct node *statement = parse_statement(p);
        VEC_PUSH(p->arena, &statements, statement);
        parser_expect(p, ";");
    }
    p->in_einsum = false;
    return node_with(p, NODE_BLOCK, brace, statements.items, statements.count);
}
