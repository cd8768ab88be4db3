/* Starts from "nothing varies", and spreads variation from its origin through the body until
 * nothing changes. A value that a loop carries can stay the same in all lanes though they leave at
 * different times: only the loop's results show when each left. */
#include "passes/variation.h"

enum origin {
    FROM_LANE,
    FROM_ITEM,
    FROM_MEMORY
};

struct spreader {
    enum origin origin;
    struct variation *all;
    bool *array_varies; /* by id: a private array that items may fill differently */
    int parted;         /* how many of the enclosing regions vary */
    bool has_changed;
};

static const struct variation arbitrary = {.is_arbitrary = true};

static bool any_varies(const struct spreader *s, struct ir_node *const *values, int count)
{
    for (int i = 0; i < count; i++)
        if (varies(s->all, values[i]))
            return true;
    return false;
}

static struct variation stepping(const struct ir_node *node, uint64_t step)
{
    enum scalar as_signed = scalar_integer(scalar_table[node->type].size, true);
    return (struct variation){.step = (int64_t)constant_from_bits(as_signed, step).bits};
}

static struct variation of_op(const struct spreader *s, const struct ir_node *node)
{
    const struct ir_node *first = node->operands[0],
                         *last = node->operands[node->operand_count - 1];
    struct variation x = s->all[first->id], y = s->all[last->id];
    if (x.is_arbitrary || y.is_arbitrary || !scalar_in(node->type, SCALARS_INTEGER) ||
        scalar_bits(node->type) < 32)
        return arbitrary;
    if (node->op == OP_ADD)
        return stepping(node, (uint64_t)x.step + (uint64_t)y.step);
    if (node->op == OP_SUB)
        return stepping(node, (uint64_t)x.step - (uint64_t)y.step);
    if (node->op == OP_NEG)
        return stepping(node, -(uint64_t)x.step);
    if (node->op == OP_MUL && last->kind == IR_CONSTANT)
        return stepping(node, (uint64_t)x.step * last->bits);
    if (node->op == OP_CONVERT && scalar_bits(node->type) <= scalar_bits(first->type))
        return stepping(node, (uint64_t)x.step);
    return arbitrary;
}

static void set(struct spreader *s, const struct ir_node *node, struct variation variation)
{
    struct variation *known = &s->all[node->id];
    if (known->is_arbitrary || (!variation.is_arbitrary && variation.step == known->step))
        return;
    *known = variation;
    s->has_changed = true;
}

static void set_if(struct spreader *s, const struct ir_node *node, bool is_arbitrary)
{
    if (is_arbitrary)
        set(s, node, arbitrary);
}

static void spread_block(struct spreader *s, const struct ir_block *block);

static void spread_region(struct spreader *s, const struct ir_block *region)
{
    bool parts = varies(s->all, region->owner);
    s->parted += parts;
    spread_block(s, region);
    s->parted -= parts;
}

static void spread_if(struct spreader *s, const struct ir_node *node)
{
    const struct ir_control *control = node->control;
    set_if(s, node, any_varies(s, node->operands, 1));
    for (int region = 0; region < 2; region++) {
        spread_region(s, &control->regions[region]);
        for (int slot = 0; slot < control->slot_count; slot++)
            set_if(s, control->results[slot],
                   varies(s->all, node) ||
                       any_varies(s, control->regions[region].yields + slot, 1));
    }
}

static void spread_loop(struct spreader *s, const struct ir_node *loop)
{
    const struct ir_control *control = loop->control;
    if (control->counter) {
        struct ir_node **range = ir_loop_range(loop);
        set_if(s, loop, any_varies(s, range, 3));
        set_if(s, control->counter, any_varies(s, range, 1) || any_varies(s, range + 2, 1));
    }
    for (int slot = 0; slot < control->slot_count; slot++)
        set_if(s, control->params[slot], any_varies(s, loop->operands + slot, 1));
    spread_region(s, ir_loop_body(loop));
    for (int slot = 0; slot < control->slot_count; slot++) {
        const struct ir_node *param = control->params[slot], *result = control->results[slot];
        set_if(s, param, any_varies(s, ir_loop_body(loop)->yields + slot, 1));
        set_if(s, result, varies(s->all, loop) || varies(s->all, param));
        /* A slot has one type, so where lanes leave together, its two ends must agree. */
        set_if(s, param, s->origin == FROM_LANE && !varies(s->all, loop) && varies(s->all, result));
    }
}

static void spread_exit(struct spreader *s, const struct ir_node *exit)
{
    const struct ir_node *loop = exit->block->owner;
    set_if(s, loop, any_varies(s, exit->operands, 1));
    for (int slot = 0; slot < loop->control->slot_count; slot++)
        set_if(s, loop->control->results[slot], any_varies(s, exit->operands + 1 + slot, 1));
}

/* Whether the node varies even if its operands do not. */
static bool is_origin(const struct spreader *s, const struct ir_node *node)
{
    if (node->kind == IR_ATOMIC || node->kind == IR_COLLECTIVE || node->kind == IR_INSTRUCTION)
        return true;
    if (node->kind == IR_COORDINATE)
        return s->origin == FROM_ITEM && node->index >= LOCAL_AXIS;
    if (!ir_is_access(node))
        return false;
    if (s->origin == FROM_MEMORY)
        return true;
    return node->array->space == SPACE_PRIVATE &&
           (s->origin == FROM_LANE || s->array_varies[node->array->id]);
}

static bool is_same_for_group(const struct ir_node *node)
{
    if (node->kind == IR_TILE)
        return true;
    return node->kind == IR_COLLECTIVE && !collective_table[node->collective].is_subgroup &&
           node->collective != GROUP_SCAN;
}

static void spread_node(struct spreader *s, const struct ir_node *node)
{
    if (node->kind == IR_ANY || (s->origin == FROM_ITEM && is_same_for_group(node)))
        return;
    if (any_varies(s, node->operands, node->operand_count))
        set(s, node, node->kind == IR_OP ? of_op(s, node) : arbitrary);
    else
        set_if(s, node, is_origin(s, node));
    if (node->kind == IR_STORE && (s->parted || varies(s->all, node))) {
        s->has_changed |= !s->array_varies[node->array->id];
        s->array_varies[node->array->id] = true;
    }
}

static void spread_block(struct spreader *s, const struct ir_block *block)
{
    IR_EACH (node, block) {
        if (node->kind == IR_IF)
            spread_if(s, node);
        else if (node->kind == IR_LOOP)
            spread_loop(s, node);
        else if (node->kind == IR_EXIT)
            spread_exit(s, node);
        else
            spread_node(s, node);
    }
}

static const struct variation *spread(const struct ir_kernel *kernel, enum origin origin)
{
    struct spreader s = {
        origin, NEW_ARRAY(kernel->scratch, struct variation, (size_t)kernel->body->node_count),
        NEW_ARRAY(kernel->scratch, bool, (size_t)kernel->arrays.count)};
    if (kernel->body->lane)
        s.all[kernel->body->lane->id].step = 1;
    do {
        s.has_changed = false;
        spread_block(&s, &kernel->body->root);
    } while (s.has_changed);
    return s.all;
}

const struct variation *find_variation(const struct ir_kernel *kernel)
{
    return spread(kernel, FROM_LANE);
}

const struct variation *find_divergence(const struct ir_kernel *kernel)
{
    return spread(kernel, FROM_ITEM);
}

const struct variation *find_dependence_on_memory(const struct ir_kernel *kernel)
{
    return spread(kernel, FROM_MEMORY);
}

const struct ir_node *outermost_varying(const struct variation *all, const struct ir_block *block)
{
    const struct ir_node *found = NULL;
    for (; block->owner; block = block->parent)
        found = varies(all, block->owner) ? block->owner : found;
    return found;
}
