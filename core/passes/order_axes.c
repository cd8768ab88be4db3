/* Items run in no set order, so the range's axes may be taken in any. The last becomes the one that
 * runs along memory, whatever the arrays' layout. The one before it becomes the best partner for a
 * tile: one along which loads are shared, or along which those that go against the grain run. */
#include "passes/tile.h"

enum {
    STORE_VOTES = 2, /* a scattered store costs more than a scattered load */
    LOOP_VOTES = 4
};

struct order {
    int axes[MAX_RANK];   /* the old axis in each place */
    int places[MAX_RANK]; /* the reverse */
};

static void vote_for_columns(const struct survey *s, const struct ir_node *access, int *votes)
{
    unsigned all = (1U << s->kernel->range_rank) - 1, on = address_dependence(s->on, access);
    struct grain grain = grain_of(s->analysis, s->on, access);
    if ((on & all) != all || (grain.on & ON_BUFFER))
        return;
    for (int axis = 0; axis < s->kernel->range_rank; axis++)
        if (grain.on >> axis & 1)
            votes[axis] += on & ON_COUNTER ? LOOP_VOTES : access->kind == IR_LOAD ? 1 : STORE_VOTES;
}

static void vote_for_rows(const struct survey *s, const struct ir_node *access, int columns,
                          int *votes)
{
    unsigned on = address_dependence(s->on, access);
    struct grain grain = grain_of(s->analysis, s->on, access);
    for (int axis = 0; axis < s->kernel->range_rank && (on >> columns & 1); axis++) {
        if (!(on >> axis & 1) && (on & ON_COUNTER))
            votes[axis] += LOOP_VOTES;
        if ((grain.on >> axis & 1) && !(grain.on >> columns & 1))
            votes[axis]++;
    }
}

/* Moves the axis with the most votes to `place`; of equals, the latest. */
static void elect(struct order *order, int place, const int *votes)
{
    int best = place;
    for (int i = place; i-- > 0;)
        best = votes[order->axes[i]] > votes[order->axes[best]] ? i : best;
    int axis = order->axes[best];
    for (; best < place; best++)
        order->axes[best] = order->axes[best + 1];
    order->axes[place] = axis;
}

static struct order choose_order(struct ir_kernel *kernel)
{
    struct survey s = survey_kernel(kernel);
    struct order order;
    int last = kernel->range_rank - 1, votes[SIDES][MAX_RANK] = {0};
    for (int axis = 0; axis <= last; axis++)
        order.axes[axis] = axis;
    IR_WALK (node, &kernel->body->root)
        if (is_buffer_access(node))
            vote_for_columns(&s, node, votes[COLUMNS]);
    elect(&order, last, votes[COLUMNS]);
    IR_WALK (node, &kernel->body->root)
        if (is_buffer_access(node))
            vote_for_rows(&s, node, order.axes[last], votes[ROWS]);
    elect(&order, last - 1, votes[ROWS]);
    for (int place = 0; place <= last; place++)
        order.places[order.axes[place]] = place;
    return order;
}

static bool visit(struct rewriter *rw, struct ir_node *node)
{
    const struct order *order = rw->pass;
    return node->kind == IR_COORDINATE &&
           rewrite_as(rw, node, ir_coordinate(rw->b, order->places[node->index]));
}

bool order_axes(struct ir_kernel *kernel)
{
    if (kernel->range_rank < 2)
        return false;
    struct order order = choose_order(kernel);
    int los[MAX_RANK], lengths[MAX_RANK];
    bool has_moved = false;
    for (int place = 0; place < kernel->range_rank; place++) {
        los[place] = kernel->lo_steps[order.axes[place]];
        lengths[place] = kernel->length_steps[order.axes[place]];
        has_moved |= order.axes[place] != place;
    }
    if (!has_moved)
        return false;
    for (int place = 0; place < kernel->range_rank; place++) {
        kernel->lo_steps[place] = los[place];
        kernel->length_steps[place] = lengths[place];
    }
    remark(kernel, kernel->function->at,
           "the range is taken in another order, to run along memory: tiles have axis %d as their "
           "rows and axis %d as their columns",
           order.axes[kernel->range_rank - 2], order.axes[kernel->range_rank - 1]);
    rewrite_kernel(kernel, visit, &order);
    return true;
}
