/* The IR as text, for the compiler's own developers. */
#include "ir/ir.h"

#include <inttypes.h>

static const char *const kind_names[] = {
    [IR_CONSTANT] = "constant",
    [IR_UNDEFINED] = "undefined",
    [IR_ARGUMENT] = "argument",
    [IR_HARDWARE] = "hardware",
    [IR_LANE] = "lane",
    [IR_COPY] = "copy",
    [IR_PACK] = "pack",
    [IR_SHUFFLE] = "shuffle",
    [IR_PARAM] = "param",
    [IR_RESULT] = "result",
    [IR_COORDINATE] = "coordinate",
    [IR_OP] = "op",
    [IR_NATIVE] = "native",
    [IR_BROADCAST] = "broadcast",
    [IR_EXTRACT] = "extract",
    [IR_INSERT] = "insert",
    [IR_ANY] = "any",
    [IR_FIRST] = "first",
    [IR_LOAD] = "load",
    [IR_STORE] = "store",
    [IR_ATOMIC] = "atomic",
    [IR_DECLARE] = "declare",
    [IR_CHECK] = "check",
    [IR_PRINT] = "print",
    [IR_IF] = "if",
    [IR_LOOP] = "loop",
    [IR_EXIT] = "exit",
    [IR_CONDITION] = "condition",
    [IR_BARRIER] = "barrier",
    [IR_OUTPUT] = "output",
    [IR_ADDRESS] = "address",
    [IR_PREFETCH] = "prefetch",
    [IR_TILE] = "tile",
    [IR_INSTRUCTION] = "instruction",
};

static void print_value(struct text *out, const struct ir_node *node)
{
    if (node->kind == IR_CONSTANT && scalar_in(node->type, SCALARS_BITS))
        text_format(out, " %" PRId64, (int64_t)node->bits);
    else if (node->kind == IR_CONSTANT)
        text_format(out, " %a", constant_to_double(ir_constant_of(node)));
    else if (node->kind < IR_PARAM)
        text_format(out, " %s%d", kind_names[node->kind], node->index);
    else
        text_format(out, " %%%d", node->id);
}

static void print_values(struct text *out, const char *label, struct ir_node *const *values,
                         int count)
{
    text_add(out, count ? label : "");
    for (int i = 0; i < count; i++)
        print_value(out, values[i]);
}

static void print_head(struct text *out, const struct ir_node *node)
{
    if (node->kind != IR_STORE && node->kind != IR_BARRIER &&
        (node->kind <= IR_ADDRESS || ir_synchronizes(node)))
        text_format(out, "%%%d: %sx%d = ", node->id, scalar_table[node->type].name, node->lanes);
    text_add(out, node->kind == IR_OP           ? op_table[node->op].name
                  : node->kind == IR_COLLECTIVE ? collective_table[node->collective].name
                                                : kind_names[node->kind]);
    if (node->kind == IR_COORDINATE)
        text_format(out, "%d", node->index);
    if (ir_is_access(node) || node->kind == IR_DECLARE)
        text_format(out, " %s#%d", node->array->name ? node->array->name : "", node->array->id);
    print_values(out, "", node->operands, node->operand_count);
    if (!ir_region_count(node))
        return;
    const struct ir_control *control = node->control;
    print_values(out, " counter", &control->counter, control->counter != NULL);
    print_values(out, " params", control->params, control->params ? control->slot_count : 0);
    print_values(out, " results", control->results, control->slot_count);
}

static void print_block(struct text *out, const struct ir_block *block)
{
    IR_EACH (node, block) {
        text_format(out, "%*s", 2 * block->depth, "");
        print_head(out, node);
        text_add(out, "\n");
        for (int i = 0; i < ir_region_count(node); i++) {
            const struct ir_block *region = &node->control->regions[i];
            print_block(out, region);
            text_format(out, "%*syield", 2 * region->depth, "");
            print_values(out, "", region->yields, node->control->slot_count);
            text_add(out, "\n");
        }
    }
}

void ir_print(struct text *out, const struct ir_kernel *kernel)
{
    print_block(out, &kernel->body->root);
}
