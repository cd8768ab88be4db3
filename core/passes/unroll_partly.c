/* Runs several trips of a short loop that loads in one, for drivers whose compilers do not. Their
 * loads are then in flight together, and share their address arithmetic. A second loop does the
 * trips that are left over. */
#include "passes/analysis.h"
#include "passes/passes.h"

enum {
    LARGEST_BODY = 32,
    LARGEST_STEP = 1 << 16
};

static bool is_worth_it(struct analysis *a, const struct ir_node *loop)
{
    struct ir_node **range = ir_loop_range(loop);
    if (range[2]->kind != IR_CONSTANT || range[2]->bits > LARGEST_STEP ||
        interval_of(a, range[1]).lo < INT64_MIN / 2)
        return false;
    int size = 0;
    bool loads = false;
    IR_EACH (node, ir_loop_body(loop)) {
        if (ir_region_count(node) || node->kind == IR_EXIT || ++size > LARGEST_BODY)
            return false;
        loads |= node->kind == IR_LOAD && node->array->space == SPACE_GLOBAL;
    }
    return loads;
}

/* Copies the body for one trip, and moves `carried` on to the next. */
static void copy_trip(struct rewriter *rw, const struct ir_node *loop, struct ir_node *counter,
                      struct ir_node **carried)
{
    const struct ir_control *control = loop->control;
    rewrite_as(rw, control->counter, counter);
    for (int slot = 0; slot < control->slot_count; slot++)
        rewrite_as(rw, control->params[slot], carried[slot]);
    rewrite_block(rw, ir_loop_body(loop));
    for (int slot = 0; slot < control->slot_count; slot++)
        if (rw->is_live[control->params[slot]->id])
            carried[slot] = rewritten(rw, ir_loop_body(loop)->yields[slot]);
}

/* `carried` has the loop's slots, and then where its counter stands. */
static void build_loop(struct rewriter *rw, const struct ir_node *loop, struct ir_node *hi,
                       int trips, struct ir_node **carried)
{
    struct ir_builder *b = rw->b;
    int count = loop->control->slot_count;
    int64_t step = (int64_t)ir_loop_range(loop)[2]->bits;
    struct ir_node *range[] = {carried[count], ir_binary_with(b, OP_SUB, hi, (trips - 1) * step),
                               ir_long(b, trips * step)};
    const struct ir_control *copy = ir_begin_loop(b, carried, count + 1, range);
    for (int slot = 0; slot < count; slot++)
        carried[slot] = copy->params[slot];
    for (int trip = 0; trip < trips; trip++)
        copy_trip(rw, loop, ir_binary_with(b, OP_ADD, copy->counter, trip * step), carried);
    carried[count] = ir_binary(b, OP_ADD, copy->counter, range[2]);
    ir_end_loop(b, carried);
    for (int slot = 0; slot <= count; slot++)
        carried[slot] = copy->results[slot];
    /* This changes nothing that runs, but shows the later passes its bounds. */
    carried[count] = ir_binary(b, OP_MIN, ir_binary(b, OP_MAX, carried[count], range[0]), hi);
}

static bool visit(struct rewriter *rw, struct ir_node *loop)
{
    if (loop->kind != IR_LOOP || !loop->control->counter || !is_worth_it(rw->pass, loop))
        return false;
    const struct ir_control *control = loop->control;
    struct ir_node **carried =
        NEW_ARRAY(rw->b->arena, struct ir_node *, (size_t)control->slot_count + 1);
    for (int slot = 0; slot < control->slot_count; slot++) {
        const struct ir_node *param = control->params[slot];
        carried[slot] = rw->is_live[param->id] ? rewritten(rw, loop->operands[slot])
                                               : ir_undefined(rw->b, param->type, 1);
    }
    carried[control->slot_count] = rewritten(rw, ir_loop_range(loop)[0]);
    struct ir_node *hi = rewritten(rw, ir_loop_range(loop)[1]);
    build_loop(rw, loop, hi, rw->b->kernel->target->trips_at_once, carried);
    build_loop(rw, loop, hi, 1, carried);
    for (int slot = 0; slot < control->slot_count; slot++)
        rewrite_as(rw, control->results[slot], carried[slot]);
    return true;
}

bool unroll_partly(struct ir_kernel *kernel)
{
    if (kernel->target->trips_at_once <= 1)
        return false;
    rewrite_kernel(kernel, visit, analyse(kernel));
    return true;
}
