/* Checks the two 16-bit floats: reading every bit pattern, and rounding to them from each wider
 * type at every value, at every tie and on either side of it. A source that is rounded to float
 * on its way fails beside the ties. */
#include "harness.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum {
    SIGN = 0x8000,
    PATTERN_COUNT = 0x10000,
    POINTS_PER_PATTERN = 5
};

struct format {
    weft_type type;
    int fraction_bits, bias;
};

static const struct format formats[] = {{WEFT_F16, 10, 15}, {WEFT_BF16, 7, 127}};
static const weft_type sources[] = {WEFT_F32, WEFT_F64, WEFT_I32, WEFT_U32, WEFT_I64, WEFT_U64};

static int infinity_bits(struct format format)
{
    return (2 * format.bias + 1) << format.fraction_bits;
}

/* Reads infinity's pattern as the power of two that would come next. */
static real size_of(struct format format, int bits)
{
    int exponent = bits >> format.fraction_bits, one = 1 << format.fraction_bits;
    int significand = bits % one + (exponent ? one : 0);
    return ldexpl(significand, (exponent ? exponent : 1) - format.bias - format.fraction_bits);
}

static real decode(struct format format, int bits)
{
    int size = bits & ~SIGN, infinity = infinity_bits(format);
    real value = size > infinity ? NAN : size == infinity ? INFINITY : size_of(format, size);
    return bits & SIGN ? -value : value;
}

static real nearest(struct format format, real x)
{
    if (x == 0 || !isfinite(x))
        return x;
    int exponent = ilogbl(x) > -format.bias ? ilogbl(x) : 1 - format.bias;
    real spacing = ldexpl(1, exponent - format.fraction_bits);
    real rounded = rintl(x / spacing) * spacing;
    return fabsl(rounded) < size_of(format, infinity_bits(format)) ? rounded : x * INFINITY;
}

static bool same(real a, real b)
{
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

static real load(struct array array, size_t i)
{
    if (array.type == WEFT_F32)
        return ((float *)array.data)[i];
    if (array.type == WEFT_F64)
        return ((double *)array.data)[i];
    if (array.type == WEFT_I32)
        return ((int32_t *)array.data)[i];
    if (array.type == WEFT_U32)
        return ((uint32_t *)array.data)[i];
    if (array.type == WEFT_I64)
        return ((int64_t *)array.data)[i];
    return ((uint64_t *)array.data)[i];
}

/* Stores x, moved by `step` (-1, 0 or 1) places of the array's type. An integer wraps. */
static void store(struct array array, size_t i, real x, int step)
{
    uint64_t size = fabsl(x) < 0x1p64L ? (uint64_t)fabsl(x) : 0;
    uint64_t whole = (x < 0 ? -size : size) + step;
    if (array.type == WEFT_F32)
        ((float *)array.data)[i] = step ? nextafterf((float)x, step * INFINITY) : (float)x;
    else if (array.type == WEFT_F64)
        ((double *)array.data)[i] = step ? nextafter((double)x, step * INFINITY) : (double)x;
    else if (weft_type_size(array.type) == 4)
        ((uint32_t *)array.data)[i] = (uint32_t)whole;
    else
        ((uint64_t *)array.data)[i] = whole;
}

/* The pattern's value; the tie beyond it, with its two neighbours; and a random number. */
static void store_points(struct run *run, struct format format, struct array array, int bits)
{
    size_t first = (size_t)bits * POINTS_PER_PATTERN;
    real value = decode(format, bits);
    real tie = (value + copysignl(size_of(format, (bits & ~SIGN) + 1), value)) / 2;
    store(array, first, value, 0);
    for (int step = -1; step <= 1; step++)
        store(array, first + 2 + step, tie, step);
    store(array, first + 4, ldexpl(random_between(run, -1, 1), bits % 320 - 160), 0);
}

static void test_rounding(struct run *run, weft_module *module, struct format format,
                          weft_type source)
{
    size_t count = PATTERN_COUNT * POINTS_PER_PATTERN;
    struct array from = array_new(source, count), to = array_new(format.type, count);
    for (int bits = 0; bits < PATTERN_COUNT; bits++)
        store_points(run, format, from, bits);
    evaluate(run, module, 0, count, to, from, from);
    real x = 0, got = 0, wanted = 0;
    for (size_t i = 0; i < count && same(got, wanted); i++) {
        x = load(from, i);
        got = decode(format, ((uint16_t *)to.data)[i]);
        wanted = nearest(format, x);
        if (may_flush_subnormals(run) && fabsl(x) < FLT_MIN && fabsl(got) <= FLT_MIN)
            wanted = got;
    }
    report(run, same(got, wanted), "%s to %s at %La: %La for %La", weft_type_name(source),
           weft_type_name(format.type), x, got, wanted);
    free(from.data);
    free(to.data);
}

static void test_reading(struct run *run, weft_module *module, struct format format)
{
    struct array from = array_new(format.type, PATTERN_COUNT);
    struct array to = array_new(WEFT_F32, PATTERN_COUNT);
    for (int bits = 0; bits < PATTERN_COUNT; bits++)
        ((uint16_t *)from.data)[bits] = (uint16_t)bits;
    evaluate(run, module, 0, PATTERN_COUNT, to, from, from);
    int bits = 0;
    while (bits < PATTERN_COUNT - 1 && same(load(to, bits), decode(format, bits)))
        bits++;
    report(run, same(load(to, bits), decode(format, bits)), "%s to f32 at 0x%04x: %La for %La",
           weft_type_name(format.type), bits, load(to, bits), decode(format, bits));
    free(from.data);
    free(to.data);
}

void test_conversions(struct run *run)
{
    weft_module *module = compile_expressions(run, (const char *[]){"x"}, 1);
    for (size_t i = 0; i < COUNT(formats); i++) {
        if (!is_selected(run, weft_type_name(formats[i].type), "conversion"))
            continue;
        test_reading(run, module, formats[i]);
        for (size_t j = 0; j < COUNT(sources); j++)
            test_rounding(run, module, formats[i], sources[j]);
    }
    weft_module_free(module);
}
