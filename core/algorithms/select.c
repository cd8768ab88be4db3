/* Counts the flags of each tile, scans those counts, and moves each tile's elements to its place.
 */
#include "algorithms/call.h"

enum {
    GROUP_ITEMS = 128,
    RUN = 8
};

static weft_status select_flagged(struct call *call, weft_buffer *out, weft_buffer *count,
                                  const weft_buffer *in, const weft_buffer *flags)
{
    int64_t tiles = pieces(element_count(flags), (int64_t)GROUP_ITEMS * RUN);
    if (!tiles)
        return weft_fill(count, 0);
    weft_buffer *places = scratch(call, WEFT_I64, WEFT_SHAPE(tiles));
    in = apart_from(call, apart_from(call, in, out), count);
    flags = apart_from(call, apart_from(call, flags, out), count);
    if (weft_launch(kernel_named(call, "count_flags<%d, %d>", GROUP_ITEMS, RUN), places, flags) ||
        weft_scan_exclusive(places, places, WEFT_SUM))
        return error_status();
    return weft_launch(kernel_named(call, "move_flagged<%d, %d>", GROUP_ITEMS, RUN), out, count, in,
                       flags, places);
}

weft_status weft_select(weft_buffer *out, weft_buffer *count, const weft_buffer *in,
                        const weft_buffer *flags)
{
    struct call call;
    struct named chosen = {"out", out}, number = {"count", count, true}, all = {"in", in},
                 marks = {"flags", flags};
    return call_end(&call,
                    CALL_BEGIN(&call, chosen, number, all, marks) || expect_rank(&call, all, 1) ||
                        expect_shape(&call, marks, in->shape) ||
                        expect_scalars(&call, marks, SCALARS_BITS, "bools or integers") ||
                        expect_rank(&call, chosen, 1) || expect_type(&call, chosen, in->type) ||
                        expect_shape(&call, number, (weft_shape){0}) ||
                        expect_type(&call, number, WEFT_I64) ||
                        select_flagged(&call, out, count, in, flags));
}
