/* Parses a module's top level: functions, with their parameters and attributes, and the
 * declarations around them. Bodies are skipped at first, and parsed once every name is known. */
#include "lang/lexer.h"
#include "lang/parser.h"

enum {
    MAX_PARAMS = 127
};

struct skipped_body {
    struct decl *decl;
    const struct token *brace;
};

typedef VEC(struct skipped_body) skipped_bodies;

/* The token after the bracket that closes `token`, or the end. */
static const struct token *skip_balanced(const struct token *token, const char *open,
                                         const char *close)
{
    for (int depth = 0; token->kind != TOKEN_END; token++) {
        depth += token_is(token, open) - token_is(token, close);
        if (!depth)
            return token + 1;
    }
    return token;
}

/* The `<` of the generics of the function declared here, or NULL. They are parsed ahead of the
 * result's type, which may use them. */
static const struct token *find_generics(const struct token *token)
{
    const struct token *angle = NULL;
    int depth = 0;
    while (token->kind != TOKEN_END && !token_is(token, ";") && !token_is(token, "{")) {
        if (!depth && (token_is(token, "=") || token_is(token, "(")))
            return token_is(token, "(") && angle && token[-1].text[0] == '>' ? angle : NULL;
        if (token_is(token, "<") && !depth++)
            angle = token;
        depth -= token_is(token, ">") + 2 * token_is(token, ">>");
        token += token_is(token, "@accum") || token_is(token, "@tile") ||
                 token_is(token, "weft_promoted");
        if (token_is(token, "("))
            token = skip_balanced(token, "(", ")");
        else
            token = skip_balanced(token, "[", "]");
    }
    return NULL;
}

/* param = specifiers name? extents */
static struct symbol *parse_param(struct parser *p)
{
    const struct token *first = p->token;
    struct specifiers specifiers = parse_specifiers(p);
    if (specifiers.is_typedef || specifiers.is_static || specifiers.kernel)
        fail_at(p->arena, first->at, "a parameter has only a type, a name and perhaps 'const'");
    bool is_named = !at(p, ",") && !at(p, ")");
    struct symbol *param;
    if (is_named) {
        param = scope_declare(p, SYMBOL_PARAM, parse_declared_name(p, specifiers.type));
    } else {
        param = symbol_new(p, SYMBOL_PARAM, first);
        param->name = "";
    }
    param->is_const = specifiers.is_const;
    param->is_view = at(p, "[");
    param->type = parse_extents(p, specifiers.type);
    if (param->is_view && param->type->count == 2 && !param->type->children[1])
        param->type = NODE(p, NODE_TYPE_ARRAY, param->type->token, specifiers.type);
    param->rank = param->is_view ? type_node_rank(param->type) : 0;
    return param;
}

/* Declares each name that stands alone in one of the view's extents, and is no number already. */
static void declare_extents(struct parser *p, struct decl *decl, const struct symbol *view)
{
    for (int axis = 1; axis < view->type->count; axis++) {
        const struct node *extent = view->type->children[axis];
        if (!extent)
            fail_at(p->arena, view->type->token->at,
                    "each extent of '%s' needs a name or a size, as in '%s[m, n]'", view->name,
                    view->name);
        if (extent->kind != NODE_NAME)
            continue;
        const struct symbol *symbol = scope_word(p, extent->token)->symbol;
        if (symbol &&
            (symbol->level || !(symbol_is_type(symbol) || symbol->kind == SYMBOL_FUNCTION)))
            continue;
        struct symbol *declared = scope_declare(p, SYMBOL_EXTENT, extent->token);
        VEC_PUSH(p->arena, &decl->extents, declared);
    }
}

/* An extent may use names from anywhere in the list, so they are resolved at its end. */
static void resolve_extents(struct parser *p, struct decl *decl)
{
    VEC_EACH (param, &decl->params)
        if ((*param)->is_view)
            declare_extents(p, decl, *param);
    VEC_EACH (name, &p->pending) {
        struct symbol *symbol = scope_word(p, (*name)->token)->symbol;
        (*name)->symbol = symbol;
        (*name)->visible = p->module->visible;
        if (symbol && symbol->kind == SYMBOL_PARAM && !symbol->is_view)
            symbol->is_extent = true;
    }
    p->pending.count = 0;
}

/* params = "(" ("void" | param,*) ")" */
static void parse_params(struct parser *p, struct decl *decl)
{
    parser_expect(p, "(");
    if (at(p, "void") && token_is(peek(p), ")"))
        advance(p);
    int limit = decl->is_kernel ? MAX_KERNEL_PARAMS : MAX_PARAMS;
    p->in_params = true;
    for (bool more = !at(p, ")"); more; more = take(p, ",")) {
        if (decl->params.count == limit)
            fail_at(p->arena, p->token->at,
                    "too many parameters: the limit is %d; gather the scalars in a struct", limit);
        struct symbol *param = parse_param(p);
        VEC_PUSH(p->arena, &decl->params, param);
    }
    p->in_params = false;
    if (!take(p, ")"))
        parser_expected(p, "',' or ')'");
    resolve_extents(p, decl);
}

static const struct node *parse_range_axis(struct parser *p)
{
    const struct node *axis = parse_subscript(p);
    if (axis->kind == NODE_SLICE && !axis->children[1])
        fail_at(p->arena, axis->token->at, "an axis of the range needs its end: 'lo:hi'");
    return axis;
}

static const struct node *parse_group_axis(struct parser *p)
{
    return parse_conditional(p);
}

/* An attribute of kernels that says something of each axis. */
struct axes_attribute {
    enum node_kind kind;
    const char *noun, *example;
    const struct node *(*parse_axis)(struct parser *p);
};

static const struct axes_attribute range_attribute = {NODE_RANGE, "range", "@ndrange(m, n)",
                                                      parse_range_axis};
static const struct axes_attribute group_attribute = {NODE_GROUP_SIZE, "group size",
                                                      "@groupsize(16, 16)", parse_group_axis};

/* axes = ("@ndrange" | "@groupsize") "(" axis,+ ")" */
static const struct node *parse_axes(struct parser *p, const struct axes_attribute *attribute)
{
    const struct token *word = advance(p);
    parser_expect(p, "(");
    node_list axes = {0};
    do {
        const struct node *axis = attribute->parse_axis(p);
        VEC_PUSH(p->arena, &axes, axis);
    } while (take(p, ","));
    parser_expect(p, ")");
    if (axes.count > MAX_RANK)
        fail_at(p->arena, word->at, "this %s has %d axes, but the limit is %d", attribute->noun,
                axes.count, MAX_RANK);
    return node_with(p, attribute->kind, word, axes.items, axes.count);
}

const struct node *parse_ndrange(struct parser *p)
{
    return parse_axes(p, &range_attribute);
}

static void parse_kernel_axes(struct parser *p, const struct decl *decl,
                              const struct axes_attribute *attribute, const struct node **out)
{
    const struct token *word = p->token;
    if (!decl->is_kernel)
        fail_at(p->arena, word->at, "only a kernel has a %s: write '@kernel' before its type",
                attribute->noun);
    if (decl->is_einsum)
        fail_at(p->arena, word->at,
                "an @einsum function has no %s; give an index its range with '@over(i = 0:n)'",
                attribute->noun);
    if (*out)
        fail_at(p->arena, word->at, "a kernel has one %s: write '%s'", word->text,
                attribute->example);
    *out = parse_axes(p, attribute);
}

static void parse_attributes(struct parser *p, struct decl *decl)
{
    for (;;) {
        if (at(p, "@ndrange"))
            parse_kernel_axes(p, decl, &range_attribute, &decl->range);
        else if (at(p, "@groupsize"))
            parse_kernel_axes(p, decl, &group_attribute, &decl->group_size);
        else if (take(p, "@inbounds"))
            decl->inbounds = true;
        else if (take(p, "@nofuse"))
            decl->nofuse = true;
        else if (take(p, "@fastmath"))
            decl->fastmath = true;
        else
            return;
    }
}

static struct symbol *add_overload(struct parser *p, struct symbol *form, const struct token *name)
{
    while (form->overload)
        form = form->overload;
    return form->overload = symbol_new(p, SYMBOL_FUNCTION, name);
}

/* A function's symbol holds its definition, once there is one. */
static void declare_function(struct parser *p, struct decl *decl, bool is_definition)
{
    struct symbol *symbol = scope_word(p, decl->token)->symbol;
    if (!scope_holds(p, symbol) || symbol->kind != SYMBOL_FUNCTION)
        symbol = scope_declare(p, SYMBOL_FUNCTION, decl->token);
    else if (is_definition && symbol->decl->body_end && symbol->is_library)
        symbol = add_overload(p, symbol, decl->token);
    else if (is_definition && symbol->decl->body_end)
        fail_at(p->arena, decl->token->at,
                "'%s' is already defined, at line %u; choose another name, or make it generic",
                symbol->name, symbol->decl->token->at.line);
    decl->symbol = symbol;
    if (is_definition || !symbol->decl)
        symbol->decl = decl;
    if (!is_definition)
        VEC_PUSH(p->arena, &p->module->prototypes, decl);
}

static void parse_skipped_body(struct parser *p, struct skipped_body skipped)
{
    struct decl *decl = skipped.decl;
    p->slot_count = &decl->slot_count;
    scope_open(p);
    VEC_EACH (symbol, &decl->generics)
        scope_add(p, *symbol);
    VEC_EACH (symbol, &decl->params)
        if (*(*symbol)->name)
            scope_add(p, *symbol);
    VEC_EACH (symbol, &decl->extents)
        scope_add(p, *symbol);
    p->token = skipped.brace;
    decl->body = decl->is_einsum ? parse_equations(p) : parse_body(p);
    scope_close(p);
}

static void parse_native(struct parser *p, struct decl *decl)
{
    const struct token *token = advance(p);
    struct native_parts parts = lexeme_native_parts(token->text);
    struct native_body native = {
        arena_string(p->arena, parts.backend.chars, (size_t)parts.backend.length), parts.body,
        token->at};
    if (decl->is_kernel)
        fail_at(p->arena, token->at,
                "a kernel has no native body: give one to a function that it calls");
    VEC_EACH (earlier, &decl->natives)
        if (!strcmp(earlier->backend, native.backend))
            fail_at(p->arena, token->at, "'%s' already has a native body for %s", decl->token->text,
                    native.backend);
    VEC_PUSH(p->arena, &p->module->natives, native);
    for (const char *before = token->text; before < parts.body; before++)
        native.at.line += *before == '\n';
    VEC_PUSH(p->arena, &decl->natives, native);
}

/* function = params attribute* (";" | block native*), in the scope of its generics */
static void parse_function(struct parser *p, struct decl *decl, skipped_bodies *bodies)
{
    parse_params(p, decl);
    parse_attributes(p, decl);
    scope_close(p);
    if (!at(p, ";") && !at(p, "{"))
        parser_expected(p, "'{' or ';'");
    declare_function(p, decl, at(p, "{"));
    if (take(p, ";"))
        return;
    VEC_PUSH(p->arena, bodies, (struct skipped_body){decl, p->token});
    p->token = skip_balanced(p->token, "{", "}");
    decl->body_end = p->token - 1;
    while (p->token->kind == TOKEN_NATIVE)
        parse_native(p, decl);
}

/* external = specifiers (";" | name generic-params? function | declarators) */
static void parse_external(struct parser *p, skipped_bodies *bodies)
{
    struct decl *decl = NEW(p->arena, struct decl);
    const struct token *first = p->token;
    const struct token *generics = find_generics(first);
    const struct token *after_generics = NULL;
    p->slot_count = &decl->slot_count;
    if (generics && !token_is(first, "template")) {
        scope_open(p);
        p->token = generics;
        parse_generic_params(p, decl);
        after_generics = p->token;
        p->token = first;
    }
    struct specifiers specifiers = parse_specifiers(p);
    if (!generics && take(p, ";"))
        return;
    decl->token = parse_declared_name(p, specifiers.type);
    if (generics && p->token != generics)
        parser_expected(p, "'<'");
    if (!generics && (!at(p, "(") || specifiers.is_typedef)) {
        parse_declarators(p, &specifiers, decl->token);
        return;
    }
    p->slot_count = &decl->slot_count;
    if (generics)
        p->token = after_generics;
    else
        scope_open(p);
    decl->result = specifiers.type;
    decl->is_kernel = specifiers.kernel;
    decl->is_einsum = specifiers.kernel && token_is(specifiers.kernel, "@einsum");
    parse_function(p, decl, bodies);
}

void parse_module(struct arena *arena, struct module *module, const struct token *tokens)
{
    struct parser p = parser_start(arena, module, tokens);
    scope_add_keywords(&p);
    skipped_bodies bodies = {0};
    while (p.token->kind != TOKEN_END) {
        const struct symbol *mark = module->visible;
        const struct node *assertion = parse_static_assert(&p);
        if (assertion)
            VEC_PUSH(arena, &module->items, assertion);
        else if (at(&p, "}"))
            fail_at(arena, p.token->at, "this '}' closes nothing");
        else if (!take(&p, ";"))
            parse_external(&p, &bodies);
        scope_list_since(&p, mark, &module->items);
    }
    VEC_EACH (body, &bodies)
        parse_skipped_body(&p, *body);
}

static const struct node *expect_end(struct parser *p, const struct node *node)
{
    if (p->token->kind != TOKEN_END)
        parser_expected(p, "nothing more");
    return node;
}

const struct node *parse_lone_type(struct arena *arena, struct module *module,
                                   const struct token *tokens)
{
    struct parser p = parser_start(arena, module, tokens);
    return expect_end(&p, parse_type(&p));
}

const struct node *parse_lone_name(struct arena *arena, struct module *module,
                                   const struct token *tokens)
{
    struct parser p = parser_start(arena, module, tokens);
    return expect_end(&p, parse_name(&p));
}
