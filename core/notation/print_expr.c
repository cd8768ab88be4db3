/* Expressions, with only the parentheses that they need. */
#include "notation/print.h"

#include <inttypes.h>

enum {
    MOST_MIB = 256
};

enum precedence {
    OF_ASSIGNMENT,
    OF_CHOICE,
    OF_OR,
    OF_AND,
    OF_PREFIX = 13,
    OF_POSTFIX
};

static const struct {
    const char *text;
    int precedence;
} operators[OP_COUNT] = {
    [OP_OR] = {"|", 4},   [OP_XOR] = {"^", 5},  [OP_AND] = {"&", 6},  [OP_EQ] = {"==", 7},
    [OP_NE] = {"!=", 7},  [OP_LT] = {"<", 8},   [OP_LE] = {"<=", 8},  [OP_GT] = {">", 8},
    [OP_GE] = {">=", 8},  [OP_SHL] = {"<<", 9}, [OP_SHR] = {">>", 9}, [OP_ADD] = {"+", 10},
    [OP_SUB] = {"-", 10}, [OP_MUL] = {"*", 11}, [OP_DIV] = {"/", 11}, [OP_REM] = {"%", 11},
};

struct phrase {
    const char *text;
    int precedence;
};

static struct phrase phrase_of(struct printing *p, const struct expr *x);

static const char *operand(struct printing *p, const struct expr *x, int least)
{
    struct phrase phrase = phrase_of(p, x);
    return phrase.precedence < least ? arena_format(p->arena, "(%s)", phrase.text) : phrase.text;
}

const char *expr_text(struct printing *p, const struct expr *x)
{
    return x ? phrase_of(p, x).text : "";
}

static struct phrase call(struct printing *p, const char *name, const struct expr *x)
{
    struct text text = {p->arena};
    text_format(&text, "%s(", name);
    for (int i = 0; i < x->operand_count; i++)
        text_format(&text, "%s%s", i ? ", " : "", expr_text(p, x->operands[i]));
    text_add(&text, ")");
    return (struct phrase){text_string(&text), OF_POSTFIX};
}

static struct phrase prefixed(struct printing *p, const char *prefix, const struct expr *x)
{
    const char *text = operand(p, x, OF_PREFIX);
    return (struct phrase){arena_format(p->arena, *text == '-' ? "%s(%s)" : "%s%s", prefix, text),
                           OF_PREFIX};
}

static struct phrase infixed(struct printing *p, const struct expr *a, const char *sign,
                             const struct expr *b, int precedence)
{
    const char *left = operand(p, a, precedence);
    /* A shift has the type of its left operand alone. */
    if (precedence == operators[OP_SHL].precedence && a->kind == EXPR_CONSTANT)
        left = arena_format(p->arena, "(%s)%s", type_text_of(p, a->type), left);
    return (struct phrase){
        arena_format(p->arena, "%s %s %s", left, sign, operand(p, b, precedence + 1)), precedence};
}

static struct phrase op_phrase(struct printing *p, const struct expr *x)
{
    const struct expr *first = x->operands[0];
    if (operators[x->op].text)
        return infixed(p, first, operators[x->op].text, x->operands[1],
                       operators[x->op].precedence);
    if (x->op == OP_NEG || x->op == OP_NOT) {
        bool is_test = type_element(x->type)->scalar == SCALAR_BOOL;
        return prefixed(p, x->op == OP_NEG ? "-" : is_test ? "!" : "~", first);
    }
    if (x->op == OP_CONVERT)
        return prefixed(p, arena_format(p->arena, "(%s)", type_text_of(p, x->type)), first);
    if (x->op == OP_BITCAST)
        return call(p, arena_format(p->arena, "bitcast<%s>", type_text_of(p, x->type)), x);
    p->needs_linalg |= x->op == OP_SELECT;
    return call(p, x->op == OP_SELECT ? "where" : op_table[x->op].name, x);
}

static struct phrase choice_phrase(struct printing *p, const struct expr *x)
{
    const struct expr *const *parts = x->operands;
    bool is_test = x->type == type_scalar(SCALAR_BOOL);
    if (is_test && is_number(parts[2], 0))
        return (struct phrase){arena_format(p->arena, "%s && %s", operand(p, parts[0], OF_AND),
                                            operand(p, parts[1], OF_AND)),
                               OF_AND};
    if (is_test && is_number(parts[1], 1))
        return infixed(p, parts[0], "||", parts[2], OF_OR);
    return (struct phrase){arena_format(p->arena, "%s ? %s : %s", operand(p, parts[0], OF_OR),
                                        operand(p, parts[1], OF_OR),
                                        operand(p, parts[2], OF_CHOICE)),
                           OF_CHOICE};
}

static const struct expr *unconverted(const struct expr *x)
{
    return x->kind == EXPR_OP && x->op == OP_CONVERT ? unconverted(x->operands[0]) : x;
}

static struct phrase assignment_phrase(struct printing *p, const struct expr *x)
{
    const struct expr *value = unconverted(x->operands[1]), *outer = p->assigned;
    const char *place = operand(p, x->operands[0], OF_POSTFIX);
    bool updates = value->kind == EXPR_OP && operators[value->op].text &&
                   unconverted(value->operands[0])->kind == EXPR_OLD_VALUE;
    const char *sign = updates ? operators[value->op].text : "";
    if (updates && x->gives_old)
        return (struct phrase){arena_format(p->arena, "%s%s%s", place, sign, sign), OF_POSTFIX};
    p->assigned = x->operands[0];
    const char *right = expr_text(p, updates ? value->operands[1] : x->operands[1]);
    p->assigned = outer;
    return (struct phrase){arena_format(p->arena, "%s %s= %s", place, sign, right), OF_ASSIGNMENT};
}

static const char *subscript_text(struct printing *p, const struct expr *x)
{
    struct text text = {p->arena};
    text_format(&text, "%s[", operand(p, x->operands[0], OF_POSTFIX));
    for (int axis = 0; axis < x->operands[0]->type->rank; axis++) {
        const struct subscript *subscript = &x->subscripts[axis];
        text_add(&text, axis ? ", " : "");
        text_format(&text, subscript->is_padded ? "@pad(%s)" : "%s",
                    subscript->start ? operand(p, subscript->start, OF_OR) : "");
        if (subscript->is_slice)
            text_format(&text, ":%s", subscript->stop ? operand(p, subscript->stop, OF_OR) : "");
    }
    text_add(&text, "]");
    return text_string(&text);
}

/* Leads to the part of a `whole` that has this type, and starts at this byte. */
static void add_designators(struct printing *p, struct text *out, const struct type *whole,
                            int64_t offset, const struct type *part)
{
    const struct type *element = type_element(whole);
    bool ends_here = type_equal(element, type_element(part));
    int64_t step = whole->size;
    for (int axis = 0; axis < whole->rank - (ends_here ? part->rank : 0); axis++) {
        step /= whole->shape[axis];
        text_format(out, "[%" PRId64 "]", offset / step);
        offset %= step;
    }
    if (ends_here)
        return;
    int member = element->member_count - 1;
    while (element->members[member].offset > offset)
        member--;
    text_format(out, ".%s", member_text(p, element, member));
    add_designators(p, out, element->members[member].type, offset - element->members[member].offset,
                    part);
}

static const char *aggregate_text(struct printing *p, const struct expr *x)
{
    struct text text = {p->arena};
    text_format(&text, "(%s){", type_text_of(p, x->type));
    bool is_in_order = x->type->rank == 1 && x->type->element->kind == TYPE_SCALAR;
    for (int i = 0; i < x->operand_count; i++) {
        text_add(&text, i ? ", " : "");
        is_in_order &= x->offsets[i] == i * type_element(x->type)->size;
        if (!is_in_order)
            add_designators(p, &text, x->type, x->offsets[i], x->operands[i]->type);
        text_format(&text, "%s%s", is_in_order ? "" : " = ", expr_text(p, x->operands[i]));
    }
    text_add(&text, "}");
    return text_string(&text);
}

static const char *reduction_text(struct printing *p)
{
    enum op op = p->equation->reduction;
    const char *name = op == OP_ADD ? "sum" : op == OP_MUL ? "product" : op_table[op].name;
    return arena_format(p->arena, "@%s(%s)", name, expr_text(p, p->equation->term));
}

const char *right_text(struct printing *p)
{
    const struct equation *e = p->equation;
    if (e->finish || e->reduction == OP_ADD)
        return expr_text(p, e->finish ? e->finish : e->term);
    return reduction_text(p);
}

static const char *primary_text(struct printing *p, const struct expr *x)
{
    switch (x->kind) {
    case EXPR_VARIABLE:
        return p->equation && x->variable == p->equation->total ? reduction_text(p)
                                                                : variable_text(p, x->variable);
    case EXPR_MEMBER:
        return arena_format(p->arena, "%s.%s", operand(p, x->operands[0], OF_POSTFIX),
                            member_text(p, x->operands[0]->type, x->index));
    case EXPR_SUBSCRIPT:
        return subscript_text(p, x);
    case EXPR_OLD_VALUE:
        return operand(p, p->assigned, OF_POSTFIX);
    case EXPR_AGGREGATE:
        return aggregate_text(p, x);
    case EXPR_CALL:
        return call(p, function_text(p, x->callee), x).text;
    case EXPR_SHAPE:
        return arena_format(p->arena, "@shape(%s, %d)", expr_text(p, x->operands[0]), x->index);
    case EXPR_ASSERT:
        return call(p, "@assert", x).text;
    default:
        fail_at(p->arena, x->at, "this cannot be printed as part of an @einsum function");
    }
}

static struct phrase phrase_of(struct printing *p, const struct expr *x)
{
    if (p->arena->total >> 20 >= MOST_MIB)
        fail_at(p->arena, x->at,
                "this takes more than %d MiB to print; give names to parts of the expression",
                MOST_MIB);
    if (x->kind == EXPR_CONSTANT)
        return (struct phrase){constant_text(p, x->constant), OF_PREFIX};
    if (x->kind == EXPR_OP)
        return op_phrase(p, x);
    if (x->kind == EXPR_CONDITIONAL)
        return choice_phrase(p, x);
    if (x->kind == EXPR_ASSIGN)
        return assignment_phrase(p, x);
    return (struct phrase){primary_text(p, x), OF_POSTFIX};
}
