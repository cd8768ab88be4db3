#include "check.h"

#include "block.h"
#include "heat.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    GATHER_TAG = 1
};

static uint32_t bits_of(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static uint64_t checksum_of_block(struct box whole, struct box block, const float *values)
{
    uint64_t sum = 0;
    FOR_EACH_CELL (block, i, j, k)
        sum += bits_of(*values++) * (2 * (uint64_t)cell_offset(whole, i, j, k) + 1);
    return sum;
}

uint64_t checksum(const struct grid *grid, int rank, const float *values)
{
    uint64_t own = values ? checksum_of_block(grid->whole, grid_block(grid, rank), values) : 0;
    uint64_t sum = 0;
    MPI_Reduce(&own, &sum, 1, MPI_UINT64_T, MPI_SUM, 0, MPI_COMM_WORLD);
    return sum;
}

/* MPI counts in an int, which a whole block may exceed, so it goes a plane at a time. */
static void send_block(struct box block, const float *values)
{
    int plane = (int)(block.size[1] * block.size[2]);
    for (int64_t i = 0; i < block.size[0]; i++)
        MPI_Send(values + i * plane, plane, MPI_FLOAT, 0, GATHER_TAG, MPI_COMM_WORLD);
}

static float *receive_block(struct box block, int rank)
{
    int plane = (int)(block.size[1] * block.size[2]);
    float *values = zeroed((size_t)box_cells(block), sizeof *values);
    for (int64_t i = 0; i < block.size[0]; i++)
        MPI_Recv(values + i * plane, plane, MPI_FLOAT, rank, GATHER_TAG, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    return values;
}

static void place_block(float *all, struct box whole, struct box block, const float *values)
{
    FOR_EACH_CELL (block, i, j, k)
        all[cell_offset(whole, i, j, k)] = *values++;
}

static float *gather(const struct grid *grid, const float *own)
{
    float *all = zeroed((size_t)box_cells(grid->whole), sizeof *all);
    place_block(all, grid->whole, grid_block(grid, 0), own);
    for (int rank = 1; rank < grid_block_count(grid); rank++) {
        float *values = receive_block(grid_block(grid, rank), rank);
        place_block(all, grid->whole, grid_block(grid, rank), values);
        free(values);
    }
    return all;
}

static float *heat_by_one_rank(struct workspace *space, struct box whole, int steps)
{
    struct grid uncut = grid_cut(whole, 1);
    struct block block = block_new(space, &uncut, 0, true);
    block_run(&block, steps);
    float *values = block_read(&block);
    block_free(&block);
    return values;
}

/* Frees `reference`. */
static bool compare(const char *name, float *reference, const float *result, int64_t cells)
{
    int64_t wrong = 0;
    for (int64_t i = 0; i < cells; i++)
        wrong += bits_of(result[i]) != bits_of(reference[i]);
    free(reference);
    if (wrong)
        printf("against %s: WRONG in %" PRId64 " of %" PRId64 " cells\n", name, wrong, cells);
    else
        printf("against %s: the same, bit for bit\n", name);
    return !wrong;
}

bool matches_references(struct workspace *space, const struct grid *grid, int rank,
                        const float *values, int steps)
{
    if (rank != 0) {
        if (values)
            send_block(grid_block(grid, rank), values);
        return true;
    }
    struct box whole = grid->whole;
    float *result = gather(grid, values);
    bool matches =
        compare("one rank", heat_by_one_rank(space, whole, steps), result, box_cells(whole));
    matches &= compare("plain C", heat_by_loops(whole, steps), result, box_cells(whole));
    free(result);
    return matches;
}
