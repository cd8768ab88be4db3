/* A derivative works out the function's values again, then their derivatives, and keeps only the
 * equations that its results need. */
#include "notation/derive.h"

static void add_equation(struct notation *n, struct equation e)
{
    VEC_PUSH(n->arena, &n->equations, e);
}

/* The array that holds the tangent of the link's target, which is made at first need. */
static const struct variable *target_tangent(struct tangents *t, const struct chain *chain,
                                             const struct equation *e)
{
    struct notation *n = t->n;
    const struct variable *array = target_of(e), *tangent = tangent_variable(t, array);
    if (tangent)
        return tangent;
    VEC_EACH (output, &chain->outputs)
        if (output->variable == array)
            tangent = output->derivative;
    if (tangent && !covers_target(n, e))
        add_equation(n, copying(n, tangent, NULL));
    if (!tangent)
        tangent = add_array_like(n, arena_format(n->arena, "d_%s", array->name),
                                 array->type->element, array);
    map_put(n->arena, &t->variables, &array, sizeof array, (void *)tangent);
    return tangent;
}

static void add_link_tangent(struct tangents *t, const struct chain *chain, const struct link *link)
{
    struct notation *n = t->n;
    struct equation e = link->e;
    const struct expr *change = has_floats(e.target->type) ? tangent_of(t, e.term) : NULL;
    bool is_first = !tangent_variable(t, target_of(&e));
    n->at = e.at;
    if (!change && (is_first || e.adds))
        return;
    const struct expr *target = make_like(n, e.target, make_read(n, target_tangent(t, chain, &e)));
    if (!change)
        e = over_left(n, &e, target, make_zero(n, e.term->type));
    else
        e.term = weighted(n, link, change);
    e.adds &= !is_first || !covers_target(n, &e);
    e.target = target;
    e.reduction = OP_ADD;
    add_equation(n, e);
}

static void add_tangent(struct notation *n, const struct chain *chain)
{
    struct tangents t = {n};
    VEC_EACH (input, &chain->inputs)
        map_put(n->arena, &t.variables, &input->variable, sizeof input->variable,
                (void *)input->derivative);
    VEC_EACH (link, &chain->links)
        add_link_tangent(&t, chain, link);
    VEC_EACH (output, &chain->outputs) {
        const struct variable *tangent = tangent_variable(&t, output->variable);
        if (tangent != output->derivative)
            add_equation(n, copying(n, output->derivative, tangent));
    }
}

static bool is_needed(const struct notation *n, const struct equation *e,
                      const equation_list *later)
{
    for (int i = 0; i < n->function->param_count; i++)
        if (n->function->params[i] == target_of(e))
            return true;
    VEC_EACH (other, later)
        if (equation_reads(other, target_of(e)))
            return true;
    return false;
}

static void drop_unneeded(struct notation *n)
{
    equation_list kept = {0};
    for (int i = n->equations.count; i-- > 0;)
        if (is_needed(n, &n->equations.items[i], &kept))
            VEC_PUSH(n->arena, &kept, n->equations.items[i]);
    n->equations.count = 0;
    for (int i = kept.count; i-- > 0;)
        add_equation(n, kept.items[i]);
}

void derive(struct notation *n)
{
    struct chain chain = chain_make(n);
    if (n->function->einsum->derivation == DERIVE_GRADIENT)
        add_gradient(n, &chain);
    else
        add_tangent(n, &chain);
    drop_unneeded(n);
}
