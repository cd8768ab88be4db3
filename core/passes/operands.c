#include "passes/operands.h"

enum {
    DEEPEST_OPERAND = 24
};

static int depth_of(const struct ir_node *node, int *fuel)
{
    int deepest = 0;
    for (int i = 0;
         i < node->operand_count && node->kind >= IR_OP && !node->is_uniform && --*fuel > 0; i++) {
        int depth = depth_of(node->operands[i], fuel);
        deepest = depth > deepest ? depth : deepest;
    }
    return deepest + 1;
}

bool can_evaluate(const unsigned *on, const struct ir_node *node)
{
    int fuel = 8 * DEEPEST_OPERAND;
    return (node->kind == IR_OP || node->kind == IR_LOAD) &&
           !(on[node->id] & (ON_SLOT | ON_MUTABLE)) && depth_of(node, &fuel) <= DEEPEST_OPERAND &&
           fuel > 0;
}

struct ir_node *evaluate_at(struct rewriter *rw, const struct ir_node *value,
                            const struct substitution *substitution)
{
    for (int i = 0; i < 2; i++)
        if (value == substitution->old[i])
            return substitution->new[i];
    if (value->kind < IR_OP || value->is_uniform)
        return rewritten(rw, value);
    struct ir_node **operands =
        NEW_ARRAY(rw->b->arena, struct ir_node *, (size_t)value->operand_count);
    for (int i = 0; i < value->operand_count; i++)
        operands[i] = evaluate_at(rw, value->operands[i], substitution);
    rw->b->at = value->at;
    return ir_add(rw->b, value, operands, value->operand_count);
}

struct finder {
    const struct survey *survey;
    struct strip_loop *out;
    unsigned sides;
    bool has_too_many;
};

static bool is_one_sided(const struct finder *f, const struct ir_node *node)
{
    unsigned on = f->out->on[node->id], sides = on & f->sides;
    return node->block == ir_loop_body(f->out->loop) && (on & ON_MARKED) && (on & ON_BUFFER) &&
           sides && !(sides & (sides - 1)) && node->type != SCALAR_BOOL &&
           can_evaluate(f->out->on, node);
}

static const struct ir_node *first_load(const struct finder *f, const struct ir_node *node)
{
    unsigned on = f->out->on[node->id];
    if (!(on & ON_BUFFER) || !(on & f->sides))
        return NULL;
    if (is_buffer_access(node))
        return node;
    const struct ir_node *load = NULL;
    for (int i = 0; i < node->operand_count && !load; i++)
        load = first_load(f, node->operands[i]);
    return load;
}

static void add_operand(struct finder *f, const struct ir_node *value)
{
    struct strip_loop *l = f->out;
    const struct ir_node *load = is_one_sided(f, value) ? first_load(f, value) : NULL;
    if (!load || operand_for(l, value))
        return;
    f->has_too_many |= l->count == MAX_OPERANDS;
    if (f->has_too_many)
        return;
    enum side side =
        l->on[value->id] & f->sides & on_side(f->survey->kernel, COLUMNS) ? COLUMNS : ROWS;
    unsigned grain = grain_of(f->survey->analysis, l->on, load).on;
    l->operands[l->count++] =
        (struct operand){value, load, side, (grain & ON_MARKED) && !(grain & f->sides)};
    l->bytes[side] += scalar_table[word_for(value->type)].size;
}

static void note_user(struct finder *f, const struct ir_node *node)
{
    struct strip_loop *l = f->out;
    if (is_one_sided(f, node) || node->kind == IR_CHECK)
        return;
    l->size += node_size(node);
    l->reads_per_item |=
        is_buffer_access(node) && (address_dependence(l->on, node) & f->sides) == f->sides;
    for (int i = 0; i < node->operand_count; i++)
        add_operand(f, node->operands[i]);
}

/* Barriers and local memory need every item of a group to come by, equally often. */
static bool is_run_alike(const struct ir_node *loop)
{
    for (; loop; loop = loop->block->owner) {
        if (loop->kind != IR_LOOP || !loop->control->counter || ir_loop_body(loop)->has_exit)
            return false;
        for (int i = 0; i < 3; i++)
            if (!ir_loop_range(loop)[i]->is_uniform)
                return false;
    }
    return true;
}

bool find_operands(const struct survey *s, const struct ir_node *loop, unsigned sides,
                   struct strip_loop *out)
{
    if (!is_run_alike(loop) || !ir_is_constant(ir_loop_range(loop)[2], 1))
        return false;
    *out = (struct strip_loop){loop, find_dependences(s->kernel, loop->control->counter)};
    struct finder f = {s, out, sides};
    IR_WALK (node, ir_loop_body(loop))
        if (s->is_live[node->id])
            note_user(&f, node);
    for (int slot = 0; slot < loop->control->slot_count; slot++) {
        const struct ir_node *param = loop->control->params[slot];
        int bytes = s->is_live[param->id] ? scalar_table[word_for(param->type)].size : 0;
        out->carried_bytes += bytes;
        out->widest_slot = bytes > out->widest_slot ? bytes : out->widest_slot;
    }
    return out->count > 0 && !f.has_too_many;
}

bool is_contraction(const struct strip_loop *l)
{
    return l->bytes[ROWS] && l->bytes[COLUMNS] && !l->reads_per_item;
}

bool loop_has_trips(struct ir_kernel *kernel, const struct ir_node *loop, int64_t trips)
{
    struct ir_node **range = ir_loop_range(loop);
    return launch_satisfies(
        kernel,
        poly_offset(poly_subtract(poly_atom(range[1]), poly_atom(range[0])), -(wide_int)trips));
}

static bool is_short(struct ir_kernel *kernel, const struct ir_node *loop, int64_t trips)
{
    if (!is_run_alike(loop))
        return false;
    int64_t known = ir_trip_count(ir_loop_range(loop));
    return known >= 0 ? known < trips : !loop->block->owner && !loop_has_trips(kernel, loop, trips);
}

bool is_tiny(struct ir_kernel *kernel, int64_t items, int64_t trips)
{
    if (kernel->ignores_cost || !kernel->frame || range_has_at_least(kernel, items))
        return false;
    IR_WALK (node, &kernel->body->root)
        if (node->kind == IR_LOOP && !is_short(kernel, node, trips))
            return false;
    remark(kernel, kernel->function->at, "the launch is too small for tiles or vectors to pay");
    return true;
}

const struct operand *operand_for(const struct strip_loop *l, const struct ir_node *node)
{
    for (int i = 0; i < l->count; i++)
        if (l->operands[i].value == node)
            return &l->operands[i];
    return NULL;
}

static enum scalar bits_of(enum scalar type)
{
    return scalar_integer(scalar_table[type].size, false);
}

enum scalar word_for(enum scalar type)
{
    return scalar_bits(type) == 64 ? SCALAR_U64 : SCALAR_U32;
}

struct ir_node *to_word(struct ir_builder *b, struct ir_node *value)
{
    enum scalar type = value->type;
    return ir_convert(b, type == SCALAR_BOOL ? value : ir_bitcast(b, value, bits_of(type)),
                      word_for(type));
}

struct ir_node *from_word(struct ir_builder *b, struct ir_node *word, enum scalar type)
{
    if (type == SCALAR_BOOL)
        return ir_convert(b, word, type);
    return ir_bitcast(b, ir_convert(b, word, bits_of(type)), type);
}

struct ir_node *begin_trips(struct rewriter *rw, const struct ir_node *loop,
                            struct ir_node *const *carried, struct ir_node *const *range)
{
    const struct ir_control *old = loop->control;
    rw->b->at = loop->at;
    const struct ir_control *copy = ir_begin_loop(rw->b, carried, old->slot_count, range);
    for (int slot = 0; slot < old->slot_count; slot++)
        rewrite_as(rw, old->params[slot], copy->params[slot]);
    return copy->counter;
}

void end_trips(struct rewriter *rw, const struct ir_node *loop, struct ir_node *counter,
               struct ir_node **carried)
{
    const struct ir_control *old = loop->control, *copy = rw->b->block->owner->control;
    rewrite_as(rw, old->counter, counter);
    rewrite_block(rw, ir_loop_body(loop));
    ir_end_loop(rw->b, rewritten_slots(rw, loop, ir_loop_body(loop)->yields, old->params));
    for (int slot = 0; slot < old->slot_count; slot++)
        carried[slot] = copy->results[slot];
}

bool is_crosswise(const struct survey *s, const struct ir_node *node)
{
    if (node->kind != IR_LOAD || !is_buffer_access(node) || !s->is_live[node->id])
        return false;
    unsigned rows = on_side(s->kernel, ROWS), columns = on_side(s->kernel, COLUMNS);
    unsigned grain = grain_of(s->analysis, s->on, node).on;
    return !node->block->owner && (address_dependence(s->on, node) & columns) &&
           (grain & (rows | columns | ON_BUFFER)) == rows && rows && can_evaluate(s->on, node);
}
