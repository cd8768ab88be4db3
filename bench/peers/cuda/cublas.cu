/* cuBLAS in its default math mode, which keeps all of a float's bits: no TF32. */
#include "../products.h"
#include "platform.h"

#include <cublas_v2.h>
#include <vector>

static void check(cublasStatus_t status)
{
    require(status == CUBLAS_STATUS_SUCCESS, cublasGetStatusString(status));
}

static cublasHandle_t library(void)
{
    static cublasHandle_t handle;
    if (!handle) {
        check(cublasCreate(&handle));
        check(cublasSetMathMode(handle, CUBLAS_DEFAULT_MATH));
        check(cublasSetStream(handle, stream));
    }
    return handle;
}

const char *peer_describe(void)
{
    static char line[64];
    int version;
    check(cublasGetVersion(library(), &version));
    snprintf(line, sizeof line, "cuBLAS: %d.%d.%d, default math mode", version / 10000,
             version / 100 % 100, version % 100);
    return line;
}

/* cuBLAS is column-major, so it is asked for the transpose of c, as b's times a's. */
template <typename T, typename Single, typename Batched>
static void multiply_with(const struct product &x, Single single, Batched batched)
{
    cublasOperation_t a_form = x.a_is_transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
    cublasOperation_t b_form = x.b_is_transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
    const T one = 1, beta = x.beta, *a = (const T *)x.a, *b = (const T *)x.b;
    if (x.count == 1)
        check(single(library(), b_form, a_form, x.n, x.m, x.p, &one, b, x.b_width, a, x.a_width,
                     &beta, (T *)x.c, x.n));
    else
        check(batched(library(), b_form, a_form, x.n, x.m, x.p, &one, b, x.b_width, x.p * x.n, a,
                      x.a_width, x.m * x.p, &beta, (T *)x.c, x.n, x.m * x.n, x.count));
}

static void multiply(struct product product)
{
    if (product.is_double)
        multiply_with<double>(product, cublasDgemm, cublasDgemmStridedBatched);
    else
        multiply_with<float>(product, cublasSgemm, cublasSgemmStridedBatched);
}

/* Halves, summed in float, on the tensor cores. */
extern "C" void peer_run_tiles(const struct peer_arg *args)
{
    const struct product x = product_of(args, 0);
    const float one = 1, zero = 0;
    check(cublasGemmEx(library(), CUBLAS_OP_N, CUBLAS_OP_N, x.n, x.m, x.p, &one, x.b, CUDA_R_16F,
                       x.b_width, x.a, CUDA_R_16F, x.a_width, &zero, x.c, CUDA_R_16F, x.n,
                       CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
}

/* matinvBatched takes each matrix by its address, and gives a status for each. */
static float **inverses, **matrices;
static int *statuses;

static float **list_matrices(const struct peer_arg &array)
{
    std::vector<float *> list(array.extents[0]);
    for (size_t e = 0; e < list.size(); e++)
        list[e] = (float *)array.data + e * array.extents[1] * array.extents[2];
    return (float **)peer_upload(list.data(), list.size() * sizeof list[0]);
}

extern "C" void peer_prepare_inverses(const struct peer_arg *args)
{
    peer_free(inverses);
    peer_free(matrices);
    peer_free(statuses);
    inverses = list_matrices(args[0]);
    matrices = list_matrices(args[1]);
    statuses = (int *)peer_upload(NULL, args[0].extents[0] * sizeof *statuses);
}

/* A transpose's inverse is the inverse's transpose, so the order of storage does not matter. */
extern "C" void peer_run_inverses(const struct peer_arg *args)
{
    int count = args[0].extents[0], n = args[0].extents[1];
    check(cublasSmatinvBatched(library(), n, matrices, n, inverses, n, statuses, count));
}
