/* Makes one loop of a contraction over two, such as a[i, k, l] * b[k, l, j], so that it can be
 * packed. Its counters then cost a division, which only the filling of the panels pays. */
#include "passes/operands.h"

/* The loop that ends the body of `outer`, after nothing but what can be worked out again. */
static const struct ir_node *inner_loop(const struct survey *s, const struct ir_node *outer)
{
    const struct ir_node *inner = NULL;
    IR_EACH (node, ir_loop_body(outer)) {
        if (!s->is_live[node->id])
            continue;
        if (inner || (node->kind != IR_LOOP && !can_evaluate(s->on, node)))
            return NULL;
        inner = node->kind == IR_LOOP ? node : NULL;
    }
    return inner;
}

static bool is_slot_of(const struct ir_node *value, const struct ir_node *loop)
{
    return value->kind == IR_PARAM && value->owner == loop && value->index != COUNTER_SLOT;
}

/* Whether the outer loop only hands its values to the inner one, and takes them back. */
static bool passes_slots_on(const struct survey *s, const struct ir_node *outer,
                            const struct ir_node *inner)
{
    for (int slot = 0; slot < outer->control->slot_count; slot++) {
        const struct ir_node *param = outer->control->params[slot];
        const struct ir_node *next = ir_loop_body(outer)->yields[slot];
        if (s->is_live[param->id] && (next->kind != IR_RESULT || next->owner != inner ||
                                      inner->operands[next->index] != param))
            return false;
    }
    for (int slot = 0; slot < inner->control->slot_count; slot++) {
        const struct ir_node *first = inner->operands[slot];
        if (s->is_live[inner->control->params[slot]->id] &&
            (!is_slot_of(first, outer) || is_slot_of(ir_loop_body(inner)->yields[slot], outer) ||
             ir_loop_body(outer)->yields[first->index] != inner->control->results[slot]))
            return false;
    }
    IR_WALK (node, ir_loop_body(inner)) {
        for (int i = 0; i < node->operand_count; i++)
            if (is_slot_of(node->operands[i], outer))
                return false;
        for (int region = 0; region < ir_region_count(node); region++)
            for (int slot = 0; slot < node->control->slot_count; slot++)
                if (is_slot_of(node->control->regions[region].yields[slot], outer))
                    return false;
    }
    return true;
}

static bool has_modest_trips(struct ir_kernel *kernel, const struct ir_node *loop)
{
    return ir_is_constant(ir_loop_range(loop)[2], 1) && loop_has_trips(kernel, loop, 1) &&
           !loop_has_trips(kernel, loop, INT32_MAX);
}

static bool can_collapse(const struct survey *s, const struct ir_node *outer)
{
    const struct ir_node *inner = outer->kind == IR_LOOP ? inner_loop(s, outer) : NULL;
    struct strip_loop l;
    return inner && passes_slots_on(s, outer, inner) &&
           find_operands(s, inner, on_side(s->kernel, ROWS) | on_side(s->kernel, COLUMNS), &l) &&
           is_contraction(&l) && has_modest_trips(s->kernel, outer) &&
           has_modest_trips(s->kernel, inner);
}

struct collapser {
    struct survey survey;
    const struct ir_node *outer;
};

static struct ir_node *trips_of(struct rewriter *rw, const struct ir_node *loop)
{
    struct ir_node **range = ir_loop_range(loop);
    return ir_binary(rw->b, OP_SUB, rewritten(rw, range[1]), rewritten(rw, range[0]));
}

static struct ir_node *counter_at(struct rewriter *rw, const struct ir_node *loop,
                                  struct ir_node *trip)
{
    return ir_binary(rw->b, OP_ADD, trip, rewritten(rw, ir_loop_range(loop)[0]));
}

static bool visit(struct rewriter *rw, struct ir_node *outer)
{
    const struct collapser *c = rw->pass;
    if (outer != c->outer)
        return false;
    struct ir_builder *b = rw->b;
    const struct ir_node *inner = inner_loop(&c->survey, outer);
    const struct ir_control *old = outer->control;
    for (int slot = 0; slot < old->slot_count; slot++)
        if (rw->is_live[old->params[slot]->id])
            rewrite_as(rw, old->params[slot], rewritten(rw, outer->operands[slot]));
    struct ir_node **carried = rewritten_slots(rw, inner, inner->operands, inner->control->params);
    struct ir_node *width = trips_of(rw, inner), *range[3] = {ir_long(b, 0)};
    range[1] = ir_binary(b, OP_MUL, trips_of(rw, outer), width);
    range[2] = ir_long(b, 1);
    struct ir_node *trip = begin_trips(rw, inner, carried, range);
    rewrite_as(rw, old->counter, counter_at(rw, outer, ir_binary(b, OP_DIV, trip, width)));
    for (struct ir_node *node = ir_loop_body(outer)->first; node != inner; node = node->next)
        rewrite_node(rw, node);
    end_trips(rw, inner, counter_at(rw, inner, ir_binary(b, OP_REM, trip, width)), carried);
    for (int slot = 0; slot < old->slot_count; slot++)
        if (rw->is_live[old->params[slot]->id])
            rewrite_as(rw, old->results[slot], carried[ir_loop_body(outer)->yields[slot]->index]);
    return true;
}

bool collapse_loops(struct ir_kernel *kernel)
{
    struct collapser c = {survey_kernel(kernel)};
    IR_WALK (node, &kernel->body->root)
        if (!c.outer && c.survey.is_live[node->id] && can_collapse(&c.survey, node))
            c.outer = node;
    if (c.outer)
        rewrite_kernel(kernel, visit, &c);
    return c.outer;
}
