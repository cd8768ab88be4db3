/* Measures the chosen rows, with progress on standard error, and then prints one Markdown table. */
#include "measure.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    EXIT_USAGE = 2,
    MAX_BACKENDS = 8
};

enum state {
    LEFT_OUT,
    CHOSEN,
    NAMED, /* with its backend */
    SKIPPED,
    FAILED,
    MEASURED
};

struct result {
    enum state state;
    struct figures figures;
};

static const char *full_name(const struct row *row)
{
    return formatted("%s/%s", row->backend, row->name);
}

static void print_usage(FILE *out)
{
    fputs("usage: bench [BACKEND | NAME | BACKEND/NAME]...\n\n"
          "Times Weft beside its peers. Run it from the top of the source tree. With no argument,\n"
          "it runs all of these rows whose backend starts, on a GPU if it is meant for one:\n",
          out);
    for (int i = 0; i < row_count; i++)
        fprintf(out, "  %s\n", full_name(&rows[i]));
}

static bool choose_rows(const char *word, struct result *results)
{
    bool found = false;
    for (int i = 0; i < row_count; i++) {
        bool is_named =
            word && (strcmp(word, rows[i].backend) == 0 || strcmp(word, full_name(&rows[i])) == 0);
        if (!is_named && word && strcmp(word, rows[i].name) != 0)
            continue;
        if (results[i].state != NAMED)
            results[i].state = is_named ? NAMED : CHOSEN;
        found = true;
    }
    return found;
}

/* What is known of the backends that have been tried. */
struct survey {
    FILE *out;
    struct finding {
        const char *backend;
        bool starts, is_fit;
    } findings[MAX_BACKENDS];
    int count;
};

/* Says what the backend's device is, or why there is none. */
static struct finding introduce(const char *backend, FILE *out)
{
    weft_device *device = weft_open(backend);
    if (!device) {
        fprintf(out, "%s: does not start: %s\n", backend, weft_error());
        return (struct finding){backend};
    }
    const weft_device_info *info = weft_device_describe(device);
    bool is_fit = info->is_gpu || strcmp(backend, "cpu") == 0;
    fprintf(out, "%s: %s (%s), %d compute units%s\n", backend, info->name, info->features,
            info->compute_units, is_fit ? "" : "; not a GPU, so its rows run only if named");
    weft_close(device);
    return (struct finding){backend, true, is_fit};
}

static struct finding look_up(struct survey *survey, const char *backend)
{
    for (int i = 0; i < survey->count; i++)
        if (strcmp(survey->findings[i].backend, backend) == 0)
            return survey->findings[i];
    return survey->findings[survey->count++] = introduce(backend, survey->out);
}

static enum state try_row(struct survey *survey, const struct row *row, const char *scratch,
                          struct result *result)
{
    bool is_named = result->state == NAMED;
    struct finding own = look_up(survey, row->backend);
    if (!own.starts)
        return is_named ? FAILED : SKIPPED;
    if (!(own.is_fit || is_named) || (row->baseline && !look_up(survey, row->baseline).starts))
        return SKIPPED;
    fprintf(stderr, "measuring %s\n", full_name(row));
    if (!measure_row(row, scratch, &result->figures))
        return FAILED;
    /* So that a run that is cut short has not been wasted. */
    fprintf(stderr, "  %.4g, beside %.4g\n", result->figures.weft, result->figures.peer);
    return MEASURED;
}

static void measure_rows(struct result *results, const char *scratch, FILE *devices)
{
    struct survey survey = {devices};
    for (int i = 0; i < row_count; i++)
        if (results[i].state != LEFT_OUT)
            results[i].state = try_row(&survey, &rows[i], scratch, &results[i]);
}

static const char *amount(const struct row *row, double value)
{
    static const char *const units[] = {"s", "ms", "us", "ns"};
    if (row->measure == MEASURE_MEMORY)
        return formatted("%.3g MB", value / 1e6);
    int unit = 0;
    for (; value < 0.9995 && unit < COUNT_OF(units) - 1; unit++)
        value *= 1000;
    return formatted("%.3g %s", value, units[unit]);
}

static void print_line(const char *const cells[7])
{
    printf("| %-20s | %8s | %8s | %8s | %13s | %-14s | %-7s |\n", cells[0], cells[1], cells[2],
           cells[3], cells[4], cells[5], cells[6]);
}

static void print_row(const struct row *row, const struct result *result)
{
    const struct figures *figures = &result->figures;
    const char *size = formatted("%lld", (long long)row->size);
    if (result->state != MEASURED) {
        print_line((const char *[]){full_name(row), size, "", "", "", "",
                                    result->state == FAILED ? "FAILED" : "skipped"});
        return;
    }
    const char *ratio = "";
    const char *goal;
    bool is_met;
    if (row->goal == UNDER) {
        goal = formatted("under %s", amount(row, row->target));
        is_met = figures->weft < row->target;
    } else {
        bool is_speed = row->goal == SPEED_AT_LEAST;
        double times = is_speed ? figures->peer / figures->weft : figures->weft / figures->peer;
        ratio = formatted("%.2fx %s", times, is_speed ? "speed" : "time");
        goal = formatted("at %s %gx", is_speed ? "least" : "most", row->target);
        is_met = is_speed ? times >= row->target : times <= row->target;
    }
    print_line((const char *[]){full_name(row), size, amount(row, figures->weft),
                                figures->peer > 0 ? amount(row, figures->peer) : "", ratio, goal,
                                is_met ? "met" : "MISSED"});
}

/* Tells whether some row was measured, and none failed. */
static bool print_table(const struct result *results)
{
    print_line((const char *[]){"Row", "Size", "Weft", "Peer", "Ratio", "Goal", "Result"});
    print_line((const char *[]){"---", "---:", "---:", "---:", "---:", "---", "---"});
    int counts[MEASURED + 1] = {0};
    for (int i = 0; i < row_count; i++) {
        counts[results[i].state]++;
        if (results[i].state != LEFT_OUT)
            print_row(&rows[i], &results[i]);
    }
    return counts[MEASURED] > 0 && counts[FAILED] == 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static bool run_benchmark(struct result *results)
{
    if (access("bench/kernels", F_OK) != 0)
        die("bench/kernels is not here; run this from the top of the source tree");
    const char *parent = getenv("TMPDIR");
    char *scratch = formatted("%s/weft-bench-XXXXXX", parent && *parent ? parent : "/tmp");
    char *devices = NULL;
    size_t size = 0;
    FILE *device_list = open_memstream(&devices, &size);
    if (!device_list || !mkdtemp(scratch))
        die("cannot make the folder %s; set TMPDIR to a place for it", scratch);
    measure_rows(results, scratch, device_list);
    nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    fclose(device_list);
    printf("%s\n", devices);
    free(devices);
    return print_table(results);
}

int main(int argc, char **argv)
{
    if (measure_serve(argc, argv))
        return EXIT_SUCCESS;
    struct result *results = zeroed((size_t)row_count * sizeof *results);
    if (argc == 1)
        choose_rows(NULL, results);
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0) {
            print_usage(stdout);
            return EXIT_SUCCESS;
        }
        if (!choose_rows(argv[i], results)) {
            fprintf(stderr, "bench: no row or backend is called \"%s\"\n", argv[i]);
            print_usage(stderr);
            return EXIT_USAGE;
        }
    }
    return run_benchmark(results) ? EXIT_SUCCESS : EXIT_FAILURE;
}
