/* The language's arithmetic table in plain C, written apart from the compiler's own. Integers are
 * worked out in 128 bits, where nothing overflows, and the caller's cast wraps them. */
#ifndef TESTS_RANDOM_ARITHMETIC_H
#define TESTS_RANDOM_ARITHMETIC_H

#include "oracle.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

typedef int8_t i8;
typedef int16_t i16;
typedef int32_t i32;
typedef int64_t i64;
typedef uint8_t u8;
typedef uint16_t u16, f16, bf16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef float f32;
typedef double f64;
typedef __int128 wide;

// clang-format off
#define BITCAST(to, from, x) ((union { from in; to out; }){x}.out)
// clang-format on

static inline wide quotient(wide a, wide b)
{
    findings.division_by_zero |= !b;
    return b ? a / b : 0;
}

static inline wide rest(wide a, wide b)
{
    return a - quotient(a, b) * b;
}

static inline wide integer_mod(wide a, wide b)
{
    findings.division_by_zero |= !b;
    return b ? (a % b + b) % b : a;
}

static inline wide integer_min(wide a, wide b)
{
    return b < a ? b : a;
}

static inline wide integer_max(wide a, wide b)
{
    return b > a ? b : a;
}

static inline wide integer_abs(wide a)
{
    return integer_max(a, -a);
}

static inline wide integer_clamp(wide x, wide least, wide greatest)
{
    return integer_min(integer_max(x, least), greatest);
}

static inline wide mulhi(wide a, wide b, int bits)
{
    return (wide)((unsigned __int128)a * (unsigned __int128)b >> bits);
}

static inline int popcount(u64 x, int bits)
{
    int count = 0;
    for (int bit = 0; bit < bits; bit++)
        count += (int)(x >> bit & 1);
    return count;
}

static inline int clz(u64 x, int bits)
{
    int count = 0;
    while (count < bits && !(x >> (bits - 1 - count) & 1))
        count++;
    return count;
}

static inline int ctz(u64 x, int bits)
{
    int count = 0;
    while (count < bits && !(x >> count & 1))
        count++;
    return count;
}

static inline wide saturate(long double x, long double least, long double greatest)
{
    return isnan(x) ? 0 : (wide)(x < least ? least : x > greatest ? greatest : x);
}

#define FLOAT_FUNCTIONS(T)                                        \
    static inline T T##_min(T a, T b)                             \
    {                                                             \
        if (isnan(a) || isnan(b))                                 \
            return isnan(a) ? b : a;                              \
        return a < b || (a == b && signbit(a)) ? a : b;           \
    }                                                             \
    static inline T T##_max(T a, T b)                             \
    {                                                             \
        if (isnan(a) || isnan(b))                                 \
            return isnan(a) ? b : a;                              \
        return a > b || (a == b && signbit(b)) ? a : b;           \
    }                                                             \
    static inline T T##_abs(T x)                                  \
    {                                                             \
        return signbit(x) ? -x : x;                               \
    }                                                             \
    static inline T T##_clamp(T x, T least, T greatest)           \
    {                                                             \
        return T##_min(T##_max(x, least), greatest);              \
    }                                                             \
    static inline T T##_mod(T x, T n)                             \
    {                                                             \
        T left = (T)fmod(x, n);                                   \
        if (left != 0 && !signbit(left) != !signbit(n))           \
            left += n;                                            \
        return left == 0 || left == n ? (T)copysign(0, n) : left; \
    }
FLOAT_FUNCTIONS(f32)
FLOAT_FUNCTIONS(f64)

/* What collect() combines values with. */
#define COMBINERS(T, family)                                           \
    static inline long double T##_sum_of(long double a, long double b) \
    {                                                                  \
        return (T)a + (T)b;                                            \
    }                                                                  \
    static inline long double T##_min_of(long double a, long double b) \
    {                                                                  \
        return (T)family##_min((T)a, (T)b);                            \
    }                                                                  \
    static inline long double T##_max_of(long double a, long double b) \
    {                                                                  \
        return (T)family##_max((T)a, (T)b);                            \
    }
COMBINERS(i32, integer)
COMBINERS(u32, integer)
COMBINERS(i64, integer)
COMBINERS(u64, integer)
COMBINERS(f32, f32)
COMBINERS(f64, f64)

static inline long double latest_of(long double a, long double b)
{
    (void)a;
    return b;
}

/* The two 16-bit floats differ only in how many bits the fraction has. */
static inline u16 to_half(long double x, int fraction_bits)
{
    int bias = (1 << (14 - fraction_bits)) - 1, sign = signbit(x) ? 0x8000 : 0;
    int infinity = 0x7fff >> fraction_bits << fraction_bits;
    if (!isfinite(x))
        return (u16)(isnan(x) ? 0x7fff : sign | infinity);
    int exponent = x == 0 ? 1 - bias : (int)integer_max(ilogbl(x), 1 - bias);
    int digits = (int)rintl(ldexpl(fabsl(x), fraction_bits - exponent));
    return (u16)(sign | integer_min(((exponent + bias - 1) << fraction_bits) + digits, infinity));
}

static inline float from_half(u16 bits, int fraction_bits)
{
    int bias = (1 << (14 - fraction_bits)) - 1, one = 1 << fraction_bits;
    int field = (bits & 0x7fff) >> fraction_bits, fraction = bits & (one - 1);
    float size =
        ldexpf((float)(field ? one + fraction : 2 * fraction), field - bias - fraction_bits);
    if (field == 2 * bias + 1)
        size = fraction ? NAN : INFINITY;
    return bits & 0x8000 ? -size : size;
}

#define to_f16(x) to_half(x, 10)
#define to_bf16(x) to_half(x, 7)
#define from_f16(x) from_half(x, 10)
#define from_bf16(x) from_half(x, 7)

#endif
