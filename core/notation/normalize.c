/* From the statements as they were written to finished equations, in which every index has a range,
 * every array starts at 0, no item reads what another writes, and a scatter only adds. */
#include "notation/notation.h"

/* Where the axes of an array that a statement has defined start. */
struct origin {
    const struct expr *starts[MAX_RANK];
};

/* A subscript that was shifted stays so, if only by 0, since that decides how it gives a range. */
static const struct expr *shifted_by(struct notation *n, const struct expr *x,
                                     const struct expr *origin)
{
    const struct expr *made = make_binary(n, OP_SUB, x, origin);
    if (made->kind != EXPR_VARIABLE)
        return made;
    struct expr *sum =
        make_expr(n, EXPR_OP, made->type, (const struct expr *[]){made, make_long(n, 0)}, 2);
    sum->op = OP_ADD;
    return sum;
}

static const struct expr *shift_to_origin(struct notation *n, const struct expr *x, void *origins)
{
    if (x->kind == EXPR_SHAPE)
        return extent_of(n, x->operands[0], x->index);
    const struct variable *array = x->kind == EXPR_SUBSCRIPT ? x->operands[0]->variable : NULL;
    const struct origin *origin = map_get(origins, &array, sizeof array);
    if (!array || !origin || !array->type->rank)
        return NULL;
    struct expr *shifted =
        arena_copy(n->arena, rewrite_parts(n, x, shift_to_origin, origins), sizeof *x);
    struct subscript *each =
        arena_copy(n->arena, shifted->subscripts, (size_t)array->type->rank * sizeof *each);
    for (int axis = 0; axis < array->type->rank; axis++) {
        const struct expr **ends[] = {&each[axis].start, &each[axis].stop};
        for (int i = 0; i < COUNT_OF(ends); i++)
            if (*ends[i] && !is_number(origin->starts[axis], 0))
                *ends[i] = shifted_by(n, *ends[i], origin->starts[axis]);
    }
    shifted->subscripts = each;
    return shifted;
}

/* A size_t makes `i - s` unsigned, but in 64 bits that is the same sum. */
static const struct expr *make_signed(struct notation *n, const struct expr *x, void *context)
{
    bool is_to_long =
        x->kind == EXPR_OP && x->op == OP_CONVERT && x->type == type_scalar(SCALAR_I64);
    const struct expr *inner = is_to_long ? x->operands[0] : NULL;
    if (!inner || inner->kind != EXPR_OP || inner->type != type_scalar(SCALAR_U64))
        return NULL;
    const struct expr *const *parts = inner->operands;
    if (inner->op == OP_CONVERT && parts[0]->type == x->type)
        return rewrite(n, parts[0], make_signed, context);
    if (inner->op != OP_ADD && inner->op != OP_SUB && inner->op != OP_MUL)
        return NULL;
    return make_binary(n, inner->op,
                       rewrite(n, make_conversion(n, parts[0], SCALAR_I64), make_signed, context),
                       rewrite(n, make_conversion(n, parts[1], SCALAR_I64), make_signed, context));
}

static const struct index *defining_index(struct notation *n, const struct equation *e, int axis)
{
    const struct subscript *subscripts = e->target->subscripts;
    bool is_repeated = false;
    for (int earlier = 0; earlier < axis; earlier++)
        is_repeated |= same_expr(subscripts[earlier].start, subscripts[axis].start);
    VEC_EACH (index, &e->indexes)
        if (subscripts[axis].start->variable == index->variable && !is_repeated)
            return index;
    fail_at(
        n->arena, subscripts[axis].at,
        "a new array takes an index of its own on each axis, whose name is not in use; otherwise "
        "declare it first, with its extents, as in 'float %s[n];'",
        e->defined->name);
}

static void define_array(struct notation *n, struct equation *e, struct map *origins)
{
    struct origin *origin = NEW(n->arena, struct origin);
    const struct expr *subscripts[MAX_RANK];
    for (int axis = 0; axis < e->defined->type->rank; axis++) {
        const struct index *index = defining_index(n, e, axis);
        origin->starts[axis] = index->lo;
        subscripts[axis] = make_binary(n, OP_SUB, make_read(n, index->variable), index->lo);
        e->defined->extents[axis] = length_of(n, index);
    }
    map_put(n->arena, origins, &e->defined, sizeof e->defined, origin);
    e->target = make_element(n, e->defined, subscripts);
}

static bool stmt_knows_item(const struct stmt *stmt, struct map *seen, struct arena *arena);

struct search {
    struct arena *arena;
    struct map *seen;
};

static bool knows_item(const struct expr *x, const void *context)
{
    const struct search *search = context;
    if (x->kind != EXPR_CALL)
        return x->kind == EXPR_POSITION || x->kind == EXPR_COORDINATE || x->kind == EXPR_RANGE;
    if (map_get(search->seen, &x->callee, sizeof x->callee))
        return false;
    map_put(search->arena, search->seen, &x->callee, sizeof x->callee, search->seen);
    return stmt_knows_item(x->callee->body, search->seen, search->arena);
}

static bool stmt_knows_item(const struct stmt *stmt, struct map *seen, struct arena *arena)
{
    if (!stmt)
        return false;
    for (int i = 0; i < stmt->child_count; i++)
        if (stmt_knows_item(stmt->children[i], seen, arena))
            return true;
    return find_part(stmt->value, knows_item, &(struct search){arena, seen}) ||
           stmt_knows_item(stmt->body, seen, arena) || stmt_knows_item(stmt->step, seen, arena) ||
           stmt_knows_item(stmt->otherwise, seen, arena);
}

static bool writes(const struct expr *x, const void *context)
{
    (void)context;
    for (int i = 0; x->kind == EXPR_CALL && i < x->operand_count; i++) {
        const struct type *type = x->callee->params[i]->type;
        if (type->kind == TYPE_VIEW && !type->read_only)
            return true;
    }
    return x->kind == EXPR_ASSIGN || x->kind == EXPR_ATOMIC;
}

static const struct expr *require_pure(struct notation *n, const struct expr *x, void *context)
{
    const struct expr *found = find_part(x, writes, NULL);
    if (found)
        fail_at(n->arena, found->at,
                "only a statement's left side is written: this may not assign, or pass a writable "
                "view");
    found = find_part(x, knows_item, &(struct search){n->arena, context});
    if (found)
        fail_at(
            n->arena, found->at,
            "an @einsum function has no work-items, and so no @index or @ndrange; use an index");
    return x;
}

static void check_index(struct notation *n, const struct equation *e, const struct index *index)
{
    const struct variable *variable = index->variable;
    if (!is_left(e, index) && uses(e->finish, variable))
        fail_at(n->arena, variable->at,
                "the index '%s' is not on the left, so it must stay inside the reduction",
                variable->name);
    if (is_left(e, index) && !has_fixed_range(n, index))
        fail_at(n->arena, variable->at,
                "the index '%s' is on the left, so its range may use only constants, extents and "
                "scalar parameters",
                variable->name);
    VEC_EACH (other, &e->indexes)
        if (!is_left(e, other) &&
            (uses(index->lo, other->variable) || uses(index->hi, other->variable)))
            fail_at(n->arena, variable->at,
                    "the range of the index '%s' uses '%s', which is not on the left",
                    variable->name, other->variable->name);
}

static void require_reduced_index(struct notation *n, const struct equation *e)
{
    bool is_needed = e->finish || e->reduction != OP_ADD;
    VEC_EACH (index, &e->indexes)
        is_needed &= is_left(e, index);
    if (is_needed)
        fail_at(
            n->arena, e->term->at,
            "there is nothing to reduce, since every index is on the left; use another one here");
}

static const struct expr *expand_padding(struct notation *n, const struct expr *x, void *context)
{
    if (x->kind != EXPR_SUBSCRIPT)
        return NULL;
    x = rewrite_parts(n, x, expand_padding, context);
    n->at = x->at;
    return read_padded(n, x);
}

/* The right side is read before any store. */
static void copy_if_reread(struct notation *n, struct equation *e, bool scatters)
{
    const struct variable *array = target_of(e);
    struct equation rest = *e;
    if (!scatters) {
        rest.term = replace(n, e->term, e->target, make_zero(n, e->target->type));
        rest.finish = replace(n, e->finish, e->target, make_zero(n, e->target->type));
    }
    if (!equation_reads(&rest, array))
        return;
    const struct variable *copy = add_array_like(n, array->name, array->type->element, array);
    struct equation first = copying(n, copy, array);
    VEC_PUSH(n->arena, &n->equations, first);
    rename_array(n, e, array, copy);
    e->target = make_like(n, e->target, make_read(n, array));
}

/* An axis that is fixed, or has an index alone, is cleared only where the scatter reaches. */
static void clear_for_scatter(struct notation *n, struct equation *e)
{
    struct equation clear = {e->at, .reduction = OP_ADD};
    const struct expr *subscripts[MAX_RANK];
    for (int axis = 0; axis < target_of(e)->type->rank; axis++) {
        const struct subscript *subscript = &e->target->subscripts[axis];
        struct index range = {NULL, make_long(n, 0), extent_of(n, e->target->operands[0], axis)};
        VEC_EACH (index, &e->indexes)
            if (subscript->start->variable == index->variable && !subscript->is_padded)
                range = *index;
        subscripts[axis] = is_size(n, subscript->start) && !subscript->is_padded
                               ? subscript->start
                               : add_index(n, &clear, "i", range.lo, range.hi);
    }
    clear.target = make_element(n, target_of(e), subscripts);
    clear.term = make_number(n, working_scalar(clear.target->type), 0);
    VEC_PUSH(n->arena, &n->equations, clear);
    e->adds = true;
}

static void add_normalized(struct notation *n, struct equation e, struct map *origins)
{
    n->at = e.at;
    rewrite_equation(n, &e, require_pure, &(struct map){0});
    rewrite_equation(n, &e, make_signed, NULL);
    require_reduced_index(n, &e);
    const struct expr *target = rewrite(n, e.target, shift_to_origin, origins);
    rewrite_equation(n, &e, shift_to_origin, origins);
    e.target = target;
    infer_ranges(n, &e);
    VEC_EACH (index, &e.indexes)
        check_index(n, &e, index);
    if (e.defined)
        define_array(n, &e, origins);
    rewrite_equation(n, &e, expand_padding, NULL);
    bool scatters = is_scatter(n, &e);
    if (scatters && e.reduction != OP_ADD)
        fail_at(n->arena, e.at,
                "several values of the left side's indexes may reach one element, and those can "
                "only be summed");
    copy_if_reread(n, &e, scatters);
    if (scatters && !e.adds)
        clear_for_scatter(n, &e);
    VEC_PUSH(n->arena, &n->equations, e);
}

void normalize(struct notation *n)
{
    struct map origins = {0};
    VEC_EACH (array, &n->function->einsum->arrays) {
        if ((*array)->type->element->kind != TYPE_SCALAR)
            fail_at(n->arena, (*array)->at, "an @einsum function's own arrays hold only numbers");
        VEC_PUSH(n->arena, &n->arrays, *array);
    }
    VEC_EACH (e, &n->function->einsum->equations)
        add_normalized(n, *e, &origins);
}
