#include "passes/tile.h"

enum {
    LIBRARY_SIZE = 20 /* of a function that a downstream compiler will expand */
};

static bool is_steered_by(const unsigned *on, const struct ir_node *node, unsigned sources)
{
    for (const struct ir_block *block = node->block; block->owner; block = block->parent)
        if (on[block->owner->id] & sources)
            return true;
    return false;
}

/* A repeated item may load what its first run has already written. That must not lead it astray. */
static bool minds_written_values(const unsigned *on, const struct ir_node *node)
{
    bool loads = node->kind == IR_LOAD;
    if (!loads && node->kind != IR_LOOP && node->kind != IR_CHECK)
        return false;
    unsigned sources = loads ? address_dependence(on, node) : on[node->id];
    return (sources & ON_MUTABLE) || is_steered_by(on, node, ON_MUTABLE);
}

int node_size(const struct ir_node *node)
{
    bool is_long = node->kind == IR_OP &&
                   (node->op == OP_DIV || (node->op >= OP_SQRT && node->op <= OP_LGAMMA));
    return node->is_uniform ? 0 : is_long ? LIBRARY_SIZE : 1;
}

static void survey_node(struct survey *s, const struct ir_node *node)
{
    unsigned sides = on_side(s->kernel, ROWS) | on_side(s->kernel, COLUMNS);
    s->size += node_size(node);
    if (node->kind == IR_LOOP && ((s->on[node->id] & sides) || is_steered_by(s->on, node, sides)))
        s->own_loop = node;
    if (node->kind == IR_ATOMIC || node->kind == IR_PRINT ||
        (ir_is_access(node) && node->array->space == SPACE_PRIVATE))
        s->obstacle = s->obstacle ? s->obstacle : node;
    if (node->kind == IR_COORDINATE && node->index >= ir_axis_of(s->kernel, ROWS))
        s->coordinates[node->index - ir_axis_of(s->kernel, ROWS)] = node;
    if (!s->unrepeatable && minds_written_values(s->on, node))
        s->unrepeatable = node;
    if (s->obstacle || s->unrepeatable)
        s->repetition = REPEATS_NEVER;
    else if (node->kind == IR_LOAD && !node->array->is_immutable && s->repetition == REPEATS_FREELY)
        s->repetition = REPEATS_MASKED;
}

struct survey survey_kernel(struct ir_kernel *kernel)
{
    struct survey s = {kernel, analyse(kernel), find_dependences(kernel, NULL),
                       ir_find_live(kernel)};
    IR_WALK (node, &kernel->body->root)
        if (s.is_live[node->id])
            survey_node(&s, node);
    return s;
}

/* The subscript that follows the rows; NULL if none does. */
static const struct ir_node *row_subscript(const struct survey *s, const struct ir_node *load)
{
    for (int i = ir_first_subscript(load); i < load->operand_count; i++)
        if (s->on[load->operands[i]->id] & on_side(s->kernel, ROWS))
            return load->operands[i];
    return NULL;
}

bool rows_share_loads(const struct survey *s)
{
    struct ir_kernel *kernel = s->kernel;
    const struct ir_node **seen =
        NEW_ARRAY(kernel->scratch, const struct ir_node *, (size_t)kernel->arrays.count);
    IR_WALK (node, &kernel->body->root) {
        if (node->kind != IR_LOAD || !is_buffer_access(node) || !s->is_live[node->id] ||
            kernel->range_rank < 2 || !(address_dependence(s->on, node) & on_side(kernel, COLUMNS)))
            continue;
        const struct ir_node *row = row_subscript(s, node), **other = &seen[node->array->id];
        if (!row || (*other && *other != row && !(s->on[row->id] & ON_BUFFER)))
            return true;
        *other = row;
    }
    return false;
}

bool side_has_at_least(struct ir_kernel *kernel, enum side side, int64_t items)
{
    int axis = ir_axis_of(kernel, side);
    return items <= 1 ||
           (axis >= 0 && step_is_at_least(kernel, kernel->length_steps[axis], items, false));
}

bool range_has_at_least(struct ir_kernel *kernel, int64_t items)
{
    int size = kernel->length_steps[0];
    for (int axis = 1; axis < kernel->range_rank; axis++)
        size = step_with(kernel, OP_MUL, size, kernel->length_steps[axis]);
    return items <= 1 || step_is_at_least(kernel, size, items, false);
}

struct span count_tiles(struct ir_builder *b, enum side side, struct ir_node *extent)
{
    struct ir_kernel *kernel = b->kernel;
    int axis = ir_axis_of(kernel, side);
    struct span span = {ir_spell_out(b, kernel->lo_steps[axis]),
                        ir_spell_out(b, kernel->length_steps[axis])};
    kernel->lo_steps[axis] = long_step(kernel, 0);
    kernel->length_steps[axis] = ir_step_of(kernel, ir_divide_up(b, span.length, extent));
    return span;
}

struct ir_node *moved_back(struct ir_builder *b, struct span span, struct ir_node *start,
                           int extent)
{
    return ir_binary(b, OP_MIN, start, ir_binary_with(b, OP_SUB, span.length, extent));
}

struct ir_node *copy_number(struct ir_builder *b, enum side side)
{
    if (b->kernel->tiling.copies[side] == 1)
        return ir_long(b, 0);
    return ir_add(b, &(struct ir_node){IR_COPY, SCALAR_I64, .index = (int)side}, NULL, 0);
}

struct ir_node *lane_number(struct ir_builder *b)
{
    if (b->kernel->lanes == 1)
        return ir_long(b, 0);
    return ir_add(b, &(struct ir_node){IR_LANE, SCALAR_I64, .index = b->kernel->lanes}, NULL, 0);
}

struct ir_node *access_own(struct ir_builder *b, const struct ir_array *array,
                           struct ir_node *value, struct ir_node *const *at)
{
    struct ir_node *operands[2 + MAX_RANK] = {ir_bool(b, true), value};
    int count = value ? 2 : 1;
    for (int axis = 0; axis < array->rank; axis++)
        operands[count++] = at[axis];
    return ir_add(b, &(struct ir_node){value ? IR_STORE : IR_LOAD, array->type, .array = array},
                  operands, count);
}

void make_groups(struct ir_kernel *kernel, int threads)
{
    struct function *grouped = arena_copy(kernel->arena, kernel->function, sizeof *grouped);
    int last = kernel->range_rank - 1;
    grouped->group_rank = kernel->range_rank;
    for (int axis = 0; axis <= last; axis++)
        grouped->group_size[axis] = axis == last ? threads : 1;
    kernel->function = grouped;
    kernel->length_steps[last] =
        step_with(kernel, OP_MUL, kernel->length_steps[last], long_step(kernel, threads));
}

void require_own(struct ir_builder *b, struct placement *placement, struct ir_node *offset,
                 struct ir_node *start)
{
    struct ir_node *is_own = ir_binary(b, OP_LE, start, offset);
    placement->is_own =
        placement->is_own ? ir_binary(b, OP_AND, placement->is_own, is_own) : is_own;
}

bool place_item(struct rewriter *rw, const struct placement *placement, const struct ir_node *node)
{
    if (node->kind == IR_COORDINATE) {
        int side = node->index - ir_axis_of(rw->b->kernel, ROWS);
        return side >= 0 && placement->coordinates[side] &&
               rewrite_as(rw, node, placement->coordinates[side]);
    }
    if (!placement->is_own || node->kind != IR_STORE || !is_buffer_access(node))
        return false;
    struct ir_node **operands = rewritten_operands(rw, node);
    operands[0] = ir_binary(rw->b, OP_AND, operands[0], placement->is_own);
    return rewrite_as(rw, node, ir_add(rw->b, node, operands, node->operand_count));
}
