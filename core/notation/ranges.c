/* Infers the range of each index that @over does not give. The axes that it subscripts alone must
 * agree, and give it their extent. A subscript such as `2 * i + k` then narrows it to stay in
 * bounds. Whatever gives no range is left to the kernel's bounds checks. */
#include "notation/notation.h"

#include <inttypes.h>

struct use {
    const struct expr *array, *subscript, *extent;
    int axis;
    bool is_guarded; /* by a test of one of its indexes, as in `i > 0 ? x[i - 1] : 0` */
    bool is_conditional, is_spent;
};

struct inference {
    struct notation *n;
    const struct equation *e;
    VEC(struct use) uses;
    bool is_given[MAX_STEP_INDEXES];
};

/* The indexes that `x` has, as bits. */
static uint32_t indexes_in(const struct equation *e, const struct expr *x, bool enters_subscripts)
{
    uint32_t set = 0;
    if (!x || (x->kind == EXPR_SUBSCRIPT && !enters_subscripts))
        return 0;
    for (int i = 0; i < e->indexes.count; i++)
        set |= (uint32_t)(x->variable == e->indexes.items[i].variable) << i;
    for (int i = 0; i < part_count(x); i++)
        set |= indexes_in(e, part_at(x, i), enters_subscripts);
    return set;
}

static void collect(struct inference *f, const struct expr *x, uint32_t tested, bool is_conditional)
{
    for (int axis = 0; x && x->kind == EXPR_SUBSCRIPT && axis < x->operands[0]->type->rank;
         axis++) {
        const struct subscript *subscript = &x->subscripts[axis];
        const struct expr *extent = extent_of(f->n, x->operands[0], axis);
        const struct expr *ends[] = {subscript->start,
                                     subscript->stop ? plus(f->n, subscript->stop, -1) : NULL};
        for (int i = 0; i < COUNT_OF(ends); i++)
            if (ends[i] && extent && !subscript->is_padded)
                VEC_PUSH(f->n->arena, &f->uses,
                         (struct use){x->operands[0], ends[i], extent, axis,
                                      indexes_in(f->e, ends[i], true) & tested, is_conditional});
    }
    for (int i = 0; x && i < part_count(x); i++) {
        collect(f, part_at(x, i), tested, is_conditional || (x->kind == EXPR_CONDITIONAL && i));
        if (x->kind == EXPR_CONDITIONAL && !i)
            tested |= indexes_in(f->e, x->operands[0], false);
    }
}

static struct inference start(struct notation *n, const struct equation *e)
{
    struct inference f = {n, e};
    collect(&f, e->target, 0, false);
    collect(&f, e->term, 0, false);
    collect(&f, e->finish, 0, false);
    VEC_EACH (index, &e->indexes) {
        collect(&f, index->lo, 0, false);
        collect(&f, index->hi, 0, false);
        f.is_given[index - e->indexes.items] = index->hi;
    }
    return f;
}

static bool is_plain(const struct use *use, const struct index *index)
{
    return use->subscript->variable == index->variable;
}

static bool is_shifted(struct inference *f, const struct use *use, const struct index *index)
{
    struct slope slope;
    return !use->is_guarded && !is_plain(use, index) &&
           find_slope(f->n, use->subscript, index->variable, &slope);
}

/* In `x[i + 1] - x[i]`, the second is as much a shift as the first. */
static bool has_shifted_twin(struct inference *f, const struct use *use, const struct index *index)
{
    VEC_EACH (other, &f->uses)
        if (other->axis == use->axis && same_expr(other->array, use->array) &&
            is_shifted(f, other, index))
            return true;
    return false;
}

static const char *describe(struct inference *f, const struct use *use)
{
    const char *name = use->array->variable ? use->array->variable->name : "an array";
    return use->array->type->rank > 1 ? arena_format(f->n->arena, "axis %d of %s", use->axis, name)
                                      : name;
}

static void require_agreement(struct inference *f, const struct index *index,
                              const struct use *first, const struct use *other)
{
    struct notation *n = f->n;
    if (same_size(n, first->extent, other->extent))
        return;
    const char *name = index->variable->name;
    const struct expr *excess = make_binary(n, OP_SUB, other->extent, first->extent);
    if (excess->kind == EXPR_CONSTANT && !is_number(excess, 0))
        fail_at(n->arena, other->subscript->at,
                "the index '%s' runs over %s and over %s, whose extents differ; give its range, as "
                "in '@over(%s = 0:n)'",
                name, describe(f, first), describe(f, other), name);
    struct requirement agreement = {first->extent, other->extent};
    agreement.pieces[0] = arena_format(n->arena, "the index %s runs over %s, whose extent is ",
                                       name, describe(f, first));
    agreement.pieces[1] =
        arena_format(n->arena, ", and over %s, whose extent is ", describe(f, other));
    VEC_PUSH(n->arena, &n->requirements, agreement);
}

static void take_plain_uses(struct inference *f, struct index *index, bool are_guarded)
{
    const struct use *first = NULL;
    VEC_EACH (use, &f->uses) {
        if (!is_plain(use, index) || use->is_guarded != are_guarded ||
            has_shifted_twin(f, use, index))
            continue;
        first = first ? first : use;
        require_agreement(f, index, first, use);
        use->is_spent = true;
        index->lo = make_long(f->n, 0);
        index->hi = first->extent;
    }
}

static const struct expr *ceiling_divide(struct notation *n, const struct expr *x,
                                         const struct expr *by)
{
    return make_negation(n, floor_divide(n, make_negation(n, x), by));
}

/* Keeps the subscript in bounds for all values of its other indexes, if their ranges are known. */
static bool narrow(struct inference *f, struct index *index, struct use *use)
{
    struct notation *n = f->n;
    struct slope slope;
    const struct expr *least, *greatest;
    if (use->is_spent || use->is_guarded ||
        !find_slope(n, use->subscript, index->variable, &slope) ||
        !find_span(n, f->e, slope.rest, &least, &greatest))
        return false;
    rely_on_slope(n, index->variable, slope);
    const struct expr *above = make_binary(n, OP_SUB, plus(n, use->extent, -1), greatest);
    const struct expr *lo =
        ceiling_divide(n, make_negation(n, slope.is_falling ? above : least), slope.step);
    const struct expr *reach = make_binary(n, OP_ADD, slope.is_falling ? least : above, slope.step);
    /* An end that is rounded up to 0 leaves the range just as empty. */
    const struct expr *hi = is_at_least(n, lo, make_long(n, 0))
                                ? make_binary(n, OP_DIV, reach, slope.step)
                                : floor_divide(n, reach, slope.step);
    index->lo = index->hi ? make_binary(n, OP_MAX, lo, index->lo) : lo;
    index->hi = index->hi ? make_binary(n, OP_MIN, index->hi, hi) : hi;
    return use->is_spent = true;
}

static bool take_shifted_uses(struct inference *f, struct index *index, bool only_lone)
{
    bool took = false;
    VEC_EACH (use, &f->uses)
        if (!only_lone || __builtin_popcount(indexes_in(f->e, use->subscript, true)) == 1)
            took |= narrow(f, index, use);
    return took;
}

/* Of several indexes that have ranges, the one that gives way is the only one that can, or else
 * the only such on the left. */
static void narrow_one_of(struct inference *f, struct use *use)
{
    struct index *choices[2] = {0};
    int counts[2] = {0};
    for (int i = 0; i < f->e->indexes.count; i++) {
        struct index *index = &f->e->indexes.items[i];
        if (f->is_given[i] || !uses(use->subscript, index->variable))
            continue;
        choices[is_left(f->e, index)] = index;
        counts[is_left(f->e, index)]++;
    }
    if (counts[true] == 1 || (!counts[true] && counts[false] == 1))
        narrow(f, choices[counts[true]], use);
}

void infer_ranges(struct notation *n, struct equation *e)
{
    struct inference f = start(n, e);
    VEC_EACH (index, &e->indexes) {
        if (index->hi)
            continue;
        take_plain_uses(&f, index, false);
        take_shifted_uses(&f, index, true);
        if (!index->hi)
            take_plain_uses(&f, index, true);
    }
    for (bool found = true; found;) {
        found = false;
        VEC_EACH (index, &e->indexes)
            found |= !index->hi && take_shifted_uses(&f, index, false);
    }
    VEC_EACH (index, &e->indexes)
        if (!index->hi)
            fail_at(n->arena, index->variable->at,
                    "cannot infer the range of the index '%s'; give it, as in '@over(%s = 0:n)'",
                    index->variable->name, index->variable->name);
    VEC_EACH (use, &f.uses)
        narrow_one_of(&f, use);
}

bool range_is_implied(struct notation *n, const struct equation *e, const struct index *index)
{
    struct inference f = start(n, e);
    bool has_plain_use = false;
    VEC_EACH (use, &f.uses) {
        bool counts = is_plain(use, index) && !use->is_guarded;
        if (is_shifted(&f, use, index) || (counts && !same_size(n, use->extent, index->hi)))
            return false;
        has_plain_use |= counts;
    }
    return has_plain_use && is_number(index->lo, 0);
}

const struct expr *plain_extent(struct notation *n, const struct equation *e,
                                const struct index *index)
{
    struct inference f = start(n, e);
    VEC_EACH (use, &f.uses)
        if (is_plain(use, index) && !use->is_conditional)
            return use->extent;
    return NULL;
}
