/* A load that fails its check gives 0, which can keep a loop such as `while (x[i] == 0) i++` from
 * ever ending. So a work-item that has faulted leaves every loop that does not count. */
#include "passes/passes.h"

static bool is_open_ended(const struct ir_node *node)
{
    return node->kind == IR_LOOP && !node->control->counter;
}

/* A division by zero is only reported: it has a result, and the item goes on as anywhere else. */
static bool is_fault(const struct ir_kernel *kernel, const struct ir_node *node)
{
    return node->kind == IR_CHECK && kernel->sites.items[node->site].kind != SITE_DIVISION;
}

static bool visit(struct rewriter *rw, struct ir_node *node)
{
    struct ir_builder *b = rw->b;
    const struct ir_array *has_faulted = rw->pass;
    if (is_fault(b->kernel, node)) {
        struct ir_node *fails = ir_unary(b, OP_NOT, rewritten(rw, node->operands[0]));
        ir_set(b, has_faulted, ir_binary(b, OP_OR, ir_get(b, has_faulted), fails));
    }
    if (!is_open_ended(node))
        return false;
    const struct ir_control *copy = rewrite_begin_loop(rw, node, NULL);
    rewrite_block(rw, ir_loop_body(node));
    ir_exit(b, ir_get(b, has_faulted), copy->params);
    rewrite_end_loop(rw, node);
    return true;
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
    struct rewriter rw;
    rewriter_start(&rw, kernel, visit, NULL);
    rw.pass = (void *)ir_variable(rw.b, "has_faulted", SCALAR_BOOL);
    rewrite_block(&rw, &rw.old->root);
    rewriter_finish(&rw);
    return true;
}
