/* Gives each node its role, in one walk. A boundary takes a phase number for itself, which stands
 * for the group's own code there, so that what it reads of a phase is seen to outlive it. */
#include "passes/phases.h"

#include "passes/variation.h"

enum {
    LARGEST_RECOMPUTATION = 32
};

struct finder {
    struct phases found;
    const bool *is_live;
    const struct variation *divergence;
    int *declared_in; /* by the id of a private array: a phase */
    int phase;
    int last_write[SPACE_LOCAL + 1]; /* the phase, for each space that items share */
};

static struct phase_node *facts(const struct finder *f, const struct ir_node *node)
{
    return &f->found.nodes[node->id];
}

static enum role role_of(const struct finder *f, const struct ir_node *node)
{
    return node->kind < IR_PARAM ? ROLE_SHARED : facts(f, node)->role;
}

static void note_use(const struct finder *f, const struct ir_node *value)
{
    struct phase_node *known = facts(f, value);
    if (known->last_use == f->phase)
        return;
    known->last_use = f->phase;
    for (int i = 0; known->role == ROLE_RECOMPUTED && i < value->operand_count; i++)
        note_use(f, value->operands[i]);
}

static void note_yields(const struct finder *f, const struct ir_block *region)
{
    for (int slot = 0; slot < region->owner->control->slot_count; slot++)
        note_use(f, region->yields[slot]);
}

static void note_memory(struct finder *f, const struct ir_node *node)
{
    const struct ir_array *array = node->array;
    if (node->kind == IR_DECLARE)
        f->declared_in[array->id] = f->phase;
    else if (array->space == SPACE_PRIVATE)
        f->found.spans_phases[array->id] |= f->declared_in[array->id] != f->phase;
    else if (node->kind == IR_ATOMIC && node->order != ORDER_RELAXED)
        f->last_write[SPACE_GLOBAL] = f->last_write[SPACE_LOCAL] = f->phase;
    else if (node->kind != IR_LOAD)
        f->last_write[array->space] = f->phase;
}

static void note_own_node(struct finder *f, const struct ir_node *node)
{
    if (!f->is_live[node->id])
        return;
    for (int i = 0; i < node->operand_count; i++)
        note_use(f, node->operands[i]);
    if (ir_is_access(node) || node->kind == IR_DECLARE)
        note_memory(f, node);
    for (int region = 0; region < ir_region_count(node); region++) {
        const struct ir_block *block = &node->control->regions[region];
        IR_EACH (inner, block)
            note_own_node(f, inner);
        note_yields(f, block);
    }
}

/* Shared code runs before its phase's items do, so a load must not have a write to wait for. */
static bool can_run_first(const struct finder *f, const struct ir_node *node)
{
    if (node->kind != IR_LOAD)
        return ir_is_pure(node);
    const struct ir_array *array = node->array;
    return array->is_immutable ||
           (array->space != SPACE_PRIVATE && f->last_write[array->space] != f->phase);
}

static bool is_shared(const struct finder *f, const struct ir_node *node)
{
    if (varies(f->divergence, node) || !can_run_first(f, node))
        return false;
    for (int i = 0; i < node->operand_count; i++)
        if (role_of(f, node->operands[i]) != ROLE_SHARED &&
            facts(f, node->operands[i])->phase == f->phase)
            return false;
    return true;
}

/* 0 if the node is better kept than made again. It is the narrower side of a conversion that is
 * kept, which halves the memory, and lets a gather use 32-bit offsets. */
static int recomputation_size(const struct finder *f, const struct ir_node *node)
{
    if (node->kind == IR_COORDINATE)
        return 1;
    if (node->kind != IR_OP || !scalar_in(node->type, SCALARS_BITS) || !varies(f->divergence, node))
        return 0;
    const struct ir_node *first = node->operands[0];
    bool widens = node->op == OP_CONVERT && scalar_bits(node->type) > scalar_bits(first->type);
    bool divides = node->op == OP_DIV || node->op == OP_REM;
    if (divides && node->operands[1]->kind != IR_CONSTANT)
        return 0;
    int size = 1;
    for (int i = 0; i < node->operand_count; i++) {
        if (role_of(f, node->operands[i]) == ROLE_OWN && !widens)
            return 0;
        size += facts(f, node->operands[i])->size;
    }
    return size <= LARGEST_RECOMPUTATION ? size : 0;
}

static void set_role(struct finder *f, const struct ir_node *node, enum role role)
{
    struct phase_node *known = facts(f, node);
    known->role = role;
    known->is_uniform = !varies(f->divergence, node);
    known->phase = f->phase;
}

static void classify(struct finder *f, const struct ir_node *node)
{
    if (is_shared(f, node)) {
        set_role(f, node, ROLE_SHARED);
        note_own_node(f, node);
        return;
    }
    facts(f, node)->size = recomputation_size(f, node);
    set_role(f, node, facts(f, node)->size ? ROLE_RECOMPUTED : ROLE_OWN);
    if (facts(f, node)->size)
        return;
    note_own_node(f, node);
    for (int slot = 0; ir_region_count(node) && slot < node->control->slot_count; slot++)
        set_role(f, node->control->results[slot], ROLE_OWN);
}

static void set_slot_roles(struct finder *f, struct ir_node *const *values, int count)
{
    for (int slot = 0; slot < count; slot++)
        set_role(f, values[slot], varies(f->divergence, values[slot]) ? ROLE_OWN : ROLE_SHARED);
}

static void find_in_block(struct finder *f, const struct ir_block *block);

static void cross(struct finder *f, const struct ir_node *boundary)
{
    f->phase++;
    for (int i = 0; i < boundary->operand_count; i++)
        note_use(f, boundary->operands[i]);
    const struct ir_control *control = boundary->control;
    if (boundary->kind == IR_LOOP) {
        set_slot_roles(f, control->params, control->slot_count);
        if (control->counter)
            set_role(f, control->counter, ROLE_SHARED);
    }
    for (int region = 0; region < ir_region_count(boundary); region++) {
        find_in_block(f, &control->regions[region]);
        note_yields(f, &control->regions[region]);
    }
    if (ir_region_count(boundary))
        set_slot_roles(f, control->results, control->slot_count);
    f->phase++;
}

static void find_in_block(struct finder *f, const struct ir_block *block)
{
    f->phase++;
    IR_EACH (node, block) {
        if (!f->is_live[node->id])
            continue;
        if (node->kind == IR_EXIT)
            facts(f, node)->role = ROLE_BOUNDARY;
        if (facts(f, node)->role == ROLE_BOUNDARY)
            cross(f, node);
        else
            classify(f, node);
    }
    f->phase++;
}

struct phases find_phases(const struct ir_kernel *kernel, const bool *is_live)
{
    struct arena *arena = kernel->scratch;
    size_t arrays = (size_t)kernel->arrays.count;
    struct finder f = {{NEW_ARRAY(arena, struct phase_node, (size_t)kernel->body->node_count),
                        NEW_ARRAY(arena, bool, arrays)},
                       is_live,
                       find_divergence(kernel),
                       NEW_ARRAY(arena, int, arrays)};
    IR_WALK (node, &kernel->body->root)
        for (const struct ir_node *holder = node; holder && node->kind == IR_BARRIER;
             holder = holder->block->owner)
            facts(&f, holder)->role = ROLE_BOUNDARY;
    find_in_block(&f, &kernel->body->root);
    return f.found;
}
