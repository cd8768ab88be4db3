#include "algorithms/call.h"

#include <float.h>
#include <math.h>

enum {
    GROUP_ITEMS = 128,
    SPAN = 1 << 14,
    FEW_BINS = 256,
    MOST_LOCAL_BINS = 4096, /* which fit the least local memory that Vulkan allows */
    EXACT_IN_FLOAT = 1 << FLT_MANT_DIG,
};

/* Floats are binned in their own precision, and small integers where that is exact, so that devices
 * without double can count them. */
static bool can_bin_in_float(enum scalar type, int64_t bins, double lo, double hi)
{
    double reach = (hi - lo) * (double)bins;
    if (scalar_in(type, SCALARS_BITS))
        return scalar_bits(type) <= 16 && reach <= EXACT_IN_FLOAT &&
               fabs(lo) + fabs(hi) <= EXACT_IN_FLOAT && floor(lo) == lo && floor(hi) == hi;
    return type != SCALAR_F64 && bins <= EXACT_IN_FLOAT &&
           reach + fabs(lo) + fabs(hi) < FLT_MAX / 2 && (float)hi - (float)lo >= FLT_MIN;
}

static weft_status count_in_bins(struct call *call, weft_buffer *counts, const weft_buffer *in,
                                 double lo, double hi)
{
    int64_t bins = element_count(counts);
    if (!bins)
        return call_refuse(call, "counts is empty, so there are no bins");
    if (!(lo < hi) || !isfinite((hi - lo) * (double)bins))
        return call_refuse(
            call, "the bins run from %g to %g, but need finite ends, the lower first", lo, hi);
    const weft_buffer *x =
        in_shape(call, apart_from(call, in, counts), WEFT_SHAPE(element_count(in)));
    int local_bins = bins <= FEW_BINS ? FEW_BINS : bins <= MOST_LOCAL_BINS ? MOST_LOCAL_BINS : 0;
    weft_kernel *kernel =
        kernel_named(call, "histogram<%d, %d, %d, F = %s>", GROUP_ITEMS, SPAN, local_bins,
                     can_bin_in_float(scalar_held(in->type), bins, lo, hi) ? "f32" : "f64");
    return !x || weft_fill(counts, 0) ? error_status() : weft_launch(kernel, counts, x, lo, hi);
}

weft_status weft_histogram(weft_buffer *counts, const weft_buffer *in, double lo, double hi)
{
    enum {
        WORDS = SCALAR_SET(I32) | SCALAR_SET(U32) | SCALAR_SET(I64) | SCALAR_SET(U64)
    };
    struct call call;
    struct named bins = {"counts", counts}, all = {"in", in};
    return call_end(&call, CALL_BEGIN(&call, bins, all) || expect_rank(&call, bins, 1) ||
                               expect_scalars(&call, bins, WORDS, "integers of 32 or 64 bits") ||
                               expect_scalars(&call, all, SCALARS_ALL, "numbers") ||
                               count_in_bins(&call, counts, in, lo, hi));
}
