/* Checks that every value is made before it is used, and is used with its type. It runs after
 * each pass, so that a mistake of the compiler's is an error that names the pass, never wrong code.
 */
#include "ir/ir.h"

struct verifier {
    const struct ir_kernel *kernel;
    const char *pass;
    bool *is_defined;
    const struct ir_block **path; /* by depth: the blocks around the one in hand, and that one */
};

static void require(const struct verifier *v, const struct ir_node *node, bool holds,
                    const char *rule)
{
    if (holds)
        return;
    struct text ir = {v->kernel->scratch};
    ir_print(&ir, v->kernel);
    arena_fail(v->kernel->scratch, WEFT_ERROR_SYSTEM,
               "a bug in Weft, in '%s' near line %u: after the pass %s, %%%d %s\n%s",
               v->kernel->function->name, node->at.line, v->pass, node->id, rule, text_string(&ir));
}

static bool same_type(const struct ir_node *a, const struct ir_node *b)
{
    return a->type == b->type && a->lanes == b->lanes;
}

static void verify_uses(const struct verifier *v, const struct ir_node *user,
                        const struct ir_block *in, struct ir_node *const *values, int count)
{
    for (int i = 0; i < count; i++) {
        const struct ir_node *value = values[i];
        int depth = value->block->depth;
        bool is_visible = value->kind < IR_PARAM || v->is_defined[value->id];
        require(v, user, is_visible && depth <= in->depth && v->path[depth] == value->block,
                "uses a value that is out of scope");
    }
}

static void verify_slots(const struct verifier *v, const struct ir_node *owner,
                         struct ir_node *const *values)
{
    for (int slot = 0; slot < owner->control->slot_count; slot++)
        require(v, owner, same_type(values[slot], owner->control->results[slot]),
                "has a slot of two types");
}

static void verify_op(const struct verifier *v, const struct ir_node *node)
{
    enum op_form form = op_table[node->op].form;
    const struct ir_node *typed = node->operands[form == FORM_SELECT];
    require(v, node, scalar_in(typed->type, op_table[node->op].types), "has a wrong type");
    for (int i = 0; i < node->operand_count; i++) {
        bool is_free = (form == FORM_SELECT && i == 0) || (form == FORM_WITH_INT && i == 1);
        require(v, node, node->operands[i]->lanes == node->lanes, "mixes widths");
        require(v, node, is_free || node->operands[i]->type == typed->type, "mixes types");
    }
}

static void define_all(const struct verifier *v, struct ir_node *const *values, int count)
{
    for (int i = 0; i < count; i++)
        v->is_defined[values[i]->id] = true;
}

static void verify_block(const struct verifier *v, const struct ir_block *block);

static void verify_control(const struct verifier *v, const struct ir_node *node)
{
    const struct ir_control *control = node->control;
    if (node->kind == IR_LOOP) {
        verify_slots(v, node, node->operands);
        define_all(v, control->params, control->slot_count);
        define_all(v, &control->counter, control->counter != NULL);
    }
    for (int i = 0; i < ir_region_count(node); i++) {
        const struct ir_block *region = &control->regions[i];
        verify_block(v, region);
        verify_uses(v, node, region, region->yields, control->slot_count);
        verify_slots(v, node, region->yields);
    }
    define_all(v, control->results, control->slot_count);
}

static void verify_block(const struct verifier *v, const struct ir_block *block)
{
    v->path[block->depth] = block;
    IR_EACH (node, block) {
        verify_uses(v, node, block, node->operands, node->operand_count);
        if (node->kind == IR_OP)
            verify_op(v, node);
        if (node->kind == IR_STORE && node->lanes == 1)
            require(v, node, node->operands[1]->type == node->array->type, "stores a wrong type");
        if (node->kind == IR_EXIT)
            verify_slots(v, block->owner, node->operands + 1);
        if (ir_region_count(node))
            verify_control(v, node);
        v->is_defined[node->id] = true;
    }
}

void ir_verify(const struct ir_kernel *kernel, const char *after_pass)
{
    const struct ir_body *body = kernel->body;
    struct verifier v = {
        kernel, after_pass, NEW_ARRAY(kernel->scratch, bool, (size_t)body->node_count),
        NEW_ARRAY(kernel->scratch, const struct ir_block *, (size_t)body->depth + 1)};
    verify_block(&v, &body->root);
}
