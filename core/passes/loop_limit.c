/* Some drivers count the trips of all loops in a shader together, and past a limit end each loop
 * after one trip, silently. There, a kernel with loops ends with one more, of two trips, and
 * reports a fault if it was cut short. */
#include "passes/passes.h"

static const struct ir_node *first_loop(const struct ir_kernel *kernel)
{
    IR_WALK (node, &kernel->body->root)
        if (node->kind == IR_LOOP || node->kind == IR_ATOMIC) /* which may become a loop */
            return node;
    return NULL;
}

/* Neither the start nor the number of trips is known to the driver's compiler, so it cannot unroll.
 */
static struct ir_node *survives_two_trips(struct ir_builder *b)
{
    struct ir_node *is_tagged = ir_binary_with(b, OP_GT, ir_frame_word(b, FRAME_TAG), 0);
    struct ir_node *four =
        ir_select(b, is_tagged, ir_integer(b, SCALAR_U32, 4), ir_integer(b, SCALAR_U32, 0));
    four = ir_on_host(b, four);
    const struct ir_control *loop = ir_begin_loop(b, &four, 1, NULL);
    struct ir_node *half = ir_binary_with(b, OP_SHR, loop->params[0], 1);
    ir_exit(b, ir_binary_with(b, OP_LE, half, 1), &half);
    ir_end_loop(b, &half);
    return ir_binary_with(b, OP_EQ, loop->results[0], 1);
}

bool detect_loop_limit(struct ir_kernel *kernel)
{
    const struct ir_node *loop = kernel->target->loop_limit ? first_loop(kernel) : NULL;
    if (!loop)
        return false;
    struct rewriter rw;
    rewriter_start(&rw, kernel, NULL, NULL);
    rewrite_block(&rw, &rw.old->root);
    rw.b->at = loop->at;
    struct ir_node *limit = ir_long(rw.b, kernel->target->loop_limit);
    ir_check(rw.b, (struct site){SITE_LOOP_LIMIT, .value_count = 1}, survives_two_trips(rw.b),
             &limit);
    rewriter_finish(&rw);
    return true;
}
