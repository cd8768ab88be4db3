/* Picks the form of a library's function that a call means. Only a library may define a name more
 * than once. Its forms have the same number of parameters, with views in the same places, and the
 * first that suits the ranks of the arguments and the kinds of the generics given is taken. */
#include "lang/checker.h"

static int rank_of(const struct symbol *param)
{
    return type_node_rank(param->type);
}

static bool suits_ranks(const struct decl *decl, const struct expr *const *arguments)
{
    for (int i = 0; i < decl->params.count; i++)
        if (rank_of(decl->params.items[i]) != arguments[i]->type->rank)
            return false;
    return true;
}

static bool suits_generics(const struct decl *decl, const struct node *name)
{
    if (name->count > decl->generics.count)
        return false;
    for (int i = 0; i < name->count; i++)
        if (name->children[i]->kind != NODE_LABELLED &&
            node_is_type(name->children[i]) != symbol_is_type(decl->generics.items[i]))
            return false;
    return true;
}

static bool takes_only_arrays(const struct decl *decl)
{
    VEC_EACH (param, &decl->params)
        if (!rank_of(*param))
            return false;
    return true;
}

static void describe_form(struct text *out, const struct decl *decl)
{
    static const char *const nouns[] = {"number", "vector", "matrix", "array"};
    for (int i = 0; i < decl->params.count; i++) {
        int rank = rank_of(decl->params.items[i]);
        text_format(out, "%s%s", i ? ", " : "(", nouns[rank < 3 ? rank : 3]);
    }
    text_add(out, ")");
}

static _Noreturn void fail_ranks(struct checker *c, const struct node *call,
                                 const struct symbol *first, const struct expr *const *arguments)
{
    struct text forms = {c->arena}, given = {c->arena};
    for (const struct symbol *form = first; form; form = form->overload) {
        text_add(&forms, form == first ? "" : form->overload ? ", " : " or ");
        describe_form(&forms, form->decl);
    }
    for (int i = 0; i < call->count - 1; i++)
        text_format(&given, "%s%s", i ? ", " : "", type_text(c, arguments[i]->type));
    FAIL(c, call, "'%s' takes %s, but this gives (%s)", call->token->text, text_string(&forms),
         text_string(&given));
}

const struct decl *choose_overload(struct checker *c, const struct node *call,
                                   const struct decl *first, const struct expr *const *arguments)
{
    const struct symbol *symbol = first->symbol;
    if (!symbol->overload && !(symbol->is_library && takes_only_arrays(first)))
        return first;
    const struct symbol *chosen = NULL;
    for (const struct symbol *form = symbol; form; form = form->overload) {
        if (!suits_ranks(form->decl, arguments))
            continue;
        chosen = form;
        if (suits_generics(form->decl, call->children[0]))
            break;
    }
    if (!chosen)
        fail_ranks(c, call, symbol, arguments);
    return chosen->decl;
}
