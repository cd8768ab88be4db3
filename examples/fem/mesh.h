/* An unstructured mesh of the square from -1 to 1, less a round hole in its middle. */
#ifndef EXAMPLES_FEM_MESH_H
#define EXAMPLES_FEM_MESH_H

#include <stdbool.h>

#define HOLE_RADIUS 0.35

struct point {
    double x, y;
};

struct mesh {
    int nodes, elements;
    struct point *points;
    bool *is_fixed;    /* true on the square's edge */
    int (*corners)[3]; /* each triangle's nodes, anticlockwise */
};

/* The Delaunay triangulation of random points, with about that many triangles, from 100 up. */
struct mesh mesh_new(double elements);
void mesh_free(struct mesh *mesh);

/* Twice the triangle's area; negative if it runs clockwise. */
double turn(struct point a, struct point b, struct point c);

#endif
