/* Finds the length of a loop such as `for (s = 128; s > 0; s /= 2)` by running its constants. It
 * gains a counter and keeps its exits, so that it can be unrolled. The strides of a group's tree
 * are then constants, which settles its bounds checks and how many items work at each level. */
#include "passes/passes.h"

enum {
    MOST_TRIPS = 16,
    DEEPEST = 8
};

/* What is known of a loop's slots at the start of one trip. */
struct trip {
    const struct ir_node *loop;
    struct constant *values;
    bool *is_known;
};

/* `trip` is NULL before the loop. */
static bool evaluate(const struct trip *trip, const struct ir_node *node, int depth,
                     struct constant *out)
{
    if (node->kind == IR_CONSTANT) {
        *out = ir_constant_of(node);
        return true;
    }
    if (trip && node->kind == IR_PARAM && node->owner == trip->loop) {
        *out = trip->values[node->index];
        return trip->is_known[node->index];
    }
    if (node->kind != IR_OP || !scalar_in(node->type, SCALARS_BITS) || depth == DEEPEST)
        return false;
    struct constant operands[MAX_OP_OPERANDS];
    for (int i = 0; i < node->operand_count; i++)
        if (!evaluate(trip, node->operands[i], depth + 1, &operands[i]))
            return false;
    *out = op_evaluate(node->op, node->type, operands);
    return true;
}

static struct trip advance(struct arena *arena, const struct ir_node *loop, const struct trip *from,
                           struct ir_node *const *values)
{
    size_t count = (size_t)loop->control->slot_count;
    struct trip next = {loop, NEW_ARRAY(arena, struct constant, count),
                        NEW_ARRAY(arena, bool, count)};
    for (size_t slot = 0; slot < count; slot++)
        next.is_known[slot] = evaluate(from, values[slot], 0, &next.values[slot]);
    return next;
}

static bool is_last(const struct trip *trip)
{
    struct constant leaves;
    IR_EACH (node, ir_loop_body(trip->loop))
        if (node->kind == IR_EXIT && evaluate(trip, node->operands[0], 0, &leaves) && leaves.bits)
            return true;
    return false;
}

/* The trip that is sure to leave is counted too. 0 if there is none. */
static int most_trips(struct arena *arena, const struct ir_node *loop)
{
    struct trip trip = advance(arena, loop, NULL, loop->operands);
    for (int trips = 1; trips <= MOST_TRIPS; trips++) {
        if (is_last(&trip))
            return trips;
        trip = advance(arena, loop, &trip, ir_loop_body(loop)->yields);
    }
    return 0;
}

static bool visit(struct rewriter *rw, struct ir_node *loop)
{
    bool is_candidate = loop->kind == IR_LOOP && !loop->control->counter && ir_cooperates(loop);
    int trips = is_candidate ? most_trips(rw->b->arena, loop) : 0;
    if (!trips)
        return false;
    struct ir_node *range[3];
    for (int i = 0; i < 3; i++)
        range[i] = ir_long(rw->b, i == 1 ? trips : i / 2);
    rewrite_begin_loop(rw, loop, range);
    rewrite_block(rw, ir_loop_body(loop));
    rewrite_end_loop(rw, loop);
    return *(bool *)rw->pass = true;
}

bool count_short_loops(struct ir_kernel *kernel)
{
    bool did_count = false;
    rewrite_kernel(kernel, visit, &did_count);
    return did_count;
}
