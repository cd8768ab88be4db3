/* Parses types: specifiers, structs, enums, extents, and generic parameters and arguments. */
#include "lang/advice.h"
#include "lang/parser.h"

enum {
    MAX_MEMBERS = 1024
};

static bool names_type(const struct word *word)
{
    return word->symbol ? symbol_is_type(word->symbol) : word->names_scalar;
}

bool starts_type(const struct parser *p, const struct token *token)
{
    const struct word *word = scope_word(p, token);
    return word->keyword == KEYWORD_SPECIFIER || names_type(word);
}

int type_node_rank(const struct node *type)
{
    if (type->kind == NODE_TYPE_ARRAY)
        return type->count - 1 + type_node_rank(type->children[0]);
    return type->kind == NODE_TYPE_NAME ? type->symbol->rank : 0;
}

static struct node *scalar_node(struct parser *p, const struct token *token, enum scalar scalar)
{
    struct node *node = LEAF(p, NODE_TYPE_SCALAR, token);
    node->scalar = scalar;
    return node;
}

static bool take_closing_angle(struct parser *p)
{
    if (!at(p, ">>"))
        return take(p, ">");
    if (p->is_half_closed)
        advance(p);
    p->is_half_closed = !p->is_half_closed;
    return true;
}

/* generic-value = type | expression without `>` */
static const struct node *parse_generic_value(struct parser *p)
{
    if (starts_type(p, p->token))
        return parse_type(p);
    bool was_in_angles = p->in_angles;
    p->in_angles = true;
    const struct node *value = parse_conditional(p);
    p->in_angles = was_in_angles;
    return value;
}

/* generic-arguments = "<" ((name "=")? generic-value),* ">" */
void parse_generic_arguments(struct parser *p, node_list *out)
{
    parser_expect(p, "<");
    while (!take_closing_angle(p)) {
        if (out->count && !take(p, ","))
            parser_expected(p, "',' or '>'");
        const struct token *label = p->token;
        bool is_labelled = label->kind == TOKEN_NAME && token_is(peek(p), "=");
        p->token += is_labelled ? 2 : 0;
        const struct node *value = parse_generic_value(p);
        VEC_PUSH(p->arena, out, is_labelled ? NODE(p, NODE_LABELLED, label, value) : value);
    }
}

/* generic-param = type? name ("=" generic-value)? */
static struct symbol *parse_generic_param(struct parser *p)
{
    if ((at(p, "typename") || at(p, "class")) && peek(p)->kind == TOKEN_NAME)
        fail_at(p->arena, p->token->at, "a generic type is just its name: write '<%s>'",
                peek(p)->text);
    const struct node *type = peek(p)->kind == TOKEN_NAME ? parse_type(p) : NULL;
    struct symbol *symbol =
        symbol_new(p, type ? SYMBOL_GENERIC_INTEGER : SYMBOL_GENERIC_TYPE, parser_expect_name(p));
    symbol->type = type;
    symbol->value = take(p, "=") ? parse_generic_value(p) : NULL;
    scope_add(p, symbol);
    return symbol;
}

/* generic-params = "<" generic-param,+ ">" */
void parse_generic_params(struct parser *p, struct decl *decl)
{
    parser_expect(p, "<");
    do {
        if (decl->generics.count == MAX_GENERICS)
            fail_at(p->arena, p->token->at, "too many generics: the limit is %d", MAX_GENERICS);
        struct symbol *symbol = parse_generic_param(p);
        symbol->index = decl->generics.count;
        VEC_PUSH(p->arena, &decl->generics, symbol);
    } while (take(p, ","));
    if (!take_closing_angle(p))
        parser_expected(p, "',' or '>'");
}

/* extents = ("[" expression,* "]")* */
const struct node *parse_extents(struct parser *p, const struct node *type)
{
    const struct token *start = p->token;
    if (!at(p, "["))
        return type;
    node_list children = {0};
    VEC_PUSH(p->arena, &children, type);
    bool was_in_angles = p->in_angles;
    p->in_angles = false;
    while (take(p, "[")) {
        do {
            const struct token *first = p->token;
            if (at(p, ":") || at(p, "*"))
                fail_at(p->arena, first->at, "each extent needs a name or a size, as in 'x[m, n]'");
            struct node *extent =
                at(p, "]") && token_is(first - 1, "[") ? NULL : parse_conditional(p);
            if (extent && extent->kind != NODE_ASSERT)
                extent->text = parser_spell(p, first);
            VEC_PUSH(p->arena, &children, extent);
        } while (take(p, ","));
        parser_expect(p, "]");
    }
    p->in_angles = was_in_angles;
    struct node *array = node_with(p, NODE_TYPE_ARRAY, start, children.items, children.count);
    if (type_node_rank(array) > MAX_RANK)
        fail_at(p->arena, start->at, "this array has %d axes, but the limit is %d",
                type_node_rank(array), MAX_RANK);
    return array;
}

static void reject_pointer(struct parser *p, const struct node *type)
{
    const struct token *mark = at(p, "(") && token_is(peek(p), "*") ? peek(p) : p->token;
    if (!token_is(mark, "*") && !token_is(mark, "&"))
        return;
    const struct token *name = mark + 1;
    while (token_is(name, "*") || scope_word(p, name)->keyword ||
           (name->kind == TOKEN_NAME && name[1].kind == TOKEN_NAME))
        name++;
    while (type->kind == NODE_TYPE_ARRAY)
        type = type->children[0];
    fail_at(p->arena, mark->at, "Weft has no %s: write `%s %s[n]` for an array parameter%s",
            token_is(mark, "*") ? "pointers" : "references", type->text,
            name->kind == TOKEN_NAME ? name->text : "x",
            p->in_params ? ", and return results by value"
                         : ", `@view row = x[i, :];` for part of an array, or an index for a link");
}

const struct token *parse_declared_name(struct parser *p, const struct node *type)
{
    reject_pointer(p, type);
    return parser_expect_name(p);
}

static struct node *add_member(struct parser *p, struct decl *decl, const struct token *token,
                               const char *name, const struct node *type)
{
    if (decl->members.count == MAX_MEMBERS)
        fail_at(p->arena, token->at, "too many members: the limit is %d; use an array",
                MAX_MEMBERS);
    struct node *member = NODE(p, NODE_FIELD, token, type);
    member->text = name;
    VEC_PUSH(p->arena, &decl->members, member);
    return member;
}

/* members = specifiers (name extents),* ";" */
static void parse_members(struct parser *p, struct decl *decl)
{
    const struct token *start = p->token;
    struct specifiers specifiers = parse_specifiers(p);
    if (specifiers.is_typedef || specifiers.is_static || specifiers.kernel)
        fail_at(p->arena, start->at, "a struct holds only data: move this out of it");
    if (specifiers.anonymous && at(p, ";"))
        add_member(p, decl, start, NULL, specifiers.type);
    for (bool more = !at(p, ";"); more; more = take(p, ",")) {
        const struct token *name = parse_declared_name(p, specifiers.type);
        add_member(p, decl, name, name->text, parse_extents(p, specifiers.type))->is_const =
            specifiers.is_const;
        if (at(p, ":"))
            fail_at(p->arena, p->token->at,
                    "Weft has no bit-fields: use a whole integer, with shifts and masks");
    }
    parser_expect(p, ";");
}

/* struct-body = generic-params? "{" members+ "}" */
static void parse_struct_body(struct parser *p, struct symbol *symbol)
{
    struct decl *decl = NEW(p->arena, struct decl);
    *decl = (struct decl){.symbol = symbol, .token = symbol->token};
    symbol->decl = decl;
    bool is_generic = at(p, "<");
    if (is_generic) {
        if (p->level)
            fail_at(p->arena, p->token->at,
                    "a generic struct is declared at the top level: move it there");
        p->slot_count = &decl->slot_count;
        scope_open(p);
        parse_generic_params(p, decl);
    }
    parser_expect(p, "{");
    while (!take(p, "}"))
        parse_members(p, decl);
    if (!decl->members.count)
        fail_at(p->arena, symbol->token->at, "a struct needs at least one member");
    if (is_generic)
        scope_close(p);
}

static struct node *parse_type_name(struct parser *p, const struct token *name,
                                    const struct symbol *symbol)
{
    node_list arguments = {0};
    if (symbol->kind == SYMBOL_STRUCT && symbol->decl && symbol->decl->generics.count && at(p, "<"))
        parse_generic_arguments(p, &arguments);
    struct node *node = node_with(p, NODE_TYPE_NAME, name, arguments.items, arguments.count);
    node->symbol = symbol;
    return node;
}

static _Noreturn void fail_unknown_type(struct parser *p, const struct token *name)
{
    const struct symbol *symbol = scope_word(p, name)->symbol;
    if (symbol)
        fail_at(p->arena, name->at, "expected a type, but '%s' is not one here", name->text);
    const char *advice = advice_for(p->arena, name->text);
    if (advice)
        fail_at(p->arena, name->at, "%s", advice);
    struct suggestion suggestion = {name->text};
    for (symbol = p->module->visible; symbol; symbol = symbol->previous)
        if (symbol_is_type(symbol))
            suggestion_offer(&suggestion, symbol->name);
    suggestion_offer_all(&suggestion, "float double int long short char unsigned bool void half "
                                      "bfloat16 size_t const struct auto typedef static return");
    fail_at(p->arena, name->at, "unknown type '%s'%s", name->text,
            suggestion_text(p->arena, &suggestion));
}

/* struct = "struct" (name? struct-body | name generic-arguments?) */
static struct node *parse_struct(struct parser *p, struct specifiers *specifiers)
{
    const struct token *keyword = advance(p);
    if (at(p, "{")) {
        specifiers->anonymous = symbol_new(p, SYMBOL_STRUCT, keyword);
        parse_struct_body(p, specifiers->anonymous);
        return parse_type_name(p, keyword, specifiers->anonymous);
    }
    const struct token *name = parser_expect_name(p);
    struct symbol *tag = scope_word(p, name)->tag;
    if (tag && tag->kind != SYMBOL_STRUCT)
        fail_at(p->arena, name->at, "'%s' is an enum, not a struct", name->text);
    bool defines = at(p, "{") || (at(p, "<") && !(tag && tag->decl) && p->slot_count);
    if (!tag && !defines && !(p->slot_count && (specifiers->is_typedef || at(p, ";"))))
        fail_unknown_type(p, name);
    if (!tag || (defines && (tag->decl || tag->level != p->level))) {
        tag = symbol_new(p, SYMBOL_STRUCT, name);
        scope_add_tag(p, tag);
    }
    if (defines)
        parse_struct_body(p, tag);
    return parse_type_name(p, name, tag);
}

/* enumerators = "{" (name ("=" expression)?),+ "}" */
static void parse_enumerators(struct parser *p)
{
    const struct symbol *base = NULL;
    int distance = 0;
    do {
        struct symbol *symbol = symbol_new(p, SYMBOL_ENUMERATOR, parser_expect_name(p));
        if (take(p, "=")) {
            symbol->value = parse_conditional(p);
            base = symbol;
            distance = 0;
        }
        symbol->base = base;
        symbol->index = distance++;
        scope_add(p, symbol);
    } while (take(p, ",") && !at(p, "}"));
    parser_expect(p, "}");
}

/* enum = "enum" (name? enumerators | name) */
static struct node *parse_enum(struct parser *p)
{
    struct node *type = scalar_node(p, advance(p), SCALAR_I32);
    const struct token *name = at(p, "{") || at(p, ":") ? NULL : parser_expect_name(p);
    if (at(p, ":"))
        fail_at(
            p->arena, p->token->at,
            "an enum is an int: drop its type, and declare narrow variables as 'u8' and its kin");
    if (take(p, "{")) {
        parse_enumerators(p);
        if (name) {
            struct symbol *tag = symbol_new(p, SYMBOL_TYPEDEF, name);
            tag->type = type;
            scope_add_tag(p, tag);
        }
    } else if (name) {
        const struct symbol *tag = scope_word(p, name)->tag;
        if (!tag || tag->kind != SYMBOL_TYPEDEF)
            fail_at(p->arena, name->at, "unknown enum '%s'", name->text);
    }
    return type;
}

/* tile = "@tile" "(" type "," expression "," expression ")" */
static struct node *parse_tile(struct parser *p)
{
    const struct token *word = advance(p);
    const struct node *parts[3];
    bool was_in_angles = p->in_angles;
    p->in_angles = false;
    for (int i = 0; i < COUNT_OF(parts); i++) {
        if (!take(p, i ? "," : "("))
            fail_at(p->arena, p->token->at,
                    "a tile has an element, rows and columns, as in '@tile(float, 64, 64)'");
        parts[i] = i ? parse_conditional(p) : parse_type(p);
    }
    p->in_angles = was_in_angles;
    parser_expect(p, ")");
    return node_with(p, NODE_TYPE_TILE, word, parts, COUNT_OF(parts));
}

/* A type that one word starts, or NULL. */
static struct node *parse_base_type(struct parser *p, struct specifiers *specifiers)
{
    const struct token *token = p->token;
    const struct word *word = scope_word(p, token);
    if (word->symbol && symbol_is_type(word->symbol)) {
        specifiers->is_const |= word->symbol->is_const;
        return parse_type_name(p, advance(p), word->symbol);
    }
    if (names_type(word))
        return scalar_node(p, advance(p), word->scalar);
    if (at(p, "struct"))
        return parse_struct(p, specifiers);
    if (at(p, "enum"))
        return parse_enum(p);
    if (at(p, "@tile"))
        return parse_tile(p);
    bool promotes = p->module->is_library && take(p, "weft_promoted");
    if (promotes || take(p, "@accum")) {
        parser_expect(p, "(");
        const struct node *type = parse_type(p);
        parser_expect(p, ")");
        return NODE(p, promotes ? NODE_TYPE_PROMOTED : NODE_TYPE_ACCUM, token, type);
    }
    if (take(p, "void"))
        return LEAF(p, NODE_TYPE_VOID, token);
    if (take(p, "auto"))
        return LEAF(p, NODE_TYPE_AUTO, token);
    return take(p, "@view") ? LEAF(p, NODE_TYPE_VIEW, token) : NULL;
}

static bool take_qualifier(struct parser *p, struct specifiers *specifiers)
{
    if (at(p, "const") || at(p, "constexpr"))
        specifiers->is_const = true;
    else if (at(p, "typedef"))
        specifiers->is_typedef = true;
    else if (at(p, "static"))
        specifiers->is_static = p->token;
    else if (at(p, "@kernel") || at(p, "@einsum"))
        specifiers->kernel = p->token;
    else if (!at(p, "inline") && !at(p, "register"))
        return false;
    advance(p);
    return true;
}

enum integer_word {
    WORD_CHAR,
    WORD_SHORT,
    WORD_INT,
    WORD_LONG,
    WORD_SIGNED,
    WORD_UNSIGNED,
    WORD_COUNT
};

static bool take_integer_word(struct parser *p, int *counts)
{
    static const char *const words[] = {"char", "short", "int", "long", "signed", "unsigned"};
    for (int i = 0; i < WORD_COUNT; i++)
        if (take(p, words[i])) {
            counts[i]++;
            return true;
        }
    return false;
}

/* C's integer words, in any order and mixed with qualifiers; NULL if there are none. */
static struct node *parse_integer_type(struct parser *p, struct specifiers *specifiers)
{
    const struct token *first = p->token;
    int counts[WORD_COUNT] = {0};
    if (!take_integer_word(p, counts))
        return NULL;
    while (take_integer_word(p, counts) || take_qualifier(p, specifiers))
        continue;
    if (at(p, "double") && counts[WORD_LONG])
        fail_at(p->arena, first->at, "Weft has no 'long double': write 'double'");
    if (counts[WORD_SIGNED] + counts[WORD_UNSIGNED] > 1 || counts[WORD_LONG] > 2 ||
        counts[WORD_CHAR] + counts[WORD_INT] > 1 ||
        counts[WORD_CHAR] + counts[WORD_SHORT] + (counts[WORD_LONG] > 0) > 1)
        fail_at(p->arena, first->at, "'%s' is not a type", parser_spell(p, first));
    int size = counts[WORD_CHAR] ? 1 : counts[WORD_SHORT] ? 2 : counts[WORD_LONG] ? 8 : 4;
    return scalar_node(p, first, scalar_integer(size, !counts[WORD_UNSIGNED]));
}

static _Noreturn void fail_no_type(struct parser *p)
{
    if (p->token->kind == TOKEN_NAME && !scope_word(p, p->token)->keyword)
        fail_unknown_type(p, p->token);
    parser_expected(p, "a type");
}

/* specifiers = qualifier* base-type extents qualifier* */
struct specifiers parse_specifiers(struct parser *p)
{
    struct specifiers specifiers = {0};
    parser_enter(p, NESTING_FULL);
    while (take_qualifier(p, &specifiers))
        continue;
    const struct token *first = p->token;
    struct node *base = parse_integer_type(p, &specifiers);
    if (!base && !(base = parse_base_type(p, &specifiers)))
        fail_no_type(p);
    bool has_body = token_is(p->token - 1, "}");
    base->text = has_body ? base->token->text : parser_spell(p, first);
    bool is_inferred = base->kind == NODE_TYPE_AUTO || base->kind == NODE_TYPE_VIEW;
    specifiers.type = is_inferred ? base : parse_extents(p, base);
    if (has_body && !specifiers.is_typedef && starts_type(p, p->token) && !at(p, "const") &&
        (scope_word(p, p->token)->keyword || peek(p)->kind == TOKEN_NAME))
        parser_expect(p, ";");
    while (take_qualifier(p, &specifiers))
        continue;
    if (scope_word(p, p->token)->keyword == KEYWORD_SPECIFIER)
        parser_expected(p, "a name");
    parser_leave(p, NESTING_FULL);
    return specifiers;
}

/* type = specifiers, with no name */
const struct node *parse_type(struct parser *p)
{
    const struct token *first = p->token;
    if (at(p, "typedef"))
        parser_expected(p, "a type");
    struct specifiers specifiers = parse_specifiers(p);
    if (specifiers.is_typedef || specifiers.is_static || specifiers.kernel)
        fail_at(p->arena, first->at, "expected only a type here");
    reject_pointer(p, specifiers.type);
    return specifiers.type;
}
