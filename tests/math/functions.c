/* The table of float functions. The bounds are those of docs/math.md. */
#include "functions.h"

#include <limits.h>
#include <math.h>

/* Half an ulp, and room for the reference's own rounding. */
#define ROUNDED 0.501

static real lesser(real x, real y)
{
    return x == y ? (signbit(x) ? x : y) : fminl(x, y);
}

static real floored_mod(real x, real n, bool single)
{
    real rest = fmodl(x, n);
    if (rest != 0 && (rest < 0) != (n < 0))
        rest = single ? (float)rest + (float)n : (double)rest + (double)n;
    return rest == 0 || rest == n ? copysignl(0, n) : rest;
}

static real next_after(real x, real y, bool single)
{
    return single ? nextafterf((float)x, (float)y) : nextafter((double)x, (double)y);
}

/* glibc's powl on x86 gives infinity for (-infinity)^(-2^63), where C asks for 0. */
static real power(real x, real y)
{
    return isinf(x) ? pow((double)x, (double)y) : powl(x, y);
}

static real fused(real x, real y, bool single)
{
    return single ? fmaf((float)x, (float)y, (float)-x) : fma((double)x, (double)y, (double)-x);
}

static int saturated(real x)
{
    return isnan(x) ? 0 : (int)fminl(fmaxl(x, INT_MIN), INT_MAX);
}

/* X(name, group, expression, reference, bound, low, high) */
#define FUNCTIONS(X)                                                                              \
    X(min, basic, min(x, y), lesser(x, y), 0, -4, 4)                                              \
    X(max, basic, max(x, y), -lesser(-x, -y), 0, -4, 4)                                           \
    X(clamp, basic, clamp(x, -1, 2), fminl(fmaxl(x, -1), 2), 0, -4, 4)                            \
    X(fabs, basic, fabs(x), fabsl(x), 0, -4, 4)                                                   \
    X(copysign, basic, copysign(x, y), copysignl(x, y), 0, -4, 4)                                 \
    X(fdim, basic, fdim(x, y), fdiml(x, y), ROUNDED, -4, 4)                                       \
    X(divide, basic, x / y, single ? (float)x / (float)y : (double)x / (double)y, 0, -4, 4)       \
    X(fma, basic, fma(x, y, -x), fused(x, y, single), 0, -4, 4)                                   \
    X(sqrt, basic, sqrt(x), single ? sqrtf((float)x) : sqrt((double)x), 0, 0, 4)                  \
    X(rsqrt, basic, rsqrt(x), 1 / sqrtl(x), 4, 0, 4)                                              \
    X(floor, basic, floor(x), floorl(x), 0, -9, 9)                                                \
    X(ceil, basic, ceil(x), ceill(x), 0, -9, 9)                                                   \
    X(trunc, basic, trunc(x), truncl(x), 0, -9, 9)                                                \
    X(rint, basic, rint(x), rintl(x), 0, -9, 9)                                                   \
    X(round, basic, round(x), roundl(x), 0, -9, 9)                                                \
    X(isnan, basic, isnan(x), isnan(x) != 0, 0, -4, 4)                                            \
    X(isinf, basic, isinf(x), isinf(x) != 0, 0, -4, 4)                                            \
    X(isfinite, basic, isfinite(x), isfinite(x) != 0, 0, -4, 4)                                   \
    X(isnormal, basic, isnormal(x), single ? !!isnormal((float)x) : !!isnormal((double)x), 0, -4, \
      4)                                                                                          \
    X(signbit, basic, signbit(x), signbit(x) != 0, 0, -4, 4)                                      \
    X(nextafter, exponent, nextafter(x, y), next_after(x, y, single), 0, -4, 4)                   \
    X(ldexp, exponent, ldexp(x, (int)y), ldexpl(x, saturated(y)), 0, -1200, 1200)                 \
    X(ilogb, exponent, ilogb(x), isnan(x) || x == 0 ? INT_MIN : ilogbl(x), 0, -4, 4)              \
    X(logb, exponent, logb(x), logbl(x), 0, -4, 4)                                                \
    X(fmod, remainders, fmod(x, y), fmodl(x, y), 0, -99, 99)                                      \
    X(remainder, remainders, remainder(x, y), remainderl(x, y), 0, -99, 99)                       \
    X(mod, remainders, mod(x, y), floored_mod(x, y, single), 0, -99, 99)                          \
    X(exp, exponential, exp(x), expl(x), 4, -750, 750)                                            \
    X(exp2, exponential, exp2(x), exp2l(x), 4, -1100, 1100)                                       \
    X(exp10, exponential, exp10(x), exp10l(x), 4, -330, 330)                                      \
    X(expm1, exponential, expm1(x), expm1l(x), 4, -750, 750)                                      \
    X(log, exponential, log(x), logl(x), 4, 0, 4)                                                 \
    X(log2, exponential, log2(x), log2l(x), 4, 0, 4)                                              \
    X(log10, exponential, log10(x), log10l(x), 4, 0, 4)                                           \
    X(log1p, exponential, log1p(x), log1pl(x), 4, -1, 3)                                          \
    X(pow, power, pow(x, y), power(x, y), 5, -30, 30)                                             \
    X(cbrt, power, cbrt(x), cbrtl(x), 4, -9, 9)                                                   \
    X(hypot, power, hypot(x, y), hypotl(x, y), 4, -4, 4)                                          \
    X(sin, trig, sin(x), sinl(x), 4, -2e5, 2e5)                                                   \
    X(cos, trig, cos(x), cosl(x), 4, -2e5, 2e5)                                                   \
    X(tan, trig, tan(x), tanl(x), 4, -2e5, 2e5)                                                   \
    X(asin, inverse_trig, asin(x), asinl(x), 4, -1, 1)                                            \
    X(acos, inverse_trig, acos(x), acosl(x), 4, -1, 1)                                            \
    X(atan, inverse_trig, atan(x), atanl(x), 4, -4, 4)                                            \
    X(atan2, inverse_trig, atan2(x, y), atan2l(x, y), 4, -4, 4)                                   \
    X(sinh, hyperbolic, sinh(x), sinhl(x), 4, -720, 720)                                          \
    X(cosh, hyperbolic, cosh(x), coshl(x), 4, -720, 720)                                          \
    X(tanh, hyperbolic, tanh(x), tanhl(x), 4, -21, 21)                                            \
    X(asinh, hyperbolic, asinh(x), asinhl(x), 4, -4, 4)                                           \
    X(acosh, hyperbolic, acosh(x), acoshl(x), 4, 1, 4)                                            \
    X(atanh, hyperbolic, atanh(x), atanhl(x), 4, -1, 1)                                           \
    X(erf, special, erf(x), erfl(x), 4, -7, 7)                                                    \
    X(erfc, special, erfc(x), erfcl(x), 6, -7, 28)                                                \
    X(tgamma, special, tgamma(x), tgammal(x), 11, -190, 175)                                      \
    X(lgamma, special, lgamma(x), lgammal(x), 7, -30, 30)

#define X(name, group, expression, reference, ...)            \
    static real reference_##name(real x, real y, bool single) \
    {                                                         \
        (void)y, (void)single;                                \
        return reference;                                     \
    }
FUNCTIONS(X)
#undef X

const struct function functions[] = {
#define X(name, group, expression, reference, ...) \
    {#name, #group, #expression, reference_##name, __VA_ARGS__},
    FUNCTIONS(X)
#undef X
};

const int function_count = COUNT(functions);
_Static_assert(COUNT(functions) <= MAX_FUNCTIONS, "raise MAX_FUNCTIONS");
