#include "ir/rewrite.h"

void rewriter_start(struct rewriter *rw, struct ir_kernel *kernel,
                    bool (*visit)(struct rewriter *, struct ir_node *), void *pass)
{
    *rw = (struct rewriter){.b = &rw->builder, .old = kernel->body, .visit = visit, .pass = pass};
    rw->is_live = ir_find_live(kernel);
    rw->values = NEW_ARRAY(kernel->scratch, struct ir_node *, (size_t)rw->old->node_count);
    ir_builder_start(rw->b, kernel);
}

void rewriter_finish(struct rewriter *rw)
{
    ir_builder_finish(rw->b);
}

void rewrite_kernel(struct ir_kernel *kernel, bool (*visit)(struct rewriter *, struct ir_node *),
                    void *pass)
{
    struct rewriter rw;
    rewriter_start(&rw, kernel, visit, pass);
    rewrite_block(&rw, &rw.old->root);
    rewriter_finish(&rw);
}

struct ir_node *rewritten(struct rewriter *rw, const struct ir_node *old)
{
    if (!rw->values[old->id] && old->kind < IR_PARAM)
        rewrite_as(rw, old, ir_add(rw->b, old, NULL, 0));
    return rw->values[old->id];
}

struct ir_node **rewritten_operands(struct rewriter *rw, const struct ir_node *old)
{
    struct ir_node **operands =
        NEW_ARRAY(rw->b->arena, struct ir_node *, (size_t)old->operand_count);
    for (int i = 0; i < old->operand_count; i++)
        operands[i] = rewritten(rw, old->operands[i]);
    return operands;
}

struct ir_node **rewritten_slots(struct rewriter *rw, const struct ir_node *loop,
                                 struct ir_node *const *old, struct ir_node *const *users)
{
    int count = loop->control->slot_count;
    struct ir_node **values = NEW_ARRAY(rw->b->arena, struct ir_node *, (size_t)count);
    for (int slot = 0; slot < count; slot++)
        values[slot] = rw->is_live[users[slot]->id]
                           ? rewritten(rw, old[slot])
                           : ir_undefined(rw->b, users[slot]->type, users[slot]->lanes);
    return values;
}

bool rewrite_as(struct rewriter *rw, const struct ir_node *old, struct ir_node *value)
{
    if (value && !value->name && value->kind != IR_CONSTANT)
        value->name = old->name;
    rw->values[old->id] = value;
    return true;
}

/* The values of a new `if` or loop's slots: the old slots that are kept, then the cells. */
struct slots {
    VEC(struct ir_node *) values;
};

static struct cell_list written_by(const struct rewriter *rw, const struct ir_node *control)
{
    return rw->written ? rw->written[control->id] : (struct cell_list){0};
}

static void add_cells(struct rewriter *rw, const struct ir_node *control, struct slots *slots)
{
    struct cell_list written = written_by(rw, control);
    VEC_EACH (cell, &written.cells)
        VEC_PUSH(rw->b->arena, &slots->values, (*cell)->value);
}

static void set_cells(struct rewriter *rw, const struct ir_node *control,
                      struct ir_node *const *values, int count)
{
    struct cell_list written = written_by(rw, control);
    for (int i = 0; i < written.cells.count && i < count; i++) {
        struct cell *cell = written.cells.items[i];
        cell->value = values[count - written.cells.count + i];
        if (!cell->value->name && cell->value->kind != IR_CONSTANT)
            cell->value->name = cell->name;
    }
}

static struct slots rewrite_branch(struct rewriter *rw, const struct ir_node *node, int region)
{
    const struct ir_control *control = node->control;
    struct slots slots = {0};
    rewrite_block(rw, &control->regions[region]);
    for (int slot = 0; slot < control->slot_count; slot++)
        if (rw->is_live[control->results[slot]->id])
            VEC_PUSH(rw->b->arena, &slots.values,
                     rewritten(rw, control->regions[region].yields[slot]));
    add_cells(rw, node, &slots);
    return slots;
}

static void copy_if(struct rewriter *rw, const struct ir_node *node)
{
    struct ir_node *condition = ir_refine(rw->b, rewritten(rw, node->operands[0]));
    struct slots slots = {0};
    if (condition->kind == IR_CONSTANT) {
        slots = rewrite_branch(rw, node, !condition->bits);
    } else {
        struct slots before = {0};
        add_cells(rw, node, &before);
        ir_begin_if(rw->b, condition);
        rw->b->block->owner->control->is_rare = node->control->is_rare;
        slots = rewrite_branch(rw, node, 0);
        ir_begin_else(rw->b, slots.values.items, slots.values.count);
        set_cells(rw, node, before.values.items, before.values.count);
        slots = rewrite_branch(rw, node, 1);
        rw->b->at = node->at;
        ir_end_if(rw->b, slots.values.items);
    }
    for (int slot = 0, next = 0; next < slots.values.count && slot < node->control->slot_count;
         slot++)
        if (rw->is_live[node->control->results[slot]->id])
            rewrite_as(rw, node->control->results[slot], slots.values.items[next++]);
    set_cells(rw, node, slots.values.items, slots.values.count);
}

static bool never_changes(const struct ir_node *loop, int slot)
{
    const struct ir_node *next = ir_loop_body(loop)->yields[slot];
    return next == loop->control->params[slot] || next == loop->operands[slot];
}

static bool is_carried(const struct rewriter *rw, const struct ir_node *loop, int slot)
{
    return rw->is_live[loop->control->params[slot]->id] && !never_changes(loop, slot);
}

static bool has_result(const struct rewriter *rw, const struct ir_node *loop, int slot)
{
    return rw->is_live[loop->control->results[slot]->id];
}

/* What the loop's slots take from `old`, its first, next or exit values; a slot that has no use for
 * them gets nothing. */
static struct slots loop_slots(struct rewriter *rw, const struct ir_node *loop,
                               struct ir_node *const *old, bool are_results)
{
    const struct ir_control *control = loop->control;
    struct slots slots = {0};
    for (int slot = 0; slot < control->slot_count; slot++) {
        if (!is_carried(rw, loop, slot) && !has_result(rw, loop, slot))
            continue;
        const struct ir_node *user = (are_results ? control->results : control->params)[slot];
        VEC_PUSH(rw->b->arena, &slots.values,
                 rw->is_live[user->id] ? rewritten(rw, old[slot])
                                       : ir_undefined(rw->b, user->type, user->lanes));
    }
    add_cells(rw, loop, &slots);
    return slots;
}

struct ir_control *rewrite_begin_loop(struct rewriter *rw, const struct ir_node *loop,
                                      struct ir_node *const *range)
{
    const struct ir_control *old = loop->control;
    struct slots firsts = loop_slots(rw, loop, loop->operands, false);
    struct ir_control *copy = ir_begin_loop(rw->b, firsts.values.items, firsts.values.count, range);
    copy->wants_unroll = old->wants_unroll;
    copy->stays_rolled = old->stays_rolled;
    copy->usual_trips = old->usual_trips;
    for (int slot = 0, next = 0; slot < old->slot_count; slot++) {
        if (is_carried(rw, loop, slot))
            rewrite_as(rw, old->params[slot], copy->params[next]);
        else if (rw->is_live[old->params[slot]->id])
            rewrite_as(rw, old->params[slot], rewritten(rw, loop->operands[slot]));
        next += is_carried(rw, loop, slot) || has_result(rw, loop, slot);
    }
    if (old->counter)
        rewrite_as(rw, old->counter, copy->counter);
    set_cells(rw, loop, copy->params, copy->slot_count);
    return copy;
}

void rewrite_end_loop(struct rewriter *rw, const struct ir_node *loop)
{
    const struct ir_control *copy = rw->b->block->owner->control;
    ir_end_loop(rw->b, loop_slots(rw, loop, ir_loop_body(loop)->yields, false).values.items);
    for (int slot = 0, next = 0; slot < loop->control->slot_count; slot++)
        if (is_carried(rw, loop, slot) || has_result(rw, loop, slot))
            rewrite_as(rw, loop->control->results[slot], copy->results[next++]);
    set_cells(rw, loop, copy->results, copy->slot_count);
}

static void copy_loop(struct rewriter *rw, const struct ir_node *loop)
{
    struct ir_node *range[3];
    for (int i = 0; i < 3 && loop->control->counter; i++)
        range[i] = rewritten(rw, ir_loop_range(loop)[i]);
    rewrite_begin_loop(rw, loop, loop->control->counter ? range : NULL);
    rewrite_block(rw, ir_loop_body(loop));
    rewrite_end_loop(rw, loop);
}

void rewrite_copy(struct rewriter *rw, struct ir_node *node)
{
    if (node->kind == IR_IF) {
        copy_if(rw, node);
    } else if (node->kind == IR_LOOP) {
        copy_loop(rw, node);
    } else if (node->kind == IR_EXIT) {
        struct slots results = loop_slots(rw, node->block->owner, node->operands + 1, true);
        ir_exit(rw->b, rewritten(rw, node->operands[0]), results.values.items);
    } else {
        rewrite_as(rw, node,
                   ir_add(rw->b, node, rewritten_operands(rw, node), node->operand_count));
    }
}

void rewrite_node(struct rewriter *rw, struct ir_node *node)
{
    if (!rw->is_live[node->id])
        return;
    rw->b->at = node->at;
    if (!rw->visit || !rw->visit(rw, node))
        rewrite_copy(rw, node);
}

void rewrite_block(struct rewriter *rw, const struct ir_block *block)
{
    IR_EACH (node, block)
        rewrite_node(rw, node);
}
