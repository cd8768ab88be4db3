/* The command line. */
#ifndef EXAMPLES_DIFFUSION_OPTIONS_H
#define EXAMPLES_DIFFUSION_OPTIONS_H

#include "grid.h"

#include <stdbool.h>

struct options {
    struct box whole;
    int steps;
    bool overlaps, checks;
    bool has_ended; /* it asked for help or was wrong, and that has been printed */
    int exit_status;
};

struct options options_parse(int argc, char **argv);

#endif
