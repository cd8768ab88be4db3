/* Finds the round spots in a picture, lists them and circles them. With no picture, it makes one,
 * and checks that it finds what it drew. WEFT_BACKEND chooses the device. */
#include "discs.h"

#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct options {
    struct search search;
    const char *in, *out; /* the first may be NULL */
    int size, listed;
};

static _Noreturn void usage(int status)
{
    fputs("usage: blobs [OPTION]... [PICTURE]\n\n"
          "Finds the round spots in a PNG or JPEG picture, or in a generated one.\n\n"
          "  --dark          seek dark spots, not bright ones\n"
          "  --min-radius R  in pixels (default 3)\n"
          "  --max-radius R  in pixels (default 24)\n"
          "  --threshold C   the least contrast, where black to white is 1 (default 0.15)\n"
          "  --list N        print the N strongest (default 10)\n"
          "  --size N        the generated picture's side (default 768)\n"
          "  --out FILE      where to write a PNG with the spots circled (default blobs.png)\n",
          status ? stderr : stdout);
    exit(status);
}

static void read_option(struct options *options, int option)
{
    switch (option) {
    case 'd':
        options->search.sign = -1;
        break;
    case 'r':
        options->search.min_radius = number_option("min-radius", optarg, 2, 1000);
        break;
    case 'R':
        options->search.max_radius = number_option("max-radius", optarg, 2, 1000);
        break;
    case 't':
        options->search.threshold = number_option("threshold", optarg, 0.001, 1);
        break;
    case 'l':
        options->listed = (int)number_option("list", optarg, 0, 1e9);
        break;
    case 's':
        options->size = (int)number_option("size", optarg, 8, 16384);
        break;
    case 'o':
        options->out = optarg;
        break;
    default:
        usage(option == 'h' ? EXIT_SUCCESS : EXIT_USAGE);
    }
}

static struct options read_options(int argc, char **argv)
{
    static const struct option known[] = {{"dark", no_argument, NULL, 'd'},
                                          {"min-radius", required_argument, NULL, 'r'},
                                          {"max-radius", required_argument, NULL, 'R'},
                                          {"threshold", required_argument, NULL, 't'},
                                          {"list", required_argument, NULL, 'l'},
                                          {"size", required_argument, NULL, 's'},
                                          {"out", required_argument, NULL, 'o'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    struct options options = {{3, 24, 0.15, 1}, .out = "blobs.png", .size = 768, .listed = 10};
    for (int option; (option = getopt_long(argc, argv, "h", known, NULL)) != -1;)
        read_option(&options, option);
    if (argc - optind > 1)
        usage(EXIT_USAGE);
    options.in = argv[optind];
    if (options.search.min_radius > options.search.max_radius) {
        fprintf(stderr, "blobs: --min-radius is %g, which is more than --max-radius, %g\n",
                options.search.min_radius, options.search.max_radius);
        exit(EXIT_USAGE);
    }
    return options;
}

static void list_blobs(struct blobs blobs, int most)
{
    printf("Blobs: %ld\n", blobs.count);
    for (int i = 0; i < blobs.count && i < most; i++) {
        struct blob blob = blobs.items[i];
        if (i == 0)
            puts("       x        y   radius contrast");
        printf("%8.1f %8.1f %8.1f %8.2f\n", blob.x, blob.y, blob.radius, blob.contrast);
    }
}

static void draw_circle(struct picture picture, struct blob blob)
{
    int steps = (int)(16 * blob.radius);
    for (int i = 0; i < steps; i++) {
        double angle = 2 * M_PI * i / steps;
        picture_set(picture, lround(blob.x + blob.radius * cos(angle)),
                    lround(blob.y + blob.radius * sin(angle)), (struct color){255, 40, 40});
    }
}

int main(int argc, char **argv)
{
    struct options options = read_options(argc, argv);
    picture_check_path(options.out);
    struct picture picture = options.in ? picture_read(options.in) : (struct picture){0};
    struct workspace space = workspace_open("blobs.weft");
    struct blobs discs = {0};
    if (!options.in)
        picture = generate_discs(&space, options.size, options.search, &discs);

    struct blobs found = detect(&space, picture, options.search);
    workspace_close(&space);
    list_blobs(found, options.listed);
    for (int64_t i = 0; i < found.count; i++)
        draw_circle(picture, found.items[i]);
    picture_write(picture, options.out);
    bool is_right = options.in || check_discs(discs, found);

    free(discs.items);
    free(found.items);
    free(picture.pixels);
    return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
