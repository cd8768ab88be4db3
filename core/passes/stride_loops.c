/* A loop such as `for (j = local; j < n; j += 256)` starts somewhere else for each item, so its
 * counter hides that neighbouring items reach neighbouring elements. Here it counts from 0, and the
 * start is added to that.
 *
 * Where the whole group runs such a loop, it also gets a barrier, so that each trip goes through
 * all the items, and memory is read in order, as a GPU reads it. */
#include "passes/analysis.h"
#include "passes/passes.h"
#include "passes/variation.h"

struct strider {
    struct analysis *analysis;
    const struct variation *divergence;
};

static bool is_local_coordinate(const struct ir_node *atom)
{
    return atom->kind == IR_COORDINATE && atom->index >= LOCAL_AXIS;
}

static bool grows_with_item(const struct term *term)
{
    return term->degree == 1 && is_local_coordinate(term->atoms[0]) && term->coefficient > 0;
}

static bool is_uniform_term(const struct strider *s, const struct term *term)
{
    for (int i = 0; i < term->degree; i++)
        if (varies(s->divergence, term->atoms[i]))
            return false;
    return true;
}

/* Both ends must be far enough from the type's that their distance cannot wrap. */
static bool is_strided(const struct strider *s, const struct ir_node *loop,
                       const struct polynomial *start)
{
    bool follows_item = false;
    for (int i = 0; i < start->count; i++)
        follows_item |= grows_with_item(&start->terms[i]);
    struct interval safe = {INT64_MIN / 4, INT64_MAX / 4};
    struct context *at = context_of(s->analysis, loop);
    for (int i = 0; i < 3 && follows_item; i++)
        follows_item =
            lies_within(s->analysis, exact_value(s->analysis, ir_loop_range(loop)[i], at), safe, at,
                        PROOF_GUARDED);
    return follows_item;
}

/* The first item then starts lowest, and so makes the most trips. */
static bool can_run_in_step(const struct strider *s, const struct ir_node *loop,
                            const struct polynomial *start)
{
    for (int i = 0; i < start->count; i++)
        if (!grows_with_item(&start->terms[i]) && !is_uniform_term(s, &start->terms[i]))
            return false;
    return !ir_loop_body(loop)->has_exit && !outermost_varying(s->divergence, loop->block) &&
           !varies(s->divergence, ir_loop_range(loop)[1]) &&
           !varies(s->divergence, ir_loop_range(loop)[2]);
}

static struct ir_node *start_of_first_item(struct rewriter *rw, struct polynomial start)
{
    for (int i = 0; i < start.count; i++)
        if (grows_with_item(&start.terms[i]))
            start.terms[i].coefficient = 0;
    return rewritten_polynomial(rw, &start);
}

/* An item that has ended carries its values on unchanged. */
static void build_in_step(struct rewriter *rw, const struct ir_node *loop,
                          struct ir_node *const *own_range, struct ir_node *lowest_start)
{
    struct ir_builder *b = rw->b;
    const struct ir_control *old = loop->control;
    struct ir_node *range[3] = {ir_long(b, 0), NULL, own_range[2]};
    range[1] = ir_binary(b, OP_SUB, own_range[1], lowest_start);
    struct ir_node **values = rewritten_slots(rw, loop, loop->operands, old->params);
    const struct ir_control *copy = ir_begin_loop(b, values, old->slot_count, range);
    for (int slot = 0; slot < old->slot_count; slot++)
        rewrite_as(rw, old->params[slot], copy->params[slot]);
    rewrite_as(rw, old->counter, ir_binary(b, OP_ADD, own_range[0], copy->counter));
    ir_begin_if(b, ir_binary(b, OP_LT, rewritten(rw, old->counter), own_range[1]));
    rewrite_block(rw, ir_loop_body(loop));
    ir_begin_else(b, rewritten_slots(rw, loop, ir_loop_body(loop)->yields, old->params),
                  old->slot_count);
    for (int slot = 0; slot < old->slot_count; slot++)
        values[slot] = copy->params[slot];
    ir_end_if(b, values);
    ir_barrier(b, false);
    ir_end_loop(b, values);
    for (int slot = 0; slot < old->slot_count; slot++)
        rewrite_as(rw, old->results[slot], copy->results[slot]);
}

static void build_from_zero(struct rewriter *rw, const struct ir_node *loop,
                            struct ir_node *const *own_range)
{
    struct ir_builder *b = rw->b;
    struct ir_node *range[3] = {ir_long(b, 0), NULL, own_range[2]};
    range[1] = ir_binary(b, OP_SUB, own_range[1], own_range[0]);
    struct ir_node *counter = rewrite_begin_loop(rw, loop, range)->counter;
    rewrite_as(rw, loop->control->counter, ir_binary(b, OP_ADD, own_range[0], counter));
    rewrite_block(rw, ir_loop_body(loop));
    rewrite_end_loop(rw, loop);
}

static bool visit(struct rewriter *rw, struct ir_node *loop)
{
    if (loop->kind != IR_LOOP || !loop->control->counter)
        return false;
    const struct strider *s = rw->pass;
    struct polynomial start =
        exact_value(s->analysis, ir_loop_range(loop)[0], context_of(s->analysis, loop));
    if (!is_strided(s, loop, &start))
        return false;
    struct ir_node *range[3];
    for (int i = 0; i < 3; i++)
        range[i] = rewritten(rw, ir_loop_range(loop)[i]);
    if (can_run_in_step(s, loop, &start))
        build_in_step(rw, loop, range, start_of_first_item(rw, start));
    else
        build_from_zero(rw, loop, range);
    return true;
}

bool align_strided_loops(struct ir_kernel *kernel)
{
    rewrite_kernel(kernel, visit, &(struct strider){analyse(kernel), find_divergence(kernel)});
    return true;
}
