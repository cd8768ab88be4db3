/* Walking the IR, and its arrays. */
#include "ir/ir.h"

int ir_region_count(const struct ir_node *node)
{
    return node->kind == IR_IF ? 2 : node->kind == IR_LOOP;
}

static struct ir_node *first_from_region(const struct ir_node *node, int region)
{
    for (; region < ir_region_count(node); region++)
        if (node->control->regions[region].first)
            return node->control->regions[region].first;
    return NULL;
}

struct ir_node *ir_walk_next(const struct ir_node *node, const struct ir_block *root)
{
    struct ir_node *inner = first_from_region(node, 0);
    while (!inner && !node->next && node->block != root) {
        const struct ir_block *ended = node->block;
        node = ended->owner;
        inner = first_from_region(node, (int)(ended - node->control->regions) + 1);
    }
    return inner ? inner : node->next;
}

int *ir_count_uses(struct arena *arena, const struct ir_body *body)
{
    int *uses = NEW_ARRAY(arena, int, (size_t)body->node_count);
    IR_WALK (node, &body->root) {
        for (int i = 0; i < node->operand_count; i++)
            uses[node->operands[i]->id]++;
        for (int region = 0; region < ir_region_count(node); region++)
            for (int slot = 0; slot < node->control->slot_count; slot++)
                uses[node->control->regions[region].yields[slot]->id]++;
    }
    return uses;
}

bool ir_is_access(const struct ir_node *node)
{
    return node->kind >= IR_LOAD && node->kind <= IR_ADDRESS;
}

int ir_first_subscript(const struct ir_node *access)
{
    if (access->kind == IR_ATOMIC)
        return 1 + atomic_table[access->atomic].value_count;
    return access->kind == IR_STORE ? 2 : 1;
}

int ir_group_items(const struct ir_kernel *kernel)
{
    int items = 1;
    for (int axis = 0; axis < kernel->function->group_rank; axis++)
        items *= kernel->function->group_size[axis];
    return items;
}

bool ir_cooperates(const struct ir_node *loop)
{
    IR_WALK (node, ir_loop_body(loop))
        if (ir_synchronizes(node) || (ir_is_access(node) && node->array->space == SPACE_LOCAL))
            return true;
    return false;
}

bool ir_is_pure(const struct ir_node *node)
{
    return node->kind <= IR_FIRST;
}

int64_t ir_trip_count(struct ir_node *const *range)
{
    for (int i = 0; i < 3; i++)
        if (range[i]->kind != IR_CONSTANT)
            return -1;
    wide_int span = (wide_int)(int64_t)range[1]->bits - (int64_t)range[0]->bits;
    int64_t step = (int64_t)range[2]->bits;
    if (span <= 0 || step <= 0) /* the step is positive wherever the loop is reached */
        return 0;
    return span > INT64_MAX / 2 ? -1 : (int64_t)((span + step - 1) / step);
}

struct ir_array *ir_add_array(struct ir_kernel *kernel, struct ir_array array)
{
    array.id = kernel->arrays.count;
    struct ir_array *added = arena_copy(kernel->arena, &array, sizeof array);
    VEC_PUSH(kernel->arena, &kernel->arrays, added);
    return added;
}

struct ir_array *ir_add_dense_array(struct ir_kernel *kernel, const char *name, enum ir_space space,
                                    enum scalar type, int rank, const int64_t *shape)
{
    int *steps = NEW_ARRAY(kernel->arena, int, (size_t)rank);
    int64_t count = 1;
    for (int axis = rank; axis-- > 0; count *= shape[axis])
        steps[axis] =
            formula_constant(kernel->arena, &kernel->formula, constant_integer(SCALAR_I64, count));
    struct ir_array array = {
        .name = name,
        .space = space,
        .type = type,
        .rank = rank,
        .stride_steps = steps,
        .count = count,
        .shape = arena_copy(kernel->arena, shape, (size_t)rank * sizeof *shape),
        .is_immutable = space != SPACE_PRIVATE && space != SPACE_LOCAL,
        .is_exclusive = true,
    };
    return ir_add_array(kernel, array);
}

int64_t ir_constant_element(const struct ir_array *array, struct ir_node *const *subscripts)
{
    int64_t element = 0;
    for (int axis = 0; axis < array->rank; axis++) {
        const struct ir_node *subscript = subscripts[axis];
        if (subscript->kind != IR_CONSTANT || subscript->bits >= (uint64_t)array->shape[axis])
            return -1;
        element = element * array->shape[axis] + (int64_t)subscript->bits;
    }
    return element;
}

/* `fuel` bounds the walk, which does not remember shared operands. */
static int find_step(struct ir_kernel *kernel, const struct ir_node *node, int *fuel)
{
    if (node->kind == IR_ARGUMENT)
        return node->index;
    if (node->kind == IR_CONSTANT)
        return formula_constant(kernel->arena, &kernel->formula, ir_constant_of(node));
    if (node->kind != IR_OP || --*fuel < 0)
        return -1;
    struct step step = {STEP_OP, node->type, node->op};
    for (int i = 0; i < node->operand_count; i++) {
        step.operands[i] = find_step(kernel, node->operands[i], fuel);
        if (step.operands[i] < 0)
            return -1;
    }
    return formula_add(kernel->arena, &kernel->formula, step);
}

int ir_step_of(struct ir_kernel *kernel, const struct ir_node *node)
{
    int fuel = MAX_FORMULA_STEPS / 16;
    return find_step(kernel, node, &fuel);
}
