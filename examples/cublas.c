/* Calls cuBLAS on Weft's buffers and stream, between two pieces of Weft's own work. Nothing is
 * copied, and nothing waits until the result is read. */
#include <cublas_v2.h>
#include <stdio.h>
#include <weft/weft.h>

enum {
    N = 2048
};

/* c = a b. cuBLAS reads matrices by columns, so it is asked for the transpose: b' a'. */
static bool multiply(cublasHandle_t blas, weft_device *device, weft_buffer *c, weft_buffer *a,
                     weft_buffer *b)
{
    cudaStream_t stream;
    void *to, *left, *right;
    if (weft_stream_native(weft_stream_current(device), "cudaStream_t", &stream) ||
        weft_buffer_native(c, "void *", &to, NULL) ||
        weft_buffer_native(a, "void *", &left, NULL) ||
        weft_buffer_native(b, "void *", &right, NULL)) {
        fprintf(stderr, "%s\n", weft_error());
        return false;
    }
    const float one = 1, zero = 0;
    cublasStatus_t status = cublasSetStream(blas, stream);
    if (!status)
        status = cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, N, N, N, &one, right, N, left, N,
                             &zero, to, N);
    if (status)
        fprintf(stderr, "cuBLAS: %s\n", cublasGetStatusString(status));
    return !status;
}

static bool report(weft_status status)
{
    if (status)
        fprintf(stderr, "%s\n", weft_error());
    return !status;
}

int main(void)
{
    weft_device *device = weft_open("cuda");
    cublasHandle_t blas;
    if (!device || cublasCreate(&blas)) {
        fprintf(stderr, "%s\n", device ? "cuBLAS cannot start" : weft_error());
        weft_close(device);
        return 1;
    }
    weft_buffer *a = weft_buffer_new(device, WEFT_F32, WEFT_SHAPE(N, N), NULL);
    weft_buffer *b = weft_buffer_new(device, WEFT_F32, WEFT_SHAPE(N, N), NULL);
    weft_buffer *c = weft_buffer_new(device, WEFT_F32, WEFT_SHAPE(N, N), NULL);
    weft_buffer *total = weft_buffer_new(device, WEFT_F64, WEFT_SHAPE(), NULL);
    double sum = 0;
    bool works = report(weft_fill(a, 2)) && report(weft_fill(b, 3)) &&
                 multiply(blas, device, c, a, b) && report(weft_reduce(total, c, WEFT_SUM)) &&
                 report(weft_read(total, &sum, sizeof sum));
    bool is_right = works && sum == 6.0 * N * N * N;
    if (works)
        printf("%s: the product's elements add up to %.0f, %s\n", weft_device_name(device), sum,
               is_right ? "correct" : "WRONG");
    cublasDestroy(blas);
    weft_buffer_free(a);
    weft_buffer_free(b);
    weft_buffer_free(c);
    weft_buffer_free(total);
    weft_close(device);
    return !is_right;
}
