/* 3-D diffusion over any number of MPI ranks: see docs/mpi.md. Nothing here chooses a device, since
 * weft_open() gives the ranks of a node different ones. */
#include "block.h"
#include "check.h"
#include "options.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_LISTED_RANKS = 16,
    LINE_BYTES = 200
};

static int rank, ranks;

/* The others would wait for ever for a rank that has left, and not every launcher ends them. */
static void stop_all_if_early(void)
{
    int is_finished;
    MPI_Finalized(&is_finished);
    if (is_finished)
        return;
    fprintf(stderr, "diffusion: rank %d has failed, so all stop\n", rank);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

/* Rank 0 reads them, so that all agree, and a mistake is reported once. */
static struct options share_options(int argc, char **argv)
{
    struct options options = rank == 0 ? options_parse(argc, argv) : (struct options){0};
    MPI_Bcast(&options, sizeof options, MPI_BYTE, 0, MPI_COMM_WORLD);
    return options;
}

static void print_devices(const weft_device *device)
{
    const weft_device_info *info = weft_device_describe(device);
    char own[LINE_BYTES] = "";
    snprintf(own, sizeof own, "%s:%d, %s, %d compute unit%s", info->backend, info->index,
             info->name, info->compute_units, info->compute_units == 1 ? "" : "s");
    char(*lines)[LINE_BYTES] = zeroed(rank == 0 ? (size_t)ranks : 0, LINE_BYTES);
    MPI_Gather(own, LINE_BYTES, MPI_CHAR, lines, LINE_BYTES, MPI_CHAR, 0, MPI_COMM_WORLD);
    for (int i = 0; rank == 0 && i < ranks && i < MOST_LISTED_RANKS; i++)
        printf("rank %d: %s\n", i, lines[i]);
    free(lines);
}

static void print_grid(const struct grid *grid)
{
    const int64_t *size = grid->whole.size;
    printf("%" PRId64 "x%" PRId64 "x%" PRId64 " cells in %dx%dx%d blocks, on %d of %d ranks\n",
           size[0], size[1], size[2], grid->blocks[0], grid->blocks[1], grid->blocks[2],
           grid_block_count(grid), ranks);
    fflush(stdout);
}

static double seconds_when_all_arrive(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    return seconds_now();
}

/* One rank of a node at a time, so that the rest find their kernels in the cache. Besides, PoCL
 * can abort if several processes build the same kernel at once. */
static void warm_up_in_turn(const struct block *block)
{
    MPI_Comm node;
    int own, count;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &own);
    MPI_Comm_size(node, &count);
    for (int turn = 0; turn < count; turn++) {
        if (turn == own && block)
            block_warm_up(block);
        MPI_Barrier(node);
    }
    MPI_Comm_free(&node);
}

/* Gives this rank's part of the result, or NULL if it has no block. */
static float *solve(struct workspace *space, const struct grid *grid, const struct options *options)
{
    bool has_block = rank < grid_block_count(grid);
    struct block block =
        has_block ? block_new(space, grid, rank, options->overlaps) : (struct block){0};
    warm_up_in_turn(has_block ? &block : NULL);
    double start = seconds_when_all_arrive();
    if (has_block)
        block_run(&block, options->steps);
    double each = (seconds_when_all_arrive() - start) / options->steps;
    if (rank == 0)
        printf("%d steps: %.4f ms each, %.4g million cells/s\n", options->steps, each * 1e3,
               (double)box_cells(grid->whole) / each / 1e6);
    if (!has_block)
        return NULL;
    float *values = block_read(&block);
    block_free(&block);
    return values;
}

static int run(const struct options *options)
{
    struct workspace space = workspace_open_quietly("diffusion.weft");
    struct grid grid = grid_cut(options->whole, ranks);
    print_devices(space.device);
    if (rank == 0)
        print_grid(&grid);
    float *values = solve(&space, &grid, options);
    uint64_t sum = checksum(&grid, rank, values);
    if (rank == 0)
        printf("checksum: %016" PRIx64 "\n", sum);
    bool is_right =
        !options->checks || matches_references(&space, &grid, rank, values, options->steps);
    free(values);
    workspace_close(&space);
    return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    /* Weft and the drivers have threads, which never call MPI. A failed MPI call ends all ranks. */
    int threading;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    atexit(stop_all_if_early);
    struct options options = share_options(argc, argv);
    int status = options.has_ended ? options.exit_status : run(&options);
    fflush(stdout);
    MPI_Finalize();
    return status;
}
