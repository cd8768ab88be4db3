/* Recasts a function for its derivatives. An array that is written after it has been read gets a
 * new version, so that every value that was read is still there at the end. Every reduction becomes
 * a weighted sum, with what is applied after it as a link of its own. */
#include "notation/derive.h"

struct version {
    const struct variable *name, *current; /* as the equations call it; and what holds it now */
    bool is_fixed;
};

struct chaining {
    struct notation *n;
    struct chain chain;
    VEC(struct version) versions;
};

static void add_link(struct chaining *c, struct link link)
{
    VEC_PUSH(c->n->arena, &c->chain.links, link);
}

static void add_plain_link(struct chaining *c, struct equation e)
{
    VEC_PUSH(c->n->arena, &c->n->equations, e);
    add_link(c, (struct link){e});
}

/* Adds an equation that keeps a reduction for each value of the left side's indexes. */
static struct equation add_total(struct notation *n, const struct equation *like, const char *name,
                                 enum op reduction, const struct expr *term)
{
    const struct expr *extents[MAX_STEP_INDEXES], *subscripts[MAX_STEP_INDEXES];
    int rank = 0;
    VEC_EACH (index, &like->indexes) {
        if (!is_left(like, index))
            continue;
        extents[rank] = length_of(n, index);
        subscripts[rank++] = make_binary(n, OP_SUB, make_read(n, index->variable), index->lo);
    }
    const struct variable *array = add_array(n, name, term->type, rank, extents);
    struct equation e = {like->at, make_element(n, array, subscripts), .reduction = reduction,
                         .term = term, .must_repeat = like->must_repeat};
    e.indexes = like->indexes;
    VEC_PUSH(n->arena, &n->equations, e);
    return e;
}

static const struct expr *count_where(struct notation *n, const struct equation *e,
                                      const char *name, const struct expr *condition)
{
    enum scalar type = e->term->type->scalar;
    const struct expr *one = make_guarded(n, condition, make_number(n, type, 1));
    return add_total(n, e, name, OP_ADD, one).target;
}

/* Terms that tie share the change equally. */
static struct link link_extreme(struct notation *n, struct equation total)
{
    const struct expr *wins = make_binary(n, OP_EQ, total.term, total.target);
    const struct expr *one = make_number(n, total.term->type->scalar, 1);
    return (struct link){total, wins,
                         make_binary(n, OP_DIV, one, count_where(n, &total, "ties", wins))};
}

/* A factor's weight is the product of the others, which must not be found by dividing by 0. */
static struct link link_product(struct notation *n, struct equation total)
{
    const struct expr *one = make_number(n, total.term->type->scalar, 1);
    const struct expr *is_zero = make_binary(n, OP_EQ, total.term, make_zero(n, one->type));
    const struct expr *factor = make_choice(n, is_zero, one, total.term);
    const struct expr *zeros = count_where(n, &total, "zeros", is_zero);
    const struct expr *rest = add_total(n, &total, "nonzero_product", OP_MUL, factor).target;
    return (struct link){total, make_binary(n, OP_EQ, zeros, make_guarded(n, is_zero, one)),
                         make_binary(n, OP_DIV, rest, factor)};
}

static void add_links(struct chaining *c, struct equation e)
{
    struct notation *n = c->n;
    if (!e.finish && e.reduction == OP_ADD) {
        add_plain_link(c, e);
        return;
    }
    e.must_repeat = e.reduction != OP_ADD && has_floats(e.term->type);
    struct equation total = add_total(n, &e, "total", e.reduction, e.term);
    if (has_floats(e.term->type))
        add_link(c, e.reduction == OP_ADD   ? (struct link){total}
                    : e.reduction == OP_MUL ? link_product(n, total)
                                            : link_extreme(n, total));
    struct equation last = over_left(
        n, &e, e.target, e.finish ? substitute(n, e.finish, e.total, total.target) : total.target);
    last.term = make_guarded(n, padding_test(n, e.target), last.term);
    last.adds = e.adds;
    add_plain_link(c, last);
}

static void start_version(struct chaining *c, struct version *version, bool keeps_values)
{
    const struct variable *old = version->current;
    version->current = add_array_like(c->n, old->name, old->type->element, old);
    version->is_fixed = false;
    if (keeps_values)
        add_plain_link(c, copying(c->n, version->current, old));
}

static void add_equation(struct chaining *c, struct equation e)
{
    struct notation *n = c->n;
    const struct variable *written = target_of(&e);
    VEC_EACH (version, &c->versions) {
        version->is_fixed |= equation_reads(&e, version->name);
        rename_array(n, &e, version->name, version->current);
    }
    VEC_EACH (version, &c->versions) {
        if (version->name != written || !version->is_fixed)
            continue;
        start_version(c, version, e.adds || !covers_target(n, &e));
        e.target = make_like(n, e.target, make_read(n, version->current));
    }
    add_links(c, e);
}

static void add_param(struct chaining *c, const struct derived_param *param)
{
    struct notation *n = c->n;
    const struct variable *first = param->value ? param->value : param->original;
    if (param->d_before)
        VEC_PUSH(n->arena, &c->chain.inputs, (struct terminal){first, param->d_before});
    if (!param->value)
        VEC_PUSH(n->arena, &n->arrays, first);
    if (param->value != param->original)
        VEC_PUSH(n->arena, &c->versions,
                 (struct version){param->original, first, param->value || param->d_before});
}

static void add_output(struct chaining *c, const struct derived_param *param)
{
    VEC_EACH (version, &c->versions)
        if (version->name == param->original)
            VEC_PUSH(c->n->arena, &c->chain.outputs,
                     (struct terminal){version->current, param->d_after});
}

struct chain chain_make(struct notation *n)
{
    struct chaining c = {n};
    equation_list written = n->equations;
    n->equations = (equation_list){0};
    VEC_EACH (array, &n->arrays)
        VEC_PUSH(n->arena, &c.versions, (struct version){*array, *array});
    VEC_EACH (param, &n->function->einsum->derived)
        add_param(&c, param);
    VEC_EACH (e, &written)
        add_equation(&c, *e);
    VEC_EACH (param, &n->function->einsum->derived)
        if (param->d_after)
            add_output(&c, param);
    return c.chain;
}

const struct expr *weighted(struct notation *n, const struct link *link, const struct expr *change)
{
    if (link->weight)
        change =
            make_binary(n, OP_MUL, change, make_conversion(n, link->weight, change->type->scalar));
    return make_guarded(n, link->guard, change);
}
