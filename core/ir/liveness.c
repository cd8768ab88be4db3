/* Liveness: start from the effects that a user can see, and mark all that they need. A private
 * array's stores count only once one of its loads does. */
#include "ir/rewrite.h"

struct node_list {
    VEC(const struct ir_node *) nodes;
};

struct marker {
    struct arena *arena;
    bool *is_live;
    struct node_list pending;
    struct node_list *writers; /* by array id; emptied once marked */
    struct node_list *exits;   /* by loop id */
};

static void mark(struct marker *m, const struct ir_node *node)
{
    if (node && !m->is_live[node->id]) {
        m->is_live[node->id] = true;
        VEC_PUSH(m->arena, &m->pending.nodes, node);
    }
}

static void mark_operands(struct marker *m, const struct ir_node *node, int first, int end)
{
    for (int i = first; i < end; i++)
        mark(m, node->operands[i]);
}

static void mark_result(struct marker *m, const struct ir_node *owner, int slot)
{
    const struct ir_control *control = owner->control;
    mark(m, owner);
    if (owner->kind == IR_IF) {
        mark(m, control->regions[0].yields[slot]);
        mark(m, control->regions[1].yields[slot]);
        return;
    }
    if (control->counter)
        mark(m, control->params[slot]);
    VEC_EACH (exit, &m->exits[owner->id].nodes)
        mark(m, (*exit)->operands[1 + slot]);
}

static void mark_needs(struct marker *m, const struct ir_node *node)
{
    mark(m, node->block->owner);
    if (node->kind == IR_RESULT) {
        mark_result(m, node->owner, node->index);
    } else if (node->kind == IR_PARAM && node->index != COUNTER_SLOT) {
        mark(m, node->owner->operands[node->index]);
        mark(m, ir_loop_body(node->owner)->yields[node->index]);
    } else if (node->kind == IR_LOOP) {
        mark_operands(m, node, node->control->slot_count, node->operand_count);
        VEC_EACH (exit, &m->exits[node->id].nodes)
            mark(m, *exit);
    } else {
        mark_operands(m, node, 0, node->kind == IR_EXIT ? 1 : node->operand_count);
    }
    if (node->kind == IR_LOAD) {
        VEC_EACH (writer, &m->writers[node->array->id].nodes)
            mark(m, *writer);
        m->writers[node->array->id].nodes.count = 0;
    }
}

static void note(struct marker *m, const struct ir_node *node)
{
    bool writes = node->kind == IR_STORE || node->kind == IR_ATOMIC || node->kind == IR_DECLARE;
    if (node->kind == IR_EXIT)
        VEC_PUSH(m->arena, &m->exits[node->block->owner->id].nodes, node);
    else if (writes && node->array->space == SPACE_PRIVATE)
        VEC_PUSH(m->arena, &m->writers[node->array->id].nodes, node);
    else if (writes || node->kind == IR_CHECK || node->kind == IR_PRINT ||
             node->kind == IR_PREFETCH || ir_synchronizes(node))
        mark(m, node);
}

bool *ir_find_live(const struct ir_kernel *kernel)
{
    struct arena *arena = kernel->scratch;
    size_t count = (size_t)kernel->body->node_count;
    struct marker m = {
        .arena = arena,
        .is_live = NEW_ARRAY(arena, bool, count),
        .writers = NEW_ARRAY(arena, struct node_list, (size_t)kernel->arrays.count),
        .exits = NEW_ARRAY(arena, struct node_list, count),
    };
    IR_WALK (node, &kernel->body->root)
        note(&m, node);
    while (m.pending.nodes.count)
        mark_needs(&m, m.pending.nodes.items[--m.pending.nodes.count]);
    return m.is_live;
}
