/* Built-in names: the callable rows of the tables in op.h, C's other names for them, and the
 * constants of C's headers, with the values that they have on 64-bit Linux. */
#include "lang/builtin.h"

#include <float.h>
#include <math.h>
#include <string.h>

static const struct alias {
    const char *name;
    enum op op;
    unsigned types;
    bool gives_long;
} aliases[] = {
    {"fabs", OP_ABS, SCALARS_FLOAT},
    {"fmin", OP_MIN, SCALARS_FLOAT},
    {"fmax", OP_MAX, SCALARS_FLOAT},
    {"labs", OP_ABS, SCALAR_SET(I64)},
    {"llabs", OP_ABS, SCALAR_SET(I64)},
    {"scalbn", OP_LDEXP, SCALARS_FLOAT},
    {"nearbyint", OP_RINT, SCALARS_FLOAT},
    {"lround", OP_ROUND, SCALARS_FLOAT, true},
    {"llround", OP_ROUND, SCALARS_FLOAT, true},
    {"lrint", OP_RINT, SCALARS_FLOAT, true},
    {"llrint", OP_RINT, SCALARS_FLOAT, true},
    {"INT8_C", OP_CONVERT, SCALAR_SET(I32)},
    {"INT16_C", OP_CONVERT, SCALAR_SET(I32)},
    {"UINT8_C", OP_CONVERT, SCALAR_SET(I32)},
    {"UINT16_C", OP_CONVERT, SCALAR_SET(I32)},
    {"INTMAX_C", OP_CONVERT, SCALAR_SET(I64)},
    {"UINTMAX_C", OP_CONVERT, SCALAR_SET(U64)},
    {"INT32_C", OP_CONVERT, SCALAR_SET(I32)},
    {"INT64_C", OP_CONVERT, SCALAR_SET(I64)},
    {"UINT32_C", OP_CONVERT, SCALAR_SET(U32)},
    {"UINT64_C", OP_CONVERT, SCALAR_SET(U64)},
};

static const struct {
    const char *name;
    double value;
    enum scalar type;
    bool is_weak;
} floats[] = {
#define WEAK(name)                    \
    {                                 \
#name, name, SCALAR_F64, true \
    }
#define SINGLE(name)                   \
    {                                  \
#name, name, SCALAR_F32, false \
    }
#define DOUBLE(name)                   \
    {                                  \
#name, name, SCALAR_F64, false \
    }
    WEAK(M_PI),
    WEAK(M_PI_2),
    WEAK(M_PI_4),
    WEAK(M_1_PI),
    WEAK(M_2_PI),
    WEAK(M_2_SQRTPI),
    WEAK(M_E),
    WEAK(M_LOG2E),
    WEAK(M_LOG10E),
    WEAK(M_LN2),
    WEAK(M_LN10),
    WEAK(M_SQRT2),
    WEAK(M_SQRT1_2),
    WEAK(HUGE_VAL),
    SINGLE(HUGE_VALF),
    SINGLE(FLT_MAX),
    SINGLE(FLT_MIN),
    SINGLE(FLT_TRUE_MIN),
    SINGLE(FLT_EPSILON),
    DOUBLE(DBL_MAX),
    DOUBLE(DBL_MIN),
    DOUBLE(DBL_TRUE_MIN),
    DOUBLE(DBL_EPSILON),
    /* Floats, as in C, but weak: `c ? NAN : 0.1` must not round the 0.1. */
    {"INFINITY", INFINITY, SCALAR_F32, true},
    {"NAN", NAN, SCALAR_F32, true},
#undef WEAK
#undef SINGLE
#undef DOUBLE
};

static const struct {
    const char *name;
    int64_t value;
    enum scalar type;
} integers[] = {
#define INT(name)               \
    {                           \
#name, name, SCALAR_I32 \
    }
#define SIGNED(name, bits, type)            \
    {#name "_MIN", INT##bits##_MIN, type},  \
    {                                       \
#name "_MAX", INT##bits##_MAX, type \
    }
#define UNSIGNED(name, bits, type)                    \
    {                                                 \
#name "_MAX", (int64_t)UINT##bits##_MAX, type \
    }
    {"CHAR_BIT", 8, SCALAR_I32},
    SIGNED(CHAR, 8, SCALAR_I32),
    SIGNED(SCHAR, 8, SCALAR_I32),
    SIGNED(SHRT, 16, SCALAR_I32),
    SIGNED(INT, 32, SCALAR_I32),
    SIGNED(LONG, 64, SCALAR_I64),
    SIGNED(LLONG, 64, SCALAR_I64),
    SIGNED(INT8, 8, SCALAR_I32),
    SIGNED(INT16, 16, SCALAR_I32),
    SIGNED(INT32, 32, SCALAR_I32),
    SIGNED(INT64, 64, SCALAR_I64),
    SIGNED(INTMAX, 64, SCALAR_I64),
    SIGNED(PTRDIFF, 64, SCALAR_I64),
    SIGNED(INTPTR, 64, SCALAR_I64),
    SIGNED(INT_LEAST8, 8, SCALAR_I32),
    SIGNED(INT_LEAST16, 16, SCALAR_I32),
    SIGNED(INT_LEAST32, 32, SCALAR_I32),
    SIGNED(INT_LEAST64, 64, SCALAR_I64),
    SIGNED(INT_FAST8, 8, SCALAR_I32),
    SIGNED(INT_FAST16, 64, SCALAR_I64),
    SIGNED(INT_FAST32, 64, SCALAR_I64),
    SIGNED(INT_FAST64, 64, SCALAR_I64),
    UNSIGNED(UCHAR, 8, SCALAR_I32),
    UNSIGNED(USHRT, 16, SCALAR_I32),
    UNSIGNED(UINT, 32, SCALAR_U32),
    UNSIGNED(ULONG, 64, SCALAR_U64),
    UNSIGNED(ULLONG, 64, SCALAR_U64),
    UNSIGNED(UINT8, 8, SCALAR_I32),
    UNSIGNED(UINT16, 16, SCALAR_I32),
    UNSIGNED(UINT32, 32, SCALAR_U32),
    UNSIGNED(UINT64, 64, SCALAR_U64),
    UNSIGNED(UINTMAX, 64, SCALAR_U64),
    UNSIGNED(UINTPTR, 64, SCALAR_U64),
    UNSIGNED(UINT_LEAST8, 8, SCALAR_I32),
    UNSIGNED(UINT_LEAST16, 16, SCALAR_I32),
    UNSIGNED(UINT_LEAST32, 32, SCALAR_U32),
    UNSIGNED(UINT_LEAST64, 64, SCALAR_U64),
    UNSIGNED(UINT_FAST8, 8, SCALAR_I32),
    UNSIGNED(UINT_FAST16, 64, SCALAR_U64),
    UNSIGNED(UINT_FAST32, 64, SCALAR_U64),
    UNSIGNED(UINT_FAST64, 64, SCALAR_U64),
    UNSIGNED(SIZE, 64, SCALAR_U64),
    INT(FLT_RADIX),
    INT(FLT_MANT_DIG),
    INT(FLT_DIG),
    INT(FLT_DECIMAL_DIG),
    INT(FLT_MIN_EXP),
    INT(FLT_MAX_EXP),
    INT(FLT_MIN_10_EXP),
    INT(FLT_MAX_10_EXP),
    INT(DBL_MANT_DIG),
    INT(DBL_DIG),
    INT(DBL_DECIMAL_DIG),
    INT(DBL_MIN_EXP),
    INT(DBL_MAX_EXP),
    INT(DBL_MIN_10_EXP),
    INT(DBL_MAX_10_EXP),
#undef INT
#undef SIGNED
#undef UNSIGNED
};

static bool matches(const char *known, const char *name, size_t length)
{
    return known[0] == name[0] && !strncmp(known, name, length) && !known[length];
}

static struct builtin find_op(const char *name, size_t length)
{
    for (enum op op = 0; op < OP_COUNT; op++)
        if (op_table[op].callable && matches(op_table[op].name, name, length))
            return (struct builtin){BUILTIN_OP, .op = op, .types = op_table[op].types};
    for (const struct alias *alias = aliases; alias < aliases + COUNT_OF(aliases); alias++)
        if (matches(alias->name, name, length))
            return (struct builtin){BUILTIN_OP, .op = alias->op, .types = alias->types,
                                    .gives_long = alias->gives_long};
    return (struct builtin){BUILTIN_NONE};
}

/* `expf` is `exp` in float. */
static struct builtin find_float_op(const char *name, size_t length)
{
    struct builtin found = {BUILTIN_NONE};
    if (name[length - 1] == 'f')
        found = find_op(name, length - 1);
    if (found.types != SCALARS_FLOAT)
        return (struct builtin){BUILTIN_NONE};
    found.types = SCALAR_SET(F32);
    return found;
}

struct builtin builtin_find_constant(const char *name, size_t length)
{
    for (int i = 0; i < COUNT_OF(floats); i++)
        if (matches(floats[i].name, name, length))
            return (struct builtin){BUILTIN_CONSTANT,
                                    constant_float(floats[i].type, floats[i].value),
                                    floats[i].is_weak};
    for (int i = 0; i < COUNT_OF(integers); i++)
        if (matches(integers[i].name, name, length))
            return (struct builtin){
                BUILTIN_CONSTANT,
                constant_from_bits(integers[i].type, (uint64_t)integers[i].value)};
    return (struct builtin){BUILTIN_NONE};
}

static const struct {
    const char *name;
    enum tile_op tile_op;
    enum op op;
} tile_functions[] = {
    {"tile_load", TILE_LOAD},          {"tile_store", TILE_STORE},
    {"tile_index", TILE_INDEX},        {"tile_transpose", TILE_TRANSPOSE},
    {"tile_sum", TILE_REDUCE, OP_ADD}, {"tile_min", TILE_REDUCE, OP_MIN},
    {"tile_max", TILE_REDUCE, OP_MAX}, {"tile_matmul", TILE_MATMUL},
};

static struct builtin find_tile_function(const char *name)
{
    for (int i = 0; i < COUNT_OF(tile_functions); i++)
        if (!strcmp(tile_functions[i].name, name))
            return (struct builtin){BUILTIN_TILE, .op = tile_functions[i].op,
                                    .tile_op = tile_functions[i].tile_op};
    return (struct builtin){BUILTIN_NONE};
}

static enum builtin_kind find_generic(const char *name)
{
    if (!strcmp(name, "bitcast"))
        return BUILTIN_BITCAST;
    return strcmp(name, "epsilon") ? BUILTIN_NONE : BUILTIN_EPSILON;
}

bool builtin_is_generic(const char *name)
{
    struct builtin tile = find_tile_function(name);
    return tile.kind ? tile.tile_op == TILE_LOAD || tile.tile_op == TILE_INDEX
                     : find_generic(name) != BUILTIN_NONE;
}

struct builtin builtin_find(const char *name)
{
    size_t length = strlen(name);
    for (enum atomic_op atomic = 0; atomic < ATOMIC_COUNT; atomic++)
        if (matches(atomic_table[atomic].name, name, length))
            return (struct builtin){BUILTIN_ATOMIC, .atomic = atomic};
    for (enum collective collective = 0; collective < COLLECTIVE_COUNT; collective++)
        if (matches(collective_table[collective].name, name, length))
            return (struct builtin){BUILTIN_COLLECTIVE, .collective = collective};
    struct builtin found = find_op(name, length);
    if (!found.kind)
        found = find_float_op(name, length);
    if (!found.kind)
        found = builtin_find_constant(name, length);
    if (!found.kind)
        found = find_tile_function(name);
    if (!found.kind)
        found.kind = find_generic(name);
    return found;
}

void builtin_suggest(struct suggestion *suggestion)
{
    for (enum op op = 0; op < OP_COUNT; op++)
        if (op_table[op].callable && !op_is_for_library(op))
            suggestion_offer(suggestion, op_table[op].name);
    for (enum atomic_op atomic = 0; atomic < ATOMIC_COUNT; atomic++)
        suggestion_offer(suggestion, atomic_table[atomic].name);
    for (enum collective collective = 0; collective < COLLECTIVE_COUNT; collective++)
        suggestion_offer(suggestion, collective_table[collective].name);
    for (int i = 0; i < COUNT_OF(aliases); i++)
        suggestion_offer(suggestion, aliases[i].name);
    for (int i = 0; i < COUNT_OF(floats); i++)
        suggestion_offer(suggestion, floats[i].name);
    for (int i = 0; i < COUNT_OF(integers); i++)
        suggestion_offer(suggestion, integers[i].name);
    for (int i = 0; i < COUNT_OF(tile_functions); i++)
        suggestion_offer(suggestion, tile_functions[i].name);
    suggestion_offer_all(suggestion, "bitcast epsilon true false return sizeof");
}
