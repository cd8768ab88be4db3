/* Refuses a kernel that needs a type that the device lacks, at a line that needs it. */
#include "passes/passes.h"

static void require(const struct ir_kernel *kernel, const struct ir_node *user, enum scalar type,
                    unsigned missing, const char *what)
{
    if (scalar_in(type, missing))
        fail_at(kernel->arena, user->at,
                "'%s' needs %s%s (%s) here, which this device lacks; use another type, or another "
                "device (`weft devices` lists their features)",
                kernel->function->name, what, scalar_table[type].c_name, scalar_table[type].name);
}

void check_features(const struct ir_kernel *kernel)
{
    const struct target *target = kernel->target;
    IR_WALK (node, &kernel->body->root) {
        require(kernel, node, node->type, target->missing_types, "");
        for (int i = 0; i < node->operand_count; i++)
            require(kernel, node, node->operands[i]->type, target->missing_types, "");
        if (node->kind == IR_ATOMIC && node->array->space == SPACE_LOCAL)
            require(kernel, node, node->type, target->missing_local_atomic_types,
                    "atomics in local memory as wide as ");
        else if (node->kind == IR_ATOMIC)
            require(kernel, node, node->type, target->missing_atomic_types, "atomics as wide as ");
    }
}
