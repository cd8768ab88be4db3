/* The operations' table, and their reference values: the arithmetic table, as host code. */
#include "lang/op.h"

#include <limits.h>
#include <math.h>
#include <stddef.h>

const struct op_info op_table[OP_COUNT] = {
#define X(id, name, form, types, callable, library) \
    [OP_##id] = {#name, FORM_##form, SCALARS_##types, callable, library},
    OPS(X)
#undef X
};

enum {
    WORDS = SCALAR_SET(I32) | SCALAR_SET(U32) | SCALAR_SET(I64) | SCALAR_SET(U64),
    WORDS_AND_FLOATS = WORDS | SCALARS_FLOAT,
};

const struct atomic_info atomic_table[ATOMIC_COUNT] = {
    [ATOMIC_ADD] = {"atomic_add", 1, WORDS_AND_FLOATS},
    [ATOMIC_SUB] = {"atomic_sub", 1, WORDS_AND_FLOATS},
    [ATOMIC_MIN] = {"atomic_min", 1, WORDS_AND_FLOATS},
    [ATOMIC_MAX] = {"atomic_max", 1, WORDS_AND_FLOATS},
    [ATOMIC_AND] = {"atomic_and", 1, WORDS},
    [ATOMIC_OR] = {"atomic_or", 1, WORDS},
    [ATOMIC_XOR] = {"atomic_xor", 1, WORDS},
    [ATOMIC_EXCHANGE] = {"atomic_exchange", 1, WORDS_AND_FLOATS},
    [ATOMIC_CAS] = {"atomic_cas", 2, WORDS_AND_FLOATS},
    [ATOMIC_LOAD] = {"atomic_load", 0, WORDS_AND_FLOATS},
    [ATOMIC_STORE] = {"atomic_store", 1, WORDS_AND_FLOATS},
};

#define COLLECTIVES(SCOPE, scope, is_subgroup)                                                \
    [SCOPE##_SUM] = {scope "_sum", COLLECTIVE_REDUCE, WORDS_AND_FLOATS, OP_ADD, is_subgroup}, \
    [SCOPE##_MIN] = {scope "_min", COLLECTIVE_REDUCE, WORDS_AND_FLOATS, OP_MIN, is_subgroup}, \
    [SCOPE##_MAX] = {scope "_max", COLLECTIVE_REDUCE, WORDS_AND_FLOATS, OP_MAX, is_subgroup}, \
    [SCOPE##_ANY] = {scope "_any", COLLECTIVE_REDUCE, SCALAR_SET(BOOL), OP_OR, is_subgroup},  \
    [SCOPE##_ALL] = {scope "_all", COLLECTIVE_REDUCE, SCALAR_SET(BOOL), OP_AND, is_subgroup}, \
    [SCOPE##_SCAN] = {scope "_scan", COLLECTIVE_SCAN, WORDS_AND_FLOATS, OP_ADD, is_subgroup}, \
    [SCOPE##_BROADCAST] = {scope "_broadcast", COLLECTIVE_PICK, WORDS_AND_FLOATS, 0, is_subgroup}

const struct collective_info collective_table[COLLECTIVE_COUNT] = {
    COLLECTIVES(GROUP, "group", false),
    COLLECTIVES(SUBGROUP, "subgroup", true),
    [SUBGROUP_SHUFFLE] = {"subgroup_shuffle", COLLECTIVE_PICK, WORDS_AND_FLOATS, 0, true},
    [SUBGROUP_BALLOT] = {"subgroup_ballot", COLLECTIVE_BALLOT, SCALAR_SET(BOOL), OP_OR, true},
};

int op_arity(enum op op)
{
    static const int arities[] = {
        [FORM_UNARY] = 1,   [FORM_BINARY] = 2, [FORM_TERNARY] = 3,  [FORM_TEST] = 1,
        [FORM_COMPARE] = 2, [FORM_TO_INT] = 1, [FORM_WITH_INT] = 2, [FORM_SELECT] = 3,
        [FORM_CAST] = 1,    [FORM_QUERY] = 0,
    };
    return arities[op_table[op].form];
}

bool op_is_for_library(enum op op)
{
    return op >= OP_HAS_FMA;
}

typedef __int128 wide;
typedef unsigned __int128 unsigned_wide;

static wide widen(struct constant value)
{
    return scalar_in(value.type, SCALARS_SIGNED) ? (wide)(int64_t)value.bits : (wide)value.bits;
}

static int bit_length(uint64_t bits)
{
    return bits ? 64 - __builtin_clzll(bits) : 0;
}

/* For 0 < d and 0 <= n < 2^(width - 1), n / d is mulhi(2 * n, this) >> bit_length(d - 1). */
static uint64_t reciprocal(uint64_t d, int width)
{
    unsigned_wide power = (unsigned_wide)1 << (width - 1 + bit_length(d - 1));
    return d ? (uint64_t)((power + d - 1) / d) : 0;
}

static uint64_t evaluate_bit_count(enum op op, struct constant value)
{
    int width = scalar_bits(value.type);
    uint64_t bits = value.bits & UINT64_MAX >> (64 - width);
    if (op == OP_POPCOUNT)
        return (uint64_t)__builtin_popcountll(bits);
    if (op == OP_CLZ)
        return (uint64_t)(width - bit_length(bits));
    return (uint64_t)(bits ? __builtin_ctzll(bits) : width);
}

static wide evaluate_division(enum op op, wide a, wide b)
{
    if (b == 0)
        return op == OP_DIV ? 0 : a;
    if (op == OP_DIV)
        return a / b;
    wide rest = a % b;
    return op == OP_MOD && rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

static uint64_t evaluate_integer(enum op op, const struct constant *x)
{
    int width = scalar_bits(x[0].type);
    wide a = widen(x[0]), b = op_arity(op) > 1 ? widen(x[1]) : 0;
    int shift = (int)(b & (width - 1));
    // clang-format off
    switch (op) {
    case OP_ADD: return (uint64_t)(a + b);
    case OP_SUB: return (uint64_t)(a - b);
    case OP_MUL: return (uint64_t)a * (uint64_t)b;
    case OP_DIV: case OP_REM: case OP_MOD: return (uint64_t)evaluate_division(op, a, b);
    case OP_NEG: return (uint64_t)-a;
    case OP_AND: return (uint64_t)(a & b);
    case OP_OR: return (uint64_t)(a | b);
    case OP_XOR: return (uint64_t)(a ^ b);
    case OP_NOT: return x[0].type == SCALAR_BOOL ? !a : (uint64_t)~a;
    case OP_SHL: return (uint64_t)a << shift;
    case OP_SHR: return (uint64_t)(a >> shift);
    case OP_EQ: return a == b;
    case OP_NE: return a != b;
    case OP_LT: return a < b;
    case OP_LE: return a <= b;
    case OP_GT: return a > b;
    case OP_GE: return a >= b;
    case OP_MIN: return (uint64_t)(a < b ? a : b);
    case OP_MAX: return (uint64_t)(a > b ? a : b);
    case OP_ABS: return (uint64_t)(a < 0 ? -a : a);
    case OP_MULHI: return (uint64_t)((unsigned_wide)a * (unsigned_wide)b >> width);
    case OP_RECIPROCAL: return reciprocal((uint64_t)a, width);
    default: return evaluate_bit_count(op, x[0]);
    }
    // clang-format on
}

/* Ignores a NaN, and puts -0 below +0. */
static double float_min(double a, double b)
{
    return isnan(b) || a < b || (a == b && signbit(a)) ? a : b;
}

/* Has the sign of `n`, and stays short of it though the sum rounds. */
static double float_mod(enum scalar type, double x, double n)
{
    double rest = fmod(x, n);
    if (rest == 0)
        return copysign(0, n);
    if ((rest < 0) == (n < 0))
        return rest;
    rest = constant_to_double(constant_float(type, rest + n));
    return rest == n ? copysign(0, n) : rest;
}

static double log_gamma(double x)
{
    int sign;
    return lgamma_r(x, &sign);
}

/* The C library's own double forms miss the stated bounds: they are inexact at exp10(3) and
 * cbrt(254^3), and many ulp off beside large multiples of pi / 2. */
#define IN_LONG_DOUBLE(name)               \
    static double precise_##name(double x) \
    {                                      \
        return (double)name##l(x);         \
    }
IN_LONG_DOUBLE(exp10)
IN_LONG_DOUBLE(cbrt)
IN_LONG_DOUBLE(sin)
IN_LONG_DOUBLE(cos)
IN_LONG_DOUBLE(tan)

static double (*const unary_functions[OP_COUNT])(double) = {
    [OP_SQRT] = sqrt,           [OP_FLOOR] = floor,      [OP_CEIL] = ceil,
    [OP_TRUNC] = trunc,         [OP_RINT] = rint,        [OP_ROUND] = round,
    [OP_LOGB] = logb,           [OP_EXP] = exp,          [OP_EXP2] = exp2,
    [OP_EXP10] = precise_exp10, [OP_EXPM1] = expm1,      [OP_LOG] = log,
    [OP_LOG2] = log2,           [OP_LOG10] = log10,      [OP_LOG1P] = log1p,
    [OP_CBRT] = precise_cbrt,   [OP_SIN] = precise_sin,  [OP_COS] = precise_cos,
    [OP_TAN] = precise_tan,     [OP_ASIN] = asin,        [OP_ACOS] = acos,
    [OP_ATAN] = atan,           [OP_SINH] = sinh,        [OP_COSH] = cosh,
    [OP_TANH] = tanh,           [OP_ASINH] = asinh,      [OP_ACOSH] = acosh,
    [OP_ATANH] = atanh,         [OP_ERF] = erf,          [OP_ERFC] = erfc,
    [OP_TGAMMA] = tgamma,       [OP_LGAMMA] = log_gamma, [OP_ABS] = fabs,
};

static double (*const binary_functions[OP_COUNT])(double, double) = {
    [OP_TAME_MIN] = float_min,
    [OP_MIN] = float_min,
    [OP_COPYSIGN] = copysign,
    [OP_FDIM] = fdim,
    [OP_FMOD] = fmod,
    [OP_REMAINDER] = remainder,
    [OP_POW] = pow,
    [OP_HYPOT] = hypot,
    [OP_ATAN2] = atan2,
};

/* Computed in double. Rounding that to float is exact for + - * / and sqrt. */
static double evaluate_float(enum op op, const struct constant *x)
{
    bool single = x[0].type == SCALAR_F32;
    double a = constant_to_double(x[0]), b = op_arity(op) > 1 ? constant_to_double(x[1]) : 0;
    double c = op_arity(op) > 2 ? constant_to_double(x[2]) : 0;
    // clang-format off
    switch (op) {
    case OP_ADD: return a + b;
    case OP_SUB: return a - b;
    case OP_MUL: return a * b;
    case OP_DIV: case OP_ROUGH_DIV: return a / b;
    case OP_NEG: return -a;
    case OP_EQ: return a == b;
    case OP_NE: return a != b;
    case OP_LT: return a < b;
    case OP_LE: return a <= b;
    case OP_GT: return a > b;
    case OP_GE: return a >= b;
    case OP_MAX: case OP_TAME_MAX: return -float_min(-a, -b);
    case OP_MOD: return float_mod(x[0].type, a, b);
    case OP_FMA: return single ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c);
    case OP_RSQRT: case OP_ROUGH_RSQRT: return 1 / sqrt(a);
    case OP_ISNAN: return isnan(a) != 0;
    case OP_ISINF: return isinf(a) != 0;
    case OP_ISFINITE: return isfinite(a) != 0;
    case OP_ISNORMAL: return single ? isnormal((float)a) != 0 : isnormal(a) != 0;
    case OP_SIGNBIT: return signbit(a) != 0;
    case OP_NEXTAFTER: return single ? nextafterf((float)a, (float)b) : nextafter(a, b);
    case OP_LDEXP: return ldexp(a, (int)b);
    case OP_ILOGB: return isnan(a) || a == 0 ? INT_MIN : ilogb(a);
    default: return unary_functions[op] ? unary_functions[op](a) : binary_functions[op](a, b);
    }
    // clang-format on
}

struct constant op_evaluate(enum op op, enum scalar result, const struct constant *operands)
{
    if (op == OP_SELECT)
        return operands[operands[0].bits ? 1 : 2];
    if (op == OP_CONVERT)
        return constant_convert(operands[0], result);
    if (op == OP_BITCAST)
        return constant_from_bits(result, operands[0].bits);
    if (op == OP_CLAMP) {
        struct constant pair[] = {op_evaluate(OP_MAX, result, operands), operands[2]};
        return op_evaluate(OP_MIN, result, pair);
    }
    if (scalar_in(operands[0].type, SCALARS_BITS))
        return constant_from_bits(result, evaluate_integer(op, operands));
    return constant_float(result, evaluate_float(op, operands));
}
