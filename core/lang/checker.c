/* The checker's bookkeeping: the bound on its depth, and the meanings of symbols, which are worked
 * out on first use and then kept. */
#include "lang/checker.h"

#include <string.h>

enum {
    MAX_DEPTH = 8192,
    TYPE_TEXT_BYTES = 160
};

void checker_note_depth(struct checker *c, struct location at, int depth)
{
    if (depth > MAX_DEPTH)
        fail_at(c->arena, at,
                "expressions, calls and generics are nested too deeply here; simplify them, and "
                "make sure that a generic that calls itself stops at an 'if'");
    if (depth > c->deepest)
        c->deepest = depth;
}

void checker_enter(struct checker *c, struct location at, enum depth_cost cost)
{
    c->request->depth += (int)cost;
    if (c->request->depth > MAX_DEPTH)
        checker_note_depth(c, at, c->request->depth);
}

void checker_leave(struct checker *c, enum depth_cost cost)
{
    c->request->depth -= (int)cost;
}

struct checker checker_for(const struct checker *c, const struct decl *decl)
{
    return (struct checker){
        c->arena,
        c->unit,
        c->request,
        .caller = c,
        .decl = decl,
        .bindings = decl ? NEW_ARRAY(c->arena, struct binding, (size_t)decl->slot_count) : NULL,
        .kernel = decl_is_function(decl) && !decl->is_kernel ? c->kernel : NULL,
        .entry_depth = c->request->depth,
    };
}

struct binding *binding_slot(struct checker *c, const struct symbol *symbol)
{
    if (symbol->binding)
        return symbol->binding;
    return &(symbol->level ? c->bindings : c->unit->bindings)[symbol->slot];
}

static void work_out(struct checker *c, const struct symbol *symbol, struct binding *binding)
{
    if (symbol->kind == SYMBOL_VARIABLE)
        check_variable(c, symbol, NULL);
    else if (symbol->kind == SYMBOL_ENUMERATOR)
        binding->constant = check_enumerator(c, symbol);
    else if (symbol->kind == SYMBOL_STRUCT)
        binding->type = check_struct(c, symbol->decl);
    else
        binding->type = check_type(c, symbol->type);
}

/* Locals, parameters and generics are bound where they are declared. */
static bool is_bound_on_demand(const struct symbol *symbol)
{
    return !symbol->level || symbol->kind == SYMBOL_ENUMERATOR || symbol->kind == SYMBOL_STRUCT ||
           symbol->kind == SYMBOL_TYPEDEF;
}

static _Noreturn void fail_unbound(struct checker *c, const struct symbol *symbol,
                                   struct location use)
{
    if (c->is_probe && symbol->level)
        probe_give_up(c);
    if (symbol_is_type(symbol))
        fail_at(c->arena, use, "'%s' cannot contain itself; link items by an index instead",
                symbol->name);
    fail_at(c->arena, use, "'%s' has no value yet: it is used in its own declaration%s",
            symbol->name, symbol->is_view ? ", or under another 'case' than that" : "");
}

struct binding *binding_of(struct checker *c, const struct symbol *symbol, struct location use)
{
    struct binding *binding = binding_slot(c, symbol);
    if (binding->type || binding->constant || binding->variable)
        return binding;
    if (symbol->kind == SYMBOL_STRUCT && !symbol->decl)
        fail_at(c->arena, use, "struct '%s' is declared, but never defined", symbol->name);
    if (!is_bound_on_demand(symbol) || binding->request == c->request->number)
        fail_unbound(c, symbol, use);
    binding->request = c->request->number;
    struct checker global = checker_for(c, NULL);
    checker_enter(c, use, COST_NODE);
    work_out(symbol->level ? c : &global, symbol, binding);
    checker_leave(c, COST_NODE);
    return binding;
}

void fail_undeclared(struct checker *c, const struct node *name)
{
    const char *text = name->token->text;
    struct suggestion suggestion = {text};
    for (const struct symbol *symbol = name->visible; symbol; symbol = symbol->previous)
        if (module_find(&c->unit->module, symbol->name, strlen(symbol->name)) || symbol->level)
            suggestion_offer(&suggestion, symbol->name);
    const char *advice = advice_for(c->arena, text);
    if (advice)
        FAIL(c, name, "%s", advice);
    if (module_find(&c->unit->module, text, strlen(text)))
        FAIL(c, name, "'%s' is declared further down; move its declaration above this", text);
    builtin_suggest(&suggestion);
    FAIL(c, name, "'%s' is undeclared%s", text, suggestion_text(c->arena, &suggestion));
}

const char *type_text(struct checker *c, const struct type *type)
{
    return type_name(type, NEW_ARRAY(c->arena, char, TYPE_TEXT_BYTES), TYPE_TEXT_BYTES);
}
