/* Finds the loops that count: those that first test a variable against a fixed limit, and move it
 * toward the limit by a fixed step that cannot wrap. Each gets an ascending `long` counter, of
 * which the variable is the value, or for a descending loop, the negative. */
#include "passes/analysis.h"
#include "passes/passes.h"

struct counting {
    const struct ir_node *test;     /* the exit */
    const struct ir_node *variable; /* the loop's parameter */
    const struct ir_node *limit, *step;
    int direction; /* 1 or -1 */
    bool step_is_negated, includes_limit;
};

struct counter_pass {
    struct analysis *analysis;
    const struct counting **countings; /* by the loop's id */
};

static bool is_outside(const struct ir_node *value, const struct ir_node *loop)
{
    return value->block->depth <= loop->block->depth;
}

/* Strips conversions that keep at least `bits` low bits. */
static const struct ir_node *unconverted(const struct ir_node *value, int bits)
{
    while (ir_is_op(value, OP_CONVERT) && scalar_in(value->operands[0]->type, SCALARS_INTEGER) &&
           scalar_bits(value->operands[0]->type) >= bits)
        value = value->operands[0];
    return value;
}

static const struct ir_node *first_exit(const struct rewriter *rw, const struct ir_node *loop)
{
    IR_EACH (node, ir_loop_body(loop))
        if (rw->is_live[node->id] && !ir_is_pure(node))
            return node->kind == IR_EXIT ? node : NULL;
    return NULL;
}

/* Whether the test's results are just the carried values, as a counted loop's are. */
static bool gives_carried_values(const struct rewriter *rw, const struct ir_node *loop,
                                 const struct ir_node *test)
{
    for (int slot = 0; slot < loop->control->slot_count; slot++) {
        const struct ir_node *result = test->operands[1 + slot];
        bool is_fixed =
            result == loop->operands[slot] && result == ir_loop_body(loop)->yields[slot];
        if (rw->is_live[loop->control->results[slot]->id] &&
            result != loop->control->params[slot] && !is_fixed)
            return false;
    }
    return true;
}

static bool match_test(const struct ir_node *loop, struct counting *c)
{
    const struct ir_node *leaves = c->test->operands[0];
    bool is_negated = ir_is_op(leaves, OP_NOT);
    const struct ir_node *comparison = is_negated ? leaves->operands[0] : leaves;
    if ((!ir_is_op(comparison, OP_LT) && !ir_is_op(comparison, OP_LE)) ||
        !scalar_in(comparison->operands[0]->type, SCALARS_INTEGER))
        return false;
    bool limit_is_right = is_outside(comparison->operands[1], loop);
    const struct ir_node *tested = comparison->operands[!limit_is_right];
    c->limit = comparison->operands[limit_is_right];
    c->direction = limit_is_right == is_negated ? 1 : -1;
    c->includes_limit = (comparison->op == OP_LE) == is_negated;
    c->variable = ir_is_op(tested, OP_CONVERT) ? tested->operands[0] : tested;
    return is_outside(c->limit, loop) && c->variable->kind == IR_PARAM &&
           c->variable->owner == loop && scalar_in(c->variable->type, SCALARS_INTEGER);
}

static bool match_step(const struct ir_node *loop, struct counting *c)
{
    int bits = scalar_bits(c->variable->type);
    const struct ir_node *next = unconverted(ir_loop_body(loop)->yields[c->variable->index], bits);
    if (!ir_is_op(next, OP_ADD) && !ir_is_op(next, OP_SUB))
        return false;
    c->step = next->operands[1];
    c->step_is_negated = (next->op == OP_SUB) == (c->direction > 0);
    return unconverted(next->operands[0], bits) == c->variable && is_outside(c->step, loop);
}

static struct polynomial signed_step(struct analysis *a, const struct counting *c,
                                     struct context *at)
{
    struct polynomial step =
        c->step->kind == IR_CONSTANT ? wrapped_value(a, c->step) : exact_value(a, c->step, at);
    return c->step_is_negated ? poly_negate(step) : step;
}

/* Every value that the variable takes, the one that ends the loop too, must mean the same in its
 * own type, in the type that it is compared in, and as a counter. */
static bool cannot_wrap(struct analysis *a, const struct ir_node *loop, const struct counting *c)
{
    struct context *at = context_of(a, loop);
    struct interval safe = {c->direction > 0 ? INT64_MIN : -INT64_MAX, INT64_MAX};
    for (int i = 0; i < 2; i++) {
        struct interval type = type_interval((i ? c->limit : c->variable)->type);
        safe.lo = type.lo > safe.lo ? type.lo : safe.lo;
        safe.hi = type.hi < safe.hi ? type.hi : safe.hi;
    }
    struct polynomial step = signed_step(a, c, at), limit = exact_value(a, c->limit, at);
    struct polynomial last =
        poly_add(limit, c->direction, poly_offset(step, c->includes_limit - 1));
    struct polynomial first = exact_value(a, loop->operands[c->variable->index], at);
    struct interval longs = {c->direction > 0 ? INT64_MIN : -INT64_MAX, INT64_MAX};
    return lies_within(a, step, (struct interval){1, INT64_MAX}, at, PROOF_GUARDED) &&
           lies_within(a, first, safe, at, PROOF_GUARDED) &&
           lies_within(a, limit, longs, at, PROOF_GUARDED) &&
           lies_within(a, last,
                       c->direction > 0 ? (struct interval){longs.lo, safe.hi}
                                        : (struct interval){safe.lo, longs.hi},
                       at, PROOF_GUARDED);
}

static const struct counting *find_counting(struct rewriter *rw, const struct ir_node *loop)
{
    struct counter_pass *pass = rw->pass;
    struct counting c = {first_exit(rw, loop)};
    if (!c.test || !match_test(loop, &c) || !match_step(loop, &c) ||
        !gives_carried_values(rw, loop, c.test))
        return NULL;
    pass->analysis = pass->analysis ? pass->analysis : analyse(rw->b->kernel);
    return cannot_wrap(pass->analysis, loop, &c) ? arena_copy(rw->b->arena, &c, sizeof c) : NULL;
}

static struct ir_node *directed(struct rewriter *rw, const struct ir_node *old, bool negates)
{
    struct ir_node *value = rewritten(rw, old);
    value = ir_convert(rw->b, value, SCALAR_I64);
    return negates ? ir_unary(rw->b, OP_NEG, value) : value;
}

/* The variable's own slot now only says where it ends if the count runs out. With steps of 1 that
 * is known beforehand, so the slot need not count along. */
static void hold_slot(const struct ir_node *slot, struct ir_node *last)
{
    slot->owner->operands[slot->index] = ir_loop_body(slot->owner)->yields[slot->index] = last;
}

static void build_counted(struct rewriter *rw, const struct ir_node *loop, const struct counting *c)
{
    struct ir_builder *b = rw->b;
    bool descends = c->direction < 0;
    struct ir_node *range[3];
    range[0] = directed(rw, loop->operands[c->variable->index], descends);
    range[1] = ir_binary_with(b, OP_ADD, directed(rw, c->limit, descends), c->includes_limit);
    range[2] = directed(rw, c->step, c->step_is_negated);
    if (c->step->kind == IR_CONSTANT) {
        struct polynomial step = signed_step(((struct counter_pass *)rw->pass)->analysis, c, NULL);
        range[2] = ir_long(b, (int64_t)poly_constant_term(&step));
    }
    /* A counted loop's results come from its slots, even those that only the test gave before. */
    for (int slot = 0; slot < loop->control->slot_count; slot++)
        rw->is_live[loop->control->params[slot]->id] |=
            rw->is_live[loop->control->results[slot]->id];
    struct ir_node *last = ir_binary(b, OP_MAX, range[0], range[1]);
    last = ir_convert(b, descends ? ir_unary(b, OP_NEG, last) : last, c->variable->type);
    struct ir_node *counter = rewrite_begin_loop(rw, loop, range)->counter;
    const struct ir_node *slot = rewritten(rw, c->variable);
    counter->name = c->variable->name;
    counter = descends ? ir_unary(b, OP_NEG, counter) : counter;
    rewrite_as(rw, c->variable, ir_convert(b, counter, c->variable->type));
    rewrite_block(rw, ir_loop_body(loop));
    rewrite_end_loop(rw, loop);
    if (ir_is_constant(range[2], 1) && slot && slot->kind == IR_PARAM &&
        slot->owner == b->block->last)
        hold_slot(slot, last);
}

static bool visit(struct rewriter *rw, struct ir_node *node)
{
    const struct counter_pass *pass = rw->pass;
    if (node->kind == IR_EXIT) {
        const struct counting *c = pass->countings[node->block->owner->id];
        return c && c->test == node;
    }
    if (node->kind != IR_LOOP || !pass->countings[node->id])
        return false;
    build_counted(rw, node, pass->countings[node->id]);
    return true;
}

bool count_loops(struct ir_kernel *kernel)
{
    size_t count = (size_t)kernel->body->node_count;
    struct counter_pass pass = {.countings =
                                    NEW_ARRAY(kernel->scratch, const struct counting *, count)};
    struct rewriter rw;
    rewriter_start(&rw, kernel, visit, &pass);
    bool any = false;
    IR_WALK (node, &rw.old->root) {
        if (node->kind == IR_LOOP && !node->control->counter && rw.is_live[node->id]) {
            pass.countings[node->id] = find_counting(&rw, node);
            any |= pass.countings[node->id] != NULL;
        }
    }
    if (!any)
        return false;
    rewrite_block(&rw, &rw.old->root);
    rewriter_finish(&rw);
    return true;
}
