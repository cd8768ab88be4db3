/* IEEE's 16-bit floats, which not every C compiler has. */
#ifndef WEFT_BENCH_HALF_H
#define WEFT_BENCH_HALF_H

#include <math.h>
#include <stdint.h>

static inline double half_value(uint16_t bits)
{
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double size = (exponent ? (1024.0 + fraction) * (1U << (exponent - 1)) : fraction) * 0x1p-24;
    if (exponent == 31)
        size = fraction ? NAN : INFINITY;
    return bits >> 15 ? -size : size;
}

/* Rounds toward zero. The value must be within a half's range. */
static inline uint16_t half_from(double value)
{
    int exponent = ilogb(fmax(fabs(value), 0x1p-14));
    int size = ((exponent + 14) << 10) + (int)ldexp(fabs(value), 10 - exponent);
    return (uint16_t)(value < 0 ? 0x8000 | size : size);
}

#endif
