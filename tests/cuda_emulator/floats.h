/* Floats as the bits that registers hold. */
#ifndef WEFT_TESTS_CUDA_EMULATOR_FLOATS_H
#define WEFT_TESTS_CUDA_EMULATOR_FLOATS_H

#include "module.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace emulator
{
constexpr Word NAN_16 = 0x7fff; /* the only one that conversions give, in both formats */

template <class T> T from_bits(Word bits)
{
    T value;
    std::memcpy(&value, &bits, sizeof value);
    return value;
}

template <class T> Word to_bits(T value)
{
    Word bits = 0;
    std::memcpy(&bits, &value, sizeof value);
    return bits;
}

/* These two read the low 16 bits. */
inline float from_bfloat(Word bits)
{
    return from_bits<float>(bits << 16);
}

inline float from_half(Word bits)
{
    const Word sign = (bits & 0x8000) << 16;
    const Word rest = bits & 0x7fff;
    if (rest >= 0x7c00)
        return from_bits<float>(sign | 0x7f800000 | rest << 13);
    return from_bits<float>(sign | rest << 13) * 0x1p112F;
}

inline Word to_bfloat(float value)
{
    const Word bits = to_bits(value);
    return std::isnan(value) ? NAN_16 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

inline Word to_half(float value)
{
    if (std::isnan(value))
        return NAN_16;
    const float size = std::min(std::fabs(value), 0x1p16F); /* which encodes as infinity */
    const int exponent = std::ilogb(std::max(size, 0x1p-14F));
    const Word steps = std::lrint(std::ldexp(size, 10 - exponent));
    return (std::signbit(value) ? 0x8000 : 0) | ((Word(exponent + 14) << 10) + steps);
}
} // namespace emulator

#endif
