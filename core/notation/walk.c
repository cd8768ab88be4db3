/* Searches, compares and rewrites expressions. */
#include "notation/notation.h"

#include <string.h>

static int subscript_count(const struct expr *x)
{
    return x->kind == EXPR_SUBSCRIPT ? x->operands[0]->type->rank : 0;
}

int part_count(const struct expr *x)
{
    return x->operand_count + 2 * subscript_count(x);
}

const struct expr *part_at(const struct expr *x, int index)
{
    int end = index - x->operand_count;
    if (end < 0)
        return x->operands[index];
    return end % 2 ? x->subscripts[end / 2].stop : x->subscripts[end / 2].start;
}

bool same_expr(const struct expr *a, const struct expr *b)
{
    if (a == b || !a || !b)
        return a == b;
    if (a->kind != b->kind || a->op != b->op || a->variable != b->variable ||
        a->callee != b->callee || a->index != b->index || a->constant.bits != b->constant.bits ||
        part_count(a) != part_count(b) || !type_equal(a->type, b->type))
        return false;
    for (int axis = 0; axis < subscript_count(a); axis++)
        if (a->subscripts[axis].is_slice != b->subscripts[axis].is_slice ||
            a->subscripts[axis].is_padded != b->subscripts[axis].is_padded)
            return false;
    for (int i = 0; i < part_count(a); i++)
        if (!same_expr(part_at(a, i), part_at(b, i)) ||
            (a->kind == EXPR_AGGREGATE && a->offsets[i] != b->offsets[i]))
            return false;
    return true;
}

const struct expr *find_part(const struct expr *x, expr_test *test, const void *context)
{
    if (!x || test(x, context))
        return x;
    for (int i = 0; i < part_count(x); i++) {
        const struct expr *found = find_part(part_at(x, i), test, context);
        if (found)
            return found;
    }
    return NULL;
}

static bool is_variable(const struct expr *x, const void *variable)
{
    return x->kind == EXPR_VARIABLE && x->variable == variable;
}

bool uses(const struct expr *x, const struct variable *variable)
{
    return find_part(x, is_variable, variable);
}

const struct expr *with_parts(struct notation *n, const struct expr *x, const struct expr **parts)
{
    if (!n->keeps_location)
        n->at = x->at;
    if (x->kind == EXPR_OP)
        return make_op(n, x->op, type_element(x->type)->scalar, parts);
    if (x->kind == EXPR_CONDITIONAL && x->type->kind != TYPE_VOID)
        return make_choice(n, parts[0], parts[1], parts[2]);
    struct expr *copy = arena_copy(n->arena, x, sizeof *x);
    copy->at = n->at;
    copy->operands = parts;
    if (!subscript_count(x))
        return copy;
    struct subscript *subscripts =
        arena_copy(n->arena, x->subscripts, (size_t)subscript_count(x) * sizeof *subscripts);
    for (int axis = 0; axis < subscript_count(x); axis++) {
        subscripts[axis].start = parts[1 + 2 * axis];
        subscripts[axis].stop = parts[2 + 2 * axis];
    }
    copy->subscripts = subscripts;
    return copy;
}

const struct expr *rewrite_parts(struct notation *n, const struct expr *x, rewrite_rule *rule,
                                 void *context)
{
    const struct expr **parts = NULL;
    for (int i = 0; i < part_count(x); i++) {
        const struct expr *part = rewrite(n, part_at(x, i), rule, context);
        if (!parts && part != part_at(x, i)) {
            parts = NEW_ARRAY(n->arena, const struct expr *, (size_t)part_count(x));
            for (int earlier = 0; earlier < i; earlier++)
                parts[earlier] = part_at(x, earlier);
        }
        if (parts)
            parts[i] = part;
    }
    return parts ? with_parts(n, x, parts) : x;
}

const struct expr *rewrite(struct notation *n, const struct expr *x, rewrite_rule *rule,
                           void *context)
{
    const struct expr *made = x ? rule(n, x, context) : NULL;
    return made || !x ? made : rewrite_parts(n, x, rule, context);
}

static const struct expr *replace_if_same(struct notation *n, const struct expr *x, void *context)
{
    (void)n;
    const struct expr **pair = context;
    return same_expr(x, pair[0]) ? pair[1] : NULL;
}

const struct expr *replace(struct notation *n, const struct expr *x, const struct expr *old,
                           const struct expr *with)
{
    return rewrite(n, x, replace_if_same, (const struct expr *[]){old, with});
}

const struct expr *substitute(struct notation *n, const struct expr *x,
                              const struct variable *variable, const struct expr *with)
{
    return replace(n, x, make_read(n, variable), with);
}
