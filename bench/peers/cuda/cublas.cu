/* cuBLAS in its default math mode, which keeps all of a float's bits: no TF32. */
#include "../products.h"
#include "platform.h"

#include <cublas_v2.h>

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
