#include "runtime/value.h"

#include "runtime/types.h"

#include <fenv.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

const char *arg_noun(const weft_arg *arg)
{
    static const char *const nouns[] = {
        [WEFT_ARG_NONE] = "nothing",          [WEFT_ARG_BUFFER] = "a buffer",
        [WEFT_ARG_CONST_BUFFER] = "a buffer", [WEFT_ARG_SIGNED] = "a number",
        [WEFT_ARG_UNSIGNED] = "a number",     [WEFT_ARG_FLOAT] = "a number",
        [WEFT_ARG_STRUCT] = "a struct",       [WEFT_ARG_ARRAY] = "an array's description",
    };
    return (unsigned)arg->kind < COUNT_OF(nouns) ? nouns[arg->kind] : "an unknown kind of argument";
}

/* To nearest, whatever the caller's rounding mode. */
static struct constant round_to(struct constant value, enum scalar type)
{
    int mode = fegetround();
    if (mode == FE_TONEAREST)
        return constant_convert(value, type);
    fesetround(FE_TONEAREST);
    value = constant_convert(value, type);
    fesetround(mode);
    return value;
}

static bool convert_to_float(struct constant given, enum scalar type, struct constant *out)
{
    *out = given.type == type ? given : round_to(given, type);
    return !isinf(constant_to_double(*out)) || isinf(constant_to_double(given));
}

static bool is_negative(struct constant value)
{
    return scalar_in(value.type, SCALARS_SIGNED) && (int64_t)value.bits < 0;
}

static bool convert_to_integer(struct constant given, enum scalar type, struct constant *out)
{
    *out = constant_from_bits(type, given.bits);
    return given.type != SCALAR_F64 && out->bits == given.bits &&
           is_negative(*out) == is_negative(given);
}

static void refuse_number(const weft_arg *arg, const struct type *type)
{
    char number[32];
    if (arg->kind == WEFT_ARG_FLOAT)
        snprintf(number, sizeof number, "%g", arg->as.f64);
    else if (arg->kind == WEFT_ARG_SIGNED)
        snprintf(number, sizeof number, "%" PRId64, arg->as.i64);
    else
        snprintf(number, sizeof number, "%" PRIu64, arg->as.u64);
    if (arg->kind == WEFT_ARG_FLOAT && scalar_in(type->scalar, SCALARS_BITS))
        error_set(WEFT_ERROR_ARGUMENT,
                  "has type %s, which takes only an integer, but the float %s was given",
                  NAME_OF(type), number);
    else
        error_set(WEFT_ERROR_ARGUMENT, "has type %s, which cannot hold %s", NAME_OF(type), number);
}

static const void *number_bytes(const weft_arg *arg, const struct type *type, int64_t *number)
{
    struct constant given = {arg->kind == WEFT_ARG_FLOAT    ? SCALAR_F64
                             : arg->kind == WEFT_ARG_SIGNED ? SCALAR_I64
                                                            : SCALAR_U64,
                             arg->as.u64};
    struct constant value;
    if (!(scalar_in(type->scalar, SCALARS_BITS) ? convert_to_integer(given, type->scalar, &value)
                                                : convert_to_float(given, type->scalar, &value))) {
        refuse_number(arg, type);
        return NULL;
    }
    *number = (int64_t)value.bits;
    return number;
}

static const void *struct_bytes(const weft_arg *arg, const struct type *type)
{
    if (arg->bytes != (size_t)type->size)
        error_set(WEFT_ERROR_ARGUMENT, "has type %s, of %" PRId64 " bytes, but %zu were given",
                  NAME_OF(type), type->size, arg->bytes);
    else if (!arg->as.data)
        error_set(WEFT_ERROR_ARGUMENT, "was given a struct at a NULL address");
    else
        return arg->as.data;
    return NULL;
}

const void *value_bytes(const weft_arg *arg, const struct type *type, int64_t *number)
{
    bool is_scalar = type->kind == TYPE_SCALAR;
    if (is_scalar && arg->kind >= WEFT_ARG_SIGNED && arg->kind <= WEFT_ARG_FLOAT)
        return number_bytes(arg, type, number);
    if (!is_scalar && arg->kind == WEFT_ARG_STRUCT)
        return struct_bytes(arg, type);
    error_set(WEFT_ERROR_ARGUMENT, "has type %s and takes %s, but %s was given", NAME_OF(type),
              is_scalar ? "a number" : "WEFT_STRUCT(value)", arg_noun(arg));
    return NULL;
}
