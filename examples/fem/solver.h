/* Solves the plate on one mesh, on the device. */
#ifndef EXAMPLES_FEM_SOLVER_H
#define EXAMPLES_FEM_SOLVER_H

#include "../common/support.h"
#include "mesh.h"

struct solution {
    int iterations;
    double seconds_each;
    double displacement_error, stress_error; /* root mean squares, over the known solution's */
    double *von_mises;                       /* for each element; the caller frees them */
};

struct solution solve(struct workspace *space, const struct mesh *mesh);

#endif
