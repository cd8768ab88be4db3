/* The table of scalar types, and constants of them. */
#ifndef WEFT_LANG_SCALAR_H
#define WEFT_LANG_SCALAR_H

#include <stdbool.h>
#include <stdint.h>

enum scalar {
    SCALAR_BOOL,
    SCALAR_I8,
    SCALAR_I16,
    SCALAR_I32,
    SCALAR_I64,
    SCALAR_U8,
    SCALAR_U16,
    SCALAR_U32,
    SCALAR_U64,
    SCALAR_F16,
    SCALAR_BF16,
    SCALAR_F32,
    SCALAR_F64,
    SCALAR_COUNT
};

/* Sets of scalar types: bit `s` stands for scalar `s`. */
#define SCALAR_SET(name) (1U << SCALAR_##name)
enum {
    SCALARS_SIGNED = SCALAR_SET(I8) | SCALAR_SET(I16) | SCALAR_SET(I32) | SCALAR_SET(I64),
    SCALARS_UNSIGNED = SCALAR_SET(U8) | SCALAR_SET(U16) | SCALAR_SET(U32) | SCALAR_SET(U64),
    SCALARS_INTEGER = SCALARS_SIGNED | SCALARS_UNSIGNED,
    SCALARS_HALF = SCALAR_SET(F16) | SCALAR_SET(BF16), /* for storage: no arithmetic */
    SCALARS_FLOAT = SCALAR_SET(F32) | SCALAR_SET(F64),
    SCALARS_NUMBER = SCALARS_INTEGER | SCALARS_FLOAT,
    SCALARS_BITS = SCALARS_INTEGER | SCALAR_SET(BOOL),
    SCALARS_ALL = (1U << SCALAR_COUNT) - 1,
};

struct scalar_info {
    const char *name;   /* "f32" */
    const char *c_name; /* "float" */
    int size;           /* in bytes; also the alignment */
};

extern const struct scalar_info scalar_table[SCALAR_COUNT];

static inline bool scalar_in(enum scalar type, unsigned set)
{
    return set >> type & 1;
}

static inline int scalar_bits(enum scalar type)
{
    return 8 * scalar_table[type].size;
}

enum scalar scalar_integer(int size, bool is_signed);
/* C's promotions, by which a storage float is a float; and its usual arithmetic conversions. */
enum scalar scalar_promoted(enum scalar scalar);
enum scalar scalar_common(enum scalar a, enum scalar b);

/* Signed integers are sign-extended; everything else is its bit pattern, zero-extended. */
struct constant {
    enum scalar type;
    uint64_t bits;
};

/* `value` converted to `type` by the language's rules. */
struct constant constant_convert(struct constant value, enum scalar type);
struct constant constant_integer(enum scalar type, int64_t value);
struct constant constant_float(enum scalar type, double value);
/* The low bytes of `bits`, taken as a `type`. */
struct constant constant_from_bits(enum scalar type, uint64_t bits);
double constant_to_double(struct constant value);
/* The least and greatest values of an integer type or bool. */
struct constant constant_min(enum scalar type);
struct constant constant_max(enum scalar type);
/* To and from the host's memory layout; `bytes` need not be aligned. */
struct constant constant_load(enum scalar type, const void *bytes);
void constant_store(struct constant value, void *bytes);

#endif
