/* Finds the tests in a phase that the loop over a row's items can make instead: the one that keeps
 * all but the first items out of the phase, and those that only items at the range's edge fail. */
#include "passes/split.h"

enum {
    DEEPEST_CONJUNCTION = 4
};

struct search {
    struct analysis *a;
    const struct phases *phases;
    struct context *at;
};

static bool works_in_else(const struct ir_node *branch)
{
    return branch->control->regions[1].first;
}

/* An item that skips a branch need not store a result that is already in its home. */
static bool leaves_values(const struct splitter *s, const struct ir_node *node)
{
    for (int slot = 0; ir_region_count(node) && slot < node->control->slot_count; slot++) {
        const struct ir_node *result = node->control->results[slot];
        const struct ir_array *home = s->homes[result->id];
        bool stays =
            node->kind == IR_IF && home &&
            home == s->homes[node->control->regions[!works_in_else(node)].yields[slot]->id];
        if (outlives_phase(phase_facts(s, result)) && !stays)
            return true;
    }
    return outlives_phase(phase_facts(s, node));
}

/* The one-sided `if` that holds all of the phase's effects, if the phase leaves no values. */
static const struct ir_node *only_branch(const struct splitter *s, const struct ir_node *first,
                                         const struct ir_node *end)
{
    const struct ir_node *branch = NULL;
    for (const struct ir_node *node = first; node != end; node = node->next) {
        if (phase_facts(s, node)->role != ROLE_OWN)
            continue;
        if (leaves_values(s, node))
            return NULL;
        if (ir_is_pure(node) || node->kind == IR_LOAD || node->kind == IR_DECLARE)
            continue;
        if (branch || node->kind != IR_IF ||
            (node->control->regions[0].first && node->control->regions[1].first))
            return NULL;
        branch = node;
    }
    return branch;
}

static bool is_known_for_row(const struct search *s, const struct ir_node *atom)
{
    return atom->kind < IR_PARAM || atom->kind == IR_COORDINATE ||
           s->phases->nodes[atom->id].role == ROLE_SHARED;
}

/* Whether `p >= 0` says that the place in the row is below some limit, and which. */
static bool limits_row(const struct search *s, struct polynomial p, struct polynomial *items)
{
    const struct ir_node *place = NULL;
    for (const struct term *term = p.terms; term < p.terms + p.count; term++) {
        for (int i = 0; i < term->degree; i++) {
            const struct ir_node *atom = term->atoms[i];
            if (!is_known_for_row(s, atom))
                return false;
            if (atom->kind == IR_COORDINATE &&
                atom->index == LOCAL_AXIS + vector_axis(s->a->kernel))
                place = atom;
        }
    }
    if (!place)
        return false;
    struct polynomial factor, rest;
    poly_split(&p, place, &factor, &rest);
    *items = poly_offset(rest, 1);
    struct interval span = poly_interval(s->a, items);
    return !poly_latest_atom(&factor) && poly_constant_term(&factor) == -1 &&
           span.lo >= INT64_MIN && span.hi <= INT64_MAX;
}

static bool match_comparison(const struct search *s, const struct ir_node *test, bool outcome,
                             struct row_test *out)
{
    bool is_order = test->op == OP_LT || test->op == OP_LE;
    struct polynomial left = exact_value(s->a, test->operands[0], s->at);
    struct polynomial gap = poly_subtract(exact_value(s->a, test->operands[1], s->at), left);
    *out = (struct row_test){test, .outcome = outcome, .is_settled = is_order};
    if (is_order)
        return limits_row(s,
                          poly_offset(outcome ? gap : poly_negate(gap),
                                      -(wide_int)((test->op == OP_LT) == outcome)),
                          &out->items);
    return (test->op == OP_EQ) == outcome &&
           (limits_row(s, gap, &out->items) || limits_row(s, poly_negate(gap), &out->items));
}

static bool match(const struct search *s, const struct ir_node *test, bool outcome, int depth,
                  struct row_test *out)
{
    if (test->kind != IR_OP || depth == DEEPEST_CONJUNCTION)
        return false;
    if (test->op == OP_NOT)
        return match(s, test->operands[0], !outcome, depth, out);
    if (test->op == (outcome ? OP_AND : OP_OR))
        return match(s, test->operands[0], outcome, depth + 1, out) ||
               match(s, test->operands[1], outcome, depth + 1, out);
    return op_table[test->op].form == FORM_COMPARE &&
           scalar_in(test->operands[0]->type, SCALARS_INTEGER) &&
           s->phases->nodes[test->id].role == ROLE_RECOMPUTED &&
           match_comparison(s, test, outcome, out);
}

static bool grows_with_launch(const struct polynomial *p)
{
    for (const struct term *term = p->terms; term < p->terms + p->count; term++)
        if (term->degree > 0 && term->atoms[0]->is_uniform && term->coefficient > 0)
            return true;
    return false;
}

static bool is_listed(const struct phase_tests *tests, const struct ir_node *comparison)
{
    for (int i = 0; i < tests->edge_count; i++)
        if (tests->edges[i].comparison == comparison)
            return true;
    return tests->limit.comparison == comparison;
}

/* What an earlier phase made, and this one does not make again, is no test of this one. */
static void add_edges(const struct splitter *s, const struct ir_node *test, int depth,
                      struct phase_tests *tests)
{
    const struct phase_node *facts = phase_facts(s, test);
    if (test->kind != IR_OP || test->type != SCALAR_BOOL || depth == DEEPEST_CONJUNCTION ||
        !s->rw.is_live[test->id] || (facts->role != ROLE_RECOMPUTED && facts->role != ROLE_NESTED))
        return;
    for (int i = 0; i < test->operand_count; i++)
        add_edges(s, test->operands[i], depth + 1, tests);
    if ((test->op != OP_LT && test->op != OP_LE) || is_listed(tests, test) ||
        !scalar_in(test->operands[0]->type, SCALARS_INTEGER) || tests->edge_count == MAX_EDGE_TESTS)
        return;
    struct search search = {s->analysis, &s->phases, context_of(s->analysis, test)};
    struct row_test *edge = &tests->edges[tests->edge_count];
    if (match_comparison(&search, test, true, edge) || match_comparison(&search, test, false, edge))
        tests->edge_count += grows_with_launch(&edge->items);
}

static void find_edges(const struct splitter *s, const struct ir_node *node,
                       struct phase_tests *tests)
{
    for (int i = 0; i < node->operand_count; i++)
        add_edges(s, node->operands[i], 0, tests);
    for (int region = 0; region < ir_region_count(node); region++)
        IR_EACH (inner, &node->control->regions[region])
            find_edges(s, inner, tests);
}

const struct phase_tests *find_phase_tests(const struct splitter *s, const struct ir_node *first,
                                           const struct ir_node *end)
{
    struct phase_tests *tests = NEW(s->b->arena, struct phase_tests);
    const struct ir_node *branch = only_branch(s, first, end);
    if (branch && !match(&(struct search){s->analysis, &s->phases, context_of(s->analysis, branch)},
                         branch->operands[0], !works_in_else(branch), 0, &tests->limit))
        tests->limit = (struct row_test){0};
    for (const struct ir_node *node = first; node != end; node = node->next)
        if (phase_facts(s, node)->role == ROLE_OWN)
            find_edges(s, node, tests);
    return tests;
}
