/* Stretches a plate with a hole, by finite elements on finer and finer meshes, and checks that the
 * results approach the known solution as fast as theory says. WEFT_BACKEND chooses the device. */
#include "../common/picture.h"
#include "plot.h"
#include "solver.h"

#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    FEWEST_ELEMENTS = 200,
    MOST_ELEMENTS = 100000000,
    MOST_MESHES = 4
};

struct options {
    double elements;
    const char *out;
};

static _Noreturn void usage(int status)
{
    fputs("usage: fem [--elements N] [--out FILE.png]\n\n"
          "Solves for the stress in a stretched plate with a hole, on up to four meshes.\n\n"
          "  --elements N  about how many triangles the finest has (default 64000)\n"
          "  --out FILE    where to draw its stress (default fem.png)\n",
          status ? stderr : stdout);
    exit(status);
}

static struct options read_options(int argc, char **argv)
{
    static const struct option known[] = {{"elements", required_argument, NULL, 'e'},
                                          {"out", required_argument, NULL, 'o'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    struct options options = {64000, "fem.png"};
    for (int option; (option = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
        if (option == 'e')
            options.elements =
                number_option("elements", optarg, 4 * FEWEST_ELEMENTS, MOST_ELEMENTS);
        else if (option == 'o')
            options.out = optarg;
        else
            usage(option == 'h' ? EXIT_SUCCESS : EXIT_USAGE);
    }
    if (optind < argc)
        usage(EXIT_USAGE);
    return options;
}

struct level {
    int elements;
    double displacement_error, stress_error;
};

/* Prints a row of the table. `out` is NULL if no picture is wanted. */
static struct level run_level(struct workspace *space, double elements, const char *out)
{
    struct mesh mesh = mesh_new(elements);
    struct solution solution = solve(space, &mesh);
    printf("%9d %11d %9.3f ms %9.2f ns %19.2e %13.2e\n", mesh.elements, solution.iterations,
           1e3 * solution.seconds_each, 1e9 * solution.seconds_each / mesh.elements,
           solution.displacement_error, solution.stress_error);
    fflush(stdout);
    if (out)
        plot_stress(&mesh, solution.von_mises, out);
    struct level level = {mesh.elements, solution.displacement_error, solution.stress_error};
    free(solution.von_mises);
    mesh_free(&mesh);
    return level;
}

/* The order is the power of the elements' width by which an error falls. */
static bool check_orders(struct level coarse, struct level fine)
{
    double refinement = log((double)fine.elements / coarse.elements) / 2;
    double displacement = log(coarse.displacement_error / fine.displacement_error) / refinement;
    double stress = log(coarse.stress_error / fine.stress_error) / refinement;
    /* Theory holds once the elements are small beside the hole. */
    double slack = coarse.elements < 3000 ? 0.3 : 0.15;
    bool is_right = fabs(displacement / 2 - 1) < slack && fabs(stress - 1) < slack;
    printf(
        "Order of convergence: %.2f for displacement (theory 2), %.2f for stress (theory 1): %s\n",
        displacement, stress, is_right ? "correct" : "WRONG");
    return is_right;
}

int main(int argc, char **argv)
{
    struct options options = read_options(argc, argv);
    picture_check_path(options.out);
    struct workspace space = workspace_open("fem.weft");

    int halvings = 1;
    while (halvings + 1 < MOST_MESHES && options.elements / pow(4, halvings + 1) >= FEWEST_ELEMENTS)
        halvings++;
    puts(" Elements  Iterations    Each took  Per element  Displacement error  Stress error");
    struct level coarse, fine = {0};
    do {
        coarse = fine;
        fine =
            run_level(&space, options.elements / pow(4, halvings), halvings ? NULL : options.out);
    } while (halvings-- > 0);

    workspace_close(&space);
    return check_orders(coarse, fine) ? EXIT_SUCCESS : EXIT_FAILURE;
}
