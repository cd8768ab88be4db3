/* The table of operators and built-in functions on scalars. The checker, the folder, the passes
 * and the printers all read it. Every operation is pure and defined for all operands. */
#ifndef WEFT_LANG_OP_H
#define WEFT_LANG_OP_H

#include "lang/scalar.h"

/* How operand and result types relate; T is one of the operation's `types`. */
enum op_form {
    FORM_UNARY,    /* T(T) */
    FORM_BINARY,   /* T(T, T) */
    FORM_TERNARY,  /* T(T, T, T) */
    FORM_TEST,     /* bool(T) */
    FORM_COMPARE,  /* bool(T, T) */
    FORM_TO_INT,   /* int(T) */
    FORM_WITH_INT, /* T(T, int) */
    FORM_SELECT,   /* T(bool, T, T) */
    FORM_CAST,     /* U(T) */
    FORM_QUERY,    /* bool() */
};

/* X(ID, name, form, types, callable, library file).
 * `callable`: a kernel calls it by `name`. On a target with no spelling of its own, the operation
 * is the function weft_NAME_TYPE, else weft_NAME<T>, of shaders/math/FILE.weft. */
#define OPS(X)                                                                                \
    X(ADD, add, BINARY, NUMBER, false, NULL)                                                  \
    X(SUB, sub, BINARY, NUMBER, false, NULL)                                                  \
    X(MUL, mul, BINARY, NUMBER, false, NULL)                                                  \
    X(DIV, div, BINARY, NUMBER, false, "divide")                                              \
    X(REM, rem, BINARY, INTEGER, false, NULL)                                                 \
    X(NEG, neg, UNARY, NUMBER, false, NULL)                                                   \
    X(AND, and, BINARY, BITS, false, NULL)                                                    \
    X(OR, or, BINARY, BITS, false, NULL)                                                      \
    X(XOR, xor, BINARY, BITS, false, NULL)                                                    \
    X(NOT, not, UNARY, BITS, false, NULL)                                                     \
    X(SHL, shl, BINARY, INTEGER, false, NULL)                                                 \
    X(SHR, shr, BINARY, INTEGER, false, NULL)                                                 \
    X(EQ, eq, COMPARE, NUMBER, false, NULL)                                                   \
    X(NE, ne, COMPARE, NUMBER, false, NULL)                                                   \
    X(LT, lt, COMPARE, NUMBER, false, NULL)                                                   \
    X(LE, le, COMPARE, NUMBER, false, NULL)                                                   \
    X(GT, gt, COMPARE, NUMBER, false, NULL)                                                   \
    X(GE, ge, COMPARE, NUMBER, false, NULL)                                                   \
    X(SELECT, select, SELECT, ALL, false, NULL)                                               \
    X(CONVERT, convert, CAST, ALL, false, NULL)                                               \
    X(BITCAST, bitcast, CAST, ALL, false, NULL)                                               \
    X(MIN, min, BINARY, NUMBER, true, "basic")                                                \
    X(MAX, max, BINARY, NUMBER, true, "basic")                                                \
    X(ABS, abs, UNARY, NUMBER, true, "basic")                                                 \
    X(CLAMP, clamp, TERNARY, NUMBER, true, NULL)                                              \
    X(MOD, mod, BINARY, NUMBER, true, "basic")                                                \
    X(POPCOUNT, popcount, TO_INT, INTEGER, true, "integer")                                   \
    X(CLZ, clz, TO_INT, INTEGER, true, "integer")                                             \
    X(CTZ, ctz, TO_INT, INTEGER, true, "integer")                                             \
    X(MULHI, mulhi, BINARY, INTEGER, true, "integer")                                         \
    X(FMA, fma, TERNARY, FLOAT, true, "fma")                                                  \
    X(SQRT, sqrt, UNARY, FLOAT, true, "divide")                                               \
    X(RSQRT, rsqrt, UNARY, FLOAT, true, "basic")                                              \
    X(FLOOR, floor, UNARY, FLOAT, true, "basic")                                              \
    X(CEIL, ceil, UNARY, FLOAT, true, "basic")                                                \
    X(TRUNC, trunc, UNARY, FLOAT, true, "basic")                                              \
    X(RINT, rint, UNARY, FLOAT, true, "basic")                                                \
    X(ROUND, round, UNARY, FLOAT, true, "basic")                                              \
    X(COPYSIGN, copysign, BINARY, FLOAT, true, "basic")                                       \
    X(FDIM, fdim, BINARY, FLOAT, true, "basic")                                               \
    X(ISNAN, isnan, TEST, FLOAT, true, "basic")                                               \
    X(ISINF, isinf, TEST, FLOAT, true, "basic")                                               \
    X(ISFINITE, isfinite, TEST, FLOAT, true, "basic")                                         \
    X(ISNORMAL, isnormal, TEST, FLOAT, true, "basic")                                         \
    X(SIGNBIT, signbit, TEST, FLOAT, true, "basic")                                           \
    X(NEXTAFTER, nextafter, BINARY, FLOAT, true, "exponent")                                  \
    X(LDEXP, ldexp, WITH_INT, FLOAT, true, "exponent")                                        \
    X(ILOGB, ilogb, TO_INT, FLOAT, true, "exponent")                                          \
    X(LOGB, logb, UNARY, FLOAT, true, "exponent")                                             \
    X(FMOD, fmod, BINARY, FLOAT, true, "remainder")                                           \
    X(REMAINDER, remainder, BINARY, FLOAT, true, "remainder")                                 \
    X(EXP, exp, UNARY, FLOAT, true, "exp")                                                    \
    X(EXP2, exp2, UNARY, FLOAT, true, "exp")                                                  \
    X(EXP10, exp10, UNARY, FLOAT, true, "exp")                                                \
    X(EXPM1, expm1, UNARY, FLOAT, true, "exp")                                                \
    X(LOG, log, UNARY, FLOAT, true, "log")                                                    \
    X(LOG2, log2, UNARY, FLOAT, true, "log")                                                  \
    X(LOG10, log10, UNARY, FLOAT, true, "log")                                                \
    X(LOG1P, log1p, UNARY, FLOAT, true, "log")                                                \
    X(POW, pow, BINARY, FLOAT, true, "power")                                                 \
    X(CBRT, cbrt, UNARY, FLOAT, true, "power")                                                \
    X(HYPOT, hypot, BINARY, FLOAT, true, "power")                                             \
    X(SIN, sin, UNARY, FLOAT, true, "trig")                                                   \
    X(COS, cos, UNARY, FLOAT, true, "trig")                                                   \
    X(TAN, tan, UNARY, FLOAT, true, "trig")                                                   \
    X(ASIN, asin, UNARY, FLOAT, true, "inverse_trig")                                         \
    X(ACOS, acos, UNARY, FLOAT, true, "inverse_trig")                                         \
    X(ATAN, atan, UNARY, FLOAT, true, "inverse_trig")                                         \
    X(ATAN2, atan2, BINARY, FLOAT, true, "inverse_trig")                                      \
    X(SINH, sinh, UNARY, FLOAT, true, "hyperbolic")                                           \
    X(COSH, cosh, UNARY, FLOAT, true, "hyperbolic")                                           \
    X(TANH, tanh, UNARY, FLOAT, true, "hyperbolic")                                           \
    X(ASINH, asinh, UNARY, FLOAT, true, "hyperbolic")                                         \
    X(ACOSH, acosh, UNARY, FLOAT, true, "hyperbolic")                                         \
    X(ATANH, atanh, UNARY, FLOAT, true, "hyperbolic")                                         \
    X(ERF, erf, UNARY, FLOAT, true, "erf")                                                    \
    X(ERFC, erfc, UNARY, FLOAT, true, "erf")                                                  \
    X(TGAMMA, tgamma, UNARY, FLOAT, true, "gamma")                                            \
    X(LGAMMA, lgamma, UNARY, FLOAT, true, "gamma")                                            \
    /* For the library alone: whether fma() is one fast instruction; whether the kernel is */ \
    /* @fastmath; and the hardware's estimates, where it has no exact division. */            \
    X(HAS_FMA, weft_has_fma, QUERY, ALL, true, NULL)                                          \
    X(IS_FASTMATH, weft_is_fastmath, QUERY, ALL, true, NULL)                                  \
    X(ROUGH_DIV, weft_rough_div, BINARY, FLOAT, true, NULL)                                   \
    X(ROUGH_RSQRT, weft_rough_rsqrt, UNARY, FLOAT, true, NULL)                                \
    /* For the passes alone: min and max where the first operand is no NaN, and the second no \
     * signalling one. */                                                                     \
    X(TAME_MIN, tame_min, BINARY, FLOAT, false, NULL)                                         \
    X(TAME_MAX, tame_max, BINARY, FLOAT, false, NULL)                                         \
    /* For the host alone: the multiplier that replaces division by the operand. */           \
    X(RECIPROCAL, reciprocal, UNARY, UNSIGNED, false, NULL)

enum op {
#define X(id, ...) OP_##id,
    OPS(X)
#undef X
    OP_COUNT
};

struct op_info {
    const char *name;
    enum op_form form;
    unsigned types;
    bool callable;
    const char *library;
};

extern const struct op_info op_table[OP_COUNT];

enum {
    MAX_OP_OPERANDS = 3
};
int op_arity(enum op op);
bool op_is_for_library(enum op op);

/* The operation's value by the language's arithmetic table. Both operands of a shift have one
 * type. `result` is the result's type, which only a cast is free to choose. */
struct constant op_evaluate(enum op op, enum scalar result, const struct constant *operands);

enum atomic_op {
    ATOMIC_ADD,
    ATOMIC_SUB,
    ATOMIC_MIN,
    ATOMIC_MAX,
    ATOMIC_AND,
    ATOMIC_OR,
    ATOMIC_XOR,
    ATOMIC_EXCHANGE,
    ATOMIC_CAS, /* compares bit patterns */
    ATOMIC_LOAD,
    ATOMIC_STORE,
    ATOMIC_COUNT
};

enum atomic_order {
    ORDER_RELAXED,
    ORDER_ACQUIRE,
    ORDER_RELEASE,
    ORDER_ACQ_REL
};

struct atomic_info {
    const char *name; /* "atomic_add" */
    int value_count;  /* operands after the element */
    unsigned types;
};

extern const struct atomic_info atomic_table[ATOMIC_COUNT];

enum {
    MAX_GROUP_ITEMS = 1024, /* whatever a device allows */
    SUBGROUP_ITEMS = 32
};

enum collective {
    GROUP_SUM,
    GROUP_MIN,
    GROUP_MAX,
    GROUP_ANY,
    GROUP_ALL,
    GROUP_SCAN,
    GROUP_BROADCAST,
    SUBGROUP_SUM,
    SUBGROUP_MIN,
    SUBGROUP_MAX,
    SUBGROUP_ANY,
    SUBGROUP_ALL,
    SUBGROUP_SCAN,
    SUBGROUP_BROADCAST,
    SUBGROUP_SHUFFLE,
    SUBGROUP_BALLOT,
    COLLECTIVE_COUNT
};

enum collective_form {
    COLLECTIVE_REDUCE, /* T(T): `op` over all the items' values */
    COLLECTIVE_SCAN,   /* T(T): `op` over those up to the item's own */
    COLLECTIVE_PICK,   /* T(T, long): the value of that item */
    COLLECTIVE_BALLOT, /* u32(bool): a bit for each item */
};

struct collective_info {
    const char *name; /* "group_sum" */
    enum collective_form form;
    unsigned types; /* of the value */
    enum op op;
    bool is_subgroup; /* over SUBGROUP_ITEMS consecutive items, not the whole group */
};

extern const struct collective_info collective_table[COLLECTIVE_COUNT];

enum {
    MAX_TILE_ELEMENTS = 1 << 16
};

/* Each comment lists the operands. */
enum tile_op {
    TILE_LOAD,      /* view, a long for each of its axes, padding */
    TILE_STORE,     /* view, a long for each of its axes, tile */
    TILE_INDEX,     /* none; on an axis */
    TILE_TRANSPOSE, /* tile */
    TILE_REDUCE,    /* tile; by an op, on an axis */
    TILE_MATMUL,    /* left, right, and perhaps a tile to add the product to */
    TILE_SPREAD,    /* a scalar, row or column */
    TILE_SCALAR,    /* a tile of one element */
    /* For the IR alone. */
    TILE_MAP, /* those of an op: scalars, and tiles that are broadcast */
    TILE_GET, /* none; of a variable */
    TILE_SET, /* tile; of a variable */
};

#endif
