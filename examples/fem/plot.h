/* Draws the stress in the plate. */
#ifndef EXAMPLES_FEM_PLOT_H
#define EXAMPLES_FEM_PLOT_H

#include "mesh.h"

/* Colours each element, from dark blue for 0 to yellow for 3, the known stress's largest value. */
void plot_stress(const struct mesh *mesh, const double *stresses, const char *path);

#endif
