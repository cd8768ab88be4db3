#include "lang/scalar.h"

#include <math.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "constants are stored low byte first");

const struct scalar_info scalar_table[SCALAR_COUNT] = {
    [SCALAR_BOOL] = {"bool", "bool", 1},         [SCALAR_I8] = {"i8", "signed char", 1},
    [SCALAR_I16] = {"i16", "short", 2},          [SCALAR_I32] = {"i32", "int", 4},
    [SCALAR_I64] = {"i64", "long", 8},           [SCALAR_U8] = {"u8", "unsigned char", 1},
    [SCALAR_U16] = {"u16", "unsigned short", 2}, [SCALAR_U32] = {"u32", "unsigned int", 4},
    [SCALAR_U64] = {"u64", "unsigned long", 8},  [SCALAR_F16] = {"f16", "half", 2},
    [SCALAR_BF16] = {"bf16", "bfloat16", 2},     [SCALAR_F32] = {"f32", "float", 4},
    [SCALAR_F64] = {"f64", "double", 8},
};

enum scalar scalar_integer(int size, bool is_signed)
{
    return (is_signed ? SCALAR_I8 : SCALAR_U8) + __builtin_ctz((unsigned)size);
}

struct constant constant_from_bits(enum scalar type, uint64_t bits)
{
    int spare = 64 - scalar_bits(type);
    bits <<= spare;
    bits = scalar_in(type, SCALARS_SIGNED) ? (uint64_t)((int64_t)bits >> spare) : bits >> spare;
    return (struct constant){type, type == SCALAR_BOOL ? bits != 0 : bits};
}

struct constant constant_load(enum scalar type, const void *bytes)
{
    uint64_t bits = 0;
    memcpy(&bits, bytes, (size_t)scalar_table[type].size);
    return constant_from_bits(type, bits);
}

void constant_store(struct constant value, void *bytes)
{
    memcpy(bytes, &value.bits, (size_t)scalar_table[value.type].size);
}

struct constant constant_min(enum scalar type)
{
    bool is_signed = scalar_in(type, SCALARS_SIGNED);
    return constant_from_bits(type, (uint64_t)is_signed << (scalar_bits(type) - 1));
}

struct constant constant_max(enum scalar type)
{
    return constant_from_bits(type, ~constant_min(type).bits);
}

/* A 16-bit float: a sign, 15 - `fraction` bits of exponent, and `fraction` bits. */
struct half_format {
    int fraction, bias;
    unsigned infinity;
};

static struct half_format half_format(enum scalar type)
{
    return type == SCALAR_F16 ? (struct half_format){10, 15, 0x7c00}
                              : (struct half_format){7, 127, 0x7f80};
}

static double half_to_double(struct constant value)
{
    struct half_format format = half_format(value.type);
    unsigned magnitude = value.bits & 0x7fff;
    double sign = value.bits & 0x8000 ? -1 : 1;
    if (magnitude >= format.infinity)
        return copysign(magnitude == format.infinity ? INFINITY : NAN, sign);
    int exponent = (int)(magnitude >> format.fraction);
    exponent += exponent == 0;
    unsigned significand = magnitude - ((unsigned)(exponent - 1) << format.fraction);
    return sign * ldexp(significand, exponent - format.bias - format.fraction);
}

/* From a long double, which holds every other scalar exactly, so that it rounds once. */
static struct constant half_from(enum scalar type, long double value)
{
    struct half_format format = half_format(type);
    uint64_t sign = signbit(value) ? 0x8000 : 0;
    if (isnan(value))
        return (struct constant){type, sign | format.infinity | 1U << (format.fraction - 1)};
    value = fabsl(value);
    if (value >= ldexpl(1, format.bias + 1))
        return (struct constant){type, sign | format.infinity};
    int exponent = value < ldexpl(1, 1 - format.bias) ? 1 - format.bias : ilogbl(value);
    uint64_t significand = (uint64_t)nearbyintl(ldexpl(value, format.fraction - exponent));
    uint64_t scale = (uint64_t)(exponent + format.bias - 1) << format.fraction;
    return (struct constant){type, sign | (scale + significand)};
}

double constant_to_double(struct constant value)
{
    float single;
    double wide;
    switch (value.type) {
    case SCALAR_F16:
    case SCALAR_BF16:
        return half_to_double(value);
    case SCALAR_F32:
        memcpy(&single, &value.bits, sizeof single);
        return single;
    case SCALAR_F64:
        memcpy(&wide, &value.bits, sizeof wide);
        return wide;
    default:
        return value.type == SCALAR_U64 ? (double)value.bits : (double)(int64_t)value.bits;
    }
}

static long double exact_value(struct constant value)
{
    if (!scalar_in(value.type, SCALARS_BITS))
        return constant_to_double(value);
    return value.type == SCALAR_U64 ? (long double)value.bits : (long double)(int64_t)value.bits;
}

static struct constant saturate(enum scalar type, long double value)
{
    if (isnan(value))
        return (struct constant){type, 0};
    if (value <= exact_value(constant_min(type)))
        return constant_min(type);
    if (value >= exact_value(constant_max(type)))
        return constant_max(type);
    return (struct constant){type, value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value};
}

struct constant constant_convert(struct constant value, enum scalar type)
{
    if (value.type == type)
        return value;
    if (scalar_in(value.type, SCALARS_BITS) && scalar_in(type, SCALARS_INTEGER))
        return constant_from_bits(type, value.bits);
    long double exact = exact_value(value);
    if (type == SCALAR_BOOL)
        return (struct constant){type, exact != 0};
    if (scalar_in(type, SCALARS_INTEGER))
        return saturate(type, exact);
    if (scalar_in(type, SCALARS_HALF))
        return half_from(type, exact);
    if (type == SCALAR_F32)
        return constant_load(type, &(float){(float)exact});
    return constant_load(type, &(double){(double)exact});
}

struct constant constant_integer(enum scalar type, int64_t value)
{
    return constant_convert((struct constant){SCALAR_I64, (uint64_t)value}, type);
}

struct constant constant_float(enum scalar type, double value)
{
    return constant_convert(constant_load(SCALAR_F64, &value), type);
}

enum scalar scalar_promoted(enum scalar scalar)
{
    if (scalar_in(scalar, SCALARS_HALF))
        return SCALAR_F32;
    return scalar_table[scalar].size < 4 ? SCALAR_I32 : scalar;
}

enum scalar scalar_common(enum scalar a, enum scalar b)
{
    a = scalar_promoted(a);
    b = scalar_promoted(b);
    if (scalar_in(a, SCALARS_FLOAT) != scalar_in(b, SCALARS_FLOAT))
        return scalar_in(a, SCALARS_FLOAT) ? a : b;
    if (scalar_bits(a) != scalar_bits(b))
        return scalar_bits(a) > scalar_bits(b) ? a : b;
    return scalar_in(a, SCALARS_UNSIGNED) ? a : b;
}
