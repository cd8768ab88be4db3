#include "options.h"

#include "../common/support.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_CELLS_ON_AXIS = 32768, /* so that an int can count a face */
    MOST_STEPS = 1000000000
};

static const char usage[] =
    "usage: mpirun -n RANKS diffusion [OPTION...]\n"
    "\n"
    "Solves the heat equation in a box, with a block of it on each rank's device.\n"
    "  --size N, --size LxMxN   the cells along each axis (96)\n"
    "  --steps N                the time steps (50)\n"
    "  --no-overlap             exchange the halos before the interior's work, not during it\n"
    "  --no-check               do not solve it again on rank 0, which must hold it all for that\n";

/* Moves past a whole number from 1 to `most`. Gives 0 for anything else. */
static long take_count(const char **text, long most)
{
    size_t digits = strspn(*text, "0123456789");
    long count = digits ? strtol(*text, NULL, 10) : 0;
    *text += digits;
    return count <= most ? count : 0;
}

static bool parse_size(const char *text, struct box *out)
{
    const char *rest = text;
    int64_t first = take_count(&rest, MOST_CELLS_ON_AXIS);
    bool is_cube = !*rest;
    *out = (struct box){.size = {first, is_cube ? first : 0, is_cube ? first : 0}};
    for (int axis = 1; axis < AXES && *rest == 'x'; axis++) {
        rest++;
        out->size[axis] = take_count(&rest, MOST_CELLS_ON_AXIS);
    }
    if (!*rest && box_cells(*out))
        return true;
    fprintf(stderr, "diffusion: --size takes N or LxMxN, each from 1 to %d, not '%s'\n",
            MOST_CELLS_ON_AXIS, text);
    return false;
}

static bool parse_steps(const char *text, int *out)
{
    const char *rest = text;
    *out = (int)take_count(&rest, MOST_STEPS);
    if (!*rest && *out)
        return true;
    fprintf(stderr, "diffusion: --steps takes a whole number from 1 to %d, not '%s'\n", MOST_STEPS,
            text);
    return false;
}

static struct options end_with_usage(int status)
{
    fputs(usage, status ? stderr : stdout);
    return (struct options){.has_ended = true, .exit_status = status};
}

struct options options_parse(int argc, char **argv)
{
    static const struct option known[] = {
        {"size", required_argument, NULL, 's'}, {"steps", required_argument, NULL, 't'},
        {"no-overlap", no_argument, NULL, 'o'}, {"no-check", no_argument, NULL, 'c'},
        {"help", no_argument, NULL, 'h'},       {0},
    };
    struct options options = {{.size = {96, 96, 96}}, 50, .overlaps = true, .checks = true};
    for (int letter; (letter = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
        if (letter == 'h')
            return end_with_usage(EXIT_SUCCESS);
        if (letter == '?' || (letter == 's' && !parse_size(optarg, &options.whole)) ||
            (letter == 't' && !parse_steps(optarg, &options.steps)))
            return end_with_usage(EXIT_USAGE);
        options.overlaps &= letter != 'o';
        options.checks &= letter != 'c';
    }
    if (optind == argc)
        return options;
    fprintf(stderr, "diffusion: '%s' is no option\n", argv[optind]);
    return end_with_usage(EXIT_USAGE);
}
