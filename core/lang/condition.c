/* Evaluates the condition of an #if while parsing it. As in C, every value has 64 bits and a name
 * that is no macro or built-in constant is 0. The operations are the language's own, which are
 * defined for all operands, so the side of && or ?: that does not count is simply evaluated too. */
#include "lang/condition.h"

#include "lang/literal.h"
#include "lang/op.h"

enum {
    MAX_CONDITION_NESTING = 256,
    LOGICAL_OR = 1,
    LOGICAL_AND
};

static const struct binary_operator {
    char spelling[3];
    int precedence;
    enum op op;
} binary_operators[] = {
    {"||", LOGICAL_OR, OP_OR}, {"&&", LOGICAL_AND, OP_AND},
    {"|", 3, OP_OR},           {"^", 4, OP_XOR},
    {"&", 5, OP_AND},          {"==", 6, OP_EQ},
    {"!=", 6, OP_NE},          {"<", 7, OP_LT},
    {"<=", 7, OP_LE},          {">", 7, OP_GT},
    {">=", 7, OP_GE},          {"<<", 8, OP_SHL},
    {">>", 8, OP_SHR},         {"+", 9, OP_ADD},
    {"-", 9, OP_SUB},          {"*", 10, OP_MUL},
    {"/", 10, OP_DIV},         {"%", 10, OP_REM},
};

struct condition {
    struct arena *arena;
    const struct expander *expander;
    const struct lexeme *next;
};

static struct constant truth(bool holds)
{
    return (struct constant){SCALAR_I64, holds};
}

static enum scalar common_type(struct constant a, struct constant b)
{
    return a.type == SCALAR_U64 ? a.type : b.type;
}

static bool accept(struct condition *in, const char *spelling)
{
    bool found = lexeme_is(in->next, spelling);
    in->next += found;
    return found;
}

static _Noreturn void fail_expecting(const struct condition *in, const char *wanted)
{
    if (in->next->kind == LEXEME_STRAY)
        lexeme_fail_stray(in->arena, in->next);
    fail_at(in->arena, in->next->at, "expected %s in this condition", wanted);
}

static struct constant conditional(struct condition *in, int depth);

static void expect_integer(const struct condition *in, const struct lexeme *lexeme,
                           struct constant value)
{
    if (!scalar_in(value.type, SCALARS_INTEGER))
        fail_at(in->arena, lexeme->at, "#if works on integers only; write an ordinary if");
}

static struct constant named_value(struct condition *in)
{
    const struct lexeme *name = in->next++;
    if (lexeme_is(in->next, "("))
        fail_at(in->arena, name->at,
                "'%.*s' is not a macro, so #if cannot call it; write an ordinary if",
                SPELLING(name));
    struct builtin builtin = macro_find_constant(in->expander, name);
    if (!builtin.kind)
        return truth(lexeme_is(name, "true"));
    expect_integer(in, name, builtin.constant);
    bool is_unsigned = scalar_in(builtin.constant.type, SCALARS_UNSIGNED);
    return (struct constant){is_unsigned ? SCALAR_U64 : SCALAR_I64, builtin.constant.bits};
}

static struct constant number(struct condition *in)
{
    struct constant value = literal_number(in->arena, in->next);
    expect_integer(in, in->next, value);
    /* With 64 bits, a constant such as 0xffffffff is unsigned only by its suffix. */
    size_t length = (size_t)in->next->length;
    bool has_u = memchr(in->next->chars, 'u', length) || memchr(in->next->chars, 'U', length);
    in->next++;
    bool is_unsigned = value.type == SCALAR_U64 || (value.type == SCALAR_U32 && has_u);
    return (struct constant){is_unsigned ? SCALAR_U64 : SCALAR_I64, value.bits};
}

static struct constant primary(struct condition *in, int depth)
{
    const struct lexeme *first = in->next;
    if (first->kind == LEXEME_NUMBER || first->kind == LEXEME_CHARACTER)
        return number(in);
    if (first->kind == LEXEME_NAME)
        return named_value(in);
    if (!accept(in, "("))
        fail_expecting(in, "a value");
    struct constant value = conditional(in, depth + 1);
    if (!accept(in, ")"))
        fail_expecting(in, "')'");
    return value;
}

static struct constant unary(struct condition *in, int depth)
{
    if (depth > MAX_CONDITION_NESTING)
        fail_at(in->arena, in->next->at, "this condition is nested more than %d deep; split it",
                MAX_CONDITION_NESTING);
    if (accept(in, "+"))
        return unary(in, depth + 1);
    if (accept(in, "!"))
        return truth(!unary(in, depth + 1).bits);
    bool negates = accept(in, "-");
    if (!negates && !accept(in, "~"))
        return primary(in, depth);
    struct constant operand = unary(in, depth + 1);
    return op_evaluate(negates ? OP_NEG : OP_NOT, operand.type, &operand);
}

static struct constant apply(const struct binary_operator *row, struct constant left,
                             struct constant right)
{
    if (row->precedence <= LOGICAL_AND) {
        left = truth(left.bits);
        right = truth(right.bits);
    }
    bool is_shift = row->op == OP_SHL || row->op == OP_SHR;
    enum scalar type = is_shift ? left.type : common_type(left, right);
    struct constant operands[MAX_OP_OPERANDS] = {{type, left.bits}, {type, right.bits}};
    if (op_table[row->op].form == FORM_COMPARE)
        return truth(op_evaluate(row->op, SCALAR_BOOL, operands).bits);
    return op_evaluate(row->op, type, operands);
}

static const struct binary_operator *accept_operator(struct condition *in, int least_precedence)
{
    for (int i = 0; i < COUNT_OF(binary_operators); i++) {
        const struct binary_operator *row = &binary_operators[i];
        if (row->precedence >= least_precedence && accept(in, row->spelling))
            return row;
    }
    return NULL;
}

static struct constant binary(struct condition *in, int least_precedence, int depth)
{
    struct constant left = unary(in, depth);
    for (const struct binary_operator *row; (row = accept_operator(in, least_precedence));)
        left = apply(row, left, binary(in, row->precedence + 1, depth + 1));
    return left;
}

static struct constant conditional(struct condition *in, int depth)
{
    struct constant test = binary(in, LOGICAL_OR, depth);
    if (!accept(in, "?"))
        return test;
    struct constant if_true = conditional(in, depth + 1);
    if (!accept(in, ":"))
        fail_expecting(in, "':'");
    struct constant if_false = conditional(in, depth + 1);
    return (struct constant){common_type(if_true, if_false),
                             test.bits ? if_true.bits : if_false.bits};
}

bool condition_holds(struct expander *expander, const struct lexeme *line)
{
    struct condition in = {expander->arena, expander, macro_expand_line(expander, line, true)};
    struct constant value = conditional(&in, 0);
    if (in.next->kind != LEXEME_END)
        fail_expecting(&in, "an operator or the end of the line");
    return value.bits;
}
