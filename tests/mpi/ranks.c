/* What a launcher's variables decide. Each test has a process of its own, and sets them itself. */
#include "runtime/ranks.h"

#include <criterion/criterion.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#define OPEN_MPI_RANK "OMPI_COMM_WORLD_LOCAL_RANK"
#define OPEN_MPI_COUNT "OMPI_COMM_WORLD_LOCAL_SIZE"

/* In their order of precedence. */
static const char *const variables[][2] = {
    {OPEN_MPI_RANK, OPEN_MPI_COUNT},
    {"MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE"},
    {"MVP_COMM_WORLD_LOCAL_RANK", "MVP_COMM_WORLD_LOCAL_SIZE"},
    {"MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
    {"PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE"},
    {"SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE"},
};

static void forget_launchers(void)
{
    for (int i = 0; i < COUNT_OF(variables); i++) {
        unsetenv(variables[i][0]);
        unsetenv(variables[i][1]);
    }
    unsetenv("OMP_NUM_THREADS");
}

TestSuite(ranks, .init = forget_launchers);

static void set(const char *name, const char *value)
{
    cr_assert_eq(setenv(name, value, true), 0);
}

static void set_digit(const char *name, int digit)
{
    set(name, (char[]){(char)('0' + digit), '\0'});
}

Test(ranks, there_is_none_without_a_launcher)
{
    struct local_rank rank;
    set(OPEN_MPI_RANK, "");
    set(OPEN_MPI_COUNT, "4");
    cr_assert_eq(local_rank_read(&rank), WEFT_OK);
    cr_assert_null(rank.variable);
    cr_assert_eq(local_rank_count(), 1);
}

Test(ranks, each_launcher_overrules_those_after_it)
{
    set("SLURM_NODEID", "0");
    for (int i = COUNT_OF(variables) - 1; i >= 0; i--) {
        struct local_rank rank;
        set_digit(variables[i][0], i);
        set_digit(variables[i][1], i + 2);
        cr_assert_eq(local_rank_read(&rank), WEFT_OK);
        cr_assert_str_eq(rank.variable, variables[i][0]);
        cr_assert_eq(rank.number, i);
        cr_assert_eq(local_rank_count(), i + 2);
    }
}

Test(ranks, slurm_lists_the_count_of_every_node)
{
    static const struct {
        const char *list;
        int node, count;
    } cases[] = {
        {"4(x2),3,8(x3)", 0, 4}, {"4(x2),3,8(x3)", 1, 4}, {"4(x2),3,8(x3)", 2, 3},
        {"4(x2),3,8(x3)", 5, 8}, {"4(x2),3,8(x3)", 6, 1}, {"4(x", 0, 1},
        {"4(x0),5", 0, 1},       {"four", 0, 1},          {"", 0, 1},
    };
    set("SLURM_LOCALID", "0");
    for (int i = 0; i < COUNT_OF(cases); i++) {
        set("SLURM_STEP_TASKS_PER_NODE", cases[i].list);
        set_digit("SLURM_NODEID", cases[i].node);
        cr_assert_eq(local_rank_count(), cases[i].count, "case %d", i);
    }
}

Test(ranks, a_malformed_rank_fails_unless_the_device_is_numbered)
{
    static const char *const wrong[] = {"x", "-1", "1.5", "2 ", "99999999999999999999"};
    for (int i = 0; i < COUNT_OF(wrong); i++) {
        set(OPEN_MPI_RANK, wrong[i]);
        cr_assert_null(weft_open("check"));
        cr_assert(strstr(weft_error(), OPEN_MPI_RANK " is \"") && strstr(weft_error(), wrong[i]),
                  "%s", weft_error());
    }
    weft_device *device = weft_open("check:0");
    cr_assert_not_null(device);
    weft_close(device);
}

/* A letter for each device: a GPU, a stand-in on the CPU, or one that does not open. */
static const char *kinds;
static unsigned touched;
static int open_count;

static weft_status fake_open(int index, struct backend_device **device, struct device_info *info)
{
    touched |= 1U << index;
    if (kinds[index] == '-')
        return error_set(WEFT_ERROR_SYSTEM, "it does not open");
    *device = NULL;
    info->is_gpu = kinds[index] == 'G';
    open_count++;
    return WEFT_OK;
}

static void fake_close(struct backend_device *device)
{
    (void)device;
    open_count--;
}

static int pick(const char *devices, int rank, bool has_software_drivers)
{
    static const struct backend backend = {.open = fake_open, .close = fake_close};
    struct backend_row row = {"fake", .backend = &backend,
                              .has_software_drivers = has_software_drivers};
    kinds = devices;
    touched = 0;
    return device_for_rank(&row, (int)strlen(devices), rank);
}

Test(ranks, take_the_gpus_in_turn_and_stand_ins_only_if_there_is_none)
{
    static const char *const cases[][2] = {
        {"GGGG", "0123012"}, {"GGc", "0101010"}, {"GGGcc-", "0120120"}, {"Gc", "0000000"},
        {"ccc", "0120120"},  {"cc-", "0101010"}, {"c", "0000000"},      {"--", "0000000"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        for (int rank = 0; cases[i][1][rank]; rank++)
            cr_assert_eq(pick(cases[i][0], rank, true), cases[i][1][rank] - '0', "rank %d on %s",
                         rank, cases[i][0]);
    cr_assert_eq(open_count, 0);
}

Test(ranks, leave_the_gpus_of_others_alone)
{
    for (int rank = 0; rank < 3; rank++) {
        cr_assert_eq(pick("GGGc", rank, true), rank);
        cr_assert_eq(touched & ~(1U << rank), 0);
    }
    cr_assert_eq(pick("GGG", 7, false), 1);
    cr_assert_eq(touched, 0);
}

/* Binds this thread to some of the processors that it may have, and gives how many those are. */
static int bind_to(int most)
{
    cpu_set_t set;
    memset(&set, 0xff, sizeof set);
    cr_assert(!sched_setaffinity(0, sizeof set, &set) && !sched_getaffinity(0, sizeof set, &set));
    int all = CPU_COUNT(&set);
    for (int i = 0; CPU_COUNT(&set) > most; i++)
        CPU_CLR(i, &set);
    cr_assert(!sched_setaffinity(0, sizeof set, &set));
    return all;
}

Test(ranks, share_the_nodes_processors_and_stay_bound)
{
    int all = bind_to(1);
    set(OPEN_MPI_RANK, "1");
    set(OPEN_MPI_COUNT, "2");
    cr_assert_eq(processors_for_rank(), all > 1 ? all / 2 : 1);
    set(OPEN_MPI_COUNT, "100000");
    cr_assert_eq(processors_for_rank(), 1);
    cpu_set_t after;
    cr_assert(!sched_getaffinity(0, sizeof after, &after) && CPU_COUNT(&after) == 1);
}
