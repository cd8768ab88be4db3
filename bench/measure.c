/* Probes run in new processes of this program, which read their jobs from a file and leave figures
 * in another. So a first launch is really the first, and a failure costs one job. A GPU's driver is
 * slow to start, so one backend's steady jobs share a process until one of them fails. */
#include "measure.h"

#include "probes.h"
#include "report.h"
#include "threads.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    PROCESS_ROUNDS = 5
};

#define PROBE_FLAG "--probe"

/* The start of the file of jobs. */
struct order {
    enum probe probe;
    struct settings settings;
};

static FILE *open_in(const char *scratch, const char *name, const char *mode)
{
    FILE *file = fopen(formatted("%s/%s", scratch, name), mode);
    if (!file)
        die("cannot open a file in %s", scratch);
    return file;
}

static void put(FILE *file, const void *data, size_t bytes)
{
    if (fwrite(data, bytes, 1, file) != 1 || fflush(file))
        die("cannot write to the temporary folder");
}

bool measure_serve(int argc, char **argv)
{
    if (argc != 3 || strcmp(argv[1], PROBE_FLAG) != 0)
        return false;
    FILE *in = open_in(argv[2], "jobs", "rb");
    FILE *out = open_in(argv[2], "figures", "wb");
    struct order order;
    if (fread(&order, sizeof order, 1, in) != 1)
        die("the file of jobs is empty");
    for (struct job job; fread(&job, sizeof job, 1, in) == 1;) {
        double start = seconds_now();
        job.figures = probe_run(order.probe, &job, &order.settings);
        put(out, &job.figures, sizeof job.figures);
        if (order.probe == PROBE_STEADY)
            report_progress(&job, &order.settings, seconds_now() - start);
    }
    fclose(in);
    fclose(out);
    return true;
}

/* Gives how many of the jobs, from the first, now have their figures. */
static int spawn_probes(enum probe probe, struct job *jobs, int count,
                        const struct settings *settings)
{
    FILE *file = open_in(settings->scratch, "jobs", "wb");
    put(file, &(struct order){probe, *settings}, sizeof(struct order));
    put(file, jobs, (size_t)count * sizeof *jobs);
    fclose(file);

    file = open_in(settings->scratch, "figures", "w+b");
    bool succeeded = finish_program(
        start_program((const char *[]){"/proc/self/exe", PROBE_FLAG, settings->scratch, NULL}));
    int done = 0;
    while (done < count && fread(&jobs[done].figures, sizeof jobs->figures, 1, file) == 1)
        done++;
    fclose(file);
    return done - (done == count && !succeeded);
}

/* Drivers have caches of their own, which must be as empty as Weft's. */
static void use_empty_cache(const char *scratch)
{
    static const char *const variables[] = {"WEFT_CACHE_DIR", "CUDA_CACHE_PATH",
                                            "__GL_SHADER_DISK_CACHE_PATH", "MESA_SHADER_CACHE_DIR",
                                            "POCL_CACHE_DIR"};
    char *folder = formatted("%s/cache-XXXXXX", scratch);
    if (!mkdtemp(folder))
        die("cannot make a folder in %s", scratch);
    for (int i = 0; i < COUNT_OF(variables); i++)
        setenv(variables[i], folder, true);
}

static bool spawn_warm(enum probe probe, struct job *job, const struct settings *settings)
{
    return spawn_probes(probe, job, 1, settings) == 1;
}

static bool spawn_cold(enum probe probe, struct job *job, const struct settings *settings)
{
    use_empty_cache(settings->scratch);
    return spawn_warm(probe, job, settings);
}

static bool measure_first_launches(struct job *job, const struct settings *settings)
{
    const struct row *row = row_at(job->row);
    bool is_warm = row->measure == MEASURE_WARM_LAUNCH;
    if (is_warm && !spawn_cold(PROBE_FIRST_LAUNCH, job, settings))
        return false;
    int rounds = settings->is_quick ? 1 : PROCESS_ROUNDS;
    double ours[PROCESS_ROUNDS], rivals[PROCESS_ROUNDS];
    for (int round = 0; round < rounds; round++) {
        if (!(is_warm ? spawn_warm : spawn_cold)(PROBE_FIRST_LAUNCH, job, settings))
            return false;
        ours[round] = job->figures.weft;
        if (row->contest.rival && !spawn_cold(PROBE_COMPILER, job, settings))
            return false;
        rivals[round] = job->figures.rival;
    }
    job->figures = (struct figures){median(ours, rounds), median(rivals, rounds)};
    job->figures.speed = job->figures.rival / job->figures.weft;
    return true;
}

static void measure_start_up(struct job *job, const struct settings *settings)
{
    double start = seconds_now();
    bool succeeded =
        row_at(job->row)->measure == MEASURE_MEMORY
            ? spawn_cold(PROBE_COMPILER, job, settings) && spawn_warm(PROBE_MEMORY, job, settings)
            : measure_first_launches(job, settings);
    job->state = succeeded ? MEASURED : FAILED;
    if (succeeded)
        report_progress(job, settings, seconds_now() - start);
}

static bool can_follow(const struct job *job, const struct job *first)
{
    const struct row *row = row_at(job->row);
    return job->state == CHOSEN && row->measure == MEASURE_STEADY &&
           strcmp(row->backend, row_at(first->row)->backend) == 0;
}

/* Settles the first job, and as many after it as one process can. */
static void measure_steady(struct job *first, const struct job *end,
                           const struct settings *settings)
{
    int count = 1;
    while (first + count < end && can_follow(first + count, first))
        count++;
    use_empty_cache(settings->scratch);
    int done = spawn_probes(PROBE_STEADY, first, count, settings);
    for (int i = 0; i < done; i++)
        first[i].state = MEASURED;
    if (done < count)
        first[done].state = FAILED;
}

static void build_peers(const struct jobs *jobs, const struct settings *settings)
{
    struct peer_name *peers = zeroed((size_t)jobs->count * sizeof *peers);
    int count = 0;
    for (int i = 0; i < jobs->count; i++) {
        struct row row = job_row(&jobs->items[i], settings);
        peers[count] = probe_peer(&row);
        count += peers[count].platform && jobs->items[i].state == CHOSEN;
    }
    peers_build(peers, count, settings->peers);
    free(peers);
}

void measure_jobs(struct jobs *jobs, const struct settings *settings)
{
    use_given_cores();
    build_peers(jobs, settings);
    const struct job *end = jobs->items + jobs->count;
    for (struct job *job = jobs->items; job < end; job++) {
        if (job->state != CHOSEN)
            continue;
        if (row_at(job->row)->measure == MEASURE_STEADY)
            measure_steady(job, end, settings);
        else
            measure_start_up(job, settings);
    }
}
