#include "algorithms/call.h"

#include "runtime/device.h"

enum {
    SHORTEST_TILED_SIDE = 32
};

static weft_status check_shapes(const struct call *call, const weft_buffer *c, const weft_buffer *a,
                                const weft_buffer *b)
{
    int rank = a->shape.rank;
    if ((rank != 2 && rank != 3) || b->shape.rank != rank ||
        a->shape.extents[rank - 1] != b->shape.extents[rank - 2] ||
        (rank == 3 && a->shape.extents[0] != b->shape.extents[0]))
        return call_refuse(call,
                           "a has shape %s and b %s, but they need (m, p) and (p, n), or (count, "
                           "m, p) and (count, p, n)",
                           SHAPE_TEXT(&a->shape), SHAPE_TEXT(&b->shape));
    weft_shape product = a->shape;
    product.extents[rank - 1] = b->shape.extents[rank - 1];
    return expect_shape(call, (struct named){"c", c}, product);
}

static weft_buffer *as_batch(struct call *call, const weft_buffer *matrices)
{
    if (!matrices)
        return NULL;
    const int64_t *extents = matrices->shape.extents;
    return in_shape(call, matrices,
                    matrices->shape.rank == 3 ? matrices->shape
                                              : WEFT_SHAPE(1, extents[0], extents[1]));
}

/* On tensor cores, with the largest tiles that keep the device busy. */
static weft_kernel *choose_kernel(const struct call *call, const weft_buffer *c)
{
    static const int tiles[][2] = {{128, 256}, {128, 128}, {64, 64}};
    const struct device_info *info = &call->device->info;
    unsigned types = is_test(call) ? SCALARS_HALF : info->target->matrix_unit.types;
    const int64_t *sides = c->shape.extents + c->shape.rank - 2;
    if (!scalar_in(scalar_held(c->type), types) || sides[0] < SHORTEST_TILED_SIDE ||
        sides[1] < SHORTEST_TILED_SIDE)
        return kernel_named(call, "matmul");
    int i = 0;
    while (i + 1 < COUNT_OF(tiles) &&
           (sides[0] < tiles[i][0] || sides[1] < tiles[i][1] ||
            element_count(c) / tiles[i][0] / tiles[i][1] < info->compute_units * 3 / 4))
        i++;
    return kernel_named(call, "matmul_tiles<M = %d, N = %d>", tiles[i][0], tiles[i][1]);
}

weft_status weft_matmul(weft_buffer *c, const weft_buffer *a, const weft_buffer *b)
{
    struct call call;
    struct named product = {"c", c}, left = {"a", a}, right = {"b", b};
    return call_end(&call,
                    CALL_BEGIN(&call, product, left, right) ||
                        expect_scalars(&call, left, SCALARS_NUMBER | SCALARS_HALF, "numbers") ||
                        expect_type(&call, right, a->type) ||
                        expect_type(&call, product, a->type) || check_shapes(&call, c, a, b) ||
                        weft_launch(choose_kernel(&call, c), as_batch(&call, c),
                                    as_batch(&call, apart_from(&call, a, c)),
                                    as_batch(&call, apart_from(&call, b, c))));
}
