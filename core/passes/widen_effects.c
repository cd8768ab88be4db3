/* Widening what touches memory. An access is scalar if all lanes agree on it, one vector move if
 * their elements are consecutive, and a gather or scatter otherwise. Atomics, prints and native
 * bodies go lane by lane. */
#include "passes/widen.h"

enum {
    DEEPEST_RECOMPUTATION = 4
};

/* Index arithmetic is done again on scalars, so that reporting a fault
 * does not keep a 64-bit vector alive. */
struct ir_node *lane_of(struct widener *w, const struct ir_node *old, struct ir_node *lane,
                        int depth)
{
    struct ir_builder *b = w->b;
    struct variation variation = w->variation[old->id];
    if (variation.is_arbitrary && old->kind == IR_OP && scalar_in(old->type, SCALARS_INTEGER) &&
        depth < DEEPEST_RECOMPUTATION) {
        struct ir_node *operands[MAX_OP_OPERANDS];
        for (int i = 0; i < old->operand_count; i++)
            operands[i] = lane_of(w, old->operands[i], lane, depth + 1);
        return ir_op(b, old->op, old->type, operands);
    }
    if (variation.is_arbitrary)
        return ir_add(b, &(struct ir_node){IR_EXTRACT, old->type},
                      IR_OPERANDS(vector_of(w, old), lane));
    struct ir_node *first = rewritten(&w->rw, old);
    if (variation.step == 0)
        return first;
    return ir_binary(b, OP_ADD, first,
                     ir_binary_with(b, OP_MUL, ir_convert(b, lane, old->type), variation.step));
}

static struct ir_node **operands_in_lane(struct widener *w, const struct ir_node *node,
                                         struct ir_node *lane)
{
    struct ir_node **operands =
        NEW_ARRAY(w->b->arena, struct ir_node *, (size_t)node->operand_count);
    for (int i = 0; i < node->operand_count; i++)
        operands[i] = lane_of(w, node->operands[i], lane, 0);
    return operands;
}

static struct ir_node *run_lane_by_lane(struct widener *w, const struct ir_node *node)
{
    struct ir_builder *b = w->b;
    struct ir_node *range[3];
    for (int i = 0; i < 3; i++)
        range[i] = ir_integer(b, SCALAR_I32, i == 1 ? w->lanes : i / 2);
    int count = node->kind == IR_ATOMIC;
    struct ir_node *results = ir_constant(b, (struct constant){node->type}, w->lanes);
    const struct ir_control *loop = ir_begin_loop(b, &results, count, range);
    ir_begin_if(b, ir_add(b, &(struct ir_node){IR_EXTRACT, SCALAR_BOOL},
                          IR_OPERANDS(w->mask, loop->counter)));
    struct ir_node *result =
        ir_add(b, node, operands_in_lane(w, node, loop->counter), node->operand_count);
    if (count)
        results = ir_add(b, &(struct ir_node){IR_INSERT, node->type, w->lanes},
                         IR_OPERANDS(loop->params[0], loop->counter, result));
    ir_begin_else(b, &results, count);
    results = count ? loop->params[0] : NULL;
    ir_end_if(b, &results);
    ir_end_loop(b, &results);
    return count ? loop->results[0] : NULL;
}

/* The lanes' results are gathered as numbers, since a mask takes no insertion. */
bool widen_native(struct widener *w, const struct ir_node *call)
{
    struct ir_builder *b = w->b;
    enum scalar type = call->type == SCALAR_BOOL ? SCALAR_I32 : call->type;
    struct ir_node *results = ir_constant(b, (struct constant){type}, w->lanes);
    for (int i = 0; i < w->lanes; i++) {
        struct ir_node *lane = ir_integer(b, SCALAR_I32, i);
        struct ir_node *result =
            ir_add(b, call, operands_in_lane(w, call, lane), call->operand_count);
        results = ir_add(b, &(struct ir_node){IR_INSERT, type, w->lanes},
                         IR_OPERANDS(results, lane, ir_convert(b, result, type)));
    }
    return rewrite_as(&w->rw, call, ir_convert(b, results, call->type));
}

static void widen_check(struct widener *w, const struct ir_node *check)
{
    struct ir_builder *b = w->b;
    struct ir_node *fails = ir_unary(b, OP_NOT, vector_of(w, check->operands[0]));
    fails = ir_binary(b, OP_AND, w->mask, fails);
    if (varies(w->variation, check->operands[0])) {
        ir_begin_if(b, any_lane(w, fails));
    } else {
        ir_begin_if(b, ir_unary(b, OP_NOT, rewritten(&w->rw, check->operands[0])));
        fails = w->mask;
    }
    b->block->owner->control->is_rare = true;
    struct ir_node *lane = ir_add(b, &(struct ir_node){IR_FIRST, SCALAR_I32}, &fails, 1);
    struct ir_node **operands = operands_in_lane(w, check, lane);
    operands[0] = ir_bool(b, false);
    ir_add(b, check, operands, check->operand_count);
    ir_end_then(b);
}

/* Lane `l` of private element `e` is element e * lanes + l of the wide array. */
static const struct ir_array *wide_array(struct widener *w, const struct ir_array *array)
{
    const struct ir_array **wide = &w->wide_arrays[array->id];
    int64_t count = array->count * w->lanes;
    if (!*wide)
        *wide =
            ir_add_dense_array(w->b->kernel, array->name, SPACE_PRIVATE, array->type, 1, &count);
    return *wide;
}

static struct ir_node *wide_offset(struct widener *w, const struct ir_node *access)
{
    struct ir_builder *b = w->b;
    const struct ir_node *old = access->operands[access->operand_count - 1];
    struct variation variation = w->variation[old->id];
    if (access->array->space != SPACE_PRIVATE)
        return !variation.is_arbitrary && variation.step == 1 && old->type == SCALAR_I64
                   ? rewritten(&w->rw, old)
                   : vector_of(w, old);
    if (!varies(w->variation, old))
        return ir_binary_with(b, OP_MUL, rewritten(&w->rw, old), w->lanes);
    struct ir_node *row = ir_binary_with(b, OP_MUL, vector_of(w, old), w->lanes);
    struct ir_node lane = {IR_LANE, old->type, w->lanes, .index = w->lanes};
    return ir_binary(b, OP_ADD, row, ir_add(b, &lane, NULL, 0));
}

static struct ir_node *active_lanes(struct widener *w, const struct ir_node *access)
{
    return ir_binary(w->b, OP_AND, w->mask, vector_of(w, access->operands[0]));
}

/* All lanes that make the access make the same one. */
static struct ir_node *access_once(struct widener *w, const struct ir_node *access)
{
    struct ir_node **operands = rewritten_operands(&w->rw, access);
    operands[0] = any_lane(w, active_lanes(w, access));
    struct ir_node *value = ir_add(w->b, access, operands, access->operand_count);
    if (access->kind == IR_STORE)
        return NULL;
    value = ir_broadcast(w->b, value, w->lanes);
    struct ir_node *zero = ir_like(w->b, value, 0);
    return ir_select(w->b, vector_of(w, access->operands[0]), value, zero);
}

static struct ir_node *widen_access(struct widener *w, const struct ir_node *access)
{
    bool is_private = access->array->space == SPACE_PRIVATE;
    const struct ir_node *offset = access->operands[access->operand_count - 1];
    if (!is_private && !varies(w->variation, offset) && !varies(w->variation, access->operands[1]))
        return access_once(w, access);
    struct ir_node like = *access, *operands[3];
    like.lanes = w->lanes;
    like.array = is_private ? wide_array(w, access->array) : access->array;
    /* An idle lane's part of a private row is there to be read. */
    bool reads_row = is_private && access->kind == IR_LOAD && !varies(w->variation, offset) &&
                     !varies(w->variation, access->operands[0]);
    operands[0] = reads_row ? vector_of(w, access->operands[0]) : active_lanes(w, access);
    if (access->kind == IR_STORE)
        operands[1] = vector_of(w, access->operands[1]);
    operands[access->operand_count - 1] = wide_offset(w, access);
    return ir_add(w->b, &like, operands, access->operand_count);
}

bool widen_effect(struct widener *w, const struct ir_node *node)
{
    if (node->kind == IR_DECLARE) {
        ir_declare(w->b, wide_array(w, node->array), w->b->block);
        return true;
    }
    if (node->kind == IR_ATOMIC || node->kind == IR_PRINT)
        return rewrite_as(&w->rw, node, run_lane_by_lane(w, node));
    if (node->kind == IR_CHECK) {
        widen_check(w, node);
        return true;
    }
    return varies(w->variation, node) && rewrite_as(&w->rw, node, widen_access(w, node));
}
