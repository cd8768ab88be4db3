/* Makes a loop that items leave at different times, such as an iteration to convergence, one that a
 * whole tile leaves together, so that jam() can share it. An item that has ended keeps its results
 * aside and goes on computing, which is harmless if the loop does nothing else. */
#include "passes/tile.h"

bool can_level(const struct ir_node *loop)
{
    for (int i = 0; i < 3 && loop->control->counter; i++)
        if (!ir_loop_range(loop)[i]->is_uniform)
            return false;
    IR_WALK (node, ir_loop_body(loop))
        if (!ir_is_pure(node) && node->kind != IR_IF && node->kind != IR_EXIT)
            return false;
    return !loop->block->owner && ir_loop_body(loop)->has_exit;
}

/* The new loop carries the old one's slots, then a result for each, then whether the item runs. */
struct levelled {
    const struct ir_node *old;
    int own;
    struct ir_node **values, **results, **is_running;
};

static void keep_results(struct ir_builder *b, const struct levelled *l,
                         struct ir_node *const *results)
{
    for (int slot = 0; slot < l->own; slot++)
        l->results[slot] = ir_select(b, *l->is_running, results[slot], l->results[slot]);
}

static void level_exit(struct rewriter *rw, const struct levelled *l, const struct ir_node *exit)
{
    struct ir_builder *b = rw->b;
    keep_results(b, l, rewritten_slots(rw, l->old, exit->operands + 1, l->old->control->results));
    struct ir_node *stays = ir_unary(b, OP_NOT, rewritten(rw, exit->operands[0]));
    *l->is_running = ir_binary(b, OP_AND, *l->is_running, stays);
    struct ir_node *any = ir_add(b, &(struct ir_node){IR_ANY, SCALAR_BOOL}, l->is_running, 1);
    ir_exit(b, ir_unary(b, OP_NOT, any), l->values);
}

static const struct ir_control *begin_loop(struct rewriter *rw, const struct levelled *l)
{
    const struct ir_control *old = l->old->control;
    struct ir_node *range[3];
    for (int i = 0; i < 3 && old->counter; i++)
        range[i] = rewritten(rw, ir_loop_range(l->old)[i]);
    copy_values(l->values, rewritten_slots(rw, l->old, l->old->operands, old->params), l->own);
    for (int slot = 0; slot < l->own; slot++)
        l->results[slot] = ir_constant(rw->b, (struct constant){old->results[slot]->type}, 1);
    *l->is_running = ir_bool(rw->b, true);
    const struct ir_control *copy =
        ir_begin_loop(rw->b, l->values, 2 * l->own + 1, old->counter ? range : NULL);
    copy_values(l->values, copy->params, copy->slot_count);
    for (int slot = 0; slot < l->own; slot++)
        rewrite_as(rw, old->params[slot], copy->params[slot]);
    if (old->counter)
        rewrite_as(rw, old->counter, copy->counter);
    return copy;
}

static bool visit(struct rewriter *rw, struct ir_node *loop)
{
    if (loop->kind != IR_LOOP || !can_level(loop))
        return false;
    const struct ir_control *old = loop->control;
    struct levelled l = {
        loop, old->slot_count,
        NEW_ARRAY(rw->b->arena, struct ir_node *, 2 * (size_t)old->slot_count + 1)};
    l.results = l.values + l.own;
    l.is_running = l.results + l.own;
    const struct ir_control *copy = begin_loop(rw, &l);
    IR_EACH (node, ir_loop_body(loop)) {
        rw->b->at = node->at;
        if (node->kind == IR_EXIT)
            level_exit(rw, &l, node);
        else
            rewrite_node(rw, node);
    }
    copy_values(l.values, rewritten_slots(rw, loop, ir_loop_body(loop)->yields, old->params),
                l.own);
    ir_end_loop(rw->b, l.values);
    copy_values(l.values, copy->results, copy->slot_count);
    if (old->counter) /* the count may have run out */
        keep_results(rw->b, &l, l.values);
    for (int slot = 0; slot < l.own; slot++)
        rewrite_as(rw, old->results[slot], l.results[slot]);
    return true;
}

bool level_loops(struct ir_kernel *kernel)
{
    rewrite_kernel(kernel, visit, NULL);
    return true;
}
