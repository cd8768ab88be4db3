/* How values and private arrays get from one phase to another. */
#include "passes/split.h"

const struct ir_array *new_home(struct splitter *s, const struct ir_node *old)
{
    int64_t items = ir_group_items(s->b->kernel);
    enum scalar type = old->type == SCALAR_BOOL ? SCALAR_I32 : old->type; /* as wide as a lane */
    return ir_add_dense_array(s->b->kernel, old->name, SPACE_LOCAL, type, 1, &items);
}

struct ir_node *load_kept(struct splitter *s, const struct ir_node *old)
{
    struct ir_builder *b = s->b;
    const struct ir_array *home = s->homes[old->id];
    if (home->rank == 0)
        return ir_get(b, home);
    struct ir_node *operands[2] = {ir_bool(b, true)};
    operands[1] = phase_facts(s, old)->is_uniform ? ir_long(b, 0) : item_position(&s->loops);
    struct ir_node like = {IR_LOAD, home->type, .array = home};
    return ir_convert(b, ir_add(b, &like, operands, 2), old->type);
}

void store_kept(struct splitter *s, const struct ir_array *home, struct ir_node *value)
{
    struct ir_builder *b = s->b;
    struct ir_node *operands[3] = {ir_bool(b, true)};
    operands[1] = ir_convert(b, value, home->type);
    operands[2] = item_position(&s->loops);
    ir_add(b, &(struct ir_node){IR_STORE, home->type, .array = home}, operands, 3);
}

static struct ir_node *recompute(struct splitter *s, const struct ir_node *old)
{
    if (old->kind == IR_COORDINATE)
        return item_coordinate(&s->loops, old->index - LOCAL_AXIS);
    struct ir_node *operands[MAX_OP_OPERANDS];
    for (int i = 0; i < old->operand_count; i++)
        operands[i] = value_for_item(s, old->operands[i]);
    return ir_add(s->b, old, operands, old->operand_count);
}

struct ir_node *value_for_item(struct splitter *s, const struct ir_node *old)
{
    enum role role = phase_facts(s, old)->role;
    if ((role == ROLE_OWN || role == ROLE_RECOMPUTED) && s->stamps[old->id] != s->stamp) {
        rewrite_as(&s->rw, old, role == ROLE_OWN ? load_kept(s, old) : recompute(s, old));
        s->stamps[old->id] = s->stamp;
    }
    return rewritten(&s->rw, old);
}

struct ir_node *value_for_group(struct splitter *s, const struct ir_node *old)
{
    s->stamp++;
    return value_for_item(s, old);
}

/* Gets what a node and its regions read from outside, before the rewriter asks for it. */
static void fetch_inputs(struct splitter *s, const struct ir_node *node)
{
    const bool *is_live = s->rw.is_live;
    for (int i = 0; i < node->operand_count; i++)
        if (is_live[node->operands[i]->id])
            value_for_item(s, node->operands[i]);
    for (int region = 0; region < ir_region_count(node); region++) {
        const struct ir_block *block = &node->control->regions[region];
        IR_EACH (inner, block)
            if (is_live[inner->id])
                fetch_inputs(s, inner);
        for (int slot = 0; slot < node->control->slot_count; slot++)
            if (is_live[block->yields[slot]->id])
                value_for_item(s, block->yields[slot]);
    }
}

void copy_for_item(struct splitter *s, struct ir_node *node)
{
    s->b->at = node->at;
    fetch_inputs(s, node);
    rewrite_node(&s->rw, node);
    s->stamps[node->id] = s->stamp;
    for (int slot = 0; ir_region_count(node) && slot < node->control->slot_count; slot++)
        s->stamps[node->control->results[slot]->id] = s->stamp;
}

/* The item is the last subscript, so that a vector's elements are neighbours. */
static const struct ir_array *group_array(struct splitter *s, const struct ir_array *array)
{
    if (!s->group_arrays[array->id]) {
        int64_t *shape = NEW_ARRAY(s->b->arena, int64_t, (size_t)array->rank + 1);
        for (int axis = 0; axis < array->rank; axis++)
            shape[axis] = array->shape[axis];
        shape[array->rank] = ir_group_items(s->b->kernel);
        s->group_arrays[array->id] = ir_add_dense_array(s->b->kernel, array->name, SPACE_LOCAL,
                                                        array->type, array->rank + 1, shape);
    }
    return s->group_arrays[array->id];
}

bool move_private_access(struct splitter *s, const struct ir_node *node)
{
    struct rewriter *rw = &s->rw;
    if ((!ir_is_access(node) && node->kind != IR_DECLARE) ||
        !s->phases.spans_phases[node->array->id])
        return false;
    if (node->kind == IR_DECLARE)
        return true;
    int count = node->operand_count;
    struct ir_node like = *node;
    struct ir_node **operands = NEW_ARRAY(s->b->arena, struct ir_node *, (size_t)count + 1);
    for (int i = 0; i < count; i++)
        operands[i] = rewritten(rw, node->operands[i]);
    operands[count] = item_position(&s->loops);
    like.array = group_array(s, node->array);
    return rewrite_as(rw, node, ir_add(s->b, &like, operands, count + 1));
}
