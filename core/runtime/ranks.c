#include "runtime/ranks.h"

#include "runtime/process.h"

#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_DIGITS = 9,
    MOST_PROCESSORS = 8 * CPU_SETSIZE
};

/* Slurm is last, since the ranks of an mpirun inside its job all inherit one SLURM_LOCALID. */
static const struct launcher {
    const char *rank, *count;
    const char *node; /* if `count` lists every node's, this says which is ours */
} launchers[] = {
    {"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"},
    {"MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE"},
    {"MVP_COMM_WORLD_LOCAL_RANK", "MVP_COMM_WORLD_LOCAL_SIZE"},
    {"MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
    {"PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE"},
    {"SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE", "SLURM_NODEID"},
};

static const struct launcher *find_launcher(void)
{
    for (int i = 0; i < COUNT_OF(launchers); i++)
        if (environment_text(launchers[i].rank))
            return &launchers[i];
    return NULL;
}

/* Moves past the digits. Gives -1 if there are none, or too many. */
static int take_number(const char **text)
{
    const char *start = *text;
    size_t digits = strspn(start, "0123456789");
    *text += digits;
    return digits && digits <= MOST_DIGITS ? (int)strtol(start, NULL, 10) : -1;
}

static bool take_word(const char **text, const char *word)
{
    bool is_there = !strncmp(*text, word, strlen(word));
    *text += is_there ? strlen(word) : 0;
    return is_there;
}

/* -1 unless the variable is a number and nothing else. */
static int number_in(const char *variable)
{
    const char *text = environment_text(variable);
    int number = text ? take_number(&text) : -1;
    return text && !*text ? number : -1;
}

/* In "4(x2),3", two nodes have 4 ranks and the third has 3. Gives -1 if `node` is not listed. */
static int count_on_node(const char *list, int node)
{
    while (list && node >= 0) {
        int count = take_number(&list), nodes = 1;
        if (take_word(&list, "(x"))
            nodes = take_number(&list);
        if (node < nodes)
            return count;
        take_word(&list, ")");
        node = take_word(&list, ",") && nodes > 0 ? node - nodes : -1;
    }
    return -1;
}

weft_status local_rank_read(struct local_rank *out)
{
    const struct launcher *launcher = find_launcher();
    *out = launcher ? (struct local_rank){launcher->rank, number_in(launcher->rank)}
                    : (struct local_rank){0};
    if (out->number >= 0)
        return WEFT_OK;
    return error_set(WEFT_ERROR_ARGUMENT,
                     "%s is \"%.40s\", which is no rank, so it cannot choose a device; set it to a "
                     "number from 0, unset it, or give the device's number after the backend's "
                     "name and a colon",
                     out->variable, environment_text(out->variable));
}

int local_rank_count(void)
{
    const struct launcher *launcher = find_launcher();
    if (!launcher)
        return 1;
    int count = launcher->node
                    ? count_on_node(environment_text(launcher->count), number_in(launcher->node))
                    : number_in(launcher->count);
    return count > 1 ? count : 1;
}

enum device_kind {
    DEVICE_UNUSABLE,
    DEVICE_STAND_IN,
    DEVICE_GPU
};

static enum device_kind probe(const struct backend *backend, int index)
{
    struct backend_device *device;
    struct device_info info;
    if (backend->open(index, &device, &info))
        return DEVICE_UNUSABLE;
    backend->close(device);
    return info.is_gpu ? DEVICE_GPU : DEVICE_STAND_IN;
}

/* A backend numbers its GPUs first, and tells what a device is only by opening it. */
static int count_suitable(const struct backend *backend, int count)
{
    int usable = 0;
    for (; count > 0; count--) {
        enum device_kind kind = probe(backend, count - 1);
        if (kind == DEVICE_GPU)
            return count;
        if (kind == DEVICE_STAND_IN && !usable)
            usable = count;
    }
    return usable ? usable : 1;
}

int device_for_rank(const struct backend_row *row, int count, int rank)
{
    if (!row->has_software_drivers || count == 1 || rank == 0)
        return rank % count;
    /* A rank with a GPU to itself touches no other, since a GPU may admit just one process. */
    if (rank < count && probe(row->backend, rank) == DEVICE_GPU)
        return rank;
    return rank % count_suitable(row->backend, count);
}

/* A thread that asks for every processor is given those of its container or batch job, however the
 * launcher has bound its rank. */
static void *count_processors(void *out)
{
    cpu_set_t set[MOST_PROCESSORS / CPU_SETSIZE];
    memset(set, 0xff, sizeof set);
    sched_setaffinity(0, sizeof set, set);
    if (!sched_getaffinity(0, sizeof set, set))
        *(int *)out = CPU_COUNT_S(sizeof set, set);
    return NULL;
}

int processors_for_rank(void)
{
    int ranks = local_rank_count(), processors = 0;
    if (ranks == 1)
        return INT_MAX;
    pthread_t thread;
    if (!pthread_create(&thread, NULL, count_processors, &processors))
        pthread_join(thread, NULL);
    return processors > ranks ? processors / ranks : 1;
}
