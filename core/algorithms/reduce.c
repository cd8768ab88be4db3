/* Reductions see their input as [outer, n, inner], and fold n, a level at a time: each makes one
 * accumulator of every chunk, until one chunk is left. So the order of the work is fixed by the
 * shape and the device, and long sums gather little error. */
#include "algorithms/operator.h"

enum {
    CHUNK = 256,
    LONGEST_SINGLE_CHUNK = 4096, /* where there are results enough to keep a device busy */
    MANY_RESULTS = 4096,
    SHORTEST_TILED_ROW = 1024,
    LONGEST_SMALL_ROW = 1 << 22,
};

struct level {
    const struct fold *fold;
    const weft_buffer *out, *x, *y; /* all of rank 3 */
    enum lift lift;
    bool is_last;
};

static int64_t extent(const weft_buffer *buffer, int axis)
{
    return buffer->shape.extents[axis];
}

/* The chunks from `first` on, with their elements on a new axis, and without a last axis of 1. */
static weft_buffer *chunks_of(struct call *call, const weft_buffer *x, int64_t first, int64_t count,
                              int64_t length)
{
    weft_shape shape = WEFT_SHAPE(extent(x, 0), count, length, extent(x, 2));
    shape.rank -= extent(x, 2) == 1;
    return in_shape(call, part_of(call, x, 1, first, first + count * length), shape);
}

static weft_status fold_equal_chunks(const struct level *l, int64_t chunk, int64_t count,
                                     int64_t first, int64_t length)
{
    struct call *call = l->fold->call;
    bool is_rows = extent(l->x, 2) == 1;
    weft_buffer *out = part_of(call, l->out, 1, chunk, chunk + count);
    out = is_rows ? own(call, weft_buffer_at(out, 2, 0)) : out;
    const weft_buffer *x = chunks_of(call, l->x, first, count, length);
    const weft_buffer *y = l->y == l->x ? x : chunks_of(call, l->y, first, count, length);
    weft_kernel *kernel =
        kernel_named(call, "weft_bulk_fold_%s<%d, %d, %d>", is_rows ? "rows" : "columns",
                     l->fold->kind, l->lift, l->is_last && gives_index(l->fold));
    weft_arg args[] = {WEFT_ARG(out), WEFT_ARG(x), WEFT_ARG(y), l->fold->identity, WEFT_ARG(first)};
    return weft_launch_args(kernel, NULL, args, COUNT_OF(args));
}

static weft_status fold_in_order(const struct level *l, int64_t length)
{
    int64_t n = extent(l->x, 1), whole = n / length;
    if (whole && fold_equal_chunks(l, 0, whole, 0, length))
        return error_status();
    return whole < extent(l->out, 1) ? fold_equal_chunks(l, whole, 1, whole * length, n % length)
                                     : WEFT_OK;
}

weft_status fold_chunks(const struct fold *fold, const weft_buffer *totals, const weft_buffer *x,
                        int64_t length)
{
    struct level l = {fold, in_shape(fold->call, totals, WEFT_SHAPE(1, element_count(totals), 1))};
    l.x = l.y = in_shape(fold->call, x, WEFT_SHAPE(1, element_count(x), 1));
    return l.out && l.x ? fold_in_order(&l, length) : error_status();
}

/* As the generics of weft_bulk_fold_tiles. */
struct tile {
    int items, run, chains, steps;
};

/* No items if the level must keep its elements' order, or is too short. */
static struct tile choose_tile(const struct level *l)
{
    const struct call *call = l->fold->call;
    int64_t n = extent(l->x, 1);
    if (l->fold->kind == OPERATOR_USER || extent(l->x, 2) != 1 ||
        n < (extent(l->x, 0) == 1 ? CHUNK : SHORTEST_TILED_ROW))
        return (struct tile){0};
    if (!has_many_threads(call))
        return (struct tile){16, 1, 4, 256};
    int size = (int)weft_type_size(l->x->type);
    /* A later level's few elements are best taken by one group. */
    bool is_small = is_test(call) || (n > 1 << 14 && n < LONGEST_SMALL_ROW);
    return (struct tile){GPU_GROUP_ITEMS, size <= 2 ? 8 : size == 4 ? 4 : 2, 4, is_small ? 1 : 4};
}

static weft_status fold_in_tiles(const struct level *l, struct tile tile)
{
    struct call *call = l->fold->call;
    weft_buffer *out = own(call, weft_buffer_at(l->out, 2, 0));
    const weft_buffer *x = own(call, weft_buffer_at(l->x, 2, 0)),
                      *y = own(call, weft_buffer_at(l->y, 2, 0));
    weft_kernel *kernel = kernel_named(call, "weft_bulk_fold_tiles<%d, %d, %d, %d, %d, %d, %d>",
                                       l->fold->kind, l->lift, l->is_last && gives_index(l->fold),
                                       tile.items, tile.run, tile.chains, tile.steps);
    weft_arg args[] = {WEFT_ARG(out), WEFT_ARG(x), WEFT_ARG(y), l->fold->identity};
    return weft_launch_args(kernel, NULL, args, COUNT_OF(args));
}

static weft_status fold_levels(struct level l, const weft_buffer *result)
{
    struct tile tile = choose_tile(&l);
    int64_t n = extent(l.x, 1), length = (int64_t)tile.items * tile.run * tile.chains * tile.steps;
    if (!length)
        length = element_count(result) >= MANY_RESULTS && n <= LONGEST_SINGLE_CHUNK
                     ? LONGEST_SINGLE_CHUNK
                     : CHUNK;
    l.is_last = n <= length;
    l.out = l.is_last ? result
                      : scratch(l.fold->call, l.fold->accumulator,
                                WEFT_SHAPE(extent(l.x, 0), pieces(n, length), extent(l.x, 2)));
    if (!l.out || (tile.items ? fold_in_tiles(&l, tile) : fold_in_order(&l, length)))
        return error_status();
    return l.is_last ? WEFT_OK : fold_levels((struct level){l.fold, NULL, l.out, l.out}, result);
}

/* `shape` is the inputs' as [outer, n, inner]. `y` is NULL unless products are summed. */
static weft_status reduce(struct call *call, weft_buffer *out, const weft_buffer *x,
                          const weft_buffer *y, weft_operator op, weft_shape shape)
{
    struct fold fold;
    if (fold_prepare(&fold, call, op, out, x))
        return error_status();
    if (!out->bytes)
        return WEFT_OK;
    if (!shape.extents[1] && fold.kind != OPERATOR_SUM && fold.kind != OPERATOR_USER)
        return call_refuse(call, "there are no elements, so none is least or greatest");
    struct level first = {&fold, NULL, in_shape(call, x, shape),
                          .lift = y                    ? LIFT_MULTIPLY
                                  : gives_index(&fold) ? LIFT_RANK
                                                       : LIFT_CONVERT};
    first.y = y ? in_shape(call, y, shape) : first.x;
    shape.extents[1] = 1;
    bool is_direct = buffer_can_reshape(out, &shape) && !buffers_may_overlap(out, x) &&
                     !(y && buffers_may_overlap(out, y));
    const weft_buffer *result =
        is_direct ? in_shape(call, out, shape) : scratch(call, out->type, shape);
    if (!first.x || !first.y || !result || fold_levels(first, result))
        return error_status();
    return is_direct ? WEFT_OK : weft_copy(out, in_shape(call, result, out->shape));
}

weft_status weft_reduce(weft_buffer *out, const weft_buffer *in, weft_operator op)
{
    struct call call;
    return call_end(&call,
                    CALL_BEGIN(&call, {"out", out}, {"in", in}) ||
                        expect_shape(&call, (struct named){"out", out}, (weft_shape){0}) ||
                        reduce(&call, out, in, NULL, op, WEFT_SHAPE(1, element_count(in), 1)));
}

static weft_status reduce_axis(struct call *call, weft_buffer *out, const weft_buffer *in, int axis,
                               weft_operator op)
{
    if (axis < 0 || axis >= in->shape.rank)
        return call_refuse(call, "in has shape %s, and so no axis %d", SHAPE_TEXT(&in->shape),
                           axis);
    weft_shape rest = {0}, folded = WEFT_SHAPE(1, extent(in, axis), 1);
    for (int other = 0; other < in->shape.rank; other++) {
        if (other == axis)
            continue;
        rest.extents[rest.rank++] = extent(in, other);
        folded.extents[other < axis ? 0 : 2] *= out->bytes ? extent(in, other) : 0;
    }
    if (expect_shape(call, (struct named){"out", out}, rest))
        return error_status();
    return reduce(call, out, in, NULL, op, folded);
}

weft_status weft_reduce_axis(weft_buffer *out, const weft_buffer *in, int axis, weft_operator op)
{
    struct call call;
    return call_end(&call, CALL_BEGIN(&call, {"out", out}, {"in", in}) ||
                               reduce_axis(&call, out, in, axis, op));
}

weft_status weft_dot(weft_buffer *out, const weft_buffer *x, const weft_buffer *y)
{
    struct call call;
    return call_end(&call,
                    CALL_BEGIN(&call, {"out", out}, {"x", x}, {"y", y}) ||
                        expect_shape(&call, (struct named){"out", out}, (weft_shape){0}) ||
                        expect_scalars(&call, (struct named){"x", x}, SCALARS_ALL, "numbers") ||
                        expect_shape(&call, (struct named){"y", y}, x->shape) ||
                        expect_type(&call, (struct named){"y", y}, x->type) ||
                        reduce(&call, out, x, y, WEFT_SUM, WEFT_SHAPE(1, element_count(x), 1)));
}
