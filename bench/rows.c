/* The benchmark's contents. A workload is a kernel in bench/kernels, with a function here that
 * makes its arguments. A row runs one on a backend, beside the file of the same name in a
 * platform's folder, or beside itself on another backend. */
#include "rows.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define MEGA (INT64_C(1) << 20)

static const struct platform openmp = {
    "openmp",
    "c",
    WORDS("cc", "-O3", "-march=native", "-fopenmp", "-D_GNU_SOURCE", "-fPIC", "-shared"),
    WORDS("-lm"),
};

static const struct platform cuda = {
    "cuda",
    "cu",
    WORDS("nvcc", "-O3", "-arch=native", "-Xcompiler=-fPIC", "-shared"),
    WORDS("-ldl"),
};

static const struct platform opencl = {"opencl"};
static const struct platform pocl = {"pocl"};
static const struct platform vulkan = {"vulkan"};

static void prepare_mandelbrot(struct problem *problem, int64_t side)
{
    add_output(problem, WEFT_I32, WEFT_SHAPE(side, side));
    add_number(problem, WEFT_I32, 256);
}

static void prepare_nbody(struct problem *problem, int64_t bodies)
{
    add_output(problem, WEFT_F32, WEFT_SHAPE(bodies, 3));
    add_random_floats(problem, WEFT_SHAPE(bodies, 3), -1, 1);
    add_random_floats(problem, WEFT_SHAPE(bodies), 0.5, 1.5);
    add_number(problem, WEFT_F32, 1e-3);
}

static void prepare_black_scholes(struct problem *problem, int64_t options)
{
    add_output(problem, WEFT_F32, WEFT_SHAPE(options));
    add_output(problem, WEFT_F32, WEFT_SHAPE(options));
    add_random_floats(problem, WEFT_SHAPE(options), 50, 150);
    add_random_floats(problem, WEFT_SHAPE(options), 50, 150);
    add_random_floats(problem, WEFT_SHAPE(options), 0.25, 10);
    add_number(problem, WEFT_F32, 0.02);
    add_number(problem, WEFT_F32, 0.3);
}

static void prepare_matmul(struct problem *problem, int64_t side)
{
    add_output(problem, WEFT_F32, WEFT_SHAPE(side, side));
    add_random_floats(problem, WEFT_SHAPE(side, side), -1, 1);
    add_random_floats(problem, WEFT_SHAPE(side, side), -1, 1);
}

static void prepare_triad(struct problem *problem, int64_t length)
{
    add_output(problem, WEFT_F32, WEFT_SHAPE(length));
    add_random_floats(problem, WEFT_SHAPE(length), -1, 1);
    add_random_floats(problem, WEFT_SHAPE(length), -1, 1);
    add_number(problem, WEFT_F32, 3);
}

static void prepare_image(struct problem *problem, int64_t side)
{
    add_output(problem, WEFT_F32, WEFT_SHAPE(side, side));
    add_random_floats(problem, WEFT_SHAPE(side, side), -1, 1);
}

/* A square matrix with 4 to 28 entries in each row, in any columns. */
static void prepare_csr(struct problem *problem, int64_t side)
{
    add_output(problem, WEFT_F32, WEFT_SHAPE(side));
    int32_t *starts = add_input(problem, WEFT_I32, WEFT_SHAPE(side + 1));
    for (int64_t i = 0; i < side; i++)
        starts[i + 1] = starts[i] + 4 + (int32_t)(25 * random_fraction(problem));
    int64_t entries = starts[side];
    int32_t *columns = add_input(problem, WEFT_I32, WEFT_SHAPE(entries));
    for (int64_t k = 0; k < entries; k++)
        columns[k] = (int32_t)((double)side * random_fraction(problem));
    add_random_floats(problem, WEFT_SHAPE(entries), -1, 1);
    add_random_floats(problem, WEFT_SHAPE(side), -1, 1);
}

static void prepare_diffusion(struct problem *problem, int64_t side)
{
    add_output(problem, WEFT_F32, WEFT_SHAPE(side, side, side));
    add_random_floats(problem, WEFT_SHAPE(side, side, side), 0, 1);
    add_number(problem, WEFT_F32, 0.1);
}

static void prepare_tree_sum(struct problem *problem, int64_t length)
{
    add_output(problem, WEFT_F32, WEFT_SHAPE((length + 255) / 256));
    add_random_floats(problem, WEFT_SHAPE(length), -1, 1);
}

static void prepare_histogram(struct problem *problem, int64_t length)
{
    add_output(problem, WEFT_I32, WEFT_SHAPE(256));
    uint8_t *bytes = add_input(problem, WEFT_U8, WEFT_SHAPE(length));
    for (int64_t i = 0; i < length; i++)
        bytes[i] = (uint8_t)(256 * random_fraction(problem));
}

static void prepare_empty(struct problem *problem, int64_t length)
{
    add_input(problem, WEFT_F32, WEFT_SHAPE(length));
}

/* On the set's edge, the count changes with the last bit of a fused product. */
static const struct workload mandelbrot = {"mandelbrot", prepare_mandelbrot, 0, .outliers = 0.005};
static const struct workload nbody = {"nbody", prepare_nbody, 1e-5};
static const struct workload black_scholes = {"black_scholes", prepare_black_scholes, 1e-5};
static const struct workload matmul = {"matmul", prepare_matmul, 1e-5};
static const struct workload triad = {"triad", prepare_triad, 1e-6};
static const struct workload stencil = {"stencil", prepare_image, 1e-6};
static const struct workload csr = {"csr", prepare_csr, 1e-6};
static const struct workload diffusion = {"diffusion", prepare_diffusion, 1e-6};
static const struct workload tree_sum = {"tree_sum", prepare_tree_sum, 0};
static const struct workload tiled_matmul = {"tiled_matmul", prepare_matmul, 1e-5};
static const struct workload tiled_transpose = {"tiled_transpose", prepare_image, 0};
static const struct workload histogram = {"histogram", prepare_histogram, 0, .accumulates = true};
static const struct workload empty = {"empty", prepare_empty};

const struct row rows[] = {
    {"cpu", "mandelbrot", &mandelbrot, 1500, &openmp, SPEED_AT_LEAST, 3},
    {"cpu", "nbody", &nbody, 8190, &openmp, SPEED_AT_LEAST, 10},
    {"cpu", "black-scholes", &black_scholes, 4 * MEGA, &openmp, SPEED_AT_LEAST, 6},
    {"cpu", "matmul", &matmul, 1000, &openmp, SPEED_AT_LEAST, 6},
    {"cpu", "triad", &triad, 64 * MEGA, &openmp, SPEED_AT_LEAST, 0.9},
    {"cpu", "stencil", &stencil, 4096, &openmp, SPEED_AT_LEAST, 0.9},
    {"cpu", "csr", &csr, MEGA, &openmp, SPEED_AT_LEAST, 0.9},
    {"cpu", "tree-sum", &tree_sum, 16 * MEGA, &pocl, SPEED_AT_LEAST, 20},
    {"cpu", "tiled-matmul", &tiled_matmul, 1024, &pocl, SPEED_AT_LEAST, 10},
    {"cpu", "tiled-transpose", &tiled_transpose, 4096, &pocl, SPEED_AT_LEAST, 1},
    {"cpu", "histogram", &histogram, 16 * MEGA, &pocl, SPEED_AT_LEAST, 1},
    {"cpu", "empty-launch", &empty, 1, NULL, UNDER, 1e-6},
    {"cpu", "first-launch", &triad, 1024, &openmp, TIME_AT_MOST, 1.5, MEASURE_FIRST_LAUNCH},
    {"cpu", "warm-launch", &triad, 1024, NULL, UNDER, 5e-3, MEASURE_WARM_LAUNCH},
    {"cpu", "host-memory", &black_scholes, 1024, &openmp, UNDER, 10e6, MEASURE_MEMORY},

    {"cuda", "triad", &triad, 64 * MEGA, &cuda, SPEED_AT_LEAST, 0.95},
    {"cuda", "matmul", &matmul, 4096, &cuda, SPEED_AT_LEAST, 0.95},
    {"cuda", "diffusion", &diffusion, 512, &cuda, SPEED_AT_LEAST, 0.95},
    {"cuda", "tree-sum", &tree_sum, 16 * MEGA, &cuda, SPEED_AT_LEAST, 0.95},
    {"cuda", "tiled-matmul", &tiled_matmul, 4096, &cuda, SPEED_AT_LEAST, 0.95},
    {"cuda", "tiled-transpose", &tiled_transpose, 16384, &cuda, SPEED_AT_LEAST, 0.95},
    {"cuda", "histogram", &histogram, 256 * MEGA, &cuda, SPEED_AT_LEAST, 0.95},
    {"cuda", "empty-launch", &empty, 1, &cuda, TIME_AT_MOST, 1.2},
    {"cuda", "first-launch", &triad, 1024, &cuda, TIME_AT_MOST, 1.5, MEASURE_FIRST_LAUNCH},
    {"cuda", "warm-launch", &triad, 1024, NULL, UNDER, 5e-3, MEASURE_WARM_LAUNCH},
    {"cuda", "host-memory", &black_scholes, 1024, &cuda, UNDER, 10e6, MEASURE_MEMORY},

    {"vulkan", "triad", &triad, 64 * MEGA, NULL, SPEED_AT_LEAST, 0.9, .baseline = "cuda"},
    {"vulkan", "matmul", &matmul, 4096, NULL, SPEED_AT_LEAST, 0.9, .baseline = "cuda"},
    {"vulkan", "stencil", &stencil, 16384, NULL, SPEED_AT_LEAST, 0.9, .baseline = "cuda"},
    {"vulkan", "black-scholes", &black_scholes, 64 * MEGA, NULL, SPEED_AT_LEAST, 0.8,
     .baseline = "cuda"},
    {"vulkan", "tree-sum", &tree_sum, 16 * MEGA, NULL, SPEED_AT_LEAST, 0.8, .baseline = "cuda"},
    {"vulkan", "tiled-matmul", &tiled_matmul, 4096, NULL, SPEED_AT_LEAST, 0.8, .baseline = "cuda"},
    {"vulkan", "tiled-transpose", &tiled_transpose, 16384, NULL, SPEED_AT_LEAST, 0.8,
     .baseline = "cuda"},
    {"vulkan", "histogram", &histogram, 256 * MEGA, NULL, SPEED_AT_LEAST, 0.8, .baseline = "cuda"},
    {"vulkan", "empty-launch", &empty, 1, &vulkan, TIME_AT_MOST, 1.5},
    {"vulkan", "first-launch", &triad, 1024, &vulkan, TIME_AT_MOST, 1.5, MEASURE_FIRST_LAUNCH},
    {"vulkan", "warm-launch", &triad, 1024, NULL, UNDER, 5e-3, MEASURE_WARM_LAUNCH},

    {"opencl", "triad", &triad, 64 * MEGA, NULL, SPEED_AT_LEAST, 0.9, .baseline = "cuda"},
    {"opencl", "matmul", &matmul, 4096, NULL, SPEED_AT_LEAST, 0.9, .baseline = "cuda"},
    {"opencl", "stencil", &stencil, 16384, NULL, SPEED_AT_LEAST, 0.9, .baseline = "cuda"},
    {"opencl", "black-scholes", &black_scholes, 64 * MEGA, NULL, SPEED_AT_LEAST, 0.8,
     .baseline = "cuda"},
    {"opencl", "tree-sum", &tree_sum, 16 * MEGA, NULL, SPEED_AT_LEAST, 0.8, .baseline = "cuda"},
    {"opencl", "tiled-matmul", &tiled_matmul, 4096, NULL, SPEED_AT_LEAST, 0.8, .baseline = "cuda"},
    {"opencl", "tiled-transpose", &tiled_transpose, 16384, NULL, SPEED_AT_LEAST, 0.8,
     .baseline = "cuda"},
    {"opencl", "histogram", &histogram, 256 * MEGA, NULL, SPEED_AT_LEAST, 0.8, .baseline = "cuda"},
    {"opencl", "empty-launch", &empty, 1, &opencl, TIME_AT_MOST, 1.3},
    {"opencl", "first-launch", &triad, 1024, &opencl, TIME_AT_MOST, 1.5, MEASURE_FIRST_LAUNCH},
    {"opencl", "warm-launch", &triad, 1024, NULL, UNDER, 5e-3, MEASURE_WARM_LAUNCH},
};

const int row_count = COUNT_OF(rows);
