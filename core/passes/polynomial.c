#include "passes/polynomial.h"

#include "ir/rewrite.h"

/* Keeps sums of coefficients, and their products with small numbers, far from overflow. */
static const wide_int largest_coefficient = (wide_int)1 << 100;

/* An atom's bounds can only involve earlier atoms. */
static bool atom_is_later(const struct ir_node *a, const struct ir_node *b)
{
    return a->is_uniform != b->is_uniform ? b->is_uniform : a->id > b->id;
}

/* Negative if `a` stands first. */
static int compare_terms(const struct term *a, const struct term *b)
{
    for (int i = 0; i < a->degree && i < b->degree; i++)
        if (a->atoms[i] != b->atoms[i])
            return atom_is_later(a->atoms[i], b->atoms[i]) ? -1 : 1;
    return b->degree - a->degree;
}

static void add_term(struct polynomial *p, struct term term)
{
    int at = 0;
    while (at < p->count && compare_terms(&p->terms[at], &term) < 0)
        at++;
    if (at < p->count && compare_terms(&p->terms[at], &term) == 0) {
        p->is_too_large |=
            __builtin_add_overflow(term.coefficient, p->terms[at].coefficient, &term.coefficient);
        p->count--;
        for (int i = at; i < p->count; i++)
            p->terms[i] = p->terms[i + 1];
    }
    if (term.coefficient == 0)
        return;
    p->is_too_large |= p->count == MAX_TERMS || term.coefficient > largest_coefficient ||
                       term.coefficient < -largest_coefficient;
    if (p->is_too_large)
        return;
    for (int i = p->count++; i > at; i--)
        p->terms[i] = p->terms[i - 1];
    p->terms[at] = term;
}

struct polynomial poly_constant(wide_int value)
{
    return poly_offset((struct polynomial){0}, value);
}

struct polynomial poly_atom(const struct ir_node *atom)
{
    return (struct polynomial){.count = 1, .terms = {{1, 1, {atom}}}};
}

struct polynomial poly_add(struct polynomial a, wide_int scale, struct polynomial b)
{
    a.is_too_large |= b.is_too_large;
    for (int i = 0; i < b.count; i++) {
        struct term term = b.terms[i];
        a.is_too_large |= __builtin_mul_overflow(term.coefficient, scale, &term.coefficient);
        add_term(&a, term);
    }
    return a;
}

struct polynomial poly_subtract(struct polynomial a, struct polynomial b)
{
    return poly_add(a, -1, b);
}

struct polynomial poly_offset(struct polynomial a, wide_int constant)
{
    add_term(&a, (struct term){constant});
    return a;
}

struct polynomial poly_negate(struct polynomial a)
{
    for (int i = 0; i < a.count; i++)
        a.terms[i].coefficient = -a.terms[i].coefficient;
    return a;
}

static void add_product(struct polynomial *p, const struct term *a, const struct term *b)
{
    struct term product = {.degree = a->degree + b->degree};
    p->is_too_large |= product.degree > MAX_DEGREE ||
                       __builtin_mul_overflow(a->coefficient, b->coefficient, &product.coefficient);
    if (p->is_too_large)
        return;
    for (int i = 0, k = 0; i + k < product.degree;) {
        bool takes_a = k == b->degree || (i < a->degree && atom_is_later(a->atoms[i], b->atoms[k]));
        const struct ir_node **next = &product.atoms[i + k];
        *next = takes_a ? a->atoms[i++] : b->atoms[k++];
    }
    add_term(p, product);
}

struct polynomial poly_multiply(struct polynomial a, struct polynomial b)
{
    struct polynomial product = {.is_too_large = a.is_too_large || b.is_too_large};
    for (int i = 0; i < a.count; i++)
        for (int k = 0; k < b.count; k++)
            add_product(&product, &a.terms[i], &b.terms[k]);
    return product;
}

const struct ir_node *poly_latest_atom(const struct polynomial *p)
{
    return p->count && p->terms[0].degree ? p->terms[0].atoms[0] : NULL;
}

wide_int poly_constant_term(const struct polynomial *p)
{
    return p->count && !p->terms[p->count - 1].degree ? p->terms[p->count - 1].coefficient : 0;
}

static bool remove_atom(struct term *term, const struct ir_node *atom)
{
    int at = 0;
    while (at < term->degree && term->atoms[at] != atom)
        at++;
    if (at == term->degree)
        return false;
    for (term->degree--; at < term->degree; at++)
        term->atoms[at] = term->atoms[at + 1];
    return true;
}

void poly_split(const struct polynomial *p, const struct ir_node *atom, struct polynomial *factor,
                struct polynomial *rest)
{
    *factor = *rest = (struct polynomial){.is_too_large = p->is_too_large};
    for (int i = 0; i < p->count; i++) {
        struct term term = p->terms[i];
        bool has_atom = remove_atom(&term, atom);
        add_term(has_atom ? factor : rest, term);
    }
}

struct ir_node *rewritten_polynomial(struct rewriter *rw, const struct polynomial *p)
{
    struct ir_builder *b = rw->b;
    struct ir_node *sum = ir_long(b, 0);
    for (const struct term *term = p->terms; term < p->terms + p->count; term++) {
        struct ir_node *product = ir_long(b, (int64_t)term->coefficient);
        for (int i = 0; i < term->degree; i++)
            product = ir_binary(b, OP_MUL, product,
                                ir_convert(b, rewritten(rw, term->atoms[i]), SCALAR_I64));
        sum = ir_binary(b, OP_ADD, sum, product);
    }
    return sum;
}
