/* Names and scopes. One hash table maps each name to what it means now. The visible symbols form a
 * list, newest first, and each remembers what it hid, so that closing a scope undoes it. A tag
 * has a name space of its own, as in C, and also takes the bare name if that is free. A library's
 * names lie outside the module's, which hide them, and its reserved ones cannot be seen from there.
 */
#include "lang/parser.h"

static const char *const specifier_keywords[] = {
    "void",     "bool",    "_Bool",    "char",      "short",         "int",      "long",
    "signed",   "float",   "unsigned", "double",    "struct",        "enum",     "union",
    "auto",     "const",   "static",   "constexpr", "inline",        "typedef",  "register",
    "volatile", "extern",  "restrict", "@accum",    "@view",         "_Complex", "_Alignas",
    "_Atomic",  "@kernel", "@einsum",  "@tile",     "weft_promoted",
};

static const char *const other_keywords[] = {
    "if",       "else",     "for",           "while",          "do",
    "switch",   "case",     "default",       "break",          "continue",
    "return",   "goto",     "sizeof",        "true",           "false",
    "_Alignof", "_Generic", "static_assert", "_Static_assert",
};

/* Beside the short names of scalar_table. */
static const struct {
    const char *name;
    enum scalar scalar;
} scalar_names[] = {
    {"half", SCALAR_F16},           {"bfloat16", SCALAR_BF16},      {"_Bool", SCALAR_BOOL},
    {"int8_t", SCALAR_I8},          {"int16_t", SCALAR_I16},        {"int32_t", SCALAR_I32},
    {"int64_t", SCALAR_I64},        {"uint8_t", SCALAR_U8},         {"uint16_t", SCALAR_U16},
    {"uint32_t", SCALAR_U32},       {"uint64_t", SCALAR_U64},       {"size_t", SCALAR_U64},
    {"ssize_t", SCALAR_I64},        {"ptrdiff_t", SCALAR_I64},      {"intptr_t", SCALAR_I64},
    {"uintptr_t", SCALAR_U64},      {"intmax_t", SCALAR_I64},       {"uintmax_t", SCALAR_U64},
    {"int_least8_t", SCALAR_I8},    {"int_least16_t", SCALAR_I16},  {"int_least32_t", SCALAR_I32},
    {"int_least64_t", SCALAR_I64},  {"uint_least8_t", SCALAR_U8},   {"uint_least16_t", SCALAR_U16},
    {"uint_least32_t", SCALAR_U32}, {"uint_least64_t", SCALAR_U64}, {"int_fast8_t", SCALAR_I8},
    {"int_fast16_t", SCALAR_I64},   {"int_fast32_t", SCALAR_I64},   {"int_fast64_t", SCALAR_I64},
    {"uint_fast8_t", SCALAR_U8},    {"uint_fast16_t", SCALAR_U64},  {"uint_fast32_t", SCALAR_U64},
    {"uint_fast64_t", SCALAR_U64},  {"float", SCALAR_F32},          {"double", SCALAR_F64},
};

static struct word *intern(struct parser *p, const char *name)
{
    size_t length = strlen(name);
    struct word *word = map_get(&p->module->words, name, length);
    if (!word) {
        word = NEW(p->arena, struct word);
        map_put(p->arena, &p->module->words, name, length, word);
    }
    return word;
}

static void add_scalar_name(struct parser *p, const char *name, enum scalar scalar)
{
    struct word *word = intern(p, name);
    word->names_scalar = true;
    word->scalar = scalar;
}

void scope_add_keywords(struct parser *p)
{
    for (int i = 0; i < COUNT_OF(specifier_keywords); i++)
        intern(p, specifier_keywords[i])->keyword = KEYWORD_SPECIFIER;
    for (int i = 0; i < COUNT_OF(other_keywords); i++)
        intern(p, other_keywords[i])->keyword = KEYWORD_OTHER;
    for (enum scalar scalar = 0; scalar < SCALAR_COUNT; scalar++)
        add_scalar_name(p, scalar_table[scalar].name, scalar);
    for (int i = 0; i < COUNT_OF(scalar_names); i++)
        add_scalar_name(p, scalar_names[i].name, scalar_names[i].scalar);
}

static bool is_reserved(const char *name)
{
    return !strncmp(name, "weft_", 5) || !strncmp(name, "WEFT_", 5);
}

const struct word *scope_word(const struct parser *p, const struct token *token)
{
    static const struct word unknown;
    if ((token->kind != TOKEN_NAME && token->kind != TOKEN_AT_NAME) ||
        (!p->module->is_library && is_reserved(token->text)))
        return &unknown;
    const struct word *word = map_get(&p->module->words, token->text, strlen(token->text));
    return word ? word : &unknown;
}

const struct symbol *module_find(const struct module *module, const char *name, size_t length)
{
    const struct word *word = map_get(&module->words, name, length);
    return word && (module->is_library || !is_reserved(name)) ? word->symbol : NULL;
}

void scope_open(struct parser *p)
{
    p->level++;
}

void scope_close(struct parser *p)
{
    struct symbol *symbol = p->module->visible;
    for (; symbol && symbol->level == p->level; symbol = symbol->previous) {
        struct word *word = intern(p, symbol->name);
        word->symbol = symbol->hidden;
        word->tag = symbol->hidden_tag;
    }
    p->module->visible = symbol;
    p->level--;
}

struct symbol *symbol_new(struct parser *p, enum symbol_kind kind, const struct token *name)
{
    if (!p->module->is_library && is_reserved(name->text))
        fail_at(p->arena, name->at,
                "names that start with '%.5s' are reserved; choose another name for '%s'",
                name->text, name->text);
    struct symbol *symbol = NEW(p->arena, struct symbol);
    *symbol = (struct symbol){.kind = kind, .name = name->text, .token = name, .level = p->level};
    symbol->is_library = p->module->is_library;
    symbol->slot = p->level ? (*p->slot_count)++ : p->module->slot_count++;
    return symbol;
}

static struct word *make_visible(struct parser *p, struct symbol *symbol)
{
    struct word *word = intern(p, symbol->name);
    symbol->hidden = word->symbol;
    symbol->hidden_tag = word->tag;
    symbol->previous = p->module->visible;
    p->module->visible = symbol;
    return word;
}

static _Noreturn void fail_redeclared(struct parser *p, const struct symbol *symbol,
                                      const struct symbol *earlier)
{
    struct location first = earlier->token->at;
    fail_at(p->arena, symbol->token->at,
            "'%s' is already declared%s, at %s:%u; choose another name", symbol->name,
            earlier->kind == SYMBOL_EXTENT ? " as an extent" : "",
            first.source ? first.source->name : "", first.line);
}

bool scope_holds(const struct parser *p, const struct symbol *symbol)
{
    return symbol && symbol->level == p->level && symbol->is_library == p->module->is_library;
}

void scope_add(struct parser *p, struct symbol *symbol)
{
    struct word *word = make_visible(p, symbol);
    const struct symbol *earlier = word->symbol;
    if (scope_holds(p, earlier) && earlier != word->tag) {
        /* C allows a typedef to be repeated; the checker compares the two. */
        if (earlier->kind != SYMBOL_TYPEDEF || symbol->kind != SYMBOL_TYPEDEF)
            fail_redeclared(p, symbol, earlier);
        symbol->base = earlier;
    }
    word->symbol = symbol;
}

void scope_add_tag(struct parser *p, struct symbol *symbol)
{
    struct word *word = make_visible(p, symbol);
    if (scope_holds(p, word->tag))
        fail_redeclared(p, symbol, word->tag);
    word->tag = symbol;
    if (!scope_holds(p, word->symbol))
        word->symbol = symbol;
}

struct symbol *scope_declare(struct parser *p, enum symbol_kind kind, const struct token *name)
{
    struct symbol *symbol = symbol_new(p, kind, name);
    scope_add(p, symbol);
    return symbol;
}

void scope_list_since(struct parser *p, const struct symbol *mark, node_list *out)
{
    int low = out->count;
    for (const struct symbol *symbol = p->module->visible; symbol != mark;
         symbol = symbol->previous) {
        struct node *node = LEAF(p, NODE_DECLARE, symbol->token);
        node->symbol = symbol;
        VEC_PUSH(p->arena, out, node);
    }
    for (int high = out->count - 1; low < high; low++, high--) {
        const struct node *swapped = out->items[low];
        out->items[low] = out->items[high];
        out->items[high] = swapped;
    }
}
