/* A workload is a kernel in bench/kernels or a call of the library, with the way to make its
 * arguments and judge its results. */
#ifndef WEFT_BENCH_WORKLOADS_H
#define WEFT_BENCH_WORKLOADS_H

#include "references.h"

enum rate {
    RATE_NONE,
    RATE_BYTES, /* each array counts once */
    RATE_FLOPS, /* two for each of the problem's steps */
};

typedef weft_status library_call(weft_buffer *out, const weft_buffer *in);

/* An environment variable that a device is opened with. */
struct variable {
    const char *name, *value;
};

struct workload {
    const char *name; /* of the kernel, its file and its peers' files */
    void (*prepare)(struct problem *problem, const int64_t *size);
    int rank; /* how many numbers its size has */
    /* An element agrees if it is this near the right one, as a share of the largest. */
    double tolerance;
    enum rate rate;
    reference *expect;               /* needed if some peer does other work */
    const char *small_sizes;         /* for the comparison with unoptimized code */
    double outliers;                 /* the share of elements that need not agree */
    bool accumulates;                /* each launch adds to the outputs */
    library_call *call;              /* in place of a kernel */
    library_call *reset;             /* untimed, before each call, for work that is done in place */
    int recorded_launches;           /* if not 0, one run is a replay of this many */
    const char *kernel;              /* if it is not named as its file is */
    reference *expect_second;        /* for a second output */
    bool launches_each_row;          /* of the output, with the row's number as a last argument */
    const struct variable *variable; /* may be NULL */
};

extern const struct workload matmul, matmul_f64, matmul_abt, matmul_atb, matmul_add, matmul_batched,
    distances, min_plus, small_products, triad, brighten, transpose, stencil, diffusion,
    convolution, mandelbrot, black_scholes, row_sums, column_sums, nbody, csr, tree_sum,
    tiled_matmul, tiled_transpose, histogram, inverse_3, inverse_6, inverse_12, sum, scan_u32,
    scan_f32, sort, einsum_matmul, einsum_gradients, einsum_dot, einsum_convolution, empty, replay,
    children, children_from_host, tiles_f16, tiles_f16_mma, tiles_f32;

/* Only a peer has this one. Its size is in bytes. */
extern const struct workload copy;

#endif
