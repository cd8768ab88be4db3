#include "plot.h"

#include "../common/picture.h"

#include <math.h>
#include <stdlib.h>

enum {
    SIDE = 800,
    MOST_OUTLINED = 20000 /* more elements would be all outline */
};

static unsigned char blend(unsigned char from, unsigned char to, double share, double light)
{
    return (unsigned char)((from + share * (to - from)) * light);
}

static struct color shade(double stress, double light)
{
    static const struct color ramp[] = {
        {20, 30, 110}, {40, 170, 170}, {235, 70, 50}, {255, 240, 90}};
    int step = stress < 2 ? (int)stress : 2;
    double share = fmin(stress - step, 1);
    struct color from = ramp[step], to = ramp[step + 1];
    return (struct color){blend(from.red, to.red, share, light),
                          blend(from.green, to.green, share, light),
                          blend(from.blue, to.blue, share, light)};
}

/* Pixels' centres are at whole numbers, and y still runs upwards. */
static struct point in_pixels(struct point p)
{
    return (struct point){(p.x + 1) * SIDE / 2 - 0.5, (p.y + 1) * SIDE / 2 - 0.5};
}

/* How far p is to the left of the line from a to b. */
static double depth(struct point a, struct point b, struct point p)
{
    return turn(a, b, p) / hypot(b.x - a.x, b.y - a.y);
}

static void draw_triangle(struct picture picture, const struct point corners[3], double stress,
                          bool is_outlined)
{
    struct point a = corners[0], b = corners[1], c = corners[2];
    long left = lround(fmin(a.x, fmin(b.x, c.x))), right = lround(fmax(a.x, fmax(b.x, c.x)));
    long bottom = lround(fmin(a.y, fmin(b.y, c.y))), top = lround(fmax(a.y, fmax(b.y, c.y)));
    for (long y = bottom; y <= top; y++)
        for (long x = left; x <= right; x++) {
            struct point p = {(double)x, (double)y};
            double inside = fmin(depth(a, b, p), fmin(depth(b, c, p), depth(c, a, p)));
            double light = is_outlined ? fmin(0.6 + 0.5 * inside, 1) : 1;
            if (inside >= 0)
                picture_set(picture, x, SIDE - 1 - y, shade(stress, light));
        }
}

void plot_stress(const struct mesh *mesh, const double *stresses, const char *path)
{
    struct picture picture = picture_new(SIDE, SIDE);
    for (int e = 0; e < mesh->elements; e++) {
        struct point corners[3];
        for (int i = 0; i < 3; i++)
            corners[i] = in_pixels(mesh->points[mesh->corners[e][i]]);
        draw_triangle(picture, corners, stresses[e], mesh->elements <= MOST_OUTLINED);
    }
    picture_write(picture, path);
    free(picture.pixels);
}
