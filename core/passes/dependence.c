#include "passes/dependence.h"

struct spreader {
    unsigned *on;
    const struct ir_node *marked;
    bool has_changed;
};

static void add(struct spreader *s, const struct ir_node *node, unsigned sources)
{
    s->has_changed |= (sources & ~s->on[node->id]) != 0;
    s->on[node->id] |= sources;
}

static unsigned sources_of(struct spreader *s, struct ir_node *const *values, int count)
{
    unsigned sources = 0;
    for (int i = 0; i < count; i++) {
        if (values[i]->kind == IR_COPY)
            s->on[values[i]->id] = (unsigned)ON_ROW_COPY << values[i]->index;
        sources |= s->on[values[i]->id];
    }
    return sources;
}

static void spread_to_slots(struct spreader *s, const struct ir_node *owner,
                            struct ir_node *const *values)
{
    const struct ir_control *control = owner->control;
    for (int slot = 0; slot < control->slot_count; slot++) {
        unsigned sources = sources_of(s, values + slot, 1) | s->on[owner->id] | ON_SLOT;
        add(s, control->results[slot], sources);
        if (owner->kind == IR_LOOP)
            add(s, control->params[slot], sources);
    }
}

static void spread_into(struct spreader *s, const struct ir_node *node)
{
    const struct ir_node *counter = node->control->counter;
    if (node->kind == IR_IF)
        add(s, node, sources_of(s, node->operands, 1));
    else
        spread_to_slots(s, node, node->operands);
    if (counter) {
        add(s, node, sources_of(s, ir_loop_range(node), 3));
        add(s, counter, s->on[node->id] | ON_COUNTER | (counter == s->marked ? ON_MARKED : 0));
    }
}

static void spread_through(struct spreader *s, const struct ir_block *block);

/* Each loop settles before what follows it is seen, so that a long body takes one sweep. */
static void spread_control(struct spreader *s, const struct ir_node *node)
{
    bool had_changed = s->has_changed;
    do {
        s->has_changed = false;
        spread_into(s, node);
        for (int region = 0; region < ir_region_count(node); region++) {
            spread_through(s, &node->control->regions[region]);
            spread_to_slots(s, node, node->control->regions[region].yields);
        }
        had_changed |= s->has_changed;
    } while (s->has_changed && node->kind == IR_LOOP);
    s->has_changed = had_changed;
}

static unsigned own_sources(const struct ir_node *node)
{
    if (node->kind == IR_COORDINATE)
        return node->index < LOCAL_AXIS ? 1U << node->index : 0;
    if (!ir_is_access(node))
        return 0;
    return (is_buffer_access(node) ? ON_BUFFER : 0) | (node->array->is_immutable ? 0 : ON_MUTABLE);
}

static void spread(struct spreader *s, const struct ir_node *node)
{
    if (ir_region_count(node)) {
        spread_control(s, node);
    } else if (node->kind == IR_EXIT) {
        add(s, node->block->owner, sources_of(s, node->operands, 1));
        spread_to_slots(s, node->block->owner, node->operands + 1);
    } else {
        unsigned sources = sources_of(s, node->operands, node->operand_count) | own_sources(node);
        add(s, node, node->kind == IR_ANY ? sources & ~(unsigned)ON_COPIES : sources);
    }
}

static void spread_through(struct spreader *s, const struct ir_block *block)
{
    IR_EACH (node, block)
        spread(s, node);
}

const unsigned *find_dependences(const struct ir_kernel *kernel, const struct ir_node *marked)
{
    struct spreader s = {NEW_ARRAY(kernel->scratch, unsigned, (size_t)kernel->body->node_count),
                         marked};
    spread_through(&s, &kernel->body->root);
    return s.on;
}

unsigned address_dependence(const unsigned *on, const struct ir_node *access)
{
    unsigned sources = 0;
    for (int i = ir_first_subscript(access); i < access->operand_count; i++)
        sources |= on[access->operands[i]->id];
    return sources;
}

static void note_term(struct grain *grain, const unsigned *on, const struct term *term,
                      int64_t stride)
{
    if (term->degree != 1 || !on[term->atoms[0]->id] || term->coefficient > INT32_MAX ||
        term->coefficient < -INT32_MAX || stride > INT32_MAX)
        return;
    int64_t step =
        (int64_t)(term->coefficient < 0 ? -term->coefficient : term->coefficient) * stride;
    if (!grain->on || step < grain->step)
        *grain = (struct grain){0, step};
    if (step == grain->step)
        grain->on |= on[term->atoms[0]->id];
}

struct grain grain_of(struct analysis *a, const unsigned *on, const struct ir_node *access)
{
    struct grain grain = {0};
    for (int axis = 0; axis < access->array->rank; axis++) {
        const struct step *stride =
            &a->kernel->formula.steps.items[access->array->stride_steps[axis]];
        if (stride->kind != STEP_CONSTANT)
            continue;
        int64_t elements = (int64_t)stride->bits;
        struct polynomial p = wrapped_value(a, access->operands[ir_first_subscript(access) + axis]);
        for (int i = 0; i < p.count; i++)
            note_term(&grain, on, &p.terms[i], elements);
    }
    return grain;
}

bool looks_aligned(struct ir_kernel *kernel, const struct ir_node *access, int run)
{
    const struct ir_array *array = access->array;
    if (!kernel->facts.views[array->param].is_aligned)
        return false;
    for (int axis = 0; axis < array->rank; axis++) {
        const struct step *stride = &kernel->formula.steps.items[array->stride_steps[axis]];
        bool is_unit = stride->kind == STEP_CONSTANT && stride->bits == 1;
        if (!is_unit && !launch_has_multiple(kernel, array->stride_steps[axis], run))
            return false;
    }
    return true;
}
