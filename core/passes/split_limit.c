/* Finds the test that keeps all but the first items of each row out of a phase. */
#include "passes/split.h"

enum {
    DEEPEST_CONJUNCTION = 4
};

struct limit_search {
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

static bool is_known_for_row(const struct limit_search *s, const struct ir_node *atom)
{
    return atom->kind < IR_PARAM || atom->kind == IR_COORDINATE ||
           s->phases->nodes[atom->id].role == ROLE_SHARED;
}

/* Whether `p >= 0` says that the place in the row is below some limit, and which. */
static bool limits_row(const struct limit_search *s, struct polynomial p, struct polynomial *items)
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

static bool match_comparison(const struct limit_search *s, const struct ir_node *test, bool outcome,
                             struct phase_limit *out)
{
    bool is_order = test->op == OP_LT || test->op == OP_LE;
    struct polynomial left = exact_value(s->a, test->operands[0], s->at);
    struct polynomial gap = poly_subtract(exact_value(s->a, test->operands[1], s->at), left);
    *out = (struct phase_limit){test, .outcome = outcome, .is_settled = is_order};
    if (is_order)
        return limits_row(s,
                          poly_offset(outcome ? gap : poly_negate(gap),
                                      -(wide_int)((test->op == OP_LT) == outcome)),
                          &out->items);
    return (test->op == OP_EQ) == outcome &&
           (limits_row(s, gap, &out->items) || limits_row(s, poly_negate(gap), &out->items));
}

static bool match(const struct limit_search *s, const struct ir_node *test, bool outcome, int depth,
                  struct phase_limit *out)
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

struct phase_limit find_phase_limit(const struct splitter *s, const struct ir_node *first,
                                    const struct ir_node *end)
{
    const struct ir_node *branch = only_branch(s, first, end);
    struct phase_limit limit;
    if (branch &&
        match(&(struct limit_search){s->analysis, &s->phases, context_of(s->analysis, branch)},
              branch->operands[0], !works_in_else(branch), 0, &limit))
        return limit;
    return (struct phase_limit){0};
}
