#include "ir/interface.h"

#include "ir/plan.h"

#include <string.h>

enum {
    LONGEST_IDENTIFIER = 48
};

static bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

const char *ir_identifier(struct arena *arena, const char *name)
{
    char *kept = arena_alloc(arena, 1, LONGEST_IDENTIFIER + 1);
    int length = 0;
    for (; name && *name && length < LONGEST_IDENTIFIER; name++) {
        if (is_letter(*name) || (length > 0 && *name >= '0' && *name <= '9'))
            kept[length++] = *name;
        else if (length > 0 && kept[length - 1] != '_')
            kept[length++] = '_';
    }
    if (length > 0 && kept[length - 1] == '_')
        kept[--length] = '\0';
    /* Compilers' macros are in capitals, and GLSL keeps gl_ for itself. */
    bool is_risky = length == 0 || kept[0] <= 'Z' || (kept[0] == 'g' && kept[1] == 'l');
    return is_risky ? arena_format(arena, "v%s", kept) : kept;
}

static void add_field(struct arena *arena, struct kernel_interface *interface, struct field field,
                      int64_t count)
{
    field.offset = interface->argument_bytes;
    interface->argument_bytes += (int)count * scalar_table[field.type].size;
    interface->has_narrow_arguments |= scalar_bits(field.type) < 32 || field.array;
    VEC_PUSH(arena, &interface->fields, field);
}

static void add_fields(struct arena *arena, struct kernel_interface *interface,
                       const struct ir_node *const *arguments, int step_count, int size)
{
    for (int step = 0; step < step_count; step++)
        if (arguments[step] && scalar_table[arguments[step]->type].size == size)
            add_field(arena, interface,
                      (struct field){arguments[step], NULL, arguments[step]->type}, 1);
    VEC_EACH (array, &interface->arrays)
        if ((*array)->space == SPACE_ARGUMENT && scalar_table[(*array)->type].size == size)
            add_field(arena, interface, (struct field){NULL, *array, (*array)->type},
                      (*array)->count);
}

static void note_arguments(const struct ir_node **arguments, struct ir_node *const *values,
                           int count)
{
    for (int i = 0; i < count; i++)
        if (values[i]->kind == IR_ARGUMENT)
            arguments[values[i]->index] = values[i];
}

static void list_arrays(struct arena *arena, struct kernel_interface *interface,
                        const struct ir_kernel *kernel)
{
    bool *is_accessed = NEW_ARRAY(arena, bool, (size_t)kernel->arrays.count);
    bool is_passed[PARAM_LOG + 1] = {0};
    IR_WALK (node, &kernel->body->root)
        if (ir_is_access(node))
            is_accessed[node->array->id] = true;
    VEC_EACH (array, &kernel->arrays) {
        if (!is_accessed[(*array)->id])
            continue;
        VEC_PUSH(arena, &interface->arrays, *array);
        is_passed[(*array)->param] |= (*array)->space == SPACE_GLOBAL;
    }
    for (int param = 0; param <= PARAM_LOG; param++)
        if (is_passed[param])
            VEC_PUSH(arena, &interface->buffers, param);
}

static void note_cooperation(struct kernel_interface *interface, const struct ir_kernel *kernel)
{
    IR_WALK (node, &kernel->body->root) {
        interface->orders_buffers |= (node->kind == IR_ATOMIC && node->order != ORDER_RELAXED) ||
                                     (node->kind == IR_BARRIER && node->orders_global);
        interface->uses_matrix_unit |= node->kind == IR_INSTRUCTION;
        interface->uses_subgroups |= node->kind == IR_COLLECTIVE || node->kind == IR_INSTRUCTION;
    }
    interface->is_restricted = kernel->facts.is_disjoint && !interface->orders_buffers;
    int64_t most_declared = kernel->target->max_declared_local_bytes;
    if (most_declared && kernel->local_bytes > most_declared)
        interface->local_block_bytes = kernel->local_bytes;
}

struct kernel_interface ir_interface(struct arena *arena, const struct ir_kernel *kernel)
{
    const struct function *function = kernel->function;
    struct kernel_interface interface = {
        arena_format(arena, "%s_kernel", ir_identifier(arena, function->name))};
    list_arrays(arena, &interface, kernel);
    note_cooperation(&interface, kernel);

    int step_count = kernel->formula.steps.count;
    const struct ir_node **arguments = NEW_ARRAY(arena, const struct ir_node *, (size_t)step_count);
    IR_WALK (node, &kernel->body->root) {
        note_arguments(arguments, node->operands, node->operand_count);
        for (int region = 0; region < ir_region_count(node); region++)
            note_arguments(arguments, node->control->regions[region].yields,
                           node->control->slot_count);
    }
    for (int size = sizeof(int64_t); size > 0; size /= 2)
        add_fields(arena, &interface, arguments, step_count, size);
    interface.argument_bytes = (interface.argument_bytes + 7) / 8 * 8;
    if (interface.argument_bytes > MAX_ARGUMENT_BYTES)
        fail_at(
            arena, function->at,
            "'%s' needs %d bytes of arguments, but %d is the limit; pass large data in a buffer",
            function->name, interface.argument_bytes, MAX_ARGUMENT_BYTES);
    return interface;
}
