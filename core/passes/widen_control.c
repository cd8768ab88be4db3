/* Widening `if` and loops. */
#include "passes/cost.h"
#include "passes/widen.h"

/* Testing the mask and branching costs about as much as this. */
enum {
    BRANCH_COST = 12
};

static struct ir_node **new_values(struct widener *w, int count)
{
    return NEW_ARRAY(w->b->arena, struct ir_node *, (size_t)count + 1);
}

/* The new value of `old`, as a vector if `user` is one. */
static struct ir_node *in_form_of(struct widener *w, const struct ir_node *user,
                                  const struct ir_node *old)
{
    return varies(w->variation, user) ? vector_of(w, old) : rewritten(&w->rw, old);
}

/* The new value for a slot, whose `user` is a parameter or a result. */
static struct ir_node *value_for(struct widener *w, const struct ir_node *user,
                                 const struct ir_node *old)
{
    if (w->rw.is_live[user->id])
        return in_form_of(w, user, old);
    return ir_undefined(w->b, user->type, varies(w->variation, user) ? w->lanes : 1);
}

static void fill_slots(struct widener *w, struct ir_node **values, struct ir_node *const *users,
                       struct ir_node *const *old, int count)
{
    for (int slot = 0; slot < count; slot++)
        values[slot] = value_for(w, users[slot], old[slot]);
}

static struct ir_node **widen_region(struct widener *w, const struct ir_node *node, int region)
{
    const struct ir_control *control = node->control;
    struct ir_node **values = new_values(w, control->slot_count);
    rewrite_block(&w->rw, &control->regions[region]);
    fill_slots(w, values, control->results, control->regions[region].yields, control->slot_count);
    return values;
}

static bool is_worth_skipping(const struct widener *w, const struct ir_block *block)
{
    int cost = 0;
    IR_EACH (node, block) {
        cost += node_cost(w->b->kernel, node);
        if (!ir_is_pure(node) || cost > BRANCH_COST)
            return true;
    }
    return false;
}

static struct ir_node **widen_masked(struct widener *w, const struct ir_node *node, int region,
                                     struct ir_node *condition)
{
    struct ir_builder *b = w->b;
    struct ir_node *outer = w->mask, *mask = ir_binary(b, OP_AND, outer, condition);
    bool skips = is_worth_skipping(w, &node->control->regions[region]);
    if (skips)
        ir_begin_if(b, any_lane(w, mask));
    w->mask = mask;
    struct ir_node **values = widen_region(w, node, region);
    w->mask = outer;
    if (skips) {
        ir_begin_else(b, values, node->control->slot_count);
        for (int slot = 0; slot < node->control->slot_count; slot++)
            values[slot] = ir_undefined(b, values[slot]->type, w->lanes);
        ir_end_if(b, values);
    }
    return values;
}

void widen_if(struct widener *w, const struct ir_node *node)
{
    struct ir_builder *b = w->b;
    const struct ir_control *control = node->control;
    struct ir_node **values;
    if (varies(w->variation, node)) {
        struct ir_node *condition = vector_of(w, node->operands[0]);
        struct ir_node **chosen = widen_masked(w, node, 0, condition);
        values = widen_masked(w, node, 1, ir_unary(b, OP_NOT, condition));
        for (int slot = 0; slot < control->slot_count; slot++)
            values[slot] = ir_select(b, condition, chosen[slot], values[slot]);
    } else {
        ir_begin_if(b, rewritten(&w->rw, node->operands[0]));
        b->block->owner->control->is_rare = control->is_rare;
        ir_begin_else(b, widen_region(w, node, 0), control->slot_count);
        values = widen_region(w, node, 1);
        ir_end_if(b, values);
    }
    for (int slot = 0; slot < control->slot_count; slot++)
        rewrite_as(&w->rw, control->results[slot], values[slot]);
}

/* A loop in which lanes leave at different times carries, after its own slots, each slot's result
 * for the lanes that have left, the mask of the others, and its counter if it can no longer count.
 * Its own slots need no blending: a lane that has left may compute what it likes. */
struct wide_loop {
    const struct ir_node *old;
    bool diverges, keeps_counter;
    int own, count;
    struct ir_node **values; /* of all slots, at the point reached */
};

static struct ir_node **results_of(const struct wide_loop *loop)
{
    return loop->values + (loop->diverges ? loop->own : 0);
}

static struct ir_node **mask_of(const struct wide_loop *loop)
{
    return loop->values + 2 * (ptrdiff_t)loop->own;
}

static void leave(struct widener *w, struct wide_loop *loop, struct ir_node *condition,
                  struct ir_node *const *old_results)
{
    struct ir_builder *b = w->b;
    struct ir_node *leaving = ir_binary(b, OP_AND, w->mask, condition),
                   **results = results_of(loop);
    for (int slot = 0; slot < loop->own; slot++) {
        struct ir_node *result = value_for(w, loop->old->control->results[slot], old_results[slot]);
        results[slot] = ir_select(b, leaving, result, results[slot]);
    }
    *mask_of(loop) = ir_binary(b, OP_AND, w->mask, ir_unary(b, OP_NOT, condition));
    ir_exit(b, ir_unary(b, OP_NOT, any_lane(w, *mask_of(loop))), loop->values);
    w->mask = *mask_of(loop);
}

static void widen_exit(struct widener *w, struct wide_loop *loop, const struct ir_node *exit)
{
    if (loop->diverges) {
        leave(w, loop, vector_of(w, exit->operands[0]), exit->operands + 1);
        return;
    }
    struct ir_node **results = new_values(w, loop->own);
    fill_slots(w, results, loop->old->control->results, exit->operands + 1, loop->own);
    ir_exit(w->b, rewritten(&w->rw, exit->operands[0]), results);
}

static const struct ir_control *begin_loop(struct widener *w, struct wide_loop *loop)
{
    const struct ir_control *old = loop->old->control;
    struct ir_node *range[3];
    fill_slots(w, loop->values, old->params, loop->old->operands, loop->own);
    for (int slot = 0; loop->diverges && slot < loop->own; slot++)
        results_of(loop)[slot] =
            ir_constant(w->b, (struct constant){old->results[slot]->type}, w->lanes);
    if (loop->diverges)
        *mask_of(loop) = w->mask;
    for (int i = 0; loop->keeps_counter && i < 3; i++)
        range[i] = rewritten(&w->rw, ir_loop_range(loop->old)[i]);
    if (old->counter && !loop->keeps_counter)
        loop->values[loop->count - 1] = in_form_of(w, old->counter, ir_loop_range(loop->old)[0]);

    struct ir_control *copy =
        ir_begin_loop(w->b, loop->values, loop->count, loop->keeps_counter ? range : NULL);
    copy->wants_unroll = old->wants_unroll;
    copy->usual_trips = old->usual_trips;
    for (int slot = 0; slot < loop->count; slot++)
        loop->values[slot] = copy->params[slot];
    for (int slot = 0; slot < loop->own; slot++)
        rewrite_as(&w->rw, old->params[slot], copy->params[slot]);
    if (old->counter)
        rewrite_as(&w->rw, old->counter,
                   loop->keeps_counter ? copy->counter : copy->params[loop->count - 1]);
    w->mask = loop->diverges ? *mask_of(loop) : w->mask;
    return copy;
}

static void widen_body(struct widener *w, struct wide_loop *loop)
{
    struct ir_builder *b = w->b;
    const struct ir_control *old = loop->old->control;
    struct ir_node **range = ir_loop_range(loop->old);
    bool steps_itself = old->counter && !loop->keeps_counter;
    if (steps_itself) {
        struct ir_node *hi = vector_of(w, range[1]);
        leave(w, loop, ir_binary(b, OP_LE, hi, vector_of(w, old->counter)), old->params);
    }
    IR_EACH (node, ir_loop_body(loop->old)) {
        b->at = node->at;
        if (node->kind == IR_EXIT)
            widen_exit(w, loop, node);
        else
            rewrite_node(&w->rw, node);
    }
    fill_slots(w, loop->values, old->params, ir_loop_body(loop->old)->yields, loop->own);
    if (steps_itself) {
        struct ir_node **counter = &loop->values[loop->count - 1];
        *counter = ir_binary(b, OP_ADD, *counter, in_form_of(w, old->counter, range[2]));
    }
}

void widen_loop(struct widener *w, const struct ir_node *old)
{
    const struct ir_control *control = old->control;
    struct wide_loop loop = {old, varies(w->variation, old), control->counter != NULL,
                             control->slot_count};
    for (int i = 0; control->counter && i < 3; i++)
        loop.keeps_counter &= !varies(w->variation, ir_loop_range(old)[i]);
    loop.count =
        loop.diverges ? 2 * loop.own + 1 + (control->counter && !loop.keeps_counter) : loop.own;
    loop.values = new_values(w, loop.count);

    struct ir_node *outer = w->mask;
    const struct ir_control *copy = begin_loop(w, &loop);
    widen_body(w, &loop);
    ir_end_loop(w->b, loop.values);
    w->mask = outer;

    loop.values = copy->results;
    for (int slot = 0; slot < loop.own; slot++) {
        struct ir_node *result = results_of(&loop)[slot];
        if (loop.diverges &&
            loop.keeps_counter) /* the lanes still running when the count ran out */
            result = ir_select(w->b, *mask_of(&loop),
                               ir_broadcast(w->b, loop.values[slot], w->lanes), result);
        rewrite_as(&w->rw, control->results[slot], result);
    }
}
