/* Sets up a job's problem on both sides, and times it. Only the public header is used, with default
 * settings. */
#include "probes.h"

#include "check.h"
#include "timing.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct trial {
    struct row row;
    const struct size *size;
    const struct settings *settings;
    struct problem problem, other_problem;
    struct side ours, rival; /* the second has no workload if there is none */
};

struct peer_name probe_peer(const struct row *row)
{
    const struct rival *rival = row->contest.rival;
    if (!rival)
        return (struct peer_name){0};
    const struct workload *workload = rival->workload ? rival->workload : row->workload;
    return (struct peer_name){rival->platform,
                              row->measure == MEASURE_STEADY ? workload->name : "compiler"};
}

static struct peer load_peer(const struct trial *trial)
{
    return peer_load(probe_peer(&trial->row), trial->settings->peers, trial->ours.device);
}

static void set_up_ours(struct trial *trial)
{
    const struct row *row = &trial->row;
    row->workload->prepare(&trial->problem, trial->size->extents);
    trial->ours = side_on_weft(row->workload, &trial->problem,
                               shared_device(row->backend, row->workload->variable));
}

/* A copy reads and writes each byte, so it is given half as many as the kernel moves. */
static const struct problem *prepare_other(struct trial *trial, const struct workload *workload)
{
    int64_t half = (int64_t)problem_bytes(&trial->problem) / 2;
    workload->prepare(&trial->other_problem, workload == &copy ? &half : trial->size->extents);
    return &trial->other_problem;
}

static void set_up_rival(struct trial *trial, const struct rival *rival)
{
    const struct workload *workload = rival->workload ? rival->workload : trial->row.workload;
    const struct problem *problem =
        rival->workload ? prepare_other(trial, workload) : &trial->problem;
    if (rival->platform) {
        trial->rival = side_on_peer(workload, problem, load_peer(trial));
        return;
    }
    weft_device *device =
        shared_device(rival->backend ? rival->backend : trial->row.backend, rival->variable);
    const char *ours = weft_device_name(trial->ours.device);
    if (strcmp(ours, weft_device_name(device)) != 0)
        die("%s is not the rival's device, %s", ours, weft_device_name(device));
    trial->rival = side_on_weft(workload, problem, device);
    side_load_kernel(&trial->rival);
}

/* `twin` has run the same problem, or is NULL. */
static void check_side(const struct side *side, const struct side *twin)
{
    const struct workload *workload = side->workload;
    for (int i = 0; i < side->problem->count; i++) {
        const struct argument *argument = &side->problem->arguments[i];
        if (!argument->is_output)
            continue;
        if (!workload->expect && !twin)
            die("%s has no reference, and no peer that does the same work", workload->name);
        void *result = side_read(side, i);
        if (workload->expect)
            check_against_reference(workload, side->problem, i, result);
        if (twin) {
            void *twins = side_read(twin, i);
            check_against_peer(workload, argument, result, twins);
            free(twins);
        }
        free(result);
    }
}

static void check_results(const struct trial *trial)
{
    bool is_twin = trial->rival.problem == &trial->problem;
    check_side(&trial->ours, is_twin ? &trial->rival : NULL);
    if (!is_twin && trial->rival.device)
        check_side(&trial->rival, NULL);
}

static double work_done(const struct trial *trial)
{
    enum rate rate = trial->row.workload->rate;
    if (rate == RATE_FLOPS)
        return 2 * trial->problem.steps;
    return rate == RATE_BYTES ? (double)problem_bytes(&trial->problem) : 0;
}

static struct figures probe_steady(struct trial *trial)
{
    const struct contest *contest = &trial->row.contest;
    struct side *rival = contest->rival ? &trial->rival : NULL;
    set_up_ours(trial);
    side_load_kernel(&trial->ours);
    side_record(&trial->ours);
    side_run(&trial->ours, 1);
    if (rival) {
        set_up_rival(trial, contest->rival);
        side_run(rival, 1);
    }
    check_results(trial);

    struct figures figures = time_sides(&trial->ours, rival, contest, trial->settings);
    figures.work = work_done(trial);
    if (rival && rival->peer.describe)
        snprintf(figures.rival_note, sizeof figures.rival_note, "%s", rival->peer.describe());
    /* By now the sides have made different numbers of launches. */
    if (!trial->row.workload->accumulates && !trial->settings->is_quick)
        check_results(trial);

    side_free(&trial->ours);
    if (rival)
        side_free(rival);
    problem_free(&trial->problem);
    problem_free(&trial->other_problem);
    return figures;
}

static struct figures probe_first_launch(struct trial *trial)
{
    set_up_ours(trial);
    double start = seconds_now();
    side_load_kernel(&trial->ours);
    side_run(&trial->ours, 1);
    double seconds = seconds_now() - start;
    if (trial->row.workload->expect)
        check_side(&trial->ours, NULL);
    return (struct figures){.weft = seconds};
}

static FILE *open_source(const char *scratch, const char *mode)
{
    FILE *file = fopen(formatted("%s/source", scratch), mode);
    if (!file)
        die("cannot open the generated source in %s", scratch);
    return file;
}

/* The device is open here too, so that both sides find the driver started. */
static struct figures probe_compiler(struct trial *trial)
{
    const char *scratch = trial->settings->scratch;
    set_up_ours(trial);
    side_load_kernel(&trial->ours);
    char *source = weft_emit(trial->ours.kernel, trial->row.backend, NULL, trial->ours.args,
                             trial->problem.count);
    if (!source)
        die("%s", weft_error());
    FILE *file = open_source(scratch, "w");
    fputs(source, file);
    fclose(file);

    struct peer peer = load_peer(trial);
    double start = seconds_now();
    peer.compile(source, scratch);
    double seconds = seconds_now() - start;
    free(source);
    return (struct figures){.rival = seconds};
}

/* Freed memory is first given back, so that the compiler's leavings count for neither side. */
static double resident_bytes(void)
{
    malloc_trim(0);
    char line[128];
    FILE *file = fopen("/proc/self/statm", "r");
    if (!file || !fgets(line, sizeof line, file))
        die("cannot read /proc/self/statm");
    fclose(file);
    char *second_field;
    strtol(line, &second_field, 10);
    return strtod(second_field, NULL) * (double)sysconf(_SC_PAGESIZE);
}

/* The peer first starts the driver and compiles the same source. What is added then is Weft's. */
static struct figures probe_memory(struct trial *trial)
{
    const char *scratch = trial->settings->scratch;
    char *source = NULL;
    size_t capacity = 0;
    FILE *file = open_source(scratch, "r");
    if (getdelim(&source, &capacity, '\0', file) < 0)
        die("the generated source is empty");
    fclose(file);
    struct peer peer = load_peer(trial);
    peer.download(source, peer.upload(source, 1), 1);
    peer.compile(source, scratch);
    free(source);

    double before = resident_bytes();
    probe_first_launch(trial);
    return (struct figures){.weft = resident_bytes() - before};
}

struct figures probe_run(enum probe probe, const struct job *job, const struct settings *settings)
{
    static struct figures (*const probes[PROBE_COUNT])(struct trial *) = {
        [PROBE_STEADY] = probe_steady,
        [PROBE_FIRST_LAUNCH] = probe_first_launch,
        [PROBE_COMPILER] = probe_compiler,
        [PROBE_MEMORY] = probe_memory,
    };
    return probes[probe](&(struct trial){job_row(job, settings), &job->size, settings});
}
