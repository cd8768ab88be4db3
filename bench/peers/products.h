/* The kernels that a BLAS can do, each as one call of multiply(), which the including file defines.
 */
#ifndef WEFT_BENCH_PEERS_PRODUCTS_H
#define WEFT_BENCH_PEERS_PRODUCTS_H

#include "peer.h"

#include <stdbool.h>

/* `count` dense row-major products: c[m, n] = beta * c + a[m, p] * b[p, n]. */
struct product {
    void *c;
    const void *a, *b;
    int count, m, n, p;
    bool is_double, a_is_transposed, b_is_transposed;
    int a_width, b_width; /* of a row as stored */
    double beta;
};

static void multiply(struct product product);

/* `axis` is the first of a matrix's two. */
static struct product product_of(const struct peer_arg *args, int axis)
{
    struct product product = {args[0].data, args[1].data, args[2].data};
    product.count = axis ? (int)args[0].extents[0] : 1;
    product.m = (int)args[0].extents[axis];
    product.n = (int)args[0].extents[axis + 1];
    product.p = product.a_width = (int)args[1].extents[axis + 1];
    product.b_width = (int)args[2].extents[axis + 1];
    product.is_double = args[0].element_bytes == sizeof(double);
    return product;
}

#ifdef __cplusplus
extern "C" {
#endif

__typeof__(peer_run) peer_run_matmul, peer_run_matmul_abt, peer_run_matmul_atb, peer_run_matmul_add,
    peer_run_matmul_batched;

#ifdef __cplusplus
}
#endif

/* NOLINTBEGIN(misc-definitions-in-headers): each library includes this once. */

void peer_run_matmul(const struct peer_arg *args)
{
    multiply(product_of(args, 0));
}

void peer_run_matmul_abt(const struct peer_arg *args)
{
    struct product product = product_of(args, 0);
    product.b_is_transposed = true;
    multiply(product);
}

void peer_run_matmul_atb(const struct peer_arg *args)
{
    struct product product = product_of(args, 0);
    product.a_is_transposed = true;
    product.p = (int)args[1].extents[0];
    multiply(product);
}

void peer_run_matmul_add(const struct peer_arg *args)
{
    struct product product = product_of(args, 0);
    product.beta = 1;
    multiply(product);
}

void peer_run_matmul_batched(const struct peer_arg *args)
{
    multiply(product_of(args, 1));
}

/* NOLINTEND(misc-definitions-in-headers) */

#endif
