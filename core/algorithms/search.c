#include "algorithms/keys.h"

static weft_status search(struct call *call, weft_buffer *places, const weft_buffer *sorted,
                          const weft_buffer *queries, bool counts_equals)
{
    struct named haystack = {"sorted", sorted}, needles = {"queries", queries},
                 result = {"places", places};
    if (expect_rank(call, haystack, 1) || expect_scalars(call, haystack, SCALARS_ALL, "numbers") ||
        expect_rank(call, needles, 1) || expect_type(call, needles, sorted->type) ||
        expect_shape(call, result, queries->shape) || expect_type(call, result, WEFT_I64))
        return error_status();
    struct key_order order = key_order_of(sorted->type);
    return weft_launch(kernel_named(call, "search<%d, %d, %d>", order.is_signed,
                                    order.mantissa_bits, counts_equals),
                       places, as_bits(call, apart_from(call, sorted, places)),
                       as_bits(call, apart_from(call, queries, places)));
}

weft_status weft_lower_bound(weft_buffer *places, const weft_buffer *sorted,
                             const weft_buffer *queries)
{
    struct call call;
    return call_end(
        &call, CALL_BEGIN(&call, {"places", places}, {"sorted", sorted}, {"queries", queries}) ||
                   search(&call, places, sorted, queries, false));
}

weft_status weft_upper_bound(weft_buffer *places, const weft_buffer *sorted,
                             const weft_buffer *queries)
{
    struct call call;
    return call_end(
        &call, CALL_BEGIN(&call, {"places", places}, {"sorted", sorted}, {"queries", queries}) ||
                   search(&call, places, sorted, queries, true));
}
