/* Writes an equation as a kernel: a work-item or a group for each value of the left side's indexes,
 * and loops over the others. */
#include "notation/notation.h"

struct staging {
    struct notation *n;
    struct program *program;
    struct equation e;
    struct function *kernel;
    int team_size;
    VEC(const struct variable *) params;
    VEC(struct supply) supplies;
    VEC(struct extent_name) extent_names;
    VEC(struct index) outputs, reduced;
    const struct variable *partials, *parts; /* the second is an extent of the first */
    stmt_list body;
};

static struct stmt *new_stmt(struct staging *s, enum stmt_kind kind, const struct expr *value)
{
    return arena_copy(s->n->arena, &(struct stmt){kind, s->e.at, value}, sizeof(struct stmt));
}

static const struct stmt *block_of(struct staging *s, const struct stmt *const *children, int count)
{
    struct stmt *block = new_stmt(s, STMT_BLOCK, NULL);
    block->children = arena_copy(s->n->arena, children, (size_t)count * sizeof *children);
    block->child_count = count;
    return block;
}

static const struct stmt *declaration(struct staging *s, const struct variable *variable,
                                      const struct expr *value)
{
    struct stmt *stmt = new_stmt(s, STMT_DECLARE, value);
    stmt->variable = variable;
    return stmt;
}

static const struct expr *declare(struct staging *s, const struct variable *variable,
                                  const struct expr *value)
{
    const struct stmt *stmt = declaration(s, variable, value);
    VEC_PUSH(s->n->arena, &s->body, stmt);
    return make_read(s->n, variable);
}

static const struct stmt *update(struct staging *s, const struct expr *place, enum op op,
                                 const struct expr *value)
{
    struct notation *n = s->n;
    const struct expr *old = make_expr(n, EXPR_OLD_VALUE, place->type, NULL, 0);
    struct expr *sum = make_expr(n, EXPR_OP, place->type, (const struct expr *[]){old, value}, 2);
    sum->op = op;
    return new_stmt(s, STMT_EXPR, make_assignment(n, place, sum));
}

static const struct expr *coordinate(struct staging *s, enum index_scope scope, int axis)
{
    struct expr *x = make_expr(s->n, EXPR_COORDINATE, type_scalar(SCALAR_I64), NULL, 0);
    x->scope = scope;
    x->index = axis;
    return x;
}

static void add_param(struct staging *s, const struct variable *param, struct supply supply)
{
    if (s->params.count == MAX_KERNEL_PARAMS)
        fail_at(s->n->arena, s->e.at,
                "this statement uses more than %d arrays and sizes; split it in two",
                MAX_KERNEL_PARAMS);
    VEC_PUSH(s->n->arena, &s->params, param);
    VEC_PUSH(s->n->arena, &s->supplies, supply);
}

static bool extents_use(const struct staging *s, const struct variable *variable)
{
    VEC_EACH (param, &s->params)
        for (int axis = 0; (*param)->type->kind == TYPE_VIEW && axis < (*param)->type->rank; axis++)
            if (uses((*param)->extents[axis], variable))
                return true;
    return false;
}

/* What this kernel only reads is const in it. */
static void take_view(struct staging *s, const struct variable *view, struct supply supply)
{
    if (view->type->kind != TYPE_VIEW || (view != target_of(&s->e) && !equation_reads(&s->e, view)))
        return;
    struct variable *own = arena_copy(s->n->arena, view, sizeof *view);
    const struct type *type = view->type;
    own->type =
        type_view(s->n->arena, type->element, type->rank, type->shape, view != target_of(&s->e));
    rename_array(s->n, &s->e, view, own);
    add_param(s, own, supply);
}

/* A name that an array gives stays an extent, of which the passes know more than of a number. */
static void take_extent_name(struct staging *s, const struct variable *name)
{
    for (int i = 0; i < s->params.count; i++) {
        const struct variable *param = s->params.items[i];
        for (int axis = 0; param->type->kind == TYPE_VIEW && axis < param->type->rank; axis++)
            if (param->extents[axis]->variable == name) {
                VEC_PUSH(s->n->arena, &s->extent_names, (struct extent_name){name, i, axis});
                return;
            }
    }
    if (equation_reads(&s->e, name) || extents_use(s, name))
        add_param(
            s, name,
            (struct supply){SUPPLY_SIZE, program_size(s->n, s->program, make_read(s->n, name))});
}

static void take_params(struct staging *s)
{
    const struct function *function = s->n->function;
    for (int i = 0; i < function->param_count; i++)
        take_view(s, function->params[i], (struct supply){SUPPLY_PARAM, i});
    for (int i = 0; i < s->program->arrays.count; i++)
        take_view(s, s->program->arrays.items[i].variable, (struct supply){SUPPLY_ARRAY, i});
    if (s->partials) {
        take_view(s, s->partials, (struct supply){SUPPLY_PARTIALS});
        take_extent_name(s, s->parts);
    }
    for (int i = 0; i < function->extent_name_count; i++)
        take_extent_name(s, function->extent_names[i].variable);
    for (int i = 0; i < function->param_count; i++) {
        const struct variable *param = function->params[i];
        if (param->type->kind != TYPE_VIEW &&
            (equation_reads(&s->e, param) || extents_use(s, param)))
            add_param(s, param, (struct supply){SUPPLY_PARAM, i});
    }
}

/* Turns the equation into the one that makes the parts' totals, or the one that combines them. The
 * part is an index in both. */
static const struct variable *use_partials(struct staging *s, enum stage_role role)
{
    struct notation *n = s->n;
    struct equation whole = s->e, left = over_left(n, &whole, whole.target, NULL);
    s->parts = make_variable(n, "parts", type_scalar(SCALAR_I64));
    struct index part = {make_variable(n, "part", type_scalar(SCALAR_I64)), make_long(n, 0),
                         make_read(n, s->parts)};
    const struct expr *extents[MAX_RANK] = {part.hi};
    const struct expr *subscripts[MAX_RANK] = {make_read(n, part.variable)};
    int rank = 1;
    VEC_EACH (index, &left.indexes) {
        extents[rank] = length_of(n, index);
        subscripts[rank++] = make_binary(n, OP_SUB, make_read(n, index->variable), index->lo);
    }
    s->partials = add_array(n, "partials", whole.term->type, rank, extents);
    n->arrays.count--; /* each launch makes its own */
    s->e.indexes = (__typeof__(s->e.indexes)){0};
    VEC_PUSH(n->arena, &s->e.indexes, part);
    VEC_EACH (index, role == STAGE_PARTS ? &whole.indexes : &left.indexes)
        VEC_PUSH(n->arena, &s->e.indexes, *index);
    *(role == STAGE_PARTS ? &s->e.target : &s->e.term) = make_element(n, s->partials, subscripts);
    if (role == STAGE_PARTS) {
        s->e.adds = false;
        s->e.finish = NULL;
    }
    return part.variable;
}

static const struct expr *long_param(struct staging *s, const char *name, struct supply supply)
{
    const struct variable *param = make_variable(s->n, name, type_scalar(SCALAR_I64));
    add_param(s, param, supply);
    return make_read(s->n, param);
}

/* A part's number has a digit for each reduced index, which picks a span of it. */
static void narrow_to_part(struct staging *s, const struct expr *part)
{
    struct notation *n = s->n;
    for (int i = s->reduced.count; i-- > 0;) {
        struct index *index = &s->reduced.items[i];
        const struct expr *span = long_param(s, "span", (struct supply){SUPPLY_SPAN, i});
        const struct expr *digit = part;
        if (i) {
            const struct expr *count = long_param(s, "spans", (struct supply){SUPPLY_COUNT, i});
            digit = make_binary(n, OP_REM, part, count);
            part = make_binary(n, OP_DIV, part, count);
        }
        const struct expr *lo =
            make_binary(n, OP_ADD, index->lo, make_binary(n, OP_MUL, digit, span));
        index->lo = declare(s, make_variable(n, "first", lo->type), lo);
        index->hi = make_binary(n, OP_MIN, make_binary(n, OP_ADD, index->lo, span), index->hi);
    }
}

static void add_axis(struct staging *s, const struct expr *lo, const struct expr *hi,
                     int group_size)
{
    struct function *kernel = s->kernel;
    if (kernel->range_rank == MAX_RANK)
        fail_at(s->n->arena, s->e.at, "the left side has more than %d indexes", MAX_RANK);
    kernel->group_size[kernel->range_rank] = group_size;
    kernel->range[kernel->range_rank++] = (struct range_axis){is_number(lo, 0) ? NULL : lo, hi};
}

static void lay_out_range(struct staging *s)
{
    struct notation *n = s->n;
    VEC_EACH (index, &s->outputs) {
        declare(s, index->variable, coordinate(s, INDEX_GLOBAL, s->kernel->range_rank));
        add_axis(s, index->lo, index->hi, 1);
    }
    if (s->team_size > 1 || !s->outputs.count)
        add_axis(s, make_long(n, 0), make_long(n, s->team_size), s->team_size);
    s->kernel->least_rank = s->kernel->greatest_rank = s->kernel->range_rank;
    s->kernel->group_rank = s->team_size > 1 ? s->kernel->range_rank : 0;
}

static const struct expr *identity(struct notation *n, enum op op, enum scalar type)
{
    if (op == OP_ADD || op == OP_MUL)
        return make_number(n, type, op == OP_MUL);
    return make_number(n, type, op == OP_MIN ? __builtin_inf() : -__builtin_inf());
}

/* Runs `body` with the index at `offset` more than each `step`-th of its values below `hi`. */
static const struct stmt *loop_over(struct staging *s, struct index index, int step,
                                    const struct expr *offset, const struct stmt *body)
{
    struct notation *n = s->n;
    struct variable *counter = make_variable(n, index.variable->name, index.variable->type);
    counter->is_written = true;
    const struct expr *at = make_read(n, counter);
    const struct stmt *named = declaration(s, index.variable, make_binary(n, OP_ADD, at, offset));
    struct stmt *loop = new_stmt(s, STMT_LOOP, make_binary(n, OP_LT, at, index.hi));
    loop->body = block_of(s, (const struct stmt *[]){named, body}, 2);
    loop->step = update(s, at, OP_ADD, make_long(n, step));
    return block_of(s, (const struct stmt *[]){declaration(s, counter, index.lo), loop}, 2);
}

static const struct stmt *only_if(struct staging *s, const struct expr *condition,
                                  const struct stmt *body)
{
    struct stmt *test = new_stmt(s, STMT_IF, condition);
    test->body = body;
    return condition ? test : body;
}

/* A team takes whole rows of values, with no test for each item, and then what is left. */
static const struct stmt *share_out(struct staging *s, struct index index, const struct expr *item,
                                    const struct stmt *body)
{
    struct notation *n = s->n;
    const struct expr *left_over = make_binary(
        n, OP_AND, make_binary(n, OP_SUB, index.hi, index.lo), make_long(n, s->team_size - 1));
    const struct expr *rest =
        make_binary(n, OP_MAX, make_binary(n, OP_SUB, index.hi, left_over), index.lo);
    struct index rows = {index.variable, index.lo, plus(n, index.hi, 1 - s->team_size)};
    const struct stmt *all[] = {
        loop_over(s, rows, s->team_size, item, body),
        declaration(s, index.variable, make_binary(n, OP_ADD, rest, item)),
        only_if(s, make_binary(n, OP_LT, make_read(n, index.variable), index.hi), body),
    };
    return block_of(s, all, COUNT_OF(all));
}

static const struct stmt *loops_from(struct staging *s, int depth, const struct expr *total,
                                     const struct expr *item)
{
    if (depth == s->reduced.count)
        return update(s, total, s->e.reduction, s->e.term);
    const struct stmt *body = loops_from(s, depth + 1, total, item);
    return item && depth == s->reduced.count - 1
               ? share_out(s, s->reduced.items[depth], item, body)
               : loop_over(s, s->reduced.items[depth], 1, make_long(s->n, 0), body);
}

static const struct expr *reduce(struct staging *s, const struct expr *item)
{
    struct notation *n = s->n;
    const struct equation *e = &s->e;
    if (!s->reduced.count)
        return e->term;
    struct variable *running = make_variable(n, "total", e->term->type);
    running->is_written = true;
    const struct expr *total =
        declare(s, running, identity(n, e->reduction, e->term->type->scalar));
    const struct stmt *loops = loops_from(s, 0, total, item);
    VEC_PUSH(n->arena, &s->body, loops);
    if (!item)
        return total;
    struct expr *shared = make_expr(n, EXPR_COLLECTIVE, total->type, &total, 1);
    shared->collective = e->reduction == OP_ADD   ? GROUP_SUM
                         : e->reduction == OP_MIN ? GROUP_MIN
                                                  : GROUP_MAX;
    return shared;
}

static const struct expr *storing(struct staging *s, const struct expr *value)
{
    struct notation *n = s->n;
    const struct expr *target = s->e.target;
    if (is_scatter(n, &s->e)) {
        const struct expr *operands[] = {target, make_conversion(n, value, target->type->scalar)};
        struct expr *add = make_expr(n, EXPR_ATOMIC, target->type, operands, 2);
        add->atomic = ATOMIC_ADD;
        return add;
    }
    if (s->e.adds) {
        enum scalar wider = scalar_common(target->type->scalar, value->type->scalar);
        value = make_binary(n, OP_ADD, make_conversion(n, target, wider),
                            make_conversion(n, value, wider));
    }
    return make_assignment(n, target, make_conversion(n, value, target->type->scalar));
}

static void write_body(struct staging *s, const struct expr *item)
{
    struct notation *n = s->n;
    const struct expr *value = reduce(s, item);
    value = declare(s, s->e.finish ? s->e.total : make_variable(n, "value", value->type), value);
    const struct stmt *store =
        new_stmt(s, STMT_EXPR, storing(s, s->e.finish ? s->e.finish : value));
    const struct expr *guard =
        make_and(n, item ? make_binary(n, OP_EQ, item, make_long(n, 0)) : NULL,
                 padding_test(n, s->e.target));
    store = only_if(s, guard, store);
    VEC_PUSH(n->arena, &s->body, store);
}

int add_stage(struct notation *n, struct program *program, const struct equation *e,
              enum stage_role role, enum team team)
{
    struct function *kernel = NEW(n->arena, struct function);
    const struct function *function = n->function;
    *kernel = (struct function){function->name,
                                e->at,
                                type_void(),
                                .inbounds = function->inbounds,
                                .nofuse = function->nofuse || e->must_repeat,
                                .fastmath = function->fastmath && !e->must_repeat};
    struct staging s = {n, program, *e, kernel, team_size(team)};
    n->at = e->at;
    const struct variable *part = role == STAGE_WHOLE ? NULL : use_partials(&s, role);
    take_params(&s);
    VEC_EACH (index, &s.e.indexes)
        VEC_PUSH(n->arena, is_left(&s.e, index) ? &s.outputs : &s.reduced, *index);
    lay_out_range(&s);
    if (role == STAGE_PARTS)
        narrow_to_part(&s, make_read(n, part));
    write_body(&s, team ? coordinate(&s, INDEX_LOCAL, kernel->range_rank - 1) : NULL);
    kernel->params = s.params.items;
    kernel->param_count = s.params.count;
    kernel->extent_names = s.extent_names.items;
    kernel->extent_name_count = s.extent_names.count;
    kernel->body = block_of(&s, s.body.items, s.body.count);
    VEC_PUSH(n->arena, &program->stages, (struct stage){kernel, s.supplies.items});
    return program->stages.count - 1;
}
