/* Draws the Mandelbrot set with kernels that launch kernels, and compares the picture and the time
 * with those of one work-item for each pixel. */
#include "common/picture.h"
#include "common/support.h"

#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* A filament can pass between two pixels of a border, so subdivision may lose a few. */
static const double most_different = 1e-3;

struct options {
    int size, limit;
    const char *out;
};

/* As in subdivide.weft. */
struct place {
    int row, column, size;
};

static _Noreturn void leave_with_usage(FILE *stream, int status)
{
    fputs("usage: subdivide [--size PIXELS] [--limit STEPS] [--out FILE.png]\n", stream);
    exit(status);
}

static struct options read_options(int argc, char **argv)
{
    static const struct option known[] = {
        {"size", required_argument, NULL, 's'},
        {"limit", required_argument, NULL, 'l'},
        {"out", required_argument, NULL, 'o'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    struct options options = {2048, 2048, "subdivide.png"};
    for (int option; (option = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
        if (option == 's')
            options.size = (int)number_option("size", optarg, 1, 8192);
        else if (option == 'l')
            options.limit = (int)number_option("limit", optarg, 1, 1e6);
        else if (option == 'o')
            options.out = optarg;
        else if (option == 'h')
            leave_with_usage(stdout, EXIT_SUCCESS);
        else
            leave_with_usage(stderr, EXIT_USAGE);
    }
    if (optind < argc)
        leave_with_usage(stderr, EXIT_USAGE);
    return options;
}

static weft_status launch(weft_kernel *drawing, weft_buffer *steps, struct options options,
                          bool subdivides)
{
    struct place whole = {0, 0, options.size};
    return subdivides ? weft_launch(drawing, steps, options.limit)
                      : weft_launch(drawing, steps, WEFT_STRUCT(whole), options.limit);
}

/* Gives each pixel's number of steps, for the caller to free. */
static int *draw(struct workspace *space, struct options options, bool subdivides)
{
    const char *name = subdivides ? "subdivide" : "each_pixel";
    weft_buffer *steps = new_buffer(space, WEFT_I32, WEFT_SHAPE(options.size, options.size), NULL);
    double seconds = 0;
    /* The first launch compiles. */
    for (int round = 0; round < 2; round++) {
        double start = seconds_now();
        must(launch(kernel(space, name), steps, options, subdivides));
        must(weft_wait(space->device));
        seconds = seconds_now() - start;
    }
    printf("%-10s %9.3f ms\n", name, 1e3 * seconds);
    int *counts = zeroed(weft_buffer_bytes(steps), 1);
    must(weft_read(steps, counts, weft_buffer_bytes(steps)));
    return counts;
}

static struct color color_of(int steps, int limit)
{
    if (steps == limit)
        return (struct color){0};
    double light = log(steps + 1) / log(limit + 1);
    return (struct color){(unsigned char)(255 * light), (unsigned char)(255 * light * light),
                          (unsigned char)(60 + 120 * (1 - light))};
}

static void save(const int *steps, struct options options)
{
    struct picture picture = picture_new(options.size, options.size);
    for (int i = 0; i < options.size * options.size; i++)
        picture.pixels[i] = color_of(steps[i], options.limit);
    picture_write(picture, options.out);
    free(picture.pixels);
}

int main(int argc, char **argv)
{
    struct options options = read_options(argc, argv);
    picture_check_path(options.out);
    struct workspace space = workspace_open("subdivide.weft");
    int *expected = draw(&space, options, false), *steps = draw(&space, options, true);
    workspace_close(&space);

    int pixels = options.size * options.size, different = 0;
    for (int i = 0; i < pixels; i++)
        different += steps[i] != expected[i];
    printf("%d of %d pixels differ\n", different, pixels);
    save(steps, options);
    free(expected);
    free(steps);
    if (different > most_different * pixels)
        fail("that is more than %g%%", 100 * most_different);
    return EXIT_SUCCESS;
}
