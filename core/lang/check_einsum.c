/* Gives types to the statements of an @einsum function. Their ranges are left to core/notation. */
#include "lang/checker.h"

void bind_indexes(struct checker *c, const struct node *equation)
{
    for (int i = 2; i < equation->count; i++)
        bind_variable(c, equation->children[i]->symbol, type_scalar(SCALAR_I64));
}

static void check_indexes(struct checker *c, const struct node *node, struct equation *equation)
{
    bind_indexes(c, node);
    for (int i = 2; i < node->count; i++) {
        const struct node *over = node->children[i], *const *ends = over->children;
        struct index index = {binding_slot(c, over->symbol)->variable};
        if (ends[1]) {
            index.lo = ends[0] ? check_long(c, ends[0], "a range") : expr_long(c, equation->at, 0);
            index.hi = check_long(c, ends[1], "a range");
        }
        VEC_PUSH(c->arena, &equation->indexes, index);
    }
}

/* The type in which `term` is reduced, on its way to a `wanted`, which may be NULL. */
static const struct expr *as_accumulated(struct checker *c, const struct expr *term,
                                         const struct type *wanted)
{
    const struct expr *both[] = {term, term};
    if (wanted)
        both[1] = &expr_constant(c, term->at, constant_integer(wanted->scalar, 0))->expr;
    return convert_to(c, term, common_type_of(both, 2).scalar);
}

const struct expr *check_reduction(struct checker *c, const struct node *node)
{
    struct equation *equation = c->equation;
    if (c->is_probe)
        return as_accumulated(c, check_scalar(c, node->children[0]), NULL);
    if (!equation)
        FAIL(c, node, "%s", advice_for(c->arena, node->token->text));
    if (equation->total)
        FAIL(c, node,
             "a statement has one reduction; give this one a statement of its own, as in 'auto "
             "part[i] = %s(...);'",
             node->token->text);
    struct variable *total = NEW(c->arena, struct variable);
    equation->total = total;
    equation->reduction = node->op;
    const struct expr *term = check_scalar(c, node->children[0]);
    bool meets_target = facts_of(term)->is_weak && equation->target;
    equation->term = as_accumulated(c, term, meets_target ? equation->target->type : NULL);
    *total = (struct variable){"total", node->token->at, equation->term->type};
    return expr_variable(c, total->at, total);
}

/* Gives its type. */
static const struct type *check_right(struct checker *c, const struct node *node,
                                      struct equation *equation)
{
    const struct type *wanted = equation->target ? equation->target->type : NULL;
    if (node->kind == NODE_REDUCE) {
        equation->reduction = node->op;
        equation->total = NEW(c->arena, struct variable);
    }
    c->equation = equation;
    const struct expr *value =
        check_scalar(c, node->kind == NODE_REDUCE ? node->children[0] : node);
    c->equation = NULL;
    value = as_accumulated(c, value, wanted);
    equation->total = equation->term ? equation->total : NULL;
    *(equation->term ? &equation->finish : &equation->term) = value;
    return value->type;
}

static const struct expr *check_left(struct checker *c, const struct node *node)
{
    const struct node *root = place_root(node);
    if (root && c->unit->module.is_formula && !place_is_writable(c, node))
        FAIL(c, root, "the operand '%s' is read-only; give the result a new name",
             root->token->text);
    if (root)
        place_write(c, node);
    const struct expr *target = check_expr(c, node);
    if (!root || target->kind != EXPR_SUBSCRIPT || target->type->kind != TYPE_SCALAR ||
        target->operands[0]->kind != EXPR_VARIABLE || !root->symbol->is_view)
        FAIL(c, node, "the left side must be a number in an array, as in 'y[i, j]' or 'total[]'");
    return target;
}

static void define_array(struct checker *c, const struct node *node, const struct type *element,
                         struct equation *equation)
{
    int64_t shape[MAX_RANK];
    for (int axis = 0; axis < MAX_RANK; axis++)
        shape[axis] = EXTENT_UNKNOWN;
    equation->defined = bind_variable(
        c, node->symbol, type_view(c->arena, element, node->symbol->rank, shape, false));
    equation->target = check_left(c, node->children[0]);
}

/* For `-=`. */
static void negate(struct checker *c, struct equation *equation, const struct type *type)
{
    if (!equation->finish && equation->reduction != OP_ADD) {
        struct variable total = {"total", equation->at, type};
        equation->total = arena_copy(c->arena, &total, sizeof total);
        equation->finish = expr_variable(c, equation->at, equation->total);
    }
    const struct expr **value = equation->finish ? &equation->finish : &equation->term;
    *value = &expr_op(c, equation->at, OP_NEG, type->scalar, value, 1)->expr;
}

static struct equation check_equation(struct checker *c, const struct node *node)
{
    struct equation equation = {node->token->at, .adds = node->op != OP_EQ, .reduction = OP_ADD};
    const struct node *declared = node->symbol ? node->symbol->type->children[0] : NULL;
    bool is_inferred = declared && declared->kind == NODE_TYPE_AUTO;
    check_indexes(c, node, &equation);
    if (!declared)
        equation.target = check_left(c, node->children[0]);
    else if (!is_inferred)
        define_array(c, node, check_value_type(c, declared), &equation);
    const struct type *type = check_right(c, node->children[1], &equation);
    if (is_inferred)
        define_array(c, node, type, &equation);
    if (node->op == OP_SUB)
        negate(c, &equation, type);
    return equation;
}

static const struct variable *variable_of(struct checker *c, const struct symbol *symbol)
{
    return symbol ? binding_slot(c, symbol)->variable : NULL;
}

/* The outputs that a derivative does not take become arrays of its own. */
static void bind_originals(struct checker *c, struct einsum *einsum)
{
    VEC_EACH (symbols, &c->decl->derived) {
        if (symbols->value != symbols->original)
            check_param(c, symbols->original);
        VEC_PUSH(c->arena, &einsum->derived,
                 (struct derived_param){
                     variable_of(c, symbols->original), variable_of(c, symbols->value),
                     variable_of(c, symbols->d_before), variable_of(c, symbols->d_after)});
    }
}

const struct einsum *check_einsum(struct checker *c)
{
    struct einsum *einsum = NEW(c->arena, struct einsum);
    einsum->derivation = c->decl->derivation;
    bind_originals(c, einsum);
    for (int i = 0; i < c->decl->body->count; i++) {
        const struct node *node = c->decl->body->children[i];
        if (node->kind == NODE_DECLARE) {
            check_param(c, node->symbol);
        } else {
            struct equation equation = check_equation(c, node);
            VEC_PUSH(c->arena, &einsum->equations, equation);
        }
        if (node->symbol)
            VEC_PUSH(c->arena, &einsum->arrays, variable_of(c, node->symbol));
    }
    return einsum;
}
