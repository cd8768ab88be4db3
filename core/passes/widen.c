#include "passes/widen.h"

struct ir_node *vector_of(struct widener *w, const struct ir_node *old)
{
    struct ir_builder *b = w->b;
    struct ir_node *value = rewritten(&w->rw, old);
    if (value->lanes > 1)
        return value;
    value = ir_broadcast(b, value, w->lanes);
    int64_t step = w->variation[old->id].step;
    if (step == 0)
        return value;
    struct ir_node *lane =
        ir_add(b, &(struct ir_node){IR_LANE, old->type, w->lanes, .index = w->lanes}, NULL, 0);
    return ir_binary(b, OP_ADD, value, ir_binary_with(b, OP_MUL, lane, step));
}

struct ir_node *any_lane(struct widener *w, struct ir_node *mask)
{
    if (mask == w->mask)
        return ir_bool(w->b, true);
    return ir_add(w->b, &(struct ir_node){IR_ANY, SCALAR_BOOL}, &mask, 1);
}

static bool widen_op(struct widener *w, const struct ir_node *node)
{
    struct ir_node *operands[MAX_OP_OPERANDS];
    for (int i = 0; i < node->operand_count; i++)
        operands[i] = vector_of(w, node->operands[i]);
    return rewrite_as(&w->rw, node, ir_op(w->b, node->op, node->type, operands));
}

static bool visit(struct rewriter *rw, struct ir_node *node)
{
    struct widener *w = rw->pass;
    if (node->kind == IR_IF)
        widen_if(w, node);
    else if (node->kind == IR_LOOP)
        widen_loop(w, node);
    else if (node->kind == IR_ANY)
        rewrite_as(rw, node,
                   any_lane(w, ir_binary(w->b, OP_AND, w->mask, vector_of(w, node->operands[0]))));
    else if (node->kind == IR_PREFETCH)
        return varies(w->variation, node);
    else if (node->kind == IR_NATIVE)
        return varies(w->variation, node) && widen_native(w, node);
    else if (ir_is_pure(node))
        return w->variation[node->id].is_arbitrary && widen_op(w, node);
    else
        return widen_chunk(w, node) || widen_effect(w, node);
    return true;
}

bool widen(struct ir_kernel *kernel)
{
    struct widener w = {
        .b = &w.rw.builder,
        .lanes = kernel->lanes,
        .variation = find_variation(kernel),
        .wide_arrays =
            NEW_ARRAY(kernel->scratch, const struct ir_array *, (size_t)kernel->arrays.count),
    };
    rewriter_start(&w.rw, kernel, visit, &w);
    choose_chunks(&w);
    w.mask = ir_constant(w.b, (struct constant){SCALAR_BOOL, true}, w.lanes);
    if (w.rw.old->lane)
        rewrite_as(&w.rw, w.rw.old->lane, ir_long(w.b, 0));
    rewrite_block(&w.rw, &w.rw.old->root);
    rewriter_finish(&w.rw);
    return true;
}
