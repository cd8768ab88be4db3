/* Runs the three grouped examples on sizes that do not divide their groups, and checks them against
 * plain loops. Run it from the top of the source tree; WEFT_BACKEND chooses the device. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <weft/weft.h>

enum {
    M = 37,
    N = 50,
    P = 21,
    BYTES = 10007
};

static float a[M][P], b[P][N], bias[N];
static unsigned char bytes[BYTES];

/* With small integers every sum is exact in float, so any right answer has the same bits. */
static void make_inputs(void)
{
    for (int k = 0; k < P; k++) {
        for (int i = 0; i < M; i++)
            a[i][k] = (float)((7 * i + 3 * k) % 41 - 20);
        for (int j = 0; j < N; j++)
            b[k][j] = (float)((5 * k + 11 * j) % 53 - 26);
    }
    for (int j = 0; j < N; j++)
        bias[j] = (float)(j - 25);
    for (int i = 0; i < BYTES; i++)
        bytes[i] = (unsigned char)(i * i / 7);
}

/* Compares the result of a launch with what was expected, and says how it went. */
static bool check(const char *name, weft_status launched, weft_buffer *result, const void *expected,
                  size_t size)
{
    void *found = malloc(size);
    if (!found) {
        perror(name);
        return false;
    }
    bool is_right = false;
    if (launched != WEFT_OK || weft_read(result, found, size) != WEFT_OK) {
        fprintf(stderr, "%s\n", weft_error());
    } else {
        is_right = memcmp(found, expected, size) == 0;
        printf("%s: %s\n", name, is_right ? "correct" : "WRONG");
    }
    free(found);
    return is_right;
}

static bool run_transpose(weft_device *device)
{
    float expected[P][M];
    for (int i = 0; i < M; i++)
        for (int k = 0; k < P; k++)
            expected[k][i] = a[i][k];

    weft_module *module = weft_load(device, "examples/transpose.weft", NULL);
    weft_buffer *in = weft_buffer_new(device, WEFT_F32, WEFT_SHAPE(M, P), a);
    weft_buffer *out = weft_buffer_new(device, WEFT_F32, WEFT_SHAPE(P, M), NULL);
    weft_status status = weft_launch(weft_kernel_get(module, "transpose"), out, in);
    bool is_right = check("transpose", status, out, expected, sizeof expected);

    weft_buffer_free(in);
    weft_buffer_free(out);
    weft_module_free(module);
    return is_right;
}

static bool run_products(weft_device *device)
{
    float product[M][N] = {0}, layer[M][N];
    for (int i = 0; i < M; i++) {
        for (int j = 0; j < N; j++) {
            for (int k = 0; k < P; k++)
                product[i][j] += a[i][k] * b[k][j];
            float biased = product[i][j] + bias[j];
            layer[i][j] = biased > 0 ? biased : 0;
        }
    }

    weft_module *module = weft_load(device, "examples/tiled_matmul.weft", NULL);
    weft_buffer *da = weft_buffer_new(device, WEFT_F32, WEFT_SHAPE(M, P), a);
    weft_buffer *db = weft_buffer_new(device, WEFT_F32, WEFT_SHAPE(P, N), b);
    weft_buffer *dbias = weft_buffer_new(device, WEFT_F32, WEFT_SHAPE(N), bias);
    weft_buffer *dc = weft_buffer_new(device, WEFT_F32, WEFT_SHAPE(M, N), NULL);
    weft_status status = weft_launch(weft_kernel_get(module, "product"), dc, da, db);
    bool is_right = check("product", status, dc, product, sizeof product);
    status = weft_launch(weft_kernel_get(module, "layer"), dc, da, db, dbias);
    is_right &= check("layer", status, dc, layer, sizeof layer);

    weft_buffer_free(da);
    weft_buffer_free(db);
    weft_buffer_free(dbias);
    weft_buffer_free(dc);
    weft_module_free(module);
    return is_right;
}

static bool run_histogram(weft_device *device)
{
    int expected[256] = {0};
    for (int i = 0; i < BYTES; i++)
        expected[bytes[i]]++;

    weft_module *module = weft_load(device, "examples/histogram.weft", NULL);
    weft_buffer *x = weft_buffer_new(device, WEFT_U8, WEFT_SHAPE(BYTES), bytes);
    weft_buffer *counts = weft_buffer_new(device, WEFT_I32, WEFT_SHAPE(256), NULL);
    weft_status status = weft_launch(weft_kernel_get(module, "histogram"), counts, x);
    bool is_right = check("histogram", status, counts, expected, sizeof expected);

    weft_buffer_free(x);
    weft_buffer_free(counts);
    weft_module_free(module);
    return is_right;
}

int main(void)
{
    weft_device *device = weft_open(NULL);
    if (!device) {
        fprintf(stderr, "%s\n", weft_error());
        return EXIT_FAILURE;
    }
    make_inputs();
    bool is_right = run_transpose(device);
    is_right &= run_products(device);
    is_right &= run_histogram(device);
    weft_close(device);
    return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
