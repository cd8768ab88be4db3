/* Refuses a kernel in which only some items of a group may reach a barrier or a collective, and
 * then drops the marks that lowering left on the user's conditions for that message. */
#include "passes/passes.h"
#include "passes/variation.h"

/* A search, nearest first, through what decides a branch. A jump has become a flag by now, so the
 * condition to blame may lie behind some logic, and behind the slots that carried the flag. */
struct search {
    struct arena *arena;
    const struct variation *divergence;
    bool *is_queued; /* by id */
    VEC(const struct ir_node *) queue;
};

static void enqueue(struct search *s, const struct ir_node *node)
{
    if (varies(s->divergence, node) && !s->is_queued[node->id]) {
        s->is_queued[node->id] = true;
        VEC_PUSH(s->arena, &s->queue, node);
    }
}

/* The exits that set the flag come before the loop's others. */
static void enqueue_slot_causes(struct search *s, const struct ir_node *value)
{
    const struct ir_node *owner = value->owner;
    for (int region = 0; region < ir_region_count(owner); region++) {
        const struct ir_block *block = &owner->control->regions[region];
        enqueue(s, block->yields[value->index]);
        IR_EACH (exit, block) {
            if (exit->kind != IR_EXIT || ir_is_constant(exit->operands[1 + value->index], 0))
                continue;
            enqueue(s, exit->operands[1 + value->index]);
            enqueue(s, exit->operands[0]);
        }
    }
    enqueue(s, owner);
}

static void enqueue_causes(struct search *s, const struct ir_node *node)
{
    if ((node->kind == IR_RESULT || node->kind == IR_PARAM) && node->index != COUNTER_SLOT)
        enqueue_slot_causes(s, node);
    if (node->kind == IR_LOOP) {
        IR_EACH (exit, ir_loop_body(node))
            if (exit->kind == IR_EXIT)
                enqueue(s, exit->operands[0]);
        return;
    }
    for (int i = 0; i < node->operand_count; i++)
        enqueue(s, node->operands[i]);
}

static struct location blame(const struct ir_kernel *kernel, const struct variation *divergence,
                             const struct ir_node *control)
{
    struct search s = {kernel->scratch, divergence,
                       NEW_ARRAY(kernel->scratch, bool, (size_t)kernel->body->node_count)};
    enqueue(&s, control);
    for (int i = 0; i < s.queue.count; i++) {
        if (s.queue.items[i]->kind == IR_CONDITION)
            return s.queue.items[i]->at;
        enqueue_causes(&s, s.queue.items[i]);
    }
    return control->at;
}

static _Noreturn void refuse_skipping(const struct ir_kernel *kernel, const struct ir_node *node,
                                      struct location at)
{
    const char *file = node->at.source == at.source
                           ? ""
                           : arena_format(kernel->scratch, " of %s", node->at.source->name);
    fail_at(kernel->arena, at,
            "this condition is not the same for all work-items of a group, so some may skip the "
            "%s%s at line %u%s; let all reach it, and put only the work around it under the "
            "condition",
            node->kind == IR_BARRIER ? "@synchronize"
            : node->kind == IR_TILE  ? "work on a tile"
                                     : collective_table[node->collective].name,
            node->kind == IR_TILE ? "" : "()", node->at.line, file);
}

static void check(const struct ir_kernel *kernel, const struct variation *divergence,
                  const struct ir_node *node)
{
    const struct ir_node *control = outermost_varying(divergence, node->block);
    if (control)
        refuse_skipping(kernel, node, blame(kernel, divergence, control));
    for (int i = 0; node->kind == IR_TILE && i < node->operand_count; i++)
        if (varies(divergence, node->operands[i]))
            fail_at(kernel->arena, node->at,
                    "a scalar or a slice given to this work on a tile is not the same for all "
                    "work-items of a group; use @index(group), not @index(global), or gather the "
                    "items' values in @localmem and load that");
    if (node->kind == IR_COLLECTIVE && node->collective == GROUP_BROADCAST &&
        varies(divergence, node->operands[1]))
        fail_at(kernel->arena, node->at,
                "the item that group_broadcast reads is not the same for all work-items of a "
                "group; to read different items' values, use @localmem or subgroup_shuffle");
}

static bool visit(struct rewriter *rw, struct ir_node *node)
{
    return node->kind == IR_CONDITION && rewrite_as(rw, node, rewritten(rw, node->operands[0]));
}

bool check_uniformity(struct ir_kernel *kernel)
{
    const struct variation *divergence = find_divergence(kernel);
    IR_WALK (node, &kernel->body->root)
        if (ir_synchronizes(node))
            check(kernel, divergence, node);
    rewrite_kernel(kernel, visit, NULL);
    return true;
}
