/* The parameters of a derivative, which must be known before its generics are. They are its
 * results, then the derivatives that it is given, and then the values that the function reads. */
#include "lang/checker.h"
#include "lang/parser.h"

struct deriving {
    struct arena *arena;
    const struct decl *original;
    struct decl *decl;
    bool is_chosen[MAX_KERNEL_PARAMS];
};

static bool is_output(const struct symbol *param)
{
    return param->is_view && !param->is_const;
}

static bool may_hold_floats(const struct node *type)
{
    if (type->kind == NODE_TYPE_SCALAR)
        return scalar_in(type->scalar, SCALARS_FLOAT | SCALARS_HALF);
    if (type->kind != NODE_TYPE_NAME)
        return may_hold_floats(type->children[0]);
    return type->symbol->kind == SYMBOL_TYPEDEF ? may_hold_floats(type->symbol->type)
                                                : type->symbol->kind == SYMBOL_GENERIC_TYPE;
}

static bool has_derivative(const struct symbol *param)
{
    return *param->name && may_hold_floats(param->type);
}

static bool reads(const struct node *node, const struct symbol *symbol)
{
    if (!node || (node->kind == NODE_NAME && node->symbol == symbol))
        return node;
    const struct node *left = node->kind == NODE_EQUATION ? node->children[0] : NULL;
    for (int i = 1; left && i < left->count; i++)
        if (reads(left->children[i], symbol))
            return true;
    for (int i = left != NULL; i < node->count; i++)
        if (reads(node->children[i], symbol))
            return true;
    return false;
}

static void choose_named(struct deriving *d, const struct token *name)
{
    const struct decl *original = d->original;
    for (int i = 0; i < original->params.count; i++)
        if (has_derivative(original->params.items[i]) &&
            token_is(name, original->params.items[i]->name)) {
            d->is_chosen[i] = true;
            return;
        }
    arena_fail(d->arena, WEFT_ERROR_ARGUMENT, "%s has no parameter of floats named '%s'",
               original->token->text, name->kind == TOKEN_END ? "" : name->text);
}

/* "." ("grad" | "tangent") ("(" name,+ ")")? */
static void read_request(struct deriving *d, const struct token *token)
{
    token++;
    bool is_known = token_is(token, "grad") || token_is(token, "tangent");
    d->decl->derivation = token_is(token, "grad") ? DERIVE_GRADIENT : DERIVE_TANGENT;
    token += is_known;
    if (is_known && token_is(token, "(")) {
        do {
            choose_named(d, ++token);
        } while (token_is(++token, ","));
        is_known = token_is(token, ")");
        token += is_known;
    } else {
        for (int i = 0; i < d->original->params.count; i++) {
            const struct symbol *param = d->original->params.items[i];
            d->is_chosen[i] = has_derivative(param) && !is_output(param);
        }
    }
    const char *name = d->original->token->text;
    if (!is_known || token->kind != TOKEN_END)
        arena_fail(d->arena, WEFT_ERROR_ARGUMENT,
                   "name a derivative of %s as '%s.grad', '%s.tangent', or '%s.grad(a, b)<float>'",
                   name, name, name, name);
}

static const char *unused_name(const struct deriving *d, const char *name)
{
    const struct decl *both[] = {d->original, d->decl};
    for (int i = 0; i < COUNT_OF(both); i++) {
        bool is_taken = false;
        VEC_EACH (param, &both[i]->params)
            is_taken |= !strcmp((*param)->name, name);
        VEC_EACH (extent, &both[i]->extents)
            is_taken |= !strcmp((*extent)->name, name);
        if (is_taken)
            return unused_name(d, arena_format(d->arena, "d_%s", name));
    }
    return name;
}

static struct symbol *add_like(struct deriving *d, const struct symbol *param, const char *name,
                               bool is_result)
{
    struct symbol *symbol = arena_copy(d->arena, param, sizeof *param);
    symbol->name = name;
    symbol->slot = d->decl->slot_count++;
    symbol->is_const = !is_result;
    symbol->is_extent = false;
    if (is_result && !param->is_view) {
        struct node view = {NODE_TYPE_ARRAY, .token = param->type->token, .children = &param->type,
                            .count = 1};
        symbol->is_view = true;
        symbol->type = arena_copy(d->arena, &view, sizeof view);
        symbol->rank = type_node_rank(param->type);
    }
    VEC_PUSH(d->arena, &d->decl->params, symbol);
    return symbol;
}

static void add_derivatives(struct deriving *d, bool of_outputs, bool are_results)
{
    int count = d->decl->params.count;
    VEC_EACH (symbols, &d->decl->derived) {
        const struct symbol *param = symbols->original;
        if (of_outputs ? !is_output(param) || !has_derivative(param)
                       : !d->is_chosen[symbols - d->decl->derived.items])
            continue;
        const char *suffix = !of_outputs && is_output(param) ? "_before" : "";
        const char *name = unused_name(d, arena_format(d->arena, "d_%s%s", param->name, suffix));
        *(of_outputs ? &symbols->d_after : &symbols->d_before) =
            add_like(d, param, name, are_results);
    }
    if (d->decl->params.count == count)
        arena_fail(d->arena, WEFT_ERROR_ARGUMENT, "%s has no derivative: it has no %s of floats",
                   d->original->token->text, of_outputs ? "output" : "input");
}

static void add_values(struct deriving *d)
{
    for (int i = 0; i < d->original->params.count; i++) {
        struct symbol *param = d->original->params.items[i];
        struct derived_symbols *symbols = &d->decl->derived.items[i];
        if (!is_output(param)) {
            symbols->value = param;
            VEC_PUSH(d->arena, &d->decl->params, param);
        } else if (!has_derivative(param) || reads(d->original->body, param)) {
            symbols->value = add_like(d, param, param->name, false);
        }
    }
}

static void name_derivative(struct deriving *d)
{
    struct decl *decl = d->decl;
    struct token *token = arena_copy(d->arena, decl->token, sizeof *token);
    struct symbol *symbol = arena_copy(d->arena, decl->symbol, sizeof *symbol);
    token->text = symbol->name = arena_format(
        d->arena, "%s_%s", token->text, decl->derivation == DERIVE_GRADIENT ? "grad" : "tangent");
    symbol->decl = decl;
    symbol->binding = NEW(d->arena, struct binding);
    decl->token = token;
    decl->symbol = symbol;
}

const struct decl *derive_signature(struct arena *arena, const struct decl *original,
                                    const struct token *text)
{
    if (!original->is_einsum)
        arena_fail(arena, WEFT_ERROR_ARGUMENT,
                   "only an @einsum function has derivatives, and %s is a @kernel",
                   original->token->text);
    struct deriving d = {arena, original, arena_copy(arena, original, sizeof *original)};
    d.decl->params = (__typeof__(d.decl->params)){0};
    VEC_EACH (param, &original->params)
        VEC_PUSH(arena, &d.decl->derived, (struct derived_symbols){*param});
    read_request(&d, text);
    bool is_reverse = d.decl->derivation == DERIVE_GRADIENT;
    add_derivatives(&d, !is_reverse, true);
    add_derivatives(&d, is_reverse, false);
    add_values(&d);
    if (d.decl->params.count > MAX_KERNEL_PARAMS)
        arena_fail(arena, WEFT_ERROR_ARGUMENT,
                   "this derivative of %s would take %d parameters, but the limit is %d; name "
                   "fewer in its parentheses",
                   original->token->text, d.decl->params.count, MAX_KERNEL_PARAMS);
    name_derivative(&d);
    return d.decl;
}
