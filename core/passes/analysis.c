/* Values as polynomials, and conditions as inequalities. Both are worked out on demand. */
#include "passes/analysis.h"

#include <string.h>

/* Past this depth of recursion, a value is left opaque. */
enum {
    DEEPEST_VALUE = 48,
    PROOF_DEPTH = 8, /* what a nested proof counts for: it takes far more stack */
    LONGEST_CONDITION = 96
};

static struct context *add_condition(struct analysis *a, struct context *outer,
                                     const struct ir_node *condition, bool value)
{
    struct context context = {condition, value, outer};
    return arena_copy(a->kernel->scratch, &context, sizeof context);
}

static void note_value(struct analysis *a, const struct ir_node *value, struct context *context)
{
    a->nodes[value->id].context = context;
    /* In program order, so that asking for one never recurses far. */
    if (value->kind <= IR_LOAD && scalar_in(value->type, SCALARS_INTEGER))
        interval_of(a, value);
}

static void note_block(struct analysis *a, const struct ir_block *block, struct context *context)
{
    IR_EACH (node, block) {
        note_value(a, node, context);
        if (node->kind == IR_EXIT)
            context = add_condition(a, context, node->operands[0], false);
        if (node->kind == IR_LOOP && node->control->counter)
            note_value(a, node->control->counter, context);
        if (node->kind == IR_LOOP)
            note_block(a, ir_loop_body(node), context);
        for (int region = 0; node->kind == IR_IF && region < 2; region++)
            note_block(a, &node->control->regions[region],
                       add_condition(a, context, node->operands[0], region == 0));
        for (int slot = 0; ir_region_count(node) && slot < node->control->slot_count; slot++)
            note_value(a, node->control->results[slot], context);
    }
}

struct analysis *analyse(struct ir_kernel *kernel)
{
    struct analysis *a = NEW(kernel->scratch, struct analysis);
    a->kernel = kernel;
    a->nodes = NEW_ARRAY(kernel->scratch, struct node_facts, (size_t)kernel->body->node_count);
    note_block(a, &kernel->body->root, NULL);
    return a;
}

static struct polynomial wrapped_conversion(struct analysis *a, const struct ir_node *value)
{
    const struct ir_node *x = value->operands[0];
    if (!scalar_in(x->type, SCALARS_INTEGER))
        return poly_atom(value);
    if (scalar_bits(value->type) <= scalar_bits(x->type))
        return wrapped_value(a, x);
    return exact_value(a, x, context_of(a, value));
}

static struct polynomial wrapped_op(struct analysis *a, const struct ir_node *value)
{
    struct ir_node *const *x = value->operands;
    switch (value->op) {
    case OP_ADD:
    case OP_SUB: {
        struct polynomial left = wrapped_value(a, x[0]);
        return poly_add(left, value->op == OP_ADD ? 1 : -1, wrapped_value(a, x[1]));
    }
    case OP_MUL: {
        struct polynomial left = wrapped_value(a, x[0]);
        return poly_multiply(left, wrapped_value(a, x[1]));
    }
    case OP_NEG:
        return poly_negate(wrapped_value(a, x[0]));
    case OP_SHL:
        if (x[1]->kind != IR_CONSTANT || x[1]->bits >= (uint64_t)scalar_bits(value->type))
            return poly_atom(value);
        return poly_add(poly_constant(0), (wide_int)1 << x[1]->bits, wrapped_value(a, x[0]));
    case OP_CONVERT:
        return wrapped_conversion(a, value);
    default:
        return poly_atom(value);
    }
}

/* Of the constants that are equal modulo the width, the one nearest zero, so that the unsigned
 * `i + 0xffffffff` reads as i - 1. */
static struct polynomial wrapped_constant(const struct ir_node *value)
{
    enum scalar as_signed = scalar_integer(scalar_table[value->type].size, true);
    return poly_constant(wide_value(constant_from_bits(as_signed, value->bits)));
}

void set_wrapped_value(struct analysis *a, const struct ir_node *value, struct polynomial p)
{
    struct node_facts *facts = &a->nodes[value->id];
    facts->term_count = p.count;
    facts->terms = arena_copy(a->kernel->scratch, p.terms, (size_t)p.count * sizeof *p.terms);
}

struct polynomial wrapped_value(struct analysis *a, const struct ir_node *value)
{
    if (value->kind == IR_CONSTANT)
        return wrapped_constant(value);
    const struct node_facts *facts = &a->nodes[value->id];
    if (facts->terms) {
        struct polynomial known = {.count = facts->term_count};
        memcpy(known.terms, facts->terms, (size_t)known.count * sizeof *known.terms);
        return known;
    }
    if (value->kind != IR_OP || a->depth >= DEEPEST_VALUE)
        return poly_atom(value);
    a->depth++;
    struct polynomial p = wrapped_op(a, value);
    a->depth--;
    p = p.is_too_large ? poly_atom(value) : p;
    set_wrapped_value(a, value, p);
    return p;
}

struct polynomial exact_value(struct analysis *a, const struct ir_node *value, struct context *at)
{
    if (value->kind == IR_CONSTANT)
        return poly_constant(wide_value(ir_constant_of(value)));
    if (a->depth >= DEEPEST_VALUE)
        return poly_atom(value);
    struct polynomial p = wrapped_value(a, value);
    a->depth += PROOF_DEPTH;
    bool is_exact = lies_within(a, p, type_interval(value->type), at, PROOF_GUARDED);
    a->depth -= PROOF_DEPTH;
    return is_exact ? p : poly_atom(value);
}

static void add_fact(struct analysis *a, struct context *context, struct polynomial fact)
{
    if (!fact.is_too_large)
        VEC_PUSH(a->kernel->scratch, &context->facts, fact);
}

/* `gap` is y - x. */
static void read_comparison(struct analysis *a, struct context *context, enum op op, bool value,
                            struct polynomial gap)
{
    if (op == OP_LT || op == OP_LE) {
        bool is_strict = (op == OP_LT) == value;
        add_fact(a, context, poly_offset(value ? gap : poly_negate(gap), -(wide_int)is_strict));
        return;
    }
    /* Unequal says something only where one order is already ruled out. */
    for (int side = 0; side < 2; side++, gap = poly_negate(gap)) {
        if ((op == OP_EQ) == value)
            add_fact(a, context, gap);
        else if (is_nonnegative(a, gap, context, PROOF_STATIC))
            add_fact(a, context, poly_offset(gap, -1));
    }
}

static void read_condition(struct analysis *a, struct context *context,
                           const struct ir_node *condition, bool value, int *fuel)
{
    if (condition->kind != IR_OP || --*fuel < 0)
        return;
    struct ir_node *const *x = condition->operands;
    if (condition->op == OP_NOT) {
        read_condition(a, context, x[0], !value, fuel);
    } else if (condition->op == (value ? OP_AND : OP_OR)) {
        read_condition(a, context, x[0], value, fuel);
        read_condition(a, context, x[1], value, fuel);
    } else if (op_table[condition->op].form == FORM_COMPARE &&
               scalar_in(x[0]->type, SCALARS_INTEGER)) {
        struct polynomial right = exact_value(a, x[1], context);
        struct polynomial gap = poly_subtract(right, exact_value(a, x[0], context));
        read_comparison(a, context, condition->op, value, gap);
    }
}

void read_context(struct analysis *a, struct context *context)
{
    if (context->is_read || a->depth >= DEEPEST_VALUE)
        return;
    context->is_read = true;
    int fuel = LONGEST_CONDITION;
    a->depth += PROOF_DEPTH;
    read_condition(a, context, context->condition, context->value, &fuel);
    a->depth -= PROOF_DEPTH;
}
