/* Unrolls a loop of known length when that lets a private array become values, when it is tiny,
 * when it is a short one over local memory, or when the user asks. In a plain kernel it also
 * unrolls a *window*, a small nest that reads buffers, so that neighbouring items can share loads.
 */
#include "passes/promote.h"

enum {
    BARRIER_SIZE = 32,
    COLLECTIVE_SIZE = 512,
    TINY_SIZE = 48,
    COOPERATING_SIZE = 1024, /* a tile's row, or the levels of a group's tree */
    WINDOW_SIZE = 1536,
    MOST_WINDOW_TRIPS = 16,
    LARGEST_SIZE = 16 << 10,   /* of one unrolled loop, in nodes */
    LARGEST_BODY = 128 << 10,  /* past this, nothing more is unrolled */
    MOST_TRIPS_WITH_EXITS = 32 /* each exit nests the rest one deeper */
};

struct unroller {
    bool *is_static; /* by id: constant, once the loops around it are unrolled */
    bool *is_wanted; /* by id: a subscript of a promotable array depends on it */
    bool are_collectives_native;
    bool opens_windows;
    bool did_unroll;
};

static bool all_static(const struct unroller *u, struct ir_node *const *values, int count)
{
    for (int i = 0; i < count; i++)
        if (values[i]->kind != IR_CONSTANT && !u->is_static[values[i]->id])
            return false;
    return true;
}

static void want(struct unroller *u, struct ir_node *const *values, int count)
{
    for (int i = 0; i < count; i++) {
        const struct ir_node *value = values[i];
        if (u->is_wanted[value->id])
            continue;
        u->is_wanted[value->id] = true;
        if (value->kind == IR_PARAM)
            want(u, ir_loop_range(value->owner), 3);
        else
            want(u, value->operands, value->operand_count);
    }
}

static void find_wanted(struct unroller *u, const struct ir_kernel *kernel)
{
    bool *is_dynamic = NEW_ARRAY(kernel->scratch, bool, (size_t)kernel->arrays.count);
    IR_WALK (node, &kernel->body->root) {
        if (node->kind == IR_OP || (node->kind == IR_LOAD && node->array->space == SPACE_TABLE))
            u->is_static[node->id] = all_static(u, node->operands, node->operand_count);
        if (node->kind == IR_LOOP && node->control->counter)
            u->is_static[node->control->counter->id] = all_static(u, ir_loop_range(node), 3);
        if (ir_is_access(node))
            is_dynamic[node->array->id] |=
                !all_static(u, node->operands + ir_first_subscript(node), node->array->rank);
    }
    IR_WALK (node, &kernel->body->root)
        if (ir_is_access(node) && can_promote(node->array) && !is_dynamic[node->array->id])
            want(u, node->operands + ir_first_subscript(node), node->array->rank);
}

/* A barrier parts a CPU's loops, and most collectives become many of them. */
static int own_size(const struct unroller *u, const struct ir_node *node)
{
    if (!ir_synchronizes(node))
        return 1;
    if (node->kind == IR_INSTRUCTION)
        return node->operand_count;
    bool is_one_step = node->kind == IR_BARRIER || u->are_collectives_native ||
                       (node->kind == IR_COLLECTIVE && node->collective == SUBGROUP_SHUFFLE);
    return is_one_step ? BARRIER_SIZE : COLLECTIVE_SIZE;
}

/* The size of a block once its wanted loops are unrolled, up to a little over LARGEST_SIZE. A loop
 * that is as long as an outer one says, as in a triangle, is taken to have `usual_trips`. */
static int64_t block_size(const struct unroller *u, const struct ir_block *block,
                          int64_t usual_trips)
{
    int64_t size = 1;
    for (const struct ir_node *node = block->first; node && size <= LARGEST_SIZE;
         node = node->next) {
        const struct ir_node *counter = node->kind == IR_LOOP ? node->control->counter : NULL;
        int64_t copies = 1;
        int64_t trips = counter ? ir_trip_count(ir_loop_range(node)) : -1;
        if (counter && (u->is_wanted[counter->id] || (node->control->wants_unroll && trips >= 0)))
            copies = trips < 0 ? usual_trips : trips;
        size += own_size(u, node);
        for (int region = 0; region < ir_region_count(node); region++)
            size += (copies > LARGEST_SIZE ? 1 : copies) *
                    block_size(u, &node->control->regions[region], usual_trips);
    }
    return size > LARGEST_SIZE ? LARGEST_SIZE + 1 : size;
}

/* The size of a nest of loops once all are unrolled; over WINDOW_SIZE if one cannot be. */
static int64_t window_size(const struct ir_node *loop)
{
    int64_t trips = loop->control->counter ? ir_trip_count(ir_loop_range(loop)) : -1, size = 0;
    if (trips < 0 || trips > MOST_WINDOW_TRIPS || ir_loop_body(loop)->has_exit)
        return WINDOW_SIZE + 1;
    IR_EACH (node, ir_loop_body(loop))
        size += node->kind == IR_LOOP ? window_size(node) : 1;
    IR_WALK (node, ir_loop_body(loop))
        size += node->block->owner->kind == IR_IF;
    return size > WINDOW_SIZE ? size : size * trips;
}

static bool is_window(const struct ir_node *loop)
{
    bool loads = false;
    IR_WALK (node, ir_loop_body(loop))
        loads |= node->kind == IR_LOAD && node->array->space == SPACE_GLOBAL;
    return loads && window_size(loop) <= WINDOW_SIZE;
}

static bool is_worth_it(const struct rewriter *rw, const struct ir_node *loop, int64_t trips)
{
    const struct unroller *u = rw->pass;
    if (trips <= 1)
        return trips >= 0;
    if (loop->control->stays_rolled || trips > LARGEST_SIZE ||
        rw->b->body->node_count > LARGEST_BODY ||
        (ir_loop_body(loop)->has_exit && trips > MOST_TRIPS_WITH_EXITS))
        return false;
    if (u->opens_windows)
        return is_window(loop);
    bool is_wanted = loop->control->wants_unroll || u->is_wanted[loop->control->counter->id];
    bool cooperates = trips <= MOST_TRIPS_WITH_EXITS && ir_cooperates(loop);
    return trips * block_size(u, ir_loop_body(loop), (trips + 1) / 2) <= (is_wanted ? LARGEST_SIZE
                                                                          : cooperates
                                                                              ? COOPERATING_SIZE
                                                                              : TINY_SIZE);
}

/* An exit becomes an `if` whose else region holds all that follows. Gives how many it opened. */
static int copy_one_trip(struct rewriter *rw, const struct ir_node *loop)
{
    int opened = 0;
    IR_EACH (node, ir_loop_body(loop)) {
        rw->b->at = node->at;
        if (node->kind == IR_EXIT) {
            ir_begin_if(rw->b, rewritten(rw, node->operands[0]));
            ir_begin_else(rw->b,
                          rewritten_slots(rw, loop, node->operands + 1, loop->control->results),
                          loop->control->slot_count);
            opened++;
        } else {
            rewrite_node(rw, node);
        }
    }
    return opened;
}

static void unroll(struct rewriter *rw, const struct ir_node *loop, struct ir_node *const *range,
                   int64_t trips)
{
    const struct ir_control *control = loop->control;
    struct ir_node **carried = rewritten_slots(rw, loop, loop->operands, control->params);
    struct ir_node *counter = range[0];
    int opened = 0;
    for (int64_t trip = 0; trip < trips; trip++) {
        rewrite_as(rw, control->counter, counter);
        for (int slot = 0; slot < control->slot_count; slot++)
            rewrite_as(rw, control->params[slot], carried[slot]);
        opened += copy_one_trip(rw, loop);
        carried = rewritten_slots(rw, loop, ir_loop_body(loop)->yields, control->params);
        counter = ir_binary(rw->b, OP_ADD, counter, range[2]);
    }
    for (; opened > 0; opened--)
        ir_end_if(rw->b, carried);
    for (int slot = 0; slot < control->slot_count; slot++)
        rewrite_as(rw, control->results[slot], carried[slot]);
}

static bool visit(struct rewriter *rw, struct ir_node *node)
{
    if (node->kind != IR_LOOP || !node->control->counter)
        return false;
    struct ir_node *range[3];
    for (int i = 0; i < 3; i++)
        range[i] = rewritten(rw, ir_loop_range(node)[i]);
    int64_t trips = ir_trip_count(range);
    if (!is_worth_it(rw, node, trips))
        return false;
    unroll(rw, node, range, trips);
    return ((struct unroller *)rw->pass)->did_unroll = true;
}

bool unroll_windows(struct ir_kernel *kernel)
{
    struct unroller u = {.opens_windows = true};
    rewrite_kernel(kernel, visit, &u);
    return u.did_unroll;
}

bool unroll_loops(struct ir_kernel *kernel)
{
    size_t count = (size_t)kernel->body->node_count;
    struct unroller u = {NEW_ARRAY(kernel->scratch, bool, count),
                         NEW_ARRAY(kernel->scratch, bool, count), kernel->are_collectives_native};
    find_wanted(&u, kernel);
    rewrite_kernel(kernel, visit, &u);
    return u.did_unroll;
}
