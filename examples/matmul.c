/* Multiplies two matrices on every device found, checks the product, and prints the speed.
 *
 * With Weft installed:  cc matmul.c $(pkg-config --cflags --libs weft) -o matmul */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <weft/weft.h>

#ifndef KERNEL_PATH
#define KERNEL_PATH "matmul.weft"
#endif

enum {
    N = 1000,
    REPEATS = 5
};

struct matrices {
    float a[N][N], b[N][N];
    float expected[N][N], product[N][N];
};

/* With small integers every sum is exact in float, so any right answer has the same bits. */
static void prepare(struct matrices *host)
{
    for (int i = 0; i < N; i++) {
        for (int j = 0; j < N; j++) {
            host->a[i][j] = (float)((7 * i + 3 * j) % 17 - 8);
            host->b[i][j] = (float)((5 * i + 11 * j) % 13 - 6);
        }
    }
    for (int i = 0; i < N; i++)
        for (int k = 0; k < N; k++)
            for (int j = 0; j < N; j++)
                host->expected[i][j] += host->a[i][k] * host->b[k][j];
}

static int count_wrong(const struct matrices *host)
{
    int wrong = 0;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            wrong += host->product[i][j] != host->expected[i][j];
    return wrong;
}

static double now(void)
{
    struct timespec time;
    timespec_get(&time, TIME_UTC);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* Fills host->product, and gives the time of one multiplication. */
static weft_status multiply(weft_device *device, struct matrices *host, double *seconds)
{
    /* None of these needs a check: a NULL fails the launch, and keeps the message of its cause. */
    weft_module *module = weft_load(device, KERNEL_PATH, NULL);
    weft_kernel *matmul = weft_kernel_get(module, "matmul");
    weft_buffer *a = weft_buffer_new(device, WEFT_F32, WEFT_SHAPE(N, N), host->a);
    weft_buffer *b = weft_buffer_new(device, WEFT_F32, WEFT_SHAPE(N, N), host->b);
    weft_buffer *c = weft_buffer_new(device, WEFT_F32, WEFT_SHAPE(N, N), NULL);

    /* The first launch compiles the kernel, and the read waits for it. */
    weft_status status = weft_launch(matmul, c, a, b);
    if (!status)
        status = weft_read(c, host->product, sizeof host->product);

    /* Launches are queued, so the clock is read after a wait. A slow device gets only one. */
    double start = now();
    int repeats = 0;
    do {
        if (!status)
            status = weft_launch(matmul, c, a, b);
        if (!status)
            status = weft_wait(device);
    } while (++repeats < REPEATS && now() - start < 0.5);
    *seconds = (now() - start) / repeats;

    weft_buffer_free(a);
    weft_buffer_free(b);
    weft_buffer_free(c);
    weft_module_free(module);
    return status;
}

static bool run_on(weft_device *device, const char *spec, struct matrices *host)
{
    double seconds;
    bool is_right = false;
    if (multiply(device, host, &seconds) != WEFT_OK) {
        fprintf(stderr, "%s: %s\n", spec, weft_error());
    } else {
        is_right = count_wrong(host) == 0;
        printf("%s (%s): %dx%d matmul in %.2f ms, %.1f GFLOP/s, %s\n", spec,
               weft_device_name(device), N, N, seconds * 1e3, 2e-9 * N * N * N / seconds,
               is_right ? "correct" : "WRONG");
    }
    return is_right;
}

int main(void)
{
    struct matrices *host = calloc(1, sizeof *host);
    if (!host) {
        perror("matmul");
        return EXIT_FAILURE;
    }
    prepare(host);

    int devices = 0, right = 0;
    const char *backend;
    for (int i = 0; (backend = weft_backend_name(i)); i++) {
        int count;
        if (strcmp(backend, "check") == 0)
            continue; /* an interpreter, for debugging: this would take it many minutes */
        if (weft_device_count(backend, &count) != WEFT_OK) {
            printf("%s: skipped: %s\n", backend, weft_error());
            continue;
        }
        for (int index = 0; index < count; index++) {
            char spec[32];
            snprintf(spec, sizeof spec, "%s:%d", backend, index);
            weft_device *device = weft_open(spec);
            if (!device) {
                printf("%s: skipped: %s\n", spec, weft_error());
                continue;
            }
            devices++;
            right += run_on(device, spec, host);
            weft_close(device);
        }
    }
    free(host);
    return devices > 0 && right == devices ? EXIT_SUCCESS : EXIT_FAILURE;
}
