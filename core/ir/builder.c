/* Making nodes: where each goes, and when an earlier one serves instead. */
#include "ir/builder.h"

#include <string.h>

enum {
    MAX_NODES = 1 << 20,
    INLINE_OPERANDS = 16
};

void ir_builder_start(struct ir_builder *b, struct ir_kernel *kernel)
{
    struct ir_body *body = NEW(kernel->scratch, struct ir_body);
    body->root.is_open = true;
    body->arena = kernel->scratch;
    *b = (struct ir_builder){kernel, kernel->scratch, body, &body->root, kernel->function->at};
}

void ir_builder_finish(struct ir_builder *b)
{
    b->kernel->body = b->body;
}

struct ir_node *ir_new_node(struct ir_builder *b, const struct ir_node *like,
                            struct ir_node *const *operands, int count)
{
    if (b->body->node_count == MAX_NODES)
        fail_at(b->arena, b->kernel->function->at,
                "'%s' has more than %d operations once its calls are inlined; "
                "use loops in place of repeated calls",
                b->kernel->function->name, MAX_NODES);
    struct ir_node *node = arena_copy(b->arena, like, sizeof *like);
    node->id = b->body->node_count++;
    node->lanes = like->lanes ? like->lanes : 1;
    node->operands = arena_copy(b->arena, operands, (size_t)count * sizeof *operands);
    node->operand_count = count;
    node->block = &b->body->root;
    node->next = NULL;
    node->known_in = NULL;
    node->at = b->at;
    return node;
}

void ir_append(struct ir_block *block, struct ir_node *node)
{
    *(block->last ? &block->last->next : &block->first) = node;
    block->last = node;
    node->block = block;
    node->next = NULL;
}

/* A check is the same as an earlier one of the same condition, wherever that stands. */
static int compared_operands(const struct ir_node *node)
{
    return node->kind == IR_CHECK ? 1 : node->operand_count;
}

static uint64_t payload(const struct ir_node *node)
{
    if (ir_is_access(node))
        return (uint64_t)node->array->id;
    if (node->kind == IR_SHUFFLE)
        return (uintptr_t)node->picks;
    return node->kind == IR_CONSTANT ? node->bits : (uint64_t)node->index << 8 | node->op;
}

static size_t hash_node(const struct ir_node *node)
{
    const uint64_t odd = 0x9e3779b97f4a7c15;
    uint64_t hash = (payload(node) * odd) ^ (node->kind << 8 | node->type);
    for (int i = 0; i < compared_operands(node); i++)
        hash = (hash ^ hash >> 29) * odd + (uint64_t)node->operands[i]->id;
    return (size_t)((hash ^ hash >> 32) * odd >> 32);
}

static bool same_node(const struct ir_node *a, const struct ir_node *b)
{
    if (a->kind != b->kind || a->type != b->type || a->lanes != b->lanes ||
        a->may_fuse != b->may_fuse || payload(a) != payload(b) ||
        compared_operands(a) != compared_operands(b))
        return false;
    for (int i = 0; i < compared_operands(a); i++)
        if (a->operands[i] != b->operands[i])
            return false;
    return true;
}

static struct ir_node **find_shared(const struct ir_builder *b, const struct ir_node *node)
{
    for (size_t i = hash_node(node);; i++) {
        struct ir_node **slot = &b->shared[i & (b->shared_capacity - 1)];
        if (!*slot || same_node(*slot, node))
            return slot;
    }
}

static void grow_shared(struct ir_builder *b)
{
    struct ir_node **old = b->shared;
    size_t old_capacity = b->shared_capacity;
    b->shared_capacity = old_capacity ? 4 * old_capacity : 256;
    b->shared = NEW_ARRAY(b->arena, struct ir_node *, b->shared_capacity);
    for (size_t i = 0; i < old_capacity; i++)
        if (old[i])
            *find_shared(b, old[i]) = old[i];
}

static bool can_share(const struct ir_node *node)
{
    return ir_is_pure(node) || node->kind == IR_CHECK || node->kind == IR_ADDRESS ||
           (node->kind == IR_LOAD && node->array->is_immutable);
}

static bool is_uniform(const struct ir_node *node)
{
    if (!scalar_in(node->type, SCALARS_BITS) || node->lanes > 1)
        return false;
    if (node->kind != IR_OP)
        return node->kind == IR_CONSTANT || node->kind == IR_ARGUMENT;
    for (int i = 0; i < node->operand_count; i++)
        if (!node->operands[i]->is_uniform)
            return false;
    return true;
}

static bool is_invariant(const struct ir_node *node, const struct ir_block *block)
{
    if (!block->owner || block->owner->kind != IR_LOOP)
        return false;
    for (int i = 0; i < node->operand_count; i++)
        if (node->operands[i]->block->depth >= block->depth)
            return false;
    /* What a loop may leave before, it must not do early. */
    return ir_is_pure(node) || !block->has_exit;
}

/* A load or a check leaves its loop on condition that the loop runs at all. */
static struct ir_node *add_before_loop(struct ir_builder *b, struct ir_node *node)
{
    struct ir_block *body = b->block;
    b->block = body->parent;
    body->is_open = false;
    if (body->owner->control->counter) {
        struct ir_node **range = ir_loop_range(body->owner), **first = &node->operands[0];
        struct ir_node *runs =
            ir_broadcast(b, ir_binary(b, OP_LT, range[0], range[1]), (*first)->lanes);
        *first = node->kind == IR_LOAD ? ir_binary(b, OP_AND, *first, runs)
                                       : ir_binary(b, OP_OR, *first, ir_unary(b, OP_NOT, runs));
    }
    struct ir_node *added = ir_add(b, node, node->operands, node->operand_count);
    body->is_open = true;
    b->block = body;
    return added;
}

static void place(struct ir_builder *b, struct ir_node *node)
{
    if (node->kind == IR_LANE && node->lanes == 1)
        b->body->lane = node;
    if (node->kind < IR_COORDINATE)
        return;
    struct ir_block *block = b->block;
    if (node->is_uniform || node->kind == IR_COORDINATE)
        block = &b->body->root;
    while (ir_is_pure(node) && is_invariant(node, block))
        block = block->parent;
    ir_append(block, node);
}

static struct ir_node *add_shared(struct ir_builder *b, struct ir_node *node)
{
    if (2 * b->shared_count >= b->shared_capacity)
        grow_shared(b);
    struct ir_node **slot = find_shared(b, node);
    if (*slot && (*slot)->block->is_open)
        return ir_refine(b, *slot);
    if (!ir_is_pure(node) && node->kind != IR_ADDRESS && is_invariant(node, b->block))
        return add_before_loop(b, node);
    b->shared_count += !*slot;
    *slot = ir_new_node(b, node, node->operands, node->operand_count);
    (*slot)->is_uniform = is_uniform(node);
    place(b, *slot);
    return *slot;
}

struct ir_node *ir_add(struct ir_builder *b, const struct ir_node *like,
                       struct ir_node *const *operands, int count)
{
    struct ir_node node = *like, *few[INLINE_OPERANDS];
    node.lanes = like->lanes ? like->lanes : 1;
    node.operand_count = count;
    node.operands =
        count <= INLINE_OPERANDS ? few : NEW_ARRAY(b->arena, struct ir_node *, (size_t)count);
    for (int i = 0; i < count; i++)
        node.operands[i] = ir_refine(b, operands[i]);

    if (count > 0 && ((node.kind == IR_CHECK && ir_is_constant(node.operands[0], 1)) ||
                      (node.kind == IR_STORE && ir_is_constant(node.operands[0], 0))))
        return NULL;
    struct ir_node *folded = ir_fold(b, &node);
    if (folded)
        return folded;
    if (can_share(&node))
        return add_shared(b, &node);
    struct ir_node *added = ir_new_node(b, &node, node.operands, count);
    ir_append(b->block, added);
    return added;
}

static bool is_known(const struct ir_node *condition)
{
    return condition->known_in && condition->known_in->is_open;
}

struct ir_node *ir_refine(struct ir_builder *b, struct ir_node *value)
{
    while (ir_is_op(value, OP_SELECT) && is_known(value->operands[0]))
        value = value->operands[value->operands[0]->known_value ? 1 : 2];
    return is_known(value) ? ir_bool(b, value->known_value) : value;
}
