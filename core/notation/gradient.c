/* Reverse mode. The links are taken last first, and each adds to the *adjoint* of every array that
 * its term reads: the derivative, with respect to that array, of what the caller has weighted. */
#include "notation/derive.h"

struct adjoint {
    const struct variable *array; /* NULL until it is needed */
    const struct variable *seed;  /* the caller's, while that is all of it */
    bool is_set;                  /* else it is zero, whatever its array holds */
};

struct reversal {
    struct notation *n;
    const struct chain *chain;
    struct map adjoints; /* of the variables that vary */
};

static struct adjoint *adjoint_of(const struct reversal *r, const struct variable *variable)
{
    return map_get(&r->adjoints, &variable, sizeof variable);
}

static struct adjoint *note_varying(struct reversal *r, const struct variable *variable)
{
    if (!adjoint_of(r, variable))
        map_put(r->n->arena, &r->adjoints, &variable, sizeof variable,
                NEW(r->n->arena, struct adjoint));
    return adjoint_of(r, variable);
}

static bool varies(const struct expr *x, const void *r)
{
    return x->kind == EXPR_VARIABLE && adjoint_of(r, x->variable);
}

static void add_equation(struct notation *n, struct equation e)
{
    VEC_PUSH(n->arena, &n->equations, e);
}

/* Its array, holding all that it has so far unless that is nothing. */
static const struct variable *writable_adjoint(struct reversal *r, const struct variable *variable)
{
    struct notation *n = r->n;
    struct adjoint *adjoint = adjoint_of(r, variable);
    if (!adjoint->array)
        adjoint->array = add_array_like(n, arena_format(n->arena, "d_%s", variable->name),
                                        type_scalar(working_scalar(variable->type)), variable);
    if (adjoint->seed)
        add_equation(n, copying(n, adjoint->array, adjoint->seed));
    adjoint->seed = NULL;
    return adjoint->array;
}

static bool is_result(const struct reversal *r, const struct variable *array)
{
    VEC_EACH (input, &r->chain->inputs)
        if (input->derivative == array)
            return true;
    return false;
}

static void contribute(struct reversal *r, const struct variable *variable, struct equation e)
{
    struct adjoint *adjoint = adjoint_of(r, variable);
    e.adds = adjoint->is_set || !covers_target(r->n, &e);
    if (e.adds && !adjoint->is_set && is_result(r, adjoint->array))
        add_equation(r->n, copying(r->n, adjoint->array, NULL));
    adjoint->is_set = true;
    add_equation(r->n, e);
}

/* An element, a slice or the whole of a variable that varies. */
struct access {
    const struct expr *x;
    bool is_conditional;
};

typedef VEC(struct access) access_list;

static const struct expr *whole_of(const struct expr *access)
{
    return access->kind == EXPR_SUBSCRIPT ? access->operands[0] : access;
}

static void collect(struct reversal *r, const struct expr *x, bool is_conditional, access_list *out)
{
    if (!has_floats(x->type))
        return;
    if (!varies(whole_of(x), r)) {
        for (int i = 0; i < x->operand_count; i++)
            collect(r, x->operands[i], is_conditional || x->kind == EXPR_CONDITIONAL, out);
        return;
    }
    VEC_EACH (known, out)
        if (same_expr(known->x, x)) {
            known->is_conditional &= is_conditional;
            return;
        }
    VEC_PUSH(r->n->arena, out, (struct access){x, is_conditional});
}

/* The axes of a slice. Each gets an index, which picks the element that is seeded. */
struct opening {
    int rank;
    const struct expr *lengths[MAX_RANK], *picks[MAX_RANK];
    const struct expr *subscripts[MAX_RANK]; /* of that element, in the whole variable */
};

static struct opening open_slices(struct notation *n, struct equation *e, const struct expr *access)
{
    struct opening opening = {0};
    const struct expr *whole = whole_of(access);
    for (int axis = 0; axis < whole->type->rank; axis++) {
        struct subscript subscript =
            access == whole ? (struct subscript){.is_slice = true} : access->subscripts[axis];
        opening.subscripts[axis] = subscript.start ? subscript.start : make_long(n, 0);
        if (!subscript.is_slice)
            continue;
        const struct expr *length =
            make_binary(n, OP_SUB, subscript.stop ? subscript.stop : extent_of(n, whole, axis),
                        opening.subscripts[axis]);
        if (!is_size(n, length))
            fail_at(n->arena, access->at,
                    "a gradient needs a slice to have one length for all values of the indexes");
        const struct expr *pick = add_index(n, e, "s", make_long(n, 0), length);
        opening.subscripts[axis] = make_binary(n, OP_ADD, opening.subscripts[axis], pick);
        opening.lengths[opening.rank] = make_binary(n, OP_MAX, length, make_long(n, 0));
        opening.picks[opening.rank++] = pick;
    }
    return opening;
}

/* 1 at the picked element and 0 at the others: a row of an identity. */
static const struct expr *seed_for(struct notation *n, const struct expr *access,
                                   const struct opening *opening)
{
    const struct type *element = type_element(access->type);
    const struct expr *one = make_number(n, element->scalar, 1), *extents[2 * MAX_RANK];
    int rank = opening->rank;
    if (!rank)
        return one;
    for (int axis = 0; axis < 2 * rank; axis++)
        extents[axis] = opening->lengths[axis % rank];
    const struct variable *identity = add_array(n, "identity", element, 2 * rank, extents);
    struct equation fill = copying(n, identity, NULL);
    struct subscript *row = NEW_ARRAY(n->arena, struct subscript, 2 * (size_t)rank);
    const struct expr *on_diagonal = NULL;
    for (int axis = 0; axis < rank; axis++) {
        const struct subscript *both = fill.target->subscripts + axis;
        on_diagonal =
            make_and(n, on_diagonal, make_binary(n, OP_EQ, both->start, both[rank].start));
        row[axis] = (struct subscript){.start = opening->picks[axis], .at = n->at};
        row[rank + axis] = (struct subscript){.is_slice = true, .at = n->at};
    }
    fill.term = make_conversion(n, on_diagonal, fill.term->type->scalar);
    add_equation(n, fill);
    const struct expr *whole = make_read(n, identity);
    struct expr *slice =
        make_expr(n, EXPR_SUBSCRIPT, type_view(n->arena, element, rank, access->type->shape, true),
                  &whole, 1);
    slice->subscripts = row;
    return slice;
}

static bool holds_floats(const struct expr *x, const void *context)
{
    (void)context;
    return x->kind == EXPR_VARIABLE && has_floats(x->type);
}

static bool may_blow_up(const struct expr *x, const void *context)
{
    if (x->kind == EXPR_OP && x->op == OP_DIV)
        return find_part(x->operands[1], holds_floats, context);
    return x->kind == EXPR_CALL || may_be_steep(x);
}

/* An element that has no weight passes nothing on, even through an infinite slope. */
static const struct expr *chained(struct notation *n, const struct expr *d_target,
                                  const struct expr *partial, enum scalar type)
{
    const struct expr *product = make_binary(n, OP_MUL, make_conversion(n, d_target, type),
                                             make_conversion(n, partial, type));
    return find_part(partial, may_blow_up, NULL)
               ? make_guarded(n, make_conversion(n, d_target, SCALAR_BOOL), product)
               : product;
}

static void reverse_access(struct reversal *r, const struct link *link, const struct expr *d_target,
                           struct access access)
{
    struct notation *n = r->n;
    n->at = access.x->at;
    struct equation e = {link->e.at, .reduction = OP_ADD, .must_repeat = link->e.must_repeat};
    VEC_EACH (index, &link->e.indexes)
        VEC_PUSH(n->arena, &e.indexes, *index);
    struct opening opening = open_slices(n, &e, access.x);
    struct tangents t = {n, .access = access.x, .seed = seed_for(n, access.x, &opening)};
    const struct expr *partial = tangent_of(&t, link->e.term);
    if (!partial)
        return;
    n->at = access.x->at;
    const struct variable *variable = whole_of(access.x)->variable;
    e.target = make_element(n, writable_adjoint(r, variable), opening.subscripts);
    enum scalar type = scalar_common(partial->type->scalar, e.target->type->scalar);
    e.term = weighted(n, link, chained(n, d_target, partial, type));
    contribute(r, variable, transposed(n, e, &link->e, access.is_conditional));
}

static bool is_written_before(const struct reversal *r, const struct link *link)
{
    for (const struct link *other = r->chain->links.items; other < link; other++)
        if (target_of(&other->e) == target_of(&link->e))
            return true;
    return false;
}

static void reverse_link(struct reversal *r, const struct link *link)
{
    struct notation *n = r->n;
    const struct equation *e = &link->e;
    const struct adjoint *adjoint = adjoint_of(r, target_of(e));
    if (!adjoint || !adjoint->is_set)
        return;
    n->at = e->at;
    const struct expr *d_target = read_padded(
        n, make_like(n, e->target, make_read(n, adjoint->seed ? adjoint->seed : adjoint->array)));
    access_list accesses = {0};
    collect(r, e->term, false, &accesses);
    VEC_EACH (access, &accesses)
        reverse_access(r, link, d_target, *access);
    if (e->adds || !is_written_before(r, link))
        return;
    /* What this link overwrote has no effect. */
    const struct expr *gone =
        make_like(n, e->target, make_read(n, writable_adjoint(r, target_of(e))));
    add_equation(n, over_left(n, e, gone, make_zero(n, gone->type)));
}

void add_gradient(struct notation *n, const struct chain *chain)
{
    struct reversal r = {n, chain};
    VEC_EACH (input, &chain->inputs)
        if (has_floats(input->variable->type))
            note_varying(&r, input->variable)->array = input->derivative;
    VEC_EACH (link, &chain->links)
        if (has_floats(link->e.target->type) && find_part(link->e.term, varies, &r))
            note_varying(&r, target_of(&link->e));
    VEC_EACH (output, &chain->outputs) {
        struct adjoint *adjoint = adjoint_of(&r, output->variable);
        if (adjoint)
            *adjoint = (struct adjoint){adjoint->array, output->derivative, true};
    }
    for (int i = chain->links.count; i-- > 0;)
        reverse_link(&r, &chain->links.items[i]);
    VEC_EACH (input, &chain->inputs) {
        const struct adjoint *adjoint = adjoint_of(&r, input->variable);
        if (!adjoint || !adjoint->is_set || adjoint->seed)
            add_equation(n, copying(n, input->derivative, adjoint ? adjoint->seed : NULL));
    }
}
