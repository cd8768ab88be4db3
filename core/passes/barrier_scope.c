/* Most barriers stand between accesses to local memory only. Ordering global memory as well costs
 * some drivers a fence and all of them `restrict`, so a barrier keeps that duty only if one buffer
 * can be reached on both sides of it, and is written on one. */
#include "passes/passes.h"

/* Of node ids, which grow in program order. A loop's nodes all count as the outermost loop, since
 * each of them can come before and after any other. */
struct span {
    int first, last;
    bool exists;
};

struct buffer_use {
    struct span accesses, writes;
};

struct scope_pass {
    struct buffer_use uses[PARAM_LOG + 1];
    bool has_ordered_atomic; /* which hands on what a barrier has ordered */
};

static int position_of(const struct ir_node *node)
{
    int position = node->id;
    for (const struct ir_block *block = node->block; block->owner; block = block->parent)
        position = block->owner->kind == IR_LOOP ? block->owner->id : position;
    return position;
}

static void extend(struct span *span, int position)
{
    if (!span->exists || position < span->first)
        span->first = position;
    if (!span->exists || position > span->last)
        span->last = position;
    span->exists = true;
}

static void note_access(struct scope_pass *pass, const struct ir_node *access)
{
    pass->has_ordered_atomic |= access->kind == IR_ATOMIC && access->order != ORDER_RELAXED;
    if (access->array->space != SPACE_GLOBAL || access->array->param == PARAM_LOG)
        return;
    struct buffer_use *use = &pass->uses[access->array->is_exclusive ? access->array->param : 0];
    extend(&use->accesses, position_of(access));
    if (access->kind == IR_STORE || access->kind == IR_ATOMIC)
        extend(&use->writes, position_of(access));
}

static bool separates(const struct buffer_use *use, int barrier)
{
    return use->writes.exists && ((use->writes.first <= barrier && barrier <= use->accesses.last) ||
                                  (use->accesses.first <= barrier && barrier <= use->writes.last));
}

static bool visit(struct rewriter *rw, struct ir_node *node)
{
    if (node->kind != IR_BARRIER)
        return false;
    const struct scope_pass *pass = rw->pass;
    bool is_needed = pass->has_ordered_atomic;
    for (int i = 0; i < COUNT_OF(pass->uses); i++)
        is_needed |= separates(&pass->uses[i], position_of(node));
    ir_barrier(rw->b, node->orders_global && is_needed);
    return true;
}

bool narrow_barriers(struct ir_kernel *kernel)
{
    struct scope_pass pass = {0};
    IR_WALK (node, &kernel->body->root)
        if (ir_is_access(node))
            note_access(&pass, node);
    rewrite_kernel(kernel, visit, &pass);
    return true;
}
