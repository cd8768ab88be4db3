/* Measures the chosen rows, with progress on standard error, and then prints one Markdown table. */
#include "measure.h"
#include "report.h"
#include "survey.h"

#include <errno.h>
#include <ftw.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    EXIT_USAGE = 2
};

static void print_usage(void)
{
    puts(
        "usage: bench [OPTION]... [BACKEND | [BACKEND/]NAME[:SIZE,...] | [BACKEND/]GROUP]...\n\n"
        "Times Weft beside its peers. Run it from the top of the source tree. If no row is named,\n"
        "it runs all whose backend starts, on a GPU if the row is meant for one.\n\n"
        "  --quick                fewer and shorter rounds\n"
        "  --against-unoptimized  beside WEFT_OPTIMIZE=0, at small and skinny sizes\n"
        "  --full-size            with that, at the rows' own sizes too\n"
        "  --peers FOLDER         keep the compiled peers there, and use those that it has\n\n"
        "A size is one number for all axes, or one for each, as in matmul:512x4096x64 or "
        "triad:1M.\n");
    const struct row *row;
    for (int i = 0; (row = row_at(i)); i++)
        printf("  %-24s %-10s %s\n", formatted("%s/%s", row->backend, row->name), row->group,
               row->contest.sizes);
}

static void read_options(int argc, char **argv, struct settings *settings)
{
    static const struct option options[] = {
        {"quick", no_argument, NULL, 'q'},     {"against-unoptimized", no_argument, NULL, 'u'},
        {"full-size", no_argument, NULL, 'f'}, {"peers", required_argument, NULL, 'p'},
        {"help", no_argument, NULL, 'h'},      {0},
    };
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        switch (option) {
        case 'q':
            settings->is_quick = true;
            break;
        case 'u':
            settings->is_against_unoptimized = true;
            break;
        case 'f':
            settings->adds_full_size = true;
            break;
        case 'p':
            if ((mkdir(optarg, 0755) && errno != EEXIST) || !realpath(optarg, settings->peers))
                die("cannot use the folder %s: %s", optarg, strerror(errno));
            break;
        case 'h':
            print_usage();
            exit(EXIT_SUCCESS);
        default:
            exit(EXIT_USAGE);
        }
    }
}

static void choose(struct jobs *jobs, const char *word, const struct settings *settings)
{
    const char *mistake = jobs_choose(jobs, word, settings);
    if (mistake) {
        fprintf(stderr, "bench: %s: %s; see --help\n", word ? word : "the table of rows", mistake);
        exit(EXIT_USAGE);
    }
}

static void make_scratch(struct settings *settings)
{
    const char *parent = getenv("TMPDIR");
    snprintf(settings->scratch, sizeof settings->scratch, "%s/weft-bench-XXXXXX",
             parent && *parent ? parent : "/tmp");
    if (!mkdtemp(settings->scratch))
        die("cannot make the folder %s; set TMPDIR to a place for it", settings->scratch);
    if (!*settings->peers)
        memcpy(settings->peers, settings->scratch, sizeof settings->peers);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

/* Tells whether some job was measured, and none failed. */
static bool run_benchmark(struct jobs *jobs, struct settings *settings)
{
    if (access("bench/kernels", F_OK) != 0)
        die("bench/kernels is not here; run this from the top of the source tree");
    survey_devices(jobs, settings);
    make_scratch(settings);
    measure_jobs(jobs, settings);
    nftw(settings->scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    report_table(jobs, settings);

    int counts[MEASURED + 1] = {0};
    for (int i = 0; i < jobs->count; i++)
        counts[jobs->items[i].state]++;
    return counts[MEASURED] > 0 && counts[FAILED] == 0;
}

int main(int argc, char **argv)
{
    if (measure_serve(argc, argv))
        return EXIT_SUCCESS;
    static struct settings settings;
    static struct jobs jobs;
    read_options(argc, argv, &settings);
    if (optind == argc)
        choose(&jobs, NULL, &settings);
    for (int i = optind; i < argc; i++)
        choose(&jobs, argv[i], &settings);
    return run_benchmark(&jobs, &settings) ? EXIT_SUCCESS : EXIT_FAILURE;
}
