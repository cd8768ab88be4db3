/* Each buffer gets its own share of extreme values, from none to all: small numbers make branches
 * and sums interesting, and extreme ones find the corners of the arithmetic. */
#include "data.h"

#include "arithmetic.h"

#include <float.h>
#include <stdio.h>

static const int sizes[] = {1, 1, 2, 4, 8, 1, 2, 4, 8, 2, 2, 4, 8};

static uint64_t next(struct data_source *source)
{
    source->state = source->state * 6364136223846793005U + 1442695040888963407U;
    uint64_t mixed = (source->state ^ source->state >> 32) * 0xd6e8feb86659fd93U;
    return mixed ^ mixed >> 32;
}

static int below(struct data_source *source, int limit)
{
    return (int)(next(source) % (uint64_t)limit);
}

static uint64_t random_integer(struct data_source *source, int bits, bool is_extreme)
{
    if (!is_extreme)
        return (uint64_t)below(source, 24) - 4;
    if (below(source, 2))
        return next(source);
    int power = below(source, 2) ? bits - 1 : below(source, bits);
    return ((uint64_t)below(source, 2) << power) + (uint64_t)below(source, 3) - 1;
}

static double random_real(struct data_source *source, bool is_extreme)
{
    static const double edges[] = {
        0,      0.5,    0.49999997, 1.5,    2.5,    255.5,   65504,   65520,    0x1p23, 0x1p24,
        0x1p31, 0x1p32, 0x1p52,     0x1p63, 0x1p64, FLT_MAX, DBL_MAX, INFINITY, NAN,    0x1p-24,
    };
    static const double tiny[] = {FLT_MIN, FLT_TRUE_MIN, 1e-40, DBL_MIN, DBL_TRUE_MIN};
    if (!is_extreme)
        return (below(source, 129) - 64) / (below(source, 2) ? 4.0 : 7.0);
    double sign = below(source, 2) ? 1 : -1;
    if (below(source, 2))
        return sign * ldexp((double)next(source), below(source, 80) - 90);
    if (!source->avoids_subnormals && !below(source, 6))
        return sign * tiny[below(source, COUNT(tiny))];
    return sign * edges[below(source, COUNT(edges))];
}

static uint64_t real_bits(enum type type, double value)
{
    switch (type) {
    case TYPE_F16:
        return to_f16(value);
    case TYPE_BF16:
        return to_bf16(value);
    case TYPE_F32:
        return BITCAST(u32, f32, (float)value);
    default:
        return BITCAST(u64, f64, value);
    }
}

static uint64_t random_bits(struct data_source *source, enum type type, bool is_extreme)
{
    if (type == TYPE_BOOL)
        return next(source) & 1;
    if (type >= TYPE_F16)
        return real_bits(type, random_real(source, is_extreme));
    return random_integer(source, 8 * sizes[type], is_extreme);
}

static uint64_t bits_within(struct data_source *source, enum type type, struct data_range range)
{
    static const double specials[] = {INFINITY, -INFINITY, NAN};
    long width = range.greatest - range.least;
    if (type == TYPE_BOOL)
        return next(source) & 1;
    if (type < TYPE_F16)
        return (uint64_t)range.least + next(source) % (uint64_t)(width + 1);
    if (range.specials && below(source, 1000) < range.specials)
        return real_bits(type, specials[below(source, COUNT(specials))]);
    double fraction = (double)(next(source) >> 11) * 0x1p-53;
    return real_bits(type, (double)range.least + (double)width * fraction);
}

void data_fill_within(struct data_source *source, const struct argument *argument,
                      struct data_range range, char *to, size_t count)
{
    for (size_t element = 0; element < count; element++, to += argument->size)
        for (int i = 0; i < argument->field_count; i++) {
            struct field field = argument->fields[i];
            uint64_t bits = bits_within(source, field.type, range);
            memcpy(to + field.offset, &bits, (size_t)sizes[field.type]);
        }
}

void data_fill(struct data_source *source, const struct argument *argument, char *to, size_t count)
{
    static const int percentages[] = {0, 5, 30, 30, 100};
    int percentage = percentages[below(source, COUNT(percentages))];
    for (size_t element = 0; element < count; element++, to += argument->size)
        for (int i = 0; i < argument->field_count; i++) {
            struct field field = argument->fields[i];
            uint64_t bits = argument->is_given
                                ? (uint64_t)argument->value
                                : random_bits(source, field.type, below(source, 100) < percentage);
            memcpy(to + field.offset, &bits, (size_t)sizes[field.type]);
        }
}

long double data_value(enum type type, const char *at)
{
    uint64_t bits = 0;
    memcpy(&bits, at, (size_t)sizes[type]);
    int spare = 64 - 8 * sizes[type];
    switch (type) {
    case TYPE_I8:
    case TYPE_I16:
    case TYPE_I32:
    case TYPE_I64:
        return (int64_t)(bits << spare) >> spare;
    case TYPE_F16:
        return from_f16((u16)bits);
    case TYPE_BF16:
        return from_bf16((u16)bits);
    case TYPE_F32:
        return BITCAST(f32, u32, (u32)bits);
    case TYPE_F64:
        return BITCAST(f64, u64, bits);
    default:
        return bits;
    }
}

bool data_match(const struct argument *argument, int number, const char *found,
                const char *expected, size_t count)
{
    for (size_t element = 0; element < count; element++)
        for (int i = 0; i < argument->field_count; i++) {
            enum type type = argument->fields[i].type;
            size_t at = element * argument->size + argument->fields[i].offset;
            if (!memcmp(found + at, expected + at, (size_t)sizes[type]))
                continue;
            long double got = data_value(type, found + at), due = data_value(type, expected + at);
            if (isnan(got) && isnan(due))
                continue;
            printf("wrong result\nblock %d, stored element %zu, field %d: %.20Lg, not %.20Lg\n",
                   number, element, i, got, due);
            return false;
        }
    return true;
}
