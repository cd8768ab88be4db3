/* Fits a small network to a sine by gradient descent. fit.weft has only the model: the build asks
 * for its gradient, as 'gradient=mean_error.grad(slopes, shifts, weights)'. */
#include "fit.weft.h"

#include <math.h>
#include <stdio.h>

enum {
    POINTS = 64,
    WIDTH = 8,
    STEPS = 1500,
    STEPS_PER_REPORT = 300
};

/* Some of the model's numbers. */
struct layer {
    weft_f32_1d values, velocity, gradient;
};

struct fit {
    weft_device *device;
    weft_f32_1d x, y;
    struct layer layers[3]; /* slopes, shifts and weights */
    weft_f32_0d mean, one;
};

static struct layer layer_new(weft_device *device, float from, float to)
{
    float values[WIDTH];
    for (int i = 0; i < WIDTH; i++)
        values[i] = from + (to - from) * (float)i / (WIDTH - 1);
    return (struct layer){weft_f32_1d_new(device, WIDTH, values),
                          weft_f32_1d_new(device, WIDTH, NULL),
                          weft_f32_1d_new(device, WIDTH, NULL)};
}

static struct fit fit_new(weft_device *device)
{
    float x[POINTS], y[POINTS];
    for (int i = 0; i < POINTS; i++) {
        x[i] = 2 * (float)i / (POINTS - 1) - 1;
        y[i] = sinf(4 * x[i]);
    }
    return (struct fit){
        device,
        weft_f32_1d_new(device, POINTS, x),
        weft_f32_1d_new(device, POINTS, y),
        {layer_new(device, 2, 3), layer_new(device, -2, 3), layer_new(device, 0, 0)},
        weft_f32_0d_new(device, NULL),
        weft_f32_0d_new(device, &(float){1}),
    };
}

/* Nothing here waits for the device. */
static bool take_step(const struct fit *f)
{
    const struct layer *l = f->layers;
    if (gradient(f->device, l[0].gradient, l[1].gradient, l[2].gradient, f->one, f->x, f->y,
                 l[0].values, l[1].values, l[2].values))
        return false;
    for (int i = 0; i < 3; i++)
        if (descend(f->device, l[i].values, l[i].velocity, l[i].gradient, 0.1))
            return false;
    return true;
}

static bool report(const struct fit *f, int step, float *mean)
{
    const struct layer *l = f->layers;
    if (mean_error(f->device, f->mean, f->x, f->y, l[0].values, l[1].values, l[2].values) ||
        weft_read(f->mean.buffer, mean, sizeof *mean))
        return false;
    printf("step %4d: mean squared error %.6f\n", step, *mean);
    return true;
}

static void fit_free(const struct fit *f)
{
    for (int i = 0; i < 3; i++) {
        weft_buffer_free(f->layers[i].values.buffer);
        weft_buffer_free(f->layers[i].velocity.buffer);
        weft_buffer_free(f->layers[i].gradient.buffer);
    }
    weft_buffer_free(f->x.buffer);
    weft_buffer_free(f->y.buffer);
    weft_buffer_free(f->mean.buffer);
    weft_buffer_free(f->one.buffer);
    weft_close(f->device);
}

int main(void)
{
    struct fit f = fit_new(weft_open(NULL));
    float mean = NAN;
    bool works = report(&f, 0, &mean);
    for (int step = 1; works && step <= STEPS; step++)
        works = take_step(&f) && (step % STEPS_PER_REPORT || report(&f, step, &mean));
    bool fits = works && mean < 1e-3F;
    if (!fits)
        fprintf(stderr, "fit: %s\n", works ? "the error is still too large" : weft_error());
    fit_free(&f);
    return !fits;
}
