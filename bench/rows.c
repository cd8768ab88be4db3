/* The benchmark's contents. A line of the table makes a row for each backend that it names. */
#include "rows.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define HOST_FLAGS "-O3", "-march=native", "-fopenmp", "-D_GNU_SOURCE", "-fPIC", "-shared"
#define CC WORDS("cc", HOST_FLAGS)
#define NVCC WORDS("nvcc", "-O3", "-arch=native", "-Xcompiler=-fPIC", "-shared")

static const struct platform on_openmp = {"openmp", "c", CC, WORDS("-lm")};
static const struct platform on_openblas = {"openmp", "c", CC, WORDS("-ldl"), "openblas", true};
static const struct platform on_cxx = {"openmp", "cpp", WORDS("c++", HOST_FLAGS), WORDS("-lm")};
static const struct platform on_pocl = {"pocl", .has_own_threads = true};
static const struct platform on_cuda = {"cuda", "cu", NVCC, WORDS("-ldl")};
static const struct platform on_cublas = {"cuda", "cu", NVCC, WORDS("-lcublas"), "cublas"};
static const struct platform on_cub = {"cuda", "cu", NVCC, WORDS("-ldl"), "cub"};
static const struct platform on_vulkan = {"vulkan"};
static const struct platform on_opencl = {"opencl"};

static const struct variable no_optimizing = {"WEFT_OPTIMIZE", "0"};

static const struct rival openmp = {"OpenMP", &on_openmp};
static const struct rival openblas = {"OpenBLAS", &on_openblas};
static const struct rival lapack = {"LAPACK", &on_openblas};
static const struct rival serial = {"serial loop", &on_openmp};
static const struct rival std_sort = {"std::sort", &on_cxx};
static const struct rival pocl = {"PoCL", &on_pocl};
static const struct rival cuda_c = {"CUDA C", &on_cuda};
static const struct rival cublas = {"cuBLAS", &on_cublas};
static const struct rival cub = {"CUB", &on_cub};
static const struct rival device_copy = {"device copy", &on_cuda, &copy};
static const struct rival raw_vulkan = {"Vulkan", &on_vulkan};
static const struct rival raw_opencl = {"OpenCL", &on_opencl};
static const struct rival own_matmul = {"Weft matmul", .workload = &matmul};
static const struct rival own_convolution = {"plain kernel", .workload = &convolution};
static const struct rival own_sum = {"weft_reduce", .workload = &sum};
static const struct rival own_cuda = {"Weft CUDA", .backend = "cuda"};
static const struct rival unoptimized = {"unoptimized", .variable = &no_optimizing};
static const struct rival launches = {"launches"};
static const struct rival from_host = {"launches", .workload = &children_from_host};

enum backend {
    CPU,
    CUDA,
    VULKAN,
    OPENCL,
    BACKEND_COUNT
};

struct line {
    const char *name;
    const struct workload *workload;
    struct contest contests[BACKEND_COUNT];
    enum measure measure;
};

/* clang-format off */
#define SQUARES "1024,2048"
#define IN_A_SECOND NULL, 1, UNDER

static const struct line plain[] = {
    {"matmul", &matmul, {{SQUARES, &openblas, 0.85}, {"4096", &cublas, 0.85}}},
    {"matmul-ragged", &matmul,
     {{"1001x999x1003", &openblas, 0.7}, {"4001x3999x4003", &cublas, 0.7}}},
    {"matmul-abt", &matmul_abt, {{SQUARES, &openblas, 0.7}, {"4096", &cublas, 0.7}}},
    {"matmul-atb", &matmul_atb, {{SQUARES, &openblas, 0.7}, {"4096", &cublas, 0.7}}},
    {"matmul-add", &matmul_add, {{SQUARES, &openblas, 0.7}, {"4096", &cublas, 0.7}}},
    {"matmul-batched", &matmul_batched, {{"256", &openblas, 0.7}, {"256", &cublas, 0.7}}},
    {"distances", &distances, {{SQUARES, &own_matmul, 0.3}, {"4096", &own_matmul, 0.3}}},
    {"min-plus", &min_plus, {{SQUARES, &own_matmul, 0.3}, {"4096", &own_matmul, 0.3}}},
    {"matmul-f64", &matmul_f64,
     {{SQUARES, &openblas, 0.8}, {"4096", &cublas, 22e12, RATE_AT_LEAST}}},
    {"small-products", &small_products, {{"4M", &openmp, 1.3}, {"4M", &device_copy, 0.85}}},
    {"triad", &triad, {{"64M", &openmp, 1}, {"64M", &device_copy, 0.97}}},
    {"brighten", &brighten, {{"256M", &openmp, 1}, {"256M", &device_copy, 0.85}}},
    {"transpose", &transpose, {{"4096", &openmp, 2}, {"16384", &device_copy, 0.85}}},
    {"stencil", &stencil, {{"4096", &openmp, 1.3}, {"16384", &device_copy, 0.9}}},
    {"diffusion", &diffusion, {{"256", &openmp, 1}, {"512", &cuda_c, 1.1}}},
    {"convolution", &convolution, {{"2048", &openmp, 5}, {"8192", &device_copy, 0.45}}},
    {"mandelbrot", &mandelbrot, {{"1500", &openmp, 15}, {"4096", &cuda_c, 0.95}}},
    {"black-scholes", &black_scholes, {{"4M", &openmp, 8}, {"64M", &cuda_c, 0.95}}},
    {"row-sums", &row_sums, {{"4096", &openmp, 1}, {"16384", &device_copy, 0.7}}},
    {"column-sums", &column_sums, {{"4096", &openmp, 1}, {"16384", &device_copy, 0.7}}},
    {"nbody", &nbody, {{"8190", &openmp, 10}}},
    {"csr", &csr, {{"1M", &openmp, 0.9}}},
    {"matmul-compile", &matmul,
     {{"1024", IN_A_SECOND}, {"4096", IN_A_SECOND}, {"4096", IN_A_SECOND}, {"4096", IN_A_SECOND}},
     MEASURE_FIRST_LAUNCH},
};

/* Plain kernels whose main rows have stronger rivals, beside the same loop in C. */
static const struct line loops[] = {
    {"matmul-loop", &matmul, {{"1000", &openmp, 6}, {"4096", &cuda_c, 0.95}}},
    {"triad-loop", &triad, {[CUDA] = {"64M", &cuda_c, 0.95}}},
};

static const struct line grouped[] = {
    {"tree-sum", &tree_sum, {{"16M", &pocl, 20}, {"16M", &cuda_c, 0.95}}},
    {"tiled-matmul", &tiled_matmul, {{"1024", &pocl, 10}, {"4096", &cuda_c, 0.95}}},
    {"tiled-transpose", &tiled_transpose, {{"4096", &pocl, 1}, {"16384", &cuda_c, 0.95}}},
    {"histogram", &histogram, {{"16M", &pocl, 1}, {"256M", &cuda_c, 0.95}}},
};

static const struct line library[] = {
    {"inverse-3", &inverse_3, {{"4M", &lapack, 10}, {"4M", &cublas, 25}}},
    {"inverse-6", &inverse_6, {{"1M", &lapack, 4}, {"1M", &cublas, 12}}},
    {"inverse-12", &inverse_12, {{"256K", &lapack, 2}, {"256K", &cublas, 2.5}}},
    {"sum", &sum, {{"64M", &openmp, 1}, {"256M", &cub, 0.95}}},
    {"scan-u32", &scan_u32, {{"64M", &serial, 1}, {"256M", &cub, 0.9}}},
    {"scan-f32", &scan_f32, {{"64M", &serial, 1}, {"256M", &cub, 0.9}}},
    {"sort", &sort, {{"64M", &std_sort, 4}, {"256M", &cub, 0.6}}},
};

/* A sum reads half as much as a dot product. */
static const struct line notation[] = {
    {"einsum-matmul", &einsum_matmul, {{SQUARES, &own_matmul, 0.97}, {"4096", &own_matmul, 0.97}}},
    {"einsum-gradients", &einsum_gradients,
     {{SQUARES, &own_matmul, 2.6, TIME_AT_MOST}, {"4096", &own_matmul, 2.6, TIME_AT_MOST}}},
    {"einsum-dot", &einsum_dot, {{"64M", &own_sum, 2.3, TIME_AT_MOST}, {"256M", &device_copy, 0.85}}},
    {"einsum-convolution", &einsum_convolution,
     {{"2048", &own_convolution, 0.97}, {"8192", &own_convolution, 0.97}}},
};

static const struct line tiles[] = {
    {"tiles-f16", &tiles_f16, {[CUDA] = {"4096", &cublas, 0.8}}},
    {"tiles-f16-mma", &tiles_f16_mma, {[CUDA] = {"4096", &cublas, 0.55}}},
    {"tiles-f32", &tiles_f32,
     {{SQUARES, &own_matmul, 0.9}, {"4096", &own_matmul, 0.9},
      {"4096", &own_matmul, 0.9},  {"4096", &own_matmul, 0.9}}},
};

#define WARM {"1024", NULL, 5e-3, UNDER}

static const struct line overheads[] = {
    {"empty-launch", &empty,
     {{"1", NULL, 1e-6, UNDER},              {"1", &cuda_c, 1.2, TIME_AT_MOST},
      {"1", &raw_vulkan, 1.5, TIME_AT_MOST}, {"1", &raw_opencl, 1.3, TIME_AT_MOST}}},
    {"replay", &replay,
     {{"1024", &launches, 1, TIME_AT_MOST}, {"1024", &launches, 0.5, TIME_AT_MOST},
      {"1024", &launches, 1, TIME_AT_MOST}, {"1024", &launches, 1, TIME_AT_MOST}}},
    {"children", &children,
     {{"10000", &from_host, 1, TIME_AT_MOST}, {"10000", &from_host, 0.1, TIME_AT_MOST},
      {"10000", &from_host, 1, TIME_AT_MOST}, {"10000", &from_host, 1, TIME_AT_MOST}}},
    {"first-launch", &triad,
     {{"1024", &openmp, 1.5, TIME_AT_MOST},     {"1024", &cuda_c, 1.5, TIME_AT_MOST},
      {"1024", &raw_vulkan, 1.5, TIME_AT_MOST}, {"1024", &raw_opencl, 1.5, TIME_AT_MOST}},
     MEASURE_FIRST_LAUNCH},
    {"warm-launch", &triad, {WARM, WARM, WARM, WARM}, MEASURE_WARM_LAUNCH},
    {"host-memory", &black_scholes,
     {{"1024", &openmp, 10e6, UNDER}, {"1024", &cuda_c, 10e6, UNDER}}, MEASURE_MEMORY},
};
/* clang-format on */

static const struct group {
    const char *name;
    const struct line *lines;
    int count;
    /* If not 0, Vulkan and OpenCL repeat CUDA's rows, and should reach this share of its speed. */
    double share_of_cuda;
} groups[] = {
    {"plain", plain, COUNT_OF(plain), 0.85},          {"loops", loops, COUNT_OF(loops)},
    {"grouped", grouped, COUNT_OF(grouped), 0.8},     {"library", library, COUNT_OF(library), 0.7},
    {"notation", notation, COUNT_OF(notation), 0.85}, {"tiles", tiles, COUNT_OF(tiles)},
    {"overheads", overheads, COUNT_OF(overheads)},
};

static struct row make_row(const struct group *group, const struct line *line, enum backend backend)
{
    static const char *const names[BACKEND_COUNT] = {"cpu", "cuda", "vulkan", "opencl"};
    struct contest contest = line->contests[backend];
    if (backend > CUDA && !contest.sizes && group->share_of_cuda > 0)
        contest = (struct contest){line->contests[CUDA].sizes, &own_cuda, group->share_of_cuda};
    return (struct row){names[backend], group->name,   line->name,
                        line->workload, line->measure, contest};
}

static int list_rows(struct row *rows)
{
    int count = 0;
    for (enum backend backend = CPU; backend < BACKEND_COUNT; backend++)
        for (const struct group *group = groups; group < groups + COUNT_OF(groups); group++)
            for (int i = 0; i < group->count; i++) {
                rows[count] = make_row(group, &group->lines[i], backend);
                count += rows[count].contest.sizes != NULL;
            }
    return count;
}

const struct row *row_at(int index)
{
    static struct row rows[BACKEND_COUNT * (COUNT_OF(plain) + COUNT_OF(loops) + COUNT_OF(grouped) +
                                            COUNT_OF(library) + COUNT_OF(notation) +
                                            COUNT_OF(tiles) + COUNT_OF(overheads))];
    static int count;
    if (!count)
        count = list_rows(rows);
    return index < count ? &rows[index] : NULL;
}

struct row row_against_unoptimized(struct row row)
{
    row.contest = (struct contest){row.workload->small_sizes, &unoptimized, 1 / 1.05};
    return row;
}
