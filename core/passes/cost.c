#include "passes/cost.h"

/* From measurements on x86: a core retires about twice as many scalar instructions as vector ones,
 * and a gather takes over a cycle for each lane. */
enum {
    VECTOR = 2,
    DIVISION = 10,
    GATHERED_LANE = 5,
    LOOPED_LANE = 4,  /* in an operation that has no vector instruction */
    PERMUTATION = 16, /* of two vectors */
    ATOMIC = 20,
    UNSTREAMED = 6, /* a scalar's share in reading a line that a vector's store would skip */
    USUAL_TRIPS = 32,
};

static int lanes_of(const struct ir_node *node)
{
    return node->operand_count && node->operands[0]->lanes > node->lanes ? node->operands[0]->lanes
                                                                         : node->lanes;
}

bool is_overwide(const struct ir_kernel *kernel, const struct ir_node *node)
{
    int bytes = node->lanes * scalar_table[node->type].size;
    for (int i = 0; i < node->operand_count; i++) {
        int operand = node->operands[i]->lanes * scalar_table[node->operands[i]->type].size;
        bytes = operand > bytes ? operand : bytes;
    }
    return bytes > kernel->target->vector_bytes;
}

static int access_cost(const struct ir_kernel *kernel, const struct ir_node *node)
{
    bool is_scattered = node->operands[node->operand_count - 1]->lanes > 1;
    if (node->kind == IR_STORE && node->is_streaming && node->lanes == 1)
        return UNSTREAMED;
    if (node->kind == IR_ATOMIC || node->lanes == 1)
        return node->kind == IR_ATOMIC && node->array->space == SPACE_GLOBAL ? ATOMIC : 1;
    if (is_scattered)
        return GATHERED_LANE * node->lanes;
    bool is_masked = !ir_is_constant(node->operands[0], 1);
    /* Masks that are vectors, as AVX2's are, move only words. */
    bool can_mask = kernel->target->has_masked_moves &&
                    (kernel->target->dialect->has_bit_masks || scalar_bits(node->type) >= 32);
    if (is_overwide(kernel, node) || (is_masked && !can_mask))
        return LOOPED_LANE * node->lanes;
    return VECTOR;
}

static int op_cost(const struct ir_kernel *kernel, const struct ir_node *node)
{
    bool divides =
        node->op == OP_SQRT ||
        ((node->op == OP_DIV || node->op == OP_REM) &&
         (node->operands[1]->kind != IR_CONSTANT || scalar_in(node->type, SCALARS_FLOAT)));
    int cost = divides ? DIVISION : 1;
    if (node->lanes == 1)
        return cost;
    if (divides && scalar_in(node->type, SCALARS_INTEGER))
        return (cost + LOOPED_LANE) * node->lanes;
    if (!is_overwide(kernel, node))
        return cost * VECTOR;
    /* Compilers split plain arithmetic in two, and the rest into lanes. */
    bool splits = node->op <= OP_SHR || node->op == OP_CONVERT || node->op == OP_BITCAST;
    return splits ? 3 * cost * VECTOR : (cost + LOOPED_LANE) * node->lanes;
}

/* Without masks of bits there is no instruction that permutes two vectors either, so all but a
 * blend, or a swap of blocks, takes several. */
static int shuffle_cost(const struct ir_kernel *kernel, const struct ir_node *node)
{
    int moved = 0, distances = 0;
    for (int lane = 0; lane < node->lanes; lane++) {
        int distance = node->picks[lane] % node->lanes ^ lane;
        moved += distance != 0;
        distances |= distance;
    }
    bool swaps_blocks = 2 * moved == node->lanes && !(distances & (distances - 1));
    bool is_simple = !moved || swaps_blocks || node->operands[0] == node->operands[1] ||
                     kernel->target->dialect->has_bit_masks;
    return is_simple ? VECTOR : PERMUTATION;
}

int node_cost(const struct ir_kernel *kernel, const struct ir_node *node)
{
    if (ir_is_access(node))
        return access_cost(kernel, node);
    if (node->kind == IR_OP)
        return op_cost(kernel, node);
    if (node->kind == IR_NATIVE)
        return 4 * VECTOR; /* a guess */
    if (node->kind == IR_SHUFFLE)
        return shuffle_cost(kernel, node);
    return node->kind == IR_DECLARE ? 0 : lanes_of(node) > 1 ? VECTOR : 1;
}

/* How often a region runs for each time that its owner does. */
static double frequency(const struct ir_node *owner, int region)
{
    if (owner->kind == IR_IF) {
        if (owner->control->is_rare)
            return region;
        /* One lane of many is likelier to take a branch than one work-item is. */
        return owner->operands[0]->kind == IR_ANY ? 0.75 : 0.5;
    }
    int64_t trips = owner->control->counter ? ir_trip_count(ir_loop_range(owner)) : -1;
    if (trips < 0 && owner->control->usual_trips)
        trips = owner->control->usual_trips;
    /* Lanes that leave at different times wait for the last. */
    bool diverges = false;
    for (int slot = 0; slot < owner->control->slot_count; slot++)
        diverges |= owner->operands[slot]->type == SCALAR_BOOL && owner->operands[slot]->lanes > 1;
    return (trips < 0 ? USUAL_TRIPS : (double)trips) * (diverges ? 1.5 : 1);
}

static double block_cost(const struct ir_kernel *kernel, const struct ir_block *block)
{
    double cost = 0;
    IR_EACH (node, block) {
        cost += node->is_uniform ? 0 : node_cost(kernel, node);
        for (int region = 0; region < ir_region_count(node); region++)
            cost += frequency(node, region) * block_cost(kernel, &node->control->regions[region]);
    }
    return cost;
}

double body_cost(const struct ir_kernel *kernel)
{
    return block_cost(kernel, &kernel->body->root);
}
