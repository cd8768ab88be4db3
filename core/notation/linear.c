/* Arithmetic on subscripts and ranges, which are seen as sums of multiples of whatever else they
 * hold. */
#include "notation/notation.h"

struct multiple {
    const struct expr *of;
    int64_t times;
};

struct linear {
    VEC(struct multiple) terms;
    int64_t constant;
};

static int64_t wrapped(int64_t sum, int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)sum + (uint64_t)a * (uint64_t)b);
}

static void add_multiple(struct notation *n, struct linear *sum, const struct expr *x,
                         int64_t times)
{
    VEC_EACH (term, &sum->terms)
        if (same_expr(term->of, x)) {
            term->times = wrapped(term->times, times, 1);
            return;
        }
    VEC_PUSH(n->arena, &sum->terms, (struct multiple){x, times});
}

static void gather(struct notation *n, struct linear *sum, const struct expr *x, int64_t times)
{
    enum op op = x->kind == EXPR_OP ? x->op : OP_COUNT;
    int known = op == OP_MUL && x->operands[1]->kind == EXPR_CONSTANT;
    if (x->kind == EXPR_CONSTANT) {
        sum->constant = wrapped(sum->constant, times, (int64_t)x->constant.bits);
    } else if (op == OP_ADD || op == OP_SUB) {
        gather(n, sum, x->operands[0], times);
        gather(n, sum, x->operands[1], wrapped(0, times, op == OP_ADD ? 1 : -1));
    } else if (op == OP_NEG) {
        gather(n, sum, x->operands[0], wrapped(0, times, -1));
    } else if (op == OP_MUL && x->operands[known]->kind == EXPR_CONSTANT) {
        gather(n, sum, x->operands[!known],
               wrapped(0, times, (int64_t)x->operands[known]->constant.bits));
    } else {
        add_multiple(n, sum, x, times);
    }
}

static const struct expr *raw_op(struct notation *n, enum op op, const struct expr *a,
                                 const struct expr *b)
{
    struct expr *x = make_expr(n, EXPR_OP, a->type, (const struct expr *[]){a, b}, op_arity(op));
    x->op = op;
    return x;
}

/* `of` is NULL for 1. */
static const struct expr *append(struct notation *n, const struct expr *sum, struct multiple term)
{
    int64_t size = term.times < 0 ? wrapped(0, term.times, -1) : term.times;
    if (!size)
        return sum;
    if (!sum && !term.of)
        return make_long(n, term.times);
    const struct expr *x = !term.of    ? make_long(n, size)
                           : size == 1 ? term.of
                                       : raw_op(n, OP_MUL, make_long(n, size), term.of);
    if (!sum)
        return term.times < 0 ? raw_op(n, OP_NEG, x, NULL) : x;
    return raw_op(n, term.times < 0 ? OP_SUB : OP_ADD, sum, x);
}

const struct expr *linear_tidy(struct notation *n, const struct expr *x)
{
    struct linear linear = {0};
    gather(n, &linear, x, 1);
    const struct expr *sum = NULL;
    for (int is_negative = 0; is_negative < 2; is_negative++)
        VEC_EACH (term, &linear.terms)
            if ((term->times < 0) == is_negative)
                sum = append(n, sum, *term);
    sum = append(n, sum, (struct multiple){NULL, linear.constant});
    return sum ? sum : make_long(n, 0);
}

static bool is_extent_name(const struct notation *n, const struct variable *variable)
{
    for (int i = 0; i < n->function->extent_name_count; i++)
        if (n->function->extent_names[i].variable == variable)
            return true;
    return false;
}

static bool is_natural(const struct notation *n, const struct expr *x)
{
    if (x->kind == EXPR_OP && x->op == OP_MAX)
        return is_number(x->operands[1], 0);
    return x->kind == EXPR_VARIABLE && is_extent_name(n, x->variable);
}

/* It holds only for sizes, since a sum of anything else may wrap. */
bool is_at_least(struct notation *n, const struct expr *a, const struct expr *b)
{
    struct linear difference = {0};
    gather(n, &difference, a, 1);
    gather(n, &difference, b, -1);
    VEC_EACH (term, &difference.terms)
        if (term->times < 0 || (term->times && !is_natural(n, term->of)))
            return false;
    return difference.constant >= 0 && is_size(n, a) && is_size(n, b);
}

bool same_size(const struct notation *n, const struct expr *a, const struct expr *b)
{
    VEC_EACH (known, &n->requirements)
        if (known->other && ((same_expr(known->size, a) && same_expr(known->other, b)) ||
                             (same_expr(known->size, b) && same_expr(known->other, a))))
            return true;
    return same_expr(a, b);
}

static bool is_beyond_host(const struct expr *x, const void *context)
{
    const struct notation *n = context;
    if (x->kind != EXPR_VARIABLE)
        return x->kind == EXPR_CALL;
    for (int i = 0; i < n->function->param_count; i++)
        if (n->function->params[i] == x->variable)
            return x->type->kind == TYPE_VIEW;
    return !x->variable->data && !is_extent_name(n, x->variable);
}

bool is_size(const struct notation *n, const struct expr *x)
{
    return !find_part(x, is_beyond_host, n);
}

const struct expr *plus(struct notation *n, const struct expr *x, int64_t constant)
{
    return make_binary(n, OP_ADD, x, make_long(n, constant));
}

const struct expr *floor_divide(struct notation *n, const struct expr *x, const struct expr *by)
{
    if (!is_at_least(n, x, make_long(n, 0)))
        x = make_binary(n, OP_SUB, x, make_binary(n, OP_MOD, x, by));
    return make_binary(n, OP_DIV, x, by);
}

/* NULL if `x` is not a straight line in the index. */
static const struct expr *coefficient(struct notation *n, const struct expr *x,
                                      const struct variable *index)
{
    if (!uses(x, index) || x->kind == EXPR_VARIABLE)
        return make_long(n, uses(x, index));
    enum op op = x->kind == EXPR_OP ? x->op : OP_COUNT;
    if (op != OP_ADD && op != OP_SUB && op != OP_NEG && op != OP_MUL)
        return NULL;
    const struct expr *a = coefficient(n, x->operands[0], index);
    if (!a || op == OP_NEG)
        return a ? make_negation(n, a) : NULL;
    const struct expr *b = coefficient(n, x->operands[1], index);
    if (!b || op != OP_MUL)
        return b ? make_binary(n, op, a, b) : NULL;
    if (!is_number(a, 0) && !is_number(b, 0))
        return NULL;
    return is_number(b, 0) ? make_binary(n, OP_MUL, a, x->operands[1])
                           : make_binary(n, OP_MUL, x->operands[0], b);
}

static bool is_positive(const struct notation *n, const struct expr *step)
{
    VEC_EACH (known, &n->requirements)
        if (!known->other && same_expr(known->size, step))
            return true;
    return step->kind == EXPR_CONSTANT;
}

bool find_slope(struct notation *n, const struct expr *x, const struct variable *index,
                struct slope *out)
{
    const struct expr *step = coefficient(n, x, index);
    if (!step || is_number(step, 0) || !is_size(n, step))
        return false;
    bool is_falling = step->kind == EXPR_CONSTANT ? (int64_t)step->constant.bits < 0
                                                  : step->kind == EXPR_OP && step->op == OP_NEG;
    *out = (struct slope){is_falling ? make_negation(n, step) : step,
                          substitute(n, x, index, make_long(n, 0)), is_falling};
    return !n->is_normalized || is_positive(n, out->step);
}

void rely_on_slope(struct notation *n, const struct variable *index, struct slope slope)
{
    if (is_positive(n, slope.step))
        return;
    const char *words = arena_format(
        n->arena, "the factor of the index %s in a subscript must be positive, but is ",
        index->name);
    VEC_PUSH(n->arena, &n->requirements, (struct requirement){slope.step, NULL, {words}});
}

bool find_span(struct notation *n, const struct equation *e, const struct expr *x,
               const struct expr **least, const struct expr **greatest)
{
    *least = *greatest = x;
    struct slope slope;
    VEC_EACH (index, &e->indexes)
        if (uses(x, index->variable) &&
            (!has_fixed_range(n, index) || !find_slope(n, x, index->variable, &slope)))
            return false;
    VEC_EACH (index, &e->indexes) {
        if (!find_slope(n, x, index->variable, &slope))
            continue;
        const struct expr *ends[] = {index->lo, plus(n, index->hi, -1)};
        *least = substitute(n, *least, index->variable, ends[slope.is_falling]);
        *greatest = substitute(n, *greatest, index->variable, ends[!slope.is_falling]);
    }
    if (!is_size(n, *least))
        return false;
    VEC_EACH (index, &e->indexes)
        if (find_slope(n, x, index->variable, &slope))
            rely_on_slope(n, index->variable, slope);
    return true;
}
