/* Collectives from the two things that a GPU's subgroup does by itself: shuffling 32 bits, and a
 * ballot. A group's result is then put together from its subgroups', in local memory. */
#include "passes/collectives.h"
#include "passes/passes.h"

enum {
    LAST_LANE = SUBGROUP_ITEMS - 1
};

static struct ir_node *own_lane(struct ir_builder *b)
{
    return ir_binary_with(b, OP_AND, item_number(b), LAST_LANE);
}

static struct ir_node *shuffle(struct ir_builder *b, struct ir_node *x, struct ir_node *lane)
{
    enum scalar word = scalar_integer(scalar_table[x->type].size, false);
    struct ir_node *bits = ir_bitcast(b, x, word), *result = ir_like(b, bits, 0);
    for (int shift = 0; shift < scalar_bits(word); shift += 32) {
        struct ir_node *part = ir_convert(b, ir_binary_with(b, OP_SHR, bits, shift), SCALAR_U32);
        part = ir_convert(b, ir_collective(b, SUBGROUP_SHUFFLE, part, lane), word);
        result = ir_binary(b, OP_OR, result, ir_binary_with(b, OP_SHL, part, shift));
    }
    return ir_bitcast(b, result, x->type);
}

static struct ir_node *vote(struct ir_builder *b, enum op op, struct ir_node *x)
{
    struct ir_node *ballot = ir_collective(b, SUBGROUP_BALLOT, x, NULL);
    return op == OP_OR ? ir_binary_with(b, OP_NE, ballot, 0)
                       : ir_binary_with(b, OP_EQ, ballot, UINT32_MAX);
}

/* Partners combine the same two values, so all lanes end with one result. */
static struct ir_node *reduce_subgroup(struct ir_builder *b, enum op op, struct ir_node *x)
{
    if (x->type == SCALAR_BOOL)
        return ir_convert(b, vote(b, op, x), SCALAR_U32);
    struct ir_node *reach = two_to_the(b, begin_levels(b, SUBGROUP_ITEMS, &x));
    struct ir_node *other = shuffle(b, x, ir_binary(b, OP_XOR, own_lane(b), reach));
    return end_levels(b, ir_binary(b, op, x, other));
}

static struct ir_node *scan_subgroup(struct ir_builder *b, enum op op, struct ir_node *x)
{
    struct ir_node *reach = two_to_the(b, begin_levels(b, SUBGROUP_ITEMS, &x));
    struct ir_node *from = ir_binary(b, OP_SUB, own_lane(b), reach);
    struct ir_node *before = shuffle(b, x, ir_binary_with(b, OP_AND, from, LAST_LANE));
    struct ir_node *total = ir_binary(b, op, before, x);
    return end_levels(b, ir_select(b, ir_binary_with(b, OP_GE, from, 0), total, x));
}

/* The last lane holds its subgroup's total. A reduction takes all of those, and a scan the ones
 * before the item's own. */
static struct ir_node *join_subgroups(struct rewriter *rw, const struct collective_info *info,
                                      struct ir_node *x)
{
    struct ir_builder *b = rw->b;
    bool scans = info->form == COLLECTIVE_SCAN;
    int count = ir_group_items(b->kernel) / SUBGROUP_ITEMS;
    const struct ir_array *totals = shared_words(rw->pass, b, x->type, count);
    struct ir_node *own = ir_binary_with(b, OP_SHR, item_number(b), __builtin_ctz(SUBGROUP_ITEMS));
    ir_begin_if(b, ir_binary_with(b, OP_EQ, own_lane(b), LAST_LANE));
    put_word(b, totals, own, x);
    ir_end_then(b);
    ir_barrier(b, false);
    struct ir_node *total = get_word(b, totals, ir_long(b, 0), x->type);
    for (int i = 1; i < count - scans; i++) {
        struct ir_node *next = get_word(b, totals, ir_long(b, i), x->type);
        next = ir_binary(b, info->op, total, next);
        total = scans ? ir_select(b, ir_binary_with(b, OP_GT, own, i), next, total) : next;
    }
    ir_barrier(b, false);
    if (!scans)
        return total;
    total = ir_binary(b, info->op, total, x);
    return ir_select(b, ir_binary_with(b, OP_GT, own, 0), total, x);
}

static struct ir_node *collect(struct rewriter *rw, const struct collective_info *info,
                               struct ir_node *x, struct ir_node *from)
{
    struct ir_builder *b = rw->b;
    bool is_one_subgroup = info->is_subgroup || ir_group_items(b->kernel) == SUBGROUP_ITEMS;
    if (info->form == COLLECTIVE_PICK)
        return is_one_subgroup ? shuffle(b, x, from) : broadcast_in_memory(rw->pass, b, x, from);
    x = info->form == COLLECTIVE_SCAN ? scan_subgroup(b, info->op, x)
                                      : reduce_subgroup(b, info->op, x);
    return is_one_subgroup ? x : join_subgroups(rw, info, x);
}

static bool visit(struct rewriter *rw, struct ir_node *node)
{
    if (node->kind != IR_COLLECTIVE || node->collective == SUBGROUP_BALLOT)
        return false;
    struct ir_node **operands = rewritten_operands(rw, node);
    struct ir_node *result = collect(rw, &collective_table[node->collective], operands[0],
                                     operands[node->operand_count - 1]);
    return rewrite_as(rw, node, ir_convert(rw->b, result, node->type));
}

bool collect_by_shuffles(struct ir_kernel *kernel)
{
    rewrite_kernel(kernel, visit, &(struct scratch_arrays){0});
    return true;
}
