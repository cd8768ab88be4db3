/* Questions about one equation, and the simplest kinds of them. */
#include "notation/notation.h"

const struct variable *target_of(const struct equation *e)
{
    return e->target->operands[0]->variable;
}

bool is_left(const struct equation *e, const struct index *index)
{
    return uses(e->target, index->variable);
}

bool has_fixed_range(const struct notation *n, const struct index *index)
{
    return index->hi && is_size(n, index->lo) && is_size(n, index->hi);
}

const struct expr *length_of(struct notation *n, const struct index *index)
{
    return make_binary(n, OP_MAX, make_binary(n, OP_SUB, index->hi, index->lo), make_long(n, 0));
}

const struct expr *extent_of(struct notation *n, const struct expr *array, int axis)
{
    if (array->type->shape[axis] != EXTENT_UNKNOWN)
        return make_long(n, array->type->shape[axis]);
    const struct expr *extent =
        array->kind == EXPR_VARIABLE ? array->variable->extents[axis] : NULL;
    return extent ? plus(n, extent, 0) : NULL;
}

bool equation_reads(const struct equation *e, const struct variable *variable)
{
    bool reads = uses(e->term, variable) || uses(e->finish, variable);
    for (int i = 1; i < part_count(e->target); i++)
        reads |= uses(part_at(e->target, i), variable);
    VEC_EACH (index, &e->indexes)
        reads |= uses(index->lo, variable) || uses(index->hi, variable);
    return reads;
}

/* The one index of the subscript that is not yet known; -1 if there are none or several. */
static int lone_index(const struct equation *e, const struct expr *subscript, const bool *is_known)
{
    int found = -1, count = 0;
    for (int i = 0; i < e->indexes.count; i++)
        if (!is_known[i] && uses(subscript, e->indexes.items[i].variable) && !count++)
            found = i;
    return count == 1 ? found : -1;
}

/* As in `4 * i + k` for k in 0:4. */
static bool is_digit_below(struct notation *n, const struct expr *subscript,
                           const struct index *digit, struct slope higher)
{
    struct slope own;
    return find_slope(n, subscript, digit->variable, &own) && is_number(own.step, 1) &&
           has_fixed_range(n, digit) &&
           is_at_least(n, higher.step, make_binary(n, OP_SUB, digit->hi, digit->lo));
}

bool settle_indexes(struct notation *n, const struct equation *e, const struct expr *subscript,
                    bool *is_known)
{
    const struct index *found[2];
    int count = 0;
    for (int i = 0; i < e->indexes.count; i++)
        if (!is_known[i] && uses(subscript, e->indexes.items[i].variable) && count++ < 2)
            found[count - 1] = &e->indexes.items[i];
    for (int i = 0; i < count && count <= 2; i++) {
        struct slope slope;
        if (!find_slope(n, subscript, found[i]->variable, &slope) ||
            (count == 2 && !is_digit_below(n, subscript, found[!i], slope)))
            continue;
        rely_on_slope(n, found[i]->variable, slope);
        is_known[found[0] - e->indexes.items] = is_known[found[count - 1] - e->indexes.items] =
            true;
        return true;
    }
    return !count;
}

bool is_scatter(struct notation *n, const struct equation *e)
{
    bool is_known[MAX_STEP_INDEXES] = {0};
    int rank = target_of(e)->type->rank;
    for (int turn = 0; turn < rank * rank; turn++)
        settle_indexes(n, e, e->target->subscripts[turn % rank].start, is_known);
    for (int i = 0; i < e->indexes.count; i++)
        if (!is_known[i] && is_left(e, &e->indexes.items[i]))
            return true;
    return false;
}

bool covers_target(struct notation *n, const struct equation *e)
{
    bool is_taken[MAX_STEP_INDEXES] = {0};
    for (int axis = 0; axis < target_of(e)->type->rank; axis++) {
        const struct expr *subscript = e->target->subscripts[axis].start;
        int i = lone_index(e, subscript, is_taken);
        if (i < 0)
            return false;
        const struct index *index = &e->indexes.items[i];
        const struct expr *extent = extent_of(n, e->target->operands[0], axis);
        const struct expr *place = make_binary(n, OP_SUB, make_read(n, index->variable), index->lo);
        if (!same_expr(subscript, place) ||
            !(same_size(n, extent, length_of(n, index)) ||
              same_size(n, extent, make_binary(n, OP_SUB, index->hi, index->lo))))
            return false;
        is_taken[i] = true;
    }
    return true;
}

/* The rule sees the target's parts, but not the target, which must stay an element. */
void rewrite_equation(struct notation *n, struct equation *e, rewrite_rule *rule, void *context)
{
    struct equation old = *e;
    e->indexes = (__typeof__(e->indexes)){0};
    VEC_EACH (index, &old.indexes)
        VEC_PUSH(n->arena, &e->indexes,
                 (struct index){index->variable, rewrite(n, index->lo, rule, context),
                                rewrite(n, index->hi, rule, context)});
    e->target = rewrite_parts(n, e->target, rule, context);
    e->term = rewrite(n, e->term, rule, context);
    e->finish = rewrite(n, e->finish, rule, context);
    n->at = e->at;
}

static const struct expr *rename_one(struct notation *n, const struct expr *x, void *context)
{
    const struct variable **pair = context;
    if (x->kind != EXPR_VARIABLE || x->variable != pair[0])
        return NULL;
    n->at = x->at;
    return make_read(n, pair[1]);
}

void rename_array(struct notation *n, struct equation *e, const struct variable *old,
                  const struct variable *with)
{
    rewrite_equation(n, e, rename_one, (const struct variable *[]){old, with});
}

const struct expr *add_index(struct notation *n, struct equation *e, const char *name,
                             const struct expr *lo, const struct expr *hi)
{
    if (e->indexes.count == MAX_STEP_INDEXES)
        fail_at(n->arena, e->at, "this statement's derivative needs more than %d indexes",
                MAX_STEP_INDEXES);
    struct index index = {make_variable(n, name, type_scalar(SCALAR_I64)), lo, hi};
    VEC_PUSH(n->arena, &e->indexes, index);
    return make_read(n, index.variable);
}

struct equation over_left(struct notation *n, const struct equation *like,
                          const struct expr *target, const struct expr *term)
{
    struct equation e = {like->at, target, .reduction = OP_ADD, .term = term};
    VEC_EACH (index, &like->indexes)
        if (is_left(like, index))
            VEC_PUSH(n->arena, &e.indexes, *index);
    return e;
}

struct equation copying(struct notation *n, const struct variable *to, const struct variable *from)
{
    struct equation e = {n->at, .reduction = OP_ADD};
    const struct expr *subscripts[MAX_RANK];
    for (int axis = 0; axis < to->type->rank; axis++)
        subscripts[axis] = add_index(n, &e, arena_format(n->arena, "%c", 'i' + axis),
                                     make_long(n, 0), extent_of(n, make_read(n, to), axis));
    e.target = make_element(n, to, subscripts);
    e.term = from ? make_element(n, from, subscripts) : make_zero(n, e.target->type);
    e.term = make_conversion(n, e.term, working_scalar(e.term->type));
    return e;
}

const struct variable *add_array(struct notation *n, const char *name, const struct type *element,
                                 int rank, const struct expr *const *extents)
{
    if (rank > MAX_RANK)
        fail_at(n->arena, n->at, "this needs an array of %d axes, but the limit is %d", rank,
                MAX_RANK);
    int64_t shape[MAX_RANK] = {0};
    for (int axis = 0; axis < rank; axis++)
        shape[axis] = extents[axis]->kind == EXPR_CONSTANT ? (int64_t)extents[axis]->constant.bits
                                                           : EXTENT_UNKNOWN;
    struct variable *array =
        make_variable(n, name, type_view(n->arena, element, rank, shape, false));
    for (int axis = 0; axis < rank; axis++)
        array->extents[axis] = extents[axis];
    VEC_PUSH(n->arena, &n->arrays, array);
    return array;
}

const struct variable *add_array_like(struct notation *n, const char *name,
                                      const struct type *element, const struct variable *like)
{
    return add_array(n, name, element, like->type->rank, like->extents);
}

const struct expr *padding_test(struct notation *n, const struct expr *element)
{
    const struct expr *test = NULL, *array = element->operands[0];
    for (int axis = 0; axis < array->type->rank; axis++) {
        const struct subscript *subscript = &element->subscripts[axis];
        if (!subscript->is_padded)
            continue;
        const struct expr *extent = extent_of(n, array, axis);
        if (!extent)
            fail_at(n->arena, subscript->at, "@pad needs a whole array, not a slice of one");
        test = make_and(n, test, make_binary(n, OP_GE, subscript->start, make_long(n, 0)));
        test = make_and(n, test, make_binary(n, OP_LT, subscript->start, extent));
    }
    return test;
}

const struct expr *read_padded(struct notation *n, const struct expr *element)
{
    const struct expr *test = padding_test(n, element);
    if (!test)
        return element;
    int rank = element->operands[0]->type->rank;
    struct expr *plain = arena_copy(n->arena, element, sizeof *element);
    struct subscript *subscripts =
        arena_copy(n->arena, element->subscripts, (size_t)rank * sizeof *subscripts);
    for (int axis = 0; axis < rank; axis++)
        subscripts[axis].is_padded = false;
    plain->subscripts = subscripts;
    return make_guarded(n, test, plain);
}
