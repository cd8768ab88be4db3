#include "workloads.h"

enum {
    LARGEST_INVERSE = 12,
    CHILD_ITEMS = 256
};

static void add_floats(struct problem *problem, weft_shape shape)
{
    add_random(problem, WEFT_F32, shape, -1, 1);
}

/* A product's size is m x n x p: the result is m x n, and each element takes p steps. */
static void add_factors(struct problem *problem, weft_shape left, weft_shape right, int64_t p)
{
    const struct argument *result = &problem->arguments[0];
    add_random(problem, result->type, left, -1, 1);
    add_random(problem, result->type, right, -1, 1);
    problem->steps = (double)element_count(result->shape) * (double)p;
}

static void prepare_matmul(struct problem *problem, const int64_t *size)
{
    add_output(problem, WEFT_F32, WEFT_SHAPE(size[0], size[1]));
    add_factors(problem, WEFT_SHAPE(size[0], size[2]), WEFT_SHAPE(size[2], size[1]), size[2]);
}

static void prepare_matmul_f16(struct problem *problem, const int64_t *size)
{
    add_output(problem, WEFT_F16, WEFT_SHAPE(size[0], size[1]));
    add_factors(problem, WEFT_SHAPE(size[0], size[2]), WEFT_SHAPE(size[2], size[1]), size[2]);
}

static void prepare_matmul_f64(struct problem *problem, const int64_t *size)
{
    add_output(problem, WEFT_F64, WEFT_SHAPE(size[0], size[1]));
    add_factors(problem, WEFT_SHAPE(size[0], size[2]), WEFT_SHAPE(size[2], size[1]), size[2]);
}

static void prepare_matmul_abt(struct problem *problem, const int64_t *size)
{
    add_output(problem, WEFT_F32, WEFT_SHAPE(size[0], size[1]));
    add_factors(problem, WEFT_SHAPE(size[0], size[2]), WEFT_SHAPE(size[1], size[2]), size[2]);
}

static void prepare_matmul_atb(struct problem *problem, const int64_t *size)
{
    add_output(problem, WEFT_F32, WEFT_SHAPE(size[0], size[1]));
    add_factors(problem, WEFT_SHAPE(size[2], size[0]), WEFT_SHAPE(size[2], size[1]), size[2]);
}

static void prepare_matmul_add(struct problem *problem, const int64_t *size)
{
    add_floats(problem, WEFT_SHAPE(size[0], size[1]));
    problem->arguments[0].is_output = true;
    add_factors(problem, WEFT_SHAPE(size[0], size[2]), WEFT_SHAPE(size[2], size[1]), size[2]);
}

static void prepare_batched(struct problem *problem, const int64_t *size)
{
    int64_t count = size[0], m = size[1], n = size[2], p = size[3];
    add_output(problem, WEFT_F32, WEFT_SHAPE(count, m, n));
    add_factors(problem, WEFT_SHAPE(count, m, p), WEFT_SHAPE(count, p, n), p);
}

static void prepare_small_products(struct problem *problem, const int64_t *size)
{
    prepare_batched(problem, (const int64_t[]){size[0], 3, 3, 3});
}

static void prepare_triad(struct problem *problem, const int64_t *size)
{
    add_output(problem, WEFT_F32, WEFT_SHAPE(size[0]));
    add_floats(problem, WEFT_SHAPE(size[0]));
    add_floats(problem, WEFT_SHAPE(size[0]));
    add_number(problem, WEFT_F32, 3);
}

static void prepare_copy(struct problem *problem, const int64_t *size)
{
    int64_t words = (size[0] + 3) / 4;
    add_output(problem, WEFT_F32, WEFT_SHAPE(words));
    add_floats(problem, WEFT_SHAPE(words));
}

static void prepare_brighten(struct problem *problem, const int64_t *size)
{
    add_output(problem, WEFT_U8, WEFT_SHAPE(size[0]));
    add_random(problem, WEFT_U8, WEFT_SHAPE(size[0]), 0, 256);
    add_number(problem, WEFT_I32, 40);
}

static void prepare_transpose(struct problem *problem, const int64_t *size)
{
    add_output(problem, WEFT_F32, WEFT_SHAPE(size[1], size[0]));
    add_floats(problem, WEFT_SHAPE(size[0], size[1]));
}

static void prepare_image(struct problem *problem, const int64_t *size)
{
    add_output(problem, WEFT_F32, WEFT_SHAPE(size[0], size[1]));
    add_floats(problem, WEFT_SHAPE(size[0], size[1]));
}

static void prepare_convolution(struct problem *problem, const int64_t *size)
{
    prepare_image(problem, size);
    add_floats(problem, WEFT_SHAPE(7, 7));
}

static void prepare_diffusion(struct problem *problem, const int64_t *size)
{
    add_output(problem, WEFT_F32, WEFT_SHAPE(size[0], size[1], size[2]));
    add_random(problem, WEFT_F32, WEFT_SHAPE(size[0], size[1], size[2]), 0, 1);
    add_number(problem, WEFT_F32, 0.1);
}

static void prepare_mandelbrot(struct problem *problem, const int64_t *size)
{
    add_output(problem, WEFT_I32, WEFT_SHAPE(size[0], size[1]));
    add_number(problem, WEFT_I32, 256);
}

static void prepare_black_scholes(struct problem *problem, const int64_t *size)
{
    weft_shape options = WEFT_SHAPE(size[0]);
    add_output(problem, WEFT_F32, options);
    add_output(problem, WEFT_F32, options);
    add_random(problem, WEFT_F32, options, 50, 150);
    add_random(problem, WEFT_F32, options, 50, 150);
    add_random(problem, WEFT_F32, options, 0.25, 10);
    add_number(problem, WEFT_F32, 0.02);
    add_number(problem, WEFT_F32, 0.3);
}

static void prepare_row_sums(struct problem *problem, const int64_t *size)
{
    add_output(problem, WEFT_F32, WEFT_SHAPE(size[0]));
    add_floats(problem, WEFT_SHAPE(size[0], size[1]));
}

static void prepare_column_sums(struct problem *problem, const int64_t *size)
{
    add_output(problem, WEFT_F32, WEFT_SHAPE(size[1]));
    add_floats(problem, WEFT_SHAPE(size[0], size[1]));
}

static void prepare_nbody(struct problem *problem, const int64_t *size)
{
    add_output(problem, WEFT_F32, WEFT_SHAPE(size[0], 3));
    add_floats(problem, WEFT_SHAPE(size[0], 3));
    add_random(problem, WEFT_F32, WEFT_SHAPE(size[0]), 0.5, 1.5);
    add_number(problem, WEFT_F32, 1e-3);
}

/* A square matrix with 4 to 28 entries in each row, in any columns. */
static void prepare_csr(struct problem *problem, const int64_t *size)
{
    int64_t side = size[0];
    if (side > INT32_MAX / 28)
        die("a sparse matrix of this size may have too many entries for 32-bit indexes");
    add_output(problem, WEFT_F32, WEFT_SHAPE(side));
    int32_t *starts = add_input(problem, WEFT_I32, WEFT_SHAPE(side + 1));
    for (int64_t i = 0; i < side; i++)
        starts[i + 1] = starts[i] + 4 + (int32_t)(25 * random_fraction(problem));
    int64_t entries = starts[side];
    int32_t *columns = add_input(problem, WEFT_I32, WEFT_SHAPE(entries));
    for (int64_t k = 0; k < entries; k++)
        columns[k] = (int32_t)((double)side * random_fraction(problem));
    add_floats(problem, WEFT_SHAPE(entries));
    add_floats(problem, WEFT_SHAPE(side));
}

static void prepare_tree_sum(struct problem *problem, const int64_t *size)
{
    add_output(problem, WEFT_F32, WEFT_SHAPE((size[0] + 255) / 256));
    add_floats(problem, WEFT_SHAPE(size[0]));
}

static void prepare_histogram(struct problem *problem, const int64_t *size)
{
    add_output(problem, WEFT_I32, WEFT_SHAPE(256));
    add_random(problem, WEFT_U8, WEFT_SHAPE(size[0]), 0, 256);
}

/* Each matrix has a dominant diagonal, and then has its rows shuffled. So it is well conditioned,
 * and yet needs pivoting. */
static void prepare_inverses(struct problem *problem, int64_t count, int n)
{
    add_output(problem, WEFT_F32, WEFT_SHAPE(count, n, n));
    add_floats(problem, WEFT_SHAPE(count, n, n));
    float *matrices = problem->arguments[1].data;
#pragma omp parallel for
    for (int64_t e = 0; e < count; e++) {
        int columns[LARGEST_INVERSE] = {0};
        for (int i = 0; i < n; i++) {
            uint64_t other = scramble(~(uint64_t)(e * n + i)) % (uint64_t)(i + 1);
            columns[i] = columns[other];
            columns[other] = i;
        }
        for (int i = 0; i < n; i++)
            matrices[(e * n + i) * n + columns[i]] += (float)(n + 1);
    }
}

static void prepare_inverse_3(struct problem *problem, const int64_t *size)
{
    prepare_inverses(problem, size[0], 3);
}

static void prepare_inverse_6(struct problem *problem, const int64_t *size)
{
    prepare_inverses(problem, size[0], 6);
}

static void prepare_inverse_12(struct problem *problem, const int64_t *size)
{
    prepare_inverses(problem, size[0], LARGEST_INVERSE);
}

/* Small whole numbers of both signs. Their sums stay far below 2^24, so are exact in any order. */
static void add_terms(struct problem *problem, int64_t count)
{
    add_random(problem, WEFT_F32, WEFT_SHAPE(count), -100, 100);
    float *terms = problem->arguments[problem->count - 1].data;
#pragma omp parallel for
    for (int64_t i = 0; i < count; i++)
        terms[i] = (float)(int)terms[i];
}

static void prepare_sum(struct problem *problem, const int64_t *size)
{
    add_output(problem, WEFT_F32, WEFT_SHAPE());
    add_terms(problem, size[0]);
}

static void prepare_scan_f32(struct problem *problem, const int64_t *size)
{
    add_output(problem, WEFT_F32, WEFT_SHAPE(size[0]));
    add_terms(problem, size[0]);
}

static void prepare_words(struct problem *problem, const int64_t *size)
{
    add_output(problem, WEFT_U32, WEFT_SHAPE(size[0]));
    add_random(problem, WEFT_U32, WEFT_SHAPE(size[0]), 0, 0x1p32);
}

static weft_status call_sum(weft_buffer *out, const weft_buffer *in)
{
    return weft_reduce(out, in, WEFT_SUM);
}

static weft_status call_scan(weft_buffer *out, const weft_buffer *in)
{
    return weft_scan(out, in, WEFT_SUM);
}

static weft_status call_sort(weft_buffer *keys, const weft_buffer *unsorted)
{
    (void)unsorted;
    return weft_sort(keys);
}

/* d_a, d_b, d_c, a, b */
static void prepare_gradients(struct problem *problem, const int64_t *size)
{
    weft_shape a = WEFT_SHAPE(size[0], size[2]), b = WEFT_SHAPE(size[2], size[1]);
    add_output(problem, WEFT_F32, a);
    add_output(problem, WEFT_F32, b);
    add_floats(problem, WEFT_SHAPE(size[0], size[1]));
    add_factors(problem, a, b, 2 * size[1]);
}

/* All terms are positive, so that a sum which loses its small ones is far out. */
static void prepare_dot(struct problem *problem, const int64_t *size)
{
    add_output(problem, WEFT_F32, WEFT_SHAPE());
    add_random(problem, WEFT_F32, WEFT_SHAPE(size[0]), 0, 1);
    add_random(problem, WEFT_F32, WEFT_SHAPE(size[0]), 0, 1);
}

static void prepare_children(struct problem *problem, const int64_t *size)
{
    prepare_image(problem, (const int64_t[]){size[0], CHILD_ITEMS});
}

static void prepare_empty(struct problem *problem, const int64_t *size)
{
    add_input(problem, WEFT_F32, WEFT_SHAPE(size[0]));
}

static const struct variable only_mma = {"WEFT_CUDA_TENSOR_CORES", "mma"};

#define PRODUCTS "8,33,128,500,1x1024x1024,1024x1x1024,4096x8x64,8x4096x64,512x512x3,16x16x4096"
#define FEW_PRODUCTS "8,100,1x1024x1024,1024x1x1024,512x512x3,16x16x4096"
#define BATCHES "1x64x64x64,4096x4x4x4,256x16x16x16,16x100x100x100,64x1x256x256"
#define LINES "7,1000,64K,1000003"
#define IMAGES "8,100,1000,3x64K,64Kx3"
#define BOXES "8,50,3x300x300,300x300x3,300x3x300"

/* clang-format off */
const struct workload
    matmul = {"matmul", prepare_matmul, 3, 1e-5, RATE_FLOPS, expect_matmul, PRODUCTS},
    matmul_f64 = {"matmul", prepare_matmul_f64, 3, 1e-13, RATE_FLOPS, expect_matmul, FEW_PRODUCTS},
    matmul_abt = {"matmul_abt", prepare_matmul_abt, 3, 1e-5, RATE_FLOPS, expect_matmul_abt,
                  FEW_PRODUCTS},
    matmul_atb = {"matmul_atb", prepare_matmul_atb, 3, 1e-5, RATE_FLOPS, expect_matmul_atb,
                  FEW_PRODUCTS},
    matmul_add = {"matmul_add", prepare_matmul_add, 3, 1e-5, RATE_FLOPS, expect_matmul_add,
                  FEW_PRODUCTS, .accumulates = true},
    matmul_batched = {"matmul_batched", prepare_batched, 4, 1e-5, RATE_FLOPS, expect_batched,
                      BATCHES},
    distances = {"distances", prepare_matmul_abt, 3, 2e-5, RATE_FLOPS, expect_distances,
                 FEW_PRODUCTS},
    min_plus = {"min_plus", prepare_matmul, 3, 1e-6, RATE_FLOPS, expect_min_plus, FEW_PRODUCTS},
    small_products = {"small_products", prepare_small_products, 1, 1e-6, RATE_BYTES, expect_batched,
                      "7,1000,64K"},
    triad = {"triad", prepare_triad, 1, 1e-6, RATE_BYTES, expect_triad, LINES},
    brighten = {"brighten", prepare_brighten, 1, 0, RATE_BYTES, expect_brighten, LINES},
    transpose = {"transpose", prepare_transpose, 2, 0, RATE_BYTES, expect_transpose, IMAGES},
    stencil = {"stencil", prepare_image, 2, 1e-6, RATE_BYTES, expect_stencil, IMAGES},
    diffusion = {"diffusion", prepare_diffusion, 3, 1e-6, RATE_BYTES, NULL, BOXES},
    convolution = {"convolution", prepare_convolution, 2, 2e-6, RATE_BYTES, expect_convolution,
                   IMAGES},
    /* On the set's edge, the count changes with the last bit of a fused product. */
    mandelbrot = {"mandelbrot", prepare_mandelbrot, 2, 0, RATE_NONE, NULL, "8,100,500,3x16K,16Kx3",
                  .outliers = 0.005},
    black_scholes = {"black_scholes", prepare_black_scholes, 1, 1e-5, RATE_BYTES, NULL, LINES},
    row_sums = {"row_sums", prepare_row_sums, 2, 5e-5, RATE_BYTES, expect_row_sum, IMAGES},
    column_sums = {"column_sums", prepare_column_sums, 2, 5e-5, RATE_BYTES, expect_column_sum,
                   IMAGES},
    nbody = {"nbody", prepare_nbody, 1, 1e-5, RATE_NONE, NULL, "7,100,1000"},
    csr = {"csr", prepare_csr, 1, 1e-6, RATE_BYTES, NULL, "7,1000,64K"},

    tree_sum = {"tree_sum", prepare_tree_sum, 1, 0, RATE_BYTES, NULL, LINES},
    tiled_matmul = {"tiled_matmul", prepare_matmul, 3, 1e-5, RATE_FLOPS, expect_matmul, "8,100"},
    tiled_transpose = {"tiled_transpose", prepare_transpose, 2, 0, RATE_BYTES, expect_transpose,
                       IMAGES},
    histogram = {"histogram", prepare_histogram, 1, 0, RATE_BYTES, NULL, LINES,
                 .accumulates = true},

    inverse_3 = {"inverses", prepare_inverse_3, 1, 1e-5, RATE_BYTES, NULL, "7,1000,64K"},
    inverse_6 = {"inverses", prepare_inverse_6, 1, 1e-5, RATE_BYTES, NULL, "7,1000"},
    inverse_12 = {"inverses", prepare_inverse_12, 1, 1e-5, RATE_BYTES, NULL, "7,1000"},
    sum = {"sum", prepare_sum, 1, 0, RATE_BYTES, expect_sum, .call = call_sum},
    scan_u32 = {"scan_u32", prepare_words, 1, 0, RATE_BYTES, .call = call_scan},
    scan_f32 = {"scan_f32", prepare_scan_f32, 1, 0, RATE_BYTES, .call = call_scan},
    sort = {"sort", prepare_words, 1, 0, RATE_NONE, .call = call_sort, .reset = weft_copy},

    einsum_matmul = {"notation", prepare_matmul, 3, 1e-5, RATE_FLOPS, expect_matmul,
                     .kernel = "matmul"},
    einsum_gradients = {"notation", prepare_gradients, 3, 1e-5, RATE_FLOPS, expect_left_gradient,
                        .kernel = "matmul.grad", .expect_second = expect_right_gradient},
    einsum_dot = {"notation", prepare_dot, 1, 1e-6, RATE_BYTES, expect_dot, .kernel = "dot"},
    einsum_convolution = {"notation", prepare_convolution, 2, 2e-6, RATE_BYTES, expect_convolution,
                          .kernel = "convolution"},

    /* Two sums that are nearly the same may round to neighbouring halves. */
    tiles_f16 = {"tiles", prepare_matmul_f16, 3, 1e-3, RATE_FLOPS, expect_matmul,
                 .kernel = "matmul"},
    tiles_f16_mma = {"tiles", prepare_matmul_f16, 3, 1e-3, RATE_FLOPS, expect_matmul,
                     .kernel = "matmul", .variable = &only_mma},
    tiles_f32 = {"tiles", prepare_matmul, 3, 1e-5, RATE_FLOPS, expect_matmul,
                 .kernel = "matmul<M = 128, N = 128, K = 16>"},

    empty = {"empty", prepare_empty, 1},
    replay = {"triad", prepare_triad, 1, 1e-6, .expect = expect_triad, .recorded_launches = 100},
    children = {"children", prepare_children, 1, .expect = expect_doubled},
    children_from_host = {"children", prepare_children, 1, .expect = expect_doubled,
                          .kernel = "double_row", .launches_each_row = true},
    copy = {"copy", prepare_copy, 1, .rate = RATE_BYTES};
/* clang-format on */
