/* Runs the kernels of tiles.weft on halves, checks rows of each result against plain loops, and
 * prints the speeds. */
#include "common/support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    HEADS = 8,
    WIDTH = 64,
    CHECKED_ROWS = 12
};

/* The same numbers as floats on the host, and as halves on the device. */
struct array {
    float *values;
    weft_buffer *buffer;
};

/* The output is size x size, or HEADS x size x WIDTH. */
struct work {
    const char *name;
    int size;
    struct array inputs[3];
    weft_shape shape;
    double operations;
    void (*expect_row)(const struct work *work, long row, double *out);
};

/* Only for numbers that a half holds exactly, and that are not subnormal. */
static uint16_t half_from(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return value == 0 ? 0
                      : (uint16_t)((bits >> 16 & 0x8000) | ((bits >> 13) - (112 << 10)) % 0x8000);
}

static double half_value(uint16_t bits)
{
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double size = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
    return exponent == 31 ? NAN : bits >> 15 ? -size : size;
}

/* Eighths from -2 to 2. */
static struct array random_array(struct workspace *space, weft_shape shape)
{
    static uint64_t state;
    weft_buffer *buffer = new_buffer(space, WEFT_F16, shape, NULL);
    size_t count = weft_buffer_bytes(buffer) / sizeof(uint16_t);
    float *values = zeroed(count, sizeof *values);
    uint16_t *halves = zeroed(count, sizeof *halves);
    for (size_t i = 0; i < count; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        values[i] = (float)((state >> 33) % 33) / 8 - 2;
        halves[i] = half_from(values[i]);
    }
    must(weft_write(buffer, halves, count * sizeof *halves));
    free(halves);
    return (struct array){values, buffer};
}

static void expect_product(const struct work *work, long row, double *out)
{
    const float *a = work->inputs[0].values, *b = work->inputs[1].values;
    long n = work->size;
    for (long k = 0; k < n; k++)
        for (long j = 0; j < n; j++)
            out[j] += a[row * n + k] * b[k * n + j];
}

static void expect_layer(const struct work *work, long row, double *out)
{
    expect_product(work, row, out);
    for (int j = 0; j < work->size; j++)
        out[j] = fmax(out[j] + work->inputs[2].values[j], 0);
}

static void expect_attention(const struct work *work, long row, double *out)
{
    const float *q = work->inputs[0].values, *k = work->inputs[1].values;
    const float *v = work->inputs[2].values;
    long first = row - row % work->size;
    double total = 0;
    for (long token = first; token < first + work->size; token++) {
        double score = 0;
        for (int d = 0; d < WIDTH; d++)
            score += q[row * WIDTH + d] * k[token * WIDTH + d];
        double weight = exp(score / sqrt(WIDTH));
        total += weight;
        for (int d = 0; d < WIDTH; d++)
            out[d] += weight * v[token * WIDTH + d];
    }
    for (int d = 0; d < WIDTH; d++)
        out[d] /= total;
}

/* A half has 11 bits, and attention rounds its weights to them too. */
static void check_row(const struct work *work, const uint16_t *result, long row, long width)
{
    double *expected = zeroed((size_t)width, sizeof *expected);
    work->expect_row(work, row, expected);
    for (long j = 0; j < width; j++) {
        double found = half_value(result[row * width + j]);
        if (isnan(found) || fabs(found - expected[j]) > 1e-3 * (1 + fabs(expected[j])))
            fail("%s: element %ld of row %ld is %g, not %g", work->name, j, row, found,
                 expected[j]);
    }
    free(expected);
}

static void check(const struct work *work, const weft_buffer *out)
{
    size_t bytes = weft_buffer_bytes(out);
    uint16_t *result = zeroed(bytes, 1);
    must(weft_read(out, result, bytes));
    long width = work->shape.extents[work->shape.rank - 1];
    long rows = (long)(bytes / sizeof *result) / width;
    for (int i = 0; i < CHECKED_ROWS; i++)
        check_row(work, result, (rows - 1) * i / (CHECKED_ROWS - 1), width);
    free(result);
}

/* Gives the time of one launch. */
static double run(struct workspace *space, const struct work *work, weft_buffer *out, int launches)
{
    const struct array *in = work->inputs;
    weft_kernel *chosen = kernel(space, work->name);
    double start = seconds_now();
    for (int i = 0; i < launches; i++)
        must(in[2].buffer ? weft_launch(chosen, out, in[0].buffer, in[1].buffer, in[2].buffer)
                          : weft_launch(chosen, out, in[0].buffer, in[1].buffer));
    must(weft_wait(space->device));
    return (seconds_now() - start) / launches;
}

/* Frees the inputs. */
static void show(struct workspace *space, struct work work)
{
    weft_buffer *out = new_buffer(space, WEFT_F16, work.shape, NULL);
    run(space, &work, out, 1); /* this one compiles */
    double seconds = run(space, &work, out, weft_device_describe(space->device)->is_gpu ? 20 : 1);
    check(&work, out);
    printf("%-9s %10.3f ms %10.1f GFLOP/s, correct\n", work.name, 1e3 * seconds,
           1e-9 * work.operations / seconds);
    for (int i = 0; i < 3; i++)
        free(work.inputs[i].values);
    free_buffers(space, 0);
}

static struct work product(struct workspace *space, int size)
{
    struct work work = {"matmul", size, .shape = WEFT_SHAPE(size, size), 2 * pow(size, 3),
                        expect_product};
    for (int i = 0; i < 2; i++)
        work.inputs[i] = random_array(space, work.shape);
    return work;
}

static struct work layer(struct workspace *space, int size)
{
    struct work work = product(space, size);
    work.name = "layer";
    work.inputs[2] = random_array(space, WEFT_SHAPE(size));
    work.expect_row = expect_layer;
    return work;
}

static struct work attention(struct workspace *space, int size)
{
    struct work work = {"attention", size, .shape = WEFT_SHAPE(HEADS, size, WIDTH),
                        4.0 * HEADS * size * size * WIDTH, expect_attention};
    for (int i = 0; i < 3; i++)
        work.inputs[i] = random_array(space, work.shape);
    return work;
}

int main(int argc, char **argv)
{
    bool has_size = argc == 3 && !strcmp(argv[1], "--size");
    if (argc > 1 && !has_size) {
        bool wants_help = !strcmp(argv[1], "--help");
        fputs("usage: tiles [--size ROWS]\n", wants_help ? stdout : stderr);
        return wants_help ? EXIT_SUCCESS : EXIT_USAGE;
    }
    int size = has_size ? (int)number_option("size", argv[2], 1, 16384) : 0;
    struct workspace space = workspace_open("tiles.weft");
    if (!has_size)
        size = weft_device_describe(space.device)->is_gpu ? 4096 : 1000;
    show(&space, product(&space, size));
    show(&space, layer(&space, size));
    show(&space, attention(&space, size));
    workspace_close(&space);
    return EXIT_SUCCESS;
}
