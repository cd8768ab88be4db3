#include "number.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scope.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a narrow integer is a wide one's start");

/* NumPy has no bfloat16 of its own: the ml_dtypes package saves it as two raw bytes. */
static const struct scalar scalars[] = {
    {WEFT_BOOL, SCALAR_BOOL, 1, "b1"},     {WEFT_I8, SCALAR_SIGNED, 1, "i1"},
    {WEFT_I16, SCALAR_SIGNED, 2, "i2"},    {WEFT_I32, SCALAR_SIGNED, 4, "i4"},
    {WEFT_I64, SCALAR_SIGNED, 8, "i8"},    {WEFT_U8, SCALAR_UNSIGNED, 1, "u1"},
    {WEFT_U16, SCALAR_UNSIGNED, 2, "u2"},  {WEFT_U32, SCALAR_UNSIGNED, 4, "u4"},
    {WEFT_U64, SCALAR_UNSIGNED, 8, "u8"},  {WEFT_F16, SCALAR_FLOAT, 2, "f2", 10},
    {WEFT_BF16, SCALAR_FLOAT, 2, "V2", 7}, {WEFT_F32, SCALAR_FLOAT, 4, "f4", 23},
    {WEFT_F64, SCALAR_FLOAT, 8, "f8", 52},
};

const struct scalar *scalar_of(weft_type type)
{
    for (size_t i = 0; i < LENGTH(scalars); i++)
        if (scalars[i].type == type)
            return &scalars[i];
    return NULL;
}

const struct scalar *scalar_named(const char *name)
{
    for (size_t i = 0; i < LENGTH(scalars); i++)
        if (strcmp(weft_type_name(scalars[i].type), name) == 0)
            return &scalars[i];
    return NULL;
}

const struct scalar *scalar_from_numpy(const char *code)
{
    for (size_t i = 0; i < LENGTH(scalars); i++)
        if (strcmp(scalars[i].numpy_code, code) == 0)
            return &scalars[i];
    return NULL;
}

struct number number_from_unsigned(uint64_t value)
{
    return (struct number){true, false, value, (double)value, (float)value};
}

struct number number_from_double(double value)
{
    return (struct number){.real = value, .single = (float)value};
}

/* A leading zero does not mean octal: people pad columns with them. */
static void parse_integer(const char *text, struct number *number)
{
    const char *digits = text + (*text == '-' || *text == '+');
    char *end;
    errno = 0;
    number->magnitude = strtoull(digits, &end, strncasecmp(digits, "0x", 2) == 0 ? 16 : 10);
    number->is_integer = !*end && !errno;
    number->is_negative = *text == '-' && number->magnitude;
}

bool number_parse(const char *text, struct number *number)
{
    if (strcasecmp(text, "true") == 0 || strcasecmp(text, "false") == 0) {
        *number = number_from_unsigned(tolower((unsigned char)*text) == 't');
        return true;
    }
    char *end;
    errno = 0;
    *number = (struct number){.real = strtod(text, &end)};
    bool overflows = errno == ERANGE && isinf(number->real);
    if (end == text || isspace((unsigned char)*text) || overflows)
        return false;
    number->single = strtof(text, NULL);
    parse_integer(text, number);
    return !*end || strcmp(end, "f") == 0;
}

/* The two 16-bit floats differ only in how they share 15 bits between exponent and fraction. */
static int infinity_bits(int fraction_bits)
{
    return 0x7fff >> fraction_bits << fraction_bits;
}

static int least_exponent(int fraction_bits)
{
    return 2 - (1 << (14 - fraction_bits));
}

static uint16_t narrow_float(double value, int fraction_bits)
{
    int sign = signbit(value) ? 0x8000 : 0, infinity = infinity_bits(fraction_bits);
    if (!isfinite(value))
        return sign | infinity | (isnan(value) ? 1 << (fraction_bits - 1) : 0);
    int least = least_exponent(fraction_bits);
    int exponent = value != 0 && ilogb(value) > least ? ilogb(value) : least;
    /* The significand's leading bit, and any carry from rounding, add to the exponent's field. */
    int significand = (int)nearbyint(ldexp(fabs(value), fraction_bits - exponent));
    int bits = ((exponent - least) << fraction_bits) + significand;
    return sign | (bits < infinity ? bits : infinity);
}

static double widen_float(uint16_t bits, int fraction_bits)
{
    int magnitude = bits & 0x7fff, infinity = infinity_bits(fraction_bits);
    int steps = magnitude >> fraction_bits ? (magnitude >> fraction_bits) - 1 : 0;
    double value = ldexp(magnitude - (steps << fraction_bits),
                         least_exponent(fraction_bits) + steps - fraction_bits);
    if (magnitude >= infinity)
        value = magnitude == infinity ? INFINITY : NAN;
    return bits & 0x8000 ? -value : value;
}

union float_bytes {
    uint16_t narrow;
    float single;
    double real;
};

static double load_float(const struct scalar *scalar, const void *from)
{
    union float_bytes bytes = {.real = 0};
    memcpy(&bytes, from, scalar->size);
    if (scalar->size == 2)
        return widen_float(bytes.narrow, scalar->fraction_bits);
    return scalar->size == 4 ? bytes.single : bytes.real;
}

static bool store_float(const struct number *number, const struct scalar *scalar, void *to)
{
    union float_bytes bytes = {.real = number->real};
    if (scalar->size == 2)
        bytes.narrow = narrow_float(number->real, scalar->fraction_bits);
    if (scalar->size == 4)
        bytes.single = number->single;
    memcpy(to, &bytes, scalar->size);
    return !isfinite(number->real) || isfinite(load_float(scalar, to));
}

static uint64_t largest_magnitude(const struct scalar *scalar, bool is_negative)
{
    uint64_t all_ones = UINT64_MAX >> (64 - 8 * scalar->size);
    if (scalar->kind == SCALAR_SIGNED)
        return all_ones / 2 + is_negative;
    if (is_negative)
        return 0;
    return scalar->kind == SCALAR_BOOL ? 1 : all_ones;
}

bool number_store(const struct number *number, const struct scalar *scalar, void *to)
{
    if (scalar->kind == SCALAR_FLOAT)
        return store_float(number, scalar, to);
    uint64_t bits = number->is_negative ? -number->magnitude : number->magnitude;
    memcpy(to, &bits, scalar->size);
    return number->is_integer &&
           number->magnitude <= largest_magnitude(scalar, number->is_negative);
}

struct number number_load(const struct scalar *scalar, const void *from)
{
    if (scalar->kind == SCALAR_FLOAT)
        return number_from_double(load_float(scalar, from));
    uint64_t bits = 0;
    memcpy(&bits, from, scalar->size);
    if (scalar->kind != SCALAR_SIGNED || bits <= largest_magnitude(scalar, false))
        return number_from_unsigned(bits);
    uint64_t magnitude = 2 * largest_magnitude(scalar, true) - bits;
    return (struct number){true, true, magnitude, -(double)magnitude, -(float)magnitude};
}

static bool reads_back(const char *text, const struct scalar *scalar, double value)
{
    struct number number;
    union float_bytes bytes;
    return number_parse(text, &number) && store_float(&number, scalar, &bytes) &&
           load_float(scalar, &bytes) == value;
}

static void format_float(const struct scalar *scalar, double value, char text[NUMBER_TEXT_SIZE])
{
    if (isnan(value)) {
        snprintf(text, NUMBER_TEXT_SIZE, "nan");
    } else if (fabs(value) < 1e16 && value == trunc(value)) {
        snprintf(text, NUMBER_TEXT_SIZE, "%.0f", value);
    } else {
        for (int digits = 1; digits <= 17; digits++) {
            snprintf(text, NUMBER_TEXT_SIZE, "%.*g", digits, value);
            if (reads_back(text, scalar, value))
                break;
        }
    }
}

void number_format(const struct scalar *scalar, const void *from, char text[NUMBER_TEXT_SIZE])
{
    struct number number = number_load(scalar, from);
    if (scalar->kind == SCALAR_FLOAT)
        format_float(scalar, number.real, text);
    else if (scalar->kind == SCALAR_BOOL && number.magnitude <= 1)
        snprintf(text, NUMBER_TEXT_SIZE, "%s", number.magnitude ? "true" : "false");
    else
        snprintf(text, NUMBER_TEXT_SIZE, "%s%" PRIu64, number.is_negative ? "-" : "",
                 number.magnitude);
}
