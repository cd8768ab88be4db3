/* A GPU scans with a built-in operator in one pass. Otherwise the input is cut into chunks: their
 * totals are scanned, and then each chunk from its total. */
#include "algorithms/operator.h"

enum {
    CPU_CHUNK = 4096 + 16, /* so that neighbouring chunks start in different sets of the cache */
    GPU_CHUNK = 64,
    RUNS = 8, /* of 16 bytes, for each item */
    SMALL_RUNS = 2,
    TEST_GROUP_ITEMS = 64,
    LONGEST_SMALL_SCAN = 1 << 22,
};

static weft_status scan_in_tiles(const struct fold *fold, weft_buffer *out, const weft_buffer *x,
                                 bool is_exclusive)
{
    struct call *call = fold->call;
    int64_t n = element_count(x);
    int words = (int)(weft_type_size(fold->accumulator) / sizeof(uint32_t)), run = 4 / words;
    int items = is_test(call) ? TEST_GROUP_ITEMS : GPU_GROUP_ITEMS;
    int runs = is_test(call) || n < LONGEST_SMALL_SCAN ? SMALL_RUNS : RUNS;
    int64_t tiles = pieces(n, (int64_t)items * run * runs);
    weft_buffer *board =
        scratch(call, WEFT_U64, WEFT_SHAPE(1 + tiles + pieces(tiles, items), words));
    /* A new buffer's zeros would not be part of a recording. */
    if (weft_fill(board, 0))
        return error_status();
    weft_kernel *kernel = kernel_named(call, "weft_bulk_scan_tiles<%d, %d, %d, %d, %d>", fold->kind,
                                       is_exclusive, items, run, runs);
    weft_arg args[] = {WEFT_ARG(out), WEFT_ARG(x), WEFT_ARG(board), fold->identity,
                       WEFT_ARG(tiles)};
    return weft_launch_args(kernel, NULL, args, COUNT_OF(args));
}

struct chunked {
    const struct fold *fold;
    const weft_buffer *out, *x, *carries;
    bool is_exclusive;
};

static weft_status scan_equal_chunks(const struct chunked *s, int64_t chunk, int64_t count,
                                     int64_t first, int64_t length)
{
    struct call *call = s->fold->call;
    if (!count || !length)
        return WEFT_OK;
    weft_shape shape = WEFT_SHAPE(count, length);
    weft_buffer *out =
        in_shape(call, part_of(call, s->out, 0, first, first + count * length), shape);
    const weft_buffer *x =
        in_shape(call, part_of(call, s->x, 0, first, first + count * length), shape);
    return weft_launch(
        kernel_named(call, "weft_bulk_scan_chunks<%d, %d>", s->fold->kind, s->is_exclusive), out, x,
        part_of(call, s->carries, 0, chunk, chunk + count));
}

static weft_status scan_in_chunks(const struct fold *fold, weft_buffer *out, const weft_buffer *x,
                                  bool is_exclusive)
{
    int64_t n = element_count(x), length = has_many_threads(fold->call) ? GPU_CHUNK : CPU_CHUNK,
            whole = n / length;
    weft_buffer *carries = scratch(fold->call, fold->accumulator, WEFT_SHAPE(pieces(n, length)));
    if (!carries || (n <= length ? weft_fill_arg(carries, fold->identity)
                                 : fold_chunks(fold, carries, x, length) ||
                                       scan_in_chunks(fold, carries, carries, true)))
        return error_status();
    struct chunked s = {fold, out, x, carries, is_exclusive};
    if (scan_equal_chunks(&s, 0, whole, 0, length))
        return error_status();
    return scan_equal_chunks(&s, whole, 1, whole * length, n % length);
}

static bool is_same_view(const weft_buffer *a, const weft_buffer *b)
{
    return a->storage == b->storage && a->offset == b->offset && a->strides[0] == b->strides[0] &&
           a->type == b->type;
}

static weft_status scan(struct call *call, weft_buffer *out, const weft_buffer *in,
                        weft_operator op, bool is_exclusive)
{
    struct fold fold;
    if (op == WEFT_ARGMIN || op == WEFT_ARGMAX)
        return call_refuse(call, "WEFT_ARGMIN and WEFT_ARGMAX are only for reductions");
    if (expect_rank(call, (struct named){"in", in}, 1) ||
        expect_shape(call, (struct named){"out", out}, in->shape) ||
        fold_prepare(&fold, call, op, out, in))
        return error_status();
    in = is_same_view(in, out) ? in : apart_from(call, in, out);
    if (!in || !out->bytes)
        return in ? WEFT_OK : error_status();
    bool is_one_pass = fold.kind != OPERATOR_USER && has_many_threads(call) &&
                       !scalar_in(SCALAR_U64, call->device->info.target->missing_atomic_types);
    return (is_one_pass ? scan_in_tiles : scan_in_chunks)(&fold, out, in, is_exclusive);
}

weft_status weft_scan(weft_buffer *out, const weft_buffer *in, weft_operator op)
{
    struct call call;
    return call_end(&call,
                    CALL_BEGIN(&call, {"out", out}, {"in", in}) || scan(&call, out, in, op, false));
}

weft_status weft_scan_exclusive(weft_buffer *out, const weft_buffer *in, weft_operator op)
{
    struct call call;
    return call_end(&call,
                    CALL_BEGIN(&call, {"out", out}, {"in", in}) || scan(&call, out, in, op, true));
}
