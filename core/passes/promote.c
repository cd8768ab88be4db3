/* Turns private variables, and small private arrays whose subscripts are all constant, into values.
 */
#include "passes/promote.h"

struct element {
    struct cell cell;
    int last_store; /* its id */
};

struct variable_state {
    bool stays_in_memory, is_promoted;
    int depth; /* of its declaration */
    struct element *elements;
};

bool can_promote(const struct ir_array *array)
{
    return array->space == SPACE_PRIVATE && array->count <= MAX_PROMOTED_ELEMENTS;
}

static bool has_constant_subscripts(const struct ir_node *access)
{
    for (int i = ir_first_subscript(access); i < access->operand_count; i++)
        if (access->operands[i]->kind != IR_CONSTANT)
            return false;
    return true;
}

/* NULL for an access that is out of range, and so never happens. */
static struct element *element_of(const struct variable_state *state, const struct ir_node *access)
{
    int64_t at = ir_constant_element(access->array, access->operands + ir_first_subscript(access));
    return at < 0 ? NULL : &state->elements[at];
}

/* Ids grow in program order, so a region that began before the last store already has the cell. */
static void note_store(struct rewriter *rw, const struct variable_state *state,
                       const struct ir_node *store)
{
    struct element *element = element_of(state, store);
    if (!element)
        return;
    for (const struct ir_block *block = store->block;
         block->depth > state->depth && block->owner->id > element->last_store;
         block = block->parent)
        VEC_PUSH(rw->b->arena, &rw->written[block->owner->id].cells, &element->cell);
    element->last_store = store->id;
}

static bool choose_variables(struct rewriter *rw, struct variable_state *states)
{
    IR_WALK (node, &rw->old->root)
        if (rw->is_live[node->id] && ir_is_access(node) && !has_constant_subscripts(node))
            states[node->array->id].stays_in_memory = true;
    bool any = false;
    IR_WALK (node, &rw->old->root) {
        if (!rw->is_live[node->id] || (node->kind != IR_DECLARE && node->kind != IR_STORE))
            continue;
        struct variable_state *state = &states[node->array->id];
        if (state->stays_in_memory || !can_promote(node->array))
            continue;
        if (!state->is_promoted)
            state->elements = NEW_ARRAY(rw->b->arena, struct element, (size_t)node->array->count);
        any = state->is_promoted = true;
        if (node->kind == IR_DECLARE)
            state->depth = node->block->depth;
        else
            note_store(rw, state, node);
    }
    return any;
}

static void store_element(struct rewriter *rw, struct cell *cell, const struct ir_node *store)
{
    struct ir_node **operands = rewritten_operands(rw, store);
    cell->value = ir_select(rw->b, operands[0], operands[1], cell->value);
    if (!cell->value->name && cell->value->kind != IR_CONSTANT)
        cell->value->name = cell->name;
}

static bool visit(struct rewriter *rw, struct ir_node *node)
{
    if (!ir_is_access(node) && node->kind != IR_DECLARE)
        return false;
    const struct ir_array *array = node->array;
    const struct variable_state *state = (struct variable_state *)rw->pass + array->id;
    if (!state->is_promoted)
        return false;
    struct ir_node *zero = ir_integer(rw->b, array->type, 0);
    if (node->kind == IR_DECLARE) {
        for (int64_t i = 0; i < array->count; i++)
            state->elements[i].cell = (struct cell){zero, array->name};
        return true;
    }
    struct element *element = element_of(state, node);
    if (node->kind == IR_LOAD) {
        struct ir_node *value = element ? element->cell.value : zero;
        return rewrite_as(rw, node,
                          ir_select(rw->b, rewritten(rw, node->operands[0]), value, zero));
    }
    if (element)
        store_element(rw, &element->cell, node);
    return true;
}

bool promote_private(struct ir_kernel *kernel)
{
    struct variable_state *states =
        NEW_ARRAY(kernel->scratch, struct variable_state, (size_t)kernel->arrays.count);
    struct rewriter rw;
    rewriter_start(&rw, kernel, visit, states);
    rw.written = NEW_ARRAY(kernel->scratch, struct cell_list, (size_t)rw.old->node_count);
    if (!choose_variables(&rw, states))
        return false;
    rewrite_block(&rw, &rw.old->root);
    rewriter_finish(&rw);
    return true;
}
