/* Builds collectives from shuffles where the hardware has subgroups of the language's size, and
 * otherwise from local memory and barriers. Either way the values meet in an order that the group's
 * size alone decides, so that a result repeats from run to run. */
#include "passes/collectives.h"

#include "passes/passes.h"

struct ir_node *item_position_in_group(struct ir_builder *b)
{
    struct ir_node *coordinates[MAX_RANK] = {0};
    for (int axis = 0; axis < b->kernel->range_rank; axis++)
        coordinates[axis] = ir_local_coordinate(b, axis);
    return ir_position_in_group(b, coordinates);
}

struct ir_node *item_number(struct ir_builder *b)
{
    return ir_convert(b, item_position_in_group(b), SCALAR_I32);
}

const struct ir_array *shared_words(struct scratch_arrays *scratch, struct ir_builder *b,
                                    enum scalar type, int64_t count)
{
    int size = scalar_table[type].size;
    const struct ir_array **words = &scratch->arrays[size == 8][count > SUBGROUP_ITEMS];
    count = count > SUBGROUP_ITEMS ? count : SUBGROUP_ITEMS;
    if (!*words)
        *words = ir_add_dense_array(b->kernel, "exchange", SPACE_LOCAL, scalar_integer(size, false),
                                    1, &count);
    return *words;
}

void put_word(struct ir_builder *b, const struct ir_array *words, struct ir_node *at,
              struct ir_node *value)
{
    struct ir_node *operands[3] = {ir_bool(b, true)};
    operands[1] = ir_bitcast(b, value, words->type);
    operands[2] = ir_convert(b, at, SCALAR_I64);
    ir_add(b, &(struct ir_node){IR_STORE, words->type, .array = words}, operands, 3);
}

struct ir_node *get_word(struct ir_builder *b, const struct ir_array *words, struct ir_node *at,
                         enum scalar type)
{
    struct ir_node *operands[2] = {ir_bool(b, true)};
    operands[1] = ir_convert(b, at, SCALAR_I64);
    struct ir_node like = {IR_LOAD, words->type, .array = words};
    return ir_bitcast(b, ir_add(b, &like, operands, 2), type);
}

struct ir_node *begin_levels(struct ir_builder *b, int leaves, struct ir_node **carried)
{
    int levels = 0;
    while (1 << levels < leaves)
        levels++;
    struct ir_node *range[3];
    for (int i = 0; i < 3; i++)
        range[i] = ir_long(b, i == 1 ? levels : i / 2);
    const struct ir_control *loop = ir_begin_loop(b, carried, carried != NULL, range);
    if (carried)
        *carried = loop->params[0];
    return ir_convert(b, loop->counter, SCALAR_I32);
}

struct ir_node *two_to_the(struct ir_builder *b, struct ir_node *level)
{
    return ir_binary(b, OP_SHL, ir_like(b, level, 1), level);
}

struct ir_node *end_levels(struct ir_builder *b, struct ir_node *carried)
{
    const struct ir_control *loop = b->block->owner->control;
    ir_end_loop(b, &carried);
    return carried ? loop->results[0] : NULL;
}

bool has_hardware_subgroups(const struct ir_kernel *kernel)
{
    return ir_group_items(kernel) % SUBGROUP_ITEMS == 0 && kernel->target->dialect &&
           find_spelling(kernel->target->dialect->spellings,
                         collective_table[SUBGROUP_SHUFFLE].name, SCALAR_U32, SCALAR_U32, 0);
}

static bool has_collectives(const struct ir_kernel *kernel)
{
    IR_WALK (node, &kernel->body->root)
        if (node->kind == IR_COLLECTIVE)
            return true;
    return false;
}

bool expand_collectives(struct ir_kernel *kernel, enum optimization optimization)
{
    if (!has_collectives(kernel))
        return false;
    bool fills_subgroups = ir_group_items(kernel) % SUBGROUP_ITEMS == 0;
    bool is_native = has_hardware_subgroups(kernel);
    /* Shuffles that are then emulated let a machine with no GPU test the GPUs' way. */
    if (is_native || (fills_subgroups && optimization == OPTIMIZE_REGARDLESS))
        RUN(kernel, collect_by_shuffles);
    if (!is_native)
        RUN(kernel, collect_in_memory);
    return kernel->are_collectives_native = is_native;
}
