/* Each probe runs in a new process of this program, and leaves its figures in a file. So a first
 * launch is really the first, no row inherits another's memory, and a failure costs one row. */
#include "measure.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    PROCESS_ROUNDS = 5
};

#define PROBE_FLAG "--probe"

/* Under OMP_PROC_BIND, OpenMP pins this thread to one core as it is loaded, and a probe would
 * inherit that. So the cores that the program was given are noted before any library starts. */
static cpu_set_t given_cores;

static void note_cores(void)
{
    sched_getaffinity(0, sizeof given_cores, &given_cores);
}

__attribute__((used, section(".preinit_array"))) static void (*const first_call)(void) = note_cores;

static void exchange_figures(const char *scratch, struct figures *figures, bool is_writing)
{
    FILE *file = fopen(formatted("%s/figures", scratch), is_writing ? "wb" : "rb");
    if (!file ||
        (is_writing ? fwrite(figures, sizeof *figures, 1, file)
                    : fread(figures, sizeof *figures, 1, file)) != 1 ||
        fclose(file))
        die("cannot pass figures through %s", scratch);
}

bool measure_serve(int argc, char **argv)
{
    if (argc != 5 || strcmp(argv[1], PROBE_FLAG) != 0)
        return false;
    unsigned long probe = strtoul(argv[2], NULL, 10);
    unsigned long row = strtoul(argv[3], NULL, 10);
    if (probe >= PROBE_COUNT || row >= (unsigned long)row_count)
        return false;
    struct figures figures = probe_run((enum probe)probe, &rows[row], argv[4]);
    exchange_figures(argv[4], &figures, true);
    return true;
}

static bool spawn_probe(enum probe probe, const struct row *row, const char *scratch,
                        struct figures *out)
{
    sched_setaffinity(0, sizeof given_cores, &given_cores);
    if (!run_program((const char *[]){"/proc/self/exe", PROBE_FLAG, formatted("%d", probe),
                                      formatted("%td", row - rows), scratch, NULL}))
        return false;
    exchange_figures(scratch, out, false);
    return true;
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

static bool spawn_cold(enum probe probe, const struct row *row, const char *scratch,
                       struct figures *out)
{
    use_empty_cache(scratch);
    return spawn_probe(probe, row, scratch, out);
}

static bool measure_first_launches(const struct row *row, const char *scratch, struct figures *out)
{
    bool is_warm = row->measure == MEASURE_WARM_LAUNCH;
    if (is_warm && !spawn_cold(PROBE_FIRST_LAUNCH, row, scratch, out))
        return false;
    double ours[PROCESS_ROUNDS], peers[PROCESS_ROUNDS];
    for (int round = 0; round < PROCESS_ROUNDS; round++) {
        struct figures launch, compiler = {0};
        if (!(is_warm ? spawn_probe : spawn_cold)(PROBE_FIRST_LAUNCH, row, scratch, &launch) ||
            (row->platform && !spawn_cold(PROBE_COMPILER, row, scratch, &compiler)))
            return false;
        ours[round] = launch.weft;
        peers[round] = compiler.peer;
    }
    *out = (struct figures){median(ours, PROCESS_ROUNDS), median(peers, PROCESS_ROUNDS)};
    return true;
}

bool measure_row(const struct row *row, const char *scratch, struct figures *out)
{
    if (row->measure == MEASURE_STEADY)
        return spawn_cold(PROBE_STEADY, row, scratch, out);
    if (row->measure == MEASURE_MEMORY)
        return spawn_cold(PROBE_COMPILER, row, scratch, out) &&
               spawn_probe(PROBE_MEMORY, row, scratch, out);
    return measure_first_launches(row, scratch, out);
}
