/* A load that fails its check gives 0, which can keep a loop such as `while (x[i] == 0) i++` from
 * ever ending. So a work-item that has faulted leaves every loop that does not count.
 *
 * In a grouped kernel, that 0 can reach other items and other groups. So there, a loop whose end
 * depends on memory also looks now and then whether the launch has faulted. A loop that the whole
 * group runs in step may hold barriers, or decide which are reached, so it is left only by a vote.
 */
#include "passes/passes.h"
#include "passes/variation.h"

enum {
    TRIPS_BETWEEN_POLLS = 1024
};

struct fault_pass {
    const struct ir_array *has_faulted, *group_leaves;
    const struct variation *divergence, *on_memory; /* NULL in a plain kernel */
};

static bool is_open_ended(const struct ir_node *node)
{
    return node->kind == IR_LOOP && !node->control->counter;
}

/* A division by zero is only reported: it has a result, and the item goes on as anywhere else. */
static bool is_fault(const struct ir_kernel *kernel, const struct ir_node *node)
{
    return node->kind == IR_CHECK && kernel->sites.items[node->site].kind != SITE_DIVISION;
}

static void poll_when_due(struct ir_builder *b, const struct ir_array *trips,
                          const struct ir_array *leaves, bool votes)
{
    struct ir_node *trip = ir_binary_with(b, OP_ADD, ir_get(b, trips), 1);
    ir_set(b, trips, trip);
    trip = ir_binary_with(b, OP_AND, trip, TRIPS_BETWEEN_POLLS - 1);
    ir_begin_if(b, ir_binary_with(b, OP_EQ, trip, 0));
    b->block->owner->control->is_rare = true;
    struct ir_node *has_faulted = launch_has_faulted(b);
    has_faulted = votes ? ir_collective(b, GROUP_ANY, has_faulted, NULL) : has_faulted;
    ir_set(b, leaves, ir_binary(b, OP_OR, ir_get(b, leaves), has_faulted));
    ir_end_then(b);
}

static bool add_exit(struct rewriter *rw, const struct ir_node *loop)
{
    struct ir_builder *b = rw->b;
    const struct fault_pass *pass = rw->pass;
    bool is_in_step = pass->divergence && !outermost_varying(pass->divergence, ir_loop_body(loop));
    bool polls = pass->on_memory && varies(pass->on_memory, loop);
    if (is_in_step && !polls)
        return false;
    const struct ir_array *leaves = is_in_step ? pass->group_leaves : pass->has_faulted;
    const struct ir_array *trips = polls ? ir_variable(b, "trips", SCALAR_U32) : NULL;
    const struct ir_control *copy = rewrite_begin_loop(rw, loop, NULL);
    rewrite_block(rw, ir_loop_body(loop));
    if (polls)
        poll_when_due(b, trips, leaves, is_in_step);
    ir_exit(b, ir_get(b, leaves), copy->params);
    rewrite_end_loop(rw, loop);
    return true;
}

static bool visit(struct rewriter *rw, struct ir_node *node)
{
    struct ir_builder *b = rw->b;
    const struct ir_array *has_faulted = ((struct fault_pass *)rw->pass)->has_faulted;
    if (is_fault(b->kernel, node)) {
        struct ir_node *fails = ir_unary(b, OP_NOT, rewritten(rw, node->operands[0]));
        ir_set(b, has_faulted, ir_binary(b, OP_OR, ir_get(b, has_faulted), fails));
    }
    return is_open_ended(node) && add_exit(rw, node);
}

bool end_loops_on_fault(struct ir_kernel *kernel)
{
    bool has_check = false, has_loop = false;
    IR_WALK (node, &kernel->body->root) {
        has_check |= is_fault(kernel, node);
        has_loop |= is_open_ended(node);
    }
    if (!has_check || !has_loop)
        return false;
    struct fault_pass pass = {0};
    if (ir_is_grouped(kernel)) {
        pass.divergence = find_divergence(kernel);
        pass.on_memory = find_dependence_on_memory(kernel);
    }
    struct rewriter rw;
    rewriter_start(&rw, kernel, visit, &pass);
    pass.has_faulted = ir_variable(rw.b, "has_faulted", SCALAR_BOOL);
    if (ir_is_grouped(kernel))
        pass.group_leaves = ir_variable(rw.b, "group_leaves", SCALAR_BOOL);
    rewrite_block(&rw, &rw.old->root);
    rewriter_finish(&rw);
    return true;
}
