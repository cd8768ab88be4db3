/* From a function's equations to its program. */
#include "notation/notation.h"

int program_size(struct notation *n, struct program *program, const struct expr *size)
{
    for (int i = 0; i < program->sizes.count; i++)
        if (same_expr(program->sizes.items[i], size))
            return i;
    VEC_PUSH(n->arena, &program->sizes, size);
    return program->sizes.count - 1;
}

/* Narrow types have no atomics, so a scatter to one goes through an array of a wider. */
static void widen_scatters(struct notation *n)
{
    equation_list all = n->equations;
    n->equations = (equation_list){0};
    VEC_EACH (e, &all) {
        const struct variable *array = target_of(e);
        const struct type *wide = type_scalar(working_scalar(array->type));
        n->at = e->at;
        if (wide->size == array->type->element->size || !is_scatter(n, e)) {
            VEC_PUSH(n->arena, &n->equations, *e);
            continue;
        }
        const struct variable *sums = add_array_like(n, array->name, wide, array);
        struct equation scatter = *e, back = copying(n, array, sums);
        scatter.target = make_like(n, e->target, make_read(n, sums));
        back.adds = true;
        VEC_PUSH(n->arena, &n->equations, scatter);
        VEC_PUSH(n->arena, &n->equations, back);
    }
}

static void add_if_used(struct notation *n, struct program *program, const struct variable *array)
{
    const struct equation *first = NULL;
    VEC_EACH (e, &n->equations)
        if (!first && (target_of(e) == array || equation_reads(e, array)))
            first = e;
    if (!first)
        return;
    struct program_array made = {array};
    made.needs_zeros = first->adds || equation_reads(first, array) || !covers_target(n, first);
    for (int axis = 0; axis < array->type->rank; axis++)
        made.extents[axis] = program_size(n, program, array->extents[axis]);
    if (array == target_of(&n->equations.items[n->equations.count - 1]))
        program->last_array = program->arrays.count;
    VEC_PUSH(n->arena, &program->arrays, made);
}

static bool is_array_element(const struct expr *x)
{
    return x->kind == EXPR_SUBSCRIPT && x->operands[0]->type->kind == TYPE_VIEW &&
           x->operands[0]->type->rank;
}

static bool ends_with(const struct expr *element, const struct variable *index)
{
    return uses(element->subscripts[element->operands[0]->type->rank - 1].start, index);
}

/* How many of the term's loads the index moves along memory. */
static int runs_of(const struct expr *x, const struct variable *index)
{
    int count = x && is_array_element(x) && ends_with(x, index);
    for (int i = 0; x && i < part_count(x); i++)
        count += runs_of(part_at(x, i), index);
    return count;
}

/* The left side's come first, in its order; and last, the one that best runs along memory. */
static void order_indexes(struct notation *n, struct equation *e)
{
    struct equation old = *e;
    const struct index *last = NULL;
    e->indexes = (__typeof__(e->indexes)){0};
    for (int axis = 0; axis < target_of(e)->type->rank; axis++)
        VEC_EACH (index, &old.indexes) {
            int first = 0;
            while (first <= axis && !uses(e->target->subscripts[first].start, index->variable))
                first++;
            if (first == axis)
                VEC_PUSH(n->arena, &e->indexes, *index);
        }
    VEC_EACH (index, &old.indexes)
        if (!is_left(e, index) &&
            (!last || runs_of(e->term, index->variable) >= runs_of(e->term, last->variable)))
            last = index;
    VEC_EACH (index, &old.indexes)
        if (!is_left(e, index) && index != last)
            VEC_PUSH(n->arena, &e->indexes, *index);
    if (last)
        VEC_PUSH(n->arena, &e->indexes, *last);
}

static bool is_row_of_each_output(const struct expr *x, const void *context)
{
    const struct equation *e = context;
    if (!is_array_element(x) || !ends_with(x, e->indexes.items[e->indexes.count - 1].variable))
        return false;
    VEC_EACH (index, &e->indexes)
        if (is_left(e, index) && !uses(x, index->variable))
            return false;
    return true;
}

static bool can_split(const struct notation *n, const struct equation *e, int output_count)
{
    VEC_EACH (index, &e->indexes)
        if (!has_fixed_range(n, index))
            return false;
    return output_count < e->indexes.count && output_count + 2 <= MAX_RANK;
}

/* The stages that split a reduction take a few parameters more than the whole one. */
static bool has_room_to_split(const struct program *program, const struct equation *e)
{
    const struct function *whole = program->stages.items[program->stages.count - 1].kernel;
    return whole->param_count + 3 * e->indexes.count + 1 <= MAX_KERNEL_PARAMS;
}

/* The target of an empty sum need not exist, as d_x[0] does not when x is empty. */
static int needed_size(struct notation *n, struct program *program, const struct equation *e)
{
    const struct expr *least = NULL;
    VEC_EACH (index, &e->indexes)
        if (!is_left(e, index) && has_fixed_range(n, index))
            least =
                least ? make_binary(n, OP_MIN, least, length_of(n, index)) : length_of(n, index);
    bool only_adds = e->adds && e->reduction == OP_ADD && !e->finish;
    return least && only_adds ? program_size(n, program, least) : -1;
}

static void add_step(struct notation *n, struct program *program, struct equation e)
{
    n->at = e.at;
    order_indexes(n, &e);
    struct program_step step = {.needed = needed_size(n, program, &e),
                                .total_type = e.term->type->scalar};
    for (int role = 0; role < STAGE_ROLE_COUNT; role++)
        for (int team = 0; team < TEAM_COUNT; team++)
            step.stages[role][team] = -1;
    step.stages[STAGE_WHOLE][TEAM_OF_ONE] = add_stage(n, program, &e, STAGE_WHOLE, TEAM_OF_ONE);
    VEC_EACH (index, &e.indexes)
        step.output_count += is_left(&e, index);
    if (can_split(n, &e, step.output_count) && has_room_to_split(program, &e)) {
        step.reduced_count = e.indexes.count - step.output_count;
        step.suits_groups = find_part(e.term, is_row_of_each_output, &e);
        /* No collective multiplies. */
        for (int team = 0; team < (e.reduction == OP_MUL ? 1 : TEAM_COUNT); team++)
            for (int role = team ? STAGE_WHOLE : STAGE_PARTS; role < STAGE_ROLE_COUNT; role++)
                step.stages[role][team] = add_stage(n, program, &e, role, team);
    }
    for (int i = 0; i < step.output_count + step.reduced_count; i++)
        step.lengths[i] = program_size(n, program, length_of(n, &e.indexes.items[i]));
    for (int i = 0; i < n->function->param_count; i++)
        program->writes[i] |= n->function->params[i] == target_of(&e);
    VEC_PUSH(n->arena, &program->steps, step);
}

const struct program *program_make(struct arena *arena, const struct function *function)
{
    struct notation *n = NEW(arena, struct notation);
    *n = (struct notation){arena, function, function->at};
    normalize(n);
    n->is_normalized = true;
    if (function->einsum->derivation)
        derive(n);
    widen_scatters(n);
    struct program *program = NEW(arena, struct program);
    *program = (struct program){.last_array = -1, .notation = n};
    VEC_EACH (array, &n->arrays)
        add_if_used(n, program, *array);
    VEC_EACH (e, &n->equations)
        add_step(n, program, *e);
    VEC_EACH (wanted, &n->requirements) {
        struct program_check check = {program_size(n, program, wanted->size),
                                      wanted->other ? program_size(n, program, wanted->other) : -1,
                                      {wanted->pieces[0], wanted->pieces[1]}};
        VEC_PUSH(arena, &program->checks, check);
    }
    return program;
}
