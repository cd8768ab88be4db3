/* Splitting a block into its phases, and building each. */
#include "passes/split.h"

#include "passes/passes.h"

enum {
    LARGEST_COPIED_PHASE = 500 /* nodes */
};

struct phase {
    struct splitter *s;
    struct ir_node *first, *end;
    const struct phase_tests *tests;
    int size;
    bool needs_lanes;
};

static bool has_role(const struct splitter *s, const struct ir_node *node, enum role role)
{
    return phase_facts(s, node)->role == role;
}

static void keep_if_needed(struct splitter *s, const struct ir_node *old)
{
    if (!s->rw.is_live[old->id] || !outlives_phase(phase_facts(s, old)))
        return;
    if (!s->homes[old->id])
        s->homes[old->id] = new_home(s, old);
    store_kept(s, s->homes[old->id], rewritten(&s->rw, old));
}

static void settle(struct splitter *s, const struct row_test *test)
{
    if (!test->is_settled)
        return;
    rewrite_as(&s->rw, test->comparison, ir_bool(s->b, test->outcome));
    s->stamps[test->comparison->id] = s->stamp;
}

/* Values are stored last, since one may take the home of another that the phase still reads. */
static void build_item(void *context, bool is_interior)
{
    const struct phase *phase = context;
    struct splitter *s = phase->s;
    s->stamp++;
    settle(s, &phase->tests->limit);
    for (int i = 0; is_interior && i < phase->tests->edge_count; i++)
        settle(s, &phase->tests->edges[i]);
    for (struct ir_node *node = phase->first; node != phase->end; node = node->next)
        if (has_role(s, node, ROLE_OWN))
            copy_for_item(s, node);
    for (const struct ir_node *node = phase->first; node != phase->end; node = node->next) {
        keep_if_needed(s, node);
        for (int slot = 0; ir_region_count(node) && slot < node->control->slot_count; slot++)
            keep_if_needed(s, node->control->results[slot]);
    }
}

static struct ir_node *items_that_pass(struct splitter *s, const struct row_test *test)
{
    const struct polynomial *items = &test->items;
    s->stamp++;
    for (const struct term *term = items->terms; term < items->terms + items->count; term++)
        for (int i = 0; i < term->degree; i++)
            value_for_item(s, term->atoms[i]);
    return rewritten_polynomial(&s->rw, items);
}

static void narrow_row(void *context, struct item_row *row)
{
    const struct phase *phase = context;
    struct splitter *s = phase->s;
    if (phase->tests->limit.comparison)
        row->end = ir_binary(s->b, OP_MIN, items_that_pass(s, &phase->tests->limit), row->end);
    row->interior_end = row->end;
    for (int i = 0; i < phase->tests->edge_count; i++)
        row->interior_end =
            ir_binary(s->b, OP_MIN, items_that_pass(s, &phase->tests->edges[i]), row->interior_end);
}

static void survey(struct phase *phase, const struct ir_node *node)
{
    bool is_private = (ir_is_access(node) || node->kind == IR_DECLARE) &&
                      node->array->space == SPACE_PRIVATE &&
                      !phase->s->phases.spans_phases[node->array->id];
    phase->size++;
    phase->needs_lanes |= is_private || node->kind == IR_ATOMIC || node->kind == IR_PRINT;
    for (int region = 0; region < ir_region_count(node); region++)
        IR_EACH (inner, &node->control->regions[region])
            survey(phase, inner);
}

static void build_phase(struct splitter *s, struct ir_node *first, struct ir_node *end)
{
    struct phase phase = {s, first, end};
    for (struct ir_node *node = first; node != end; node = node->next) {
        if (has_role(s, node, ROLE_OWN))
            survey(&phase, node);
        if (has_role(s, node, ROLE_SHARED)) {
            s->stamp++;
            copy_for_item(s, node);
        }
    }
    if (phase.size == 0)
        return;
    phase.tests = find_phase_tests(s, first, end);
    build_item_loops(&s->loops, (struct item_work){
                                    .narrow_row = narrow_row,
                                    .build_item = build_item,
                                    .context = &phase,
                                    .is_large = phase.size > LARGEST_COPIED_PHASE,
                                    .needs_lanes = phase.needs_lanes,
                                });
}

void split_block(struct splitter *s, const struct ir_block *block)
{
    struct ir_node *first = block->first;
    IR_EACH (node, block) {
        if (!has_role(s, node, ROLE_BOUNDARY))
            continue;
        build_phase(s, first, node);
        s->b->at = node->at;
        split_boundary(s, node);
        first = node->next;
    }
    build_phase(s, first, NULL);
}

static bool visit(struct rewriter *rw, struct ir_node *node)
{
    struct splitter *s = rw->pass;
    bool is_settled = has_role(s, node, ROLE_NESTED) && s->stamps[node->id] == s->stamp;
    return is_settled || move_private_access(s, node);
}

bool split_at_barriers(struct ir_kernel *kernel)
{
    struct arena *arena = kernel->scratch;
    size_t nodes = (size_t)kernel->body->node_count;
    struct splitter s = {
        .b = &s.rw.builder,
        .analysis = analyse(kernel),
        .loops = {&s.rw.builder},
        .homes = NEW_ARRAY(arena, const struct ir_array *, nodes),
        .group_arrays = NEW_ARRAY(arena, const struct ir_array *, (size_t)kernel->arrays.count),
        .stamps = NEW_ARRAY(arena, int, nodes),
    };
    rewriter_start(&s.rw, kernel, visit, &s);
    s.phases = find_phases(kernel, s.rw.is_live);
    split_block(&s, &s.rw.old->root);
    rewriter_finish(&s.rw);
    return true;
}
