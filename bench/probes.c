/* Sets up a row's problem on both sides, and times it. Only the public header is used, with default
 * settings. The process ends after one probe, so nothing is freed. */
#include "probes.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    ROUNDS = 9
};

static const double shortest_round_seconds = 0.04;

/* The problem, on one of Weft's devices. */
struct weft_side {
    weft_device *device;
    weft_kernel *kernel;
    weft_arg args[WEFT_MAX_ARGS];
};

struct trial {
    const struct row *row;
    struct problem problem;
    struct weft_side ours, baseline;
    struct peer peer;
    struct peer_arg peer_args[WEFT_MAX_ARGS];
};

static weft_arg weft_argument(weft_device *device, const struct argument *argument)
{
    if (argument->data)
        return WEFT_ARG(weft_buffer_new(device, argument->type, argument->shape, argument->data));
    return argument->type == WEFT_F32 ? WEFT_ARG((float)argument->number)
                                      : WEFT_ARG((int)argument->number);
}

static void open_side(struct weft_side *side, const char *backend, const struct problem *problem)
{
    side->device = weft_open(backend);
    for (int i = 0; i < problem->count; i++)
        side->args[i] = weft_argument(side->device, &problem->arguments[i]);
    must(weft_wait(side->device));
}

/* Does all that comes before the kernel's source is read. */
static void set_up_weft(struct trial *trial, const struct row *row)
{
    *trial = (struct trial){.row = row};
    row->workload->prepare(&trial->problem, row->size);
    open_side(&trial->ours, row->backend, &trial->problem);
}

static void load_kernel(struct weft_side *side, const struct row *row)
{
    const char *name = row->workload->name;
    weft_module *module = weft_load(side->device, formatted("bench/kernels/%s.weft", name), NULL);
    side->kernel = weft_kernel_get(module, name);
}

static void set_up_peer(struct trial *trial, const char *scratch)
{
    trial->peer =
        peer_load(trial->row->platform, trial->row->workload->name, scratch, trial->ours.device);
    for (int i = 0; i < trial->problem.count; i++) {
        const struct argument *argument = &trial->problem.arguments[i];
        struct peer_arg *arg = &trial->peer_args[i];
        arg->number = argument->number;
        if (argument->data && trial->peer.upload)
            arg->data = trial->peer.upload(argument->data, argument->bytes);
        for (int axis = 0; axis < argument->shape.rank; axis++)
            arg->extents[axis] = argument->shape.extents[axis];
    }
}

/* Queues `count` launches, and waits once. */
typedef void side(const struct trial *trial, long count);

static void launch(const struct weft_side *on, int argument_count, long count)
{
    for (long i = 0; i < count; i++)
        must(weft_launch_args(on->kernel, NULL, on->args, argument_count));
    must(weft_wait(on->device));
}

static void run_weft(const struct trial *trial, long count)
{
    launch(&trial->ours, trial->problem.count, count);
}

static void require_same_card(const struct trial *trial)
{
    const char *ours = weft_device_name(trial->ours.device);
    const char *theirs = weft_device_name(trial->baseline.device);
    if (strcmp(ours, theirs) != 0)
        die("%s is not the baseline's device, %s", ours, theirs);
}

static void run_baseline(const struct trial *trial, long count)
{
    launch(&trial->baseline, trial->problem.count, count);
}

static void run_peer(const struct trial *trial, long count)
{
    for (long i = 0; i < count; i++)
        trial->peer.run(trial->peer_args);
    trial->peer.wait();
}

static double time_batch(side *run, const struct trial *trial, long count)
{
    double start = seconds_now();
    run(trial, count);
    return seconds_now() - start;
}

/* This is also the warm-up. */
static long find_batch(side *run, const struct trial *trial)
{
    long count = 1;
    while (time_batch(run, trial, count) < shortest_round_seconds)
        count *= 2;
    return count;
}

static void compare_outputs(const struct trial *trial)
{
    for (int i = 0; i < trial->problem.count; i++) {
        const struct argument *argument = &trial->problem.arguments[i];
        if (!argument->is_output)
            continue;
        void *ours = zeroed(argument->bytes);
        must(weft_read(trial->ours.args[i].as.buffer, ours, argument->bytes));
        if (trial->row->baseline)
            must(weft_read(trial->baseline.args[i].as.buffer, argument->data, argument->bytes));
        else
            trial->peer.download(argument->data, trial->peer_args[i].data, argument->bytes);
        check_output(trial->row->workload, argument, ours, argument->data);
        free(ours);
    }
}

static struct figures probe_steady(const struct row *row, const char *scratch)
{
    struct trial trial;
    set_up_weft(&trial, row);
    load_kernel(&trial.ours, row);
    if (row->platform)
        set_up_peer(&trial, scratch);
    if (row->baseline) {
        open_side(&trial.baseline, row->baseline, &trial.problem);
        require_same_card(&trial);
        load_kernel(&trial.baseline, row);
    }

    side *const sides[] = {run_weft, row->baseline ? run_baseline : run_peer};
    int side_count = row->platform || row->baseline ? 2 : 1;
    for (int s = 0; s < side_count; s++)
        sides[s](&trial, 1);
    if (side_count == 2)
        compare_outputs(&trial);

    long batches[2] = {0};
    double times[2][ROUNDS] = {0};
    for (int s = 0; s < side_count; s++)
        batches[s] = find_batch(sides[s], &trial);
    for (int round = 0; round < ROUNDS; round++)
        for (int s = 0; s < side_count; s++)
            times[s][round] = time_batch(sides[s], &trial, batches[s]) / (double)batches[s];
    /* By now the sides have made different numbers of launches. */
    if (side_count == 2 && !row->workload->accumulates)
        compare_outputs(&trial);
    return (struct figures){median(times[0], ROUNDS), median(times[1], ROUNDS)};
}

static struct figures probe_first_launch(const struct row *row, const char *scratch)
{
    (void)scratch;
    struct trial trial;
    set_up_weft(&trial, row);
    double start = seconds_now();
    load_kernel(&trial.ours, row);
    run_weft(&trial, 1);
    return (struct figures){.weft = seconds_now() - start};
}

static FILE *open_source(const char *scratch, const char *mode)
{
    FILE *file = fopen(formatted("%s/source", scratch), mode);
    if (!file)
        die("cannot open the generated source in %s", scratch);
    return file;
}

/* The device is open here too, so that both sides find the driver started. */
static struct figures probe_compiler(const struct row *row, const char *scratch)
{
    struct trial trial;
    set_up_weft(&trial, row);
    load_kernel(&trial.ours, row);
    char *source =
        weft_emit(trial.ours.kernel, row->backend, NULL, trial.ours.args, trial.problem.count);
    if (!source)
        die("%s", weft_error());
    FILE *file = open_source(scratch, "w");
    fputs(source, file);
    fclose(file);

    struct peer peer = peer_load(row->platform, "compiler", scratch, trial.ours.device);
    double start = seconds_now();
    peer.compile(source, scratch);
    double seconds = seconds_now() - start;
    free(source);
    return (struct figures){.peer = seconds};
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
static struct figures probe_memory(const struct row *row, const char *scratch)
{
    char *source = NULL;
    size_t capacity = 0;
    FILE *file = open_source(scratch, "r");
    if (getdelim(&source, &capacity, '\0', file) < 0)
        die("the generated source is empty");
    fclose(file);
    struct peer peer = peer_load(row->platform, "compiler", scratch, NULL);
    peer.download(source, peer.upload(source, 1), 1);
    peer.compile(source, scratch);
    free(source);

    double before = resident_bytes();
    probe_first_launch(row, scratch);
    return (struct figures){.weft = resident_bytes() - before};
}

struct figures probe_run(enum probe probe, const struct row *row, const char *scratch)
{
    static struct figures (*const probes[PROBE_COUNT])(const struct row *, const char *) = {
        [PROBE_STEADY] = probe_steady,
        [PROBE_FIRST_LAUNCH] = probe_first_launch,
        [PROBE_COMPILER] = probe_compiler,
        [PROBE_MEMORY] = probe_memory,
    };
    return probes[probe](row, scratch);
}
