/* How a type's bits are ordered: the generics of shaders/algorithms/keys.weft. */
#ifndef WEFT_ALGORITHMS_KEYS_H
#define WEFT_ALGORITHMS_KEYS_H

#include "algorithms/call.h"

struct key_order {
    int is_signed, mantissa_bits;
};

static inline struct key_order key_order_of(weft_type type)
{
    static const int mantissa_bits[SCALAR_COUNT] = {
        [SCALAR_F16] = 10, [SCALAR_BF16] = 7, [SCALAR_F32] = 23, [SCALAR_F64] = 52};
    enum scalar scalar = scalar_held(type);
    return (struct key_order){!scalar_in(scalar, SCALARS_UNSIGNED | SCALAR_SET(BOOL)),
                              mantissa_bits[scalar]};
}

#endif
