#include "grid.h"

#include <stdbool.h>

int64_t box_cells(struct box box)
{
    return box.size[0] * box.size[1] * box.size[2];
}

struct box box_with_halo(struct box box)
{
    for (int axis = 0; axis < AXES; axis++) {
        box.start[axis] -= 1;
        box.size[axis] += 2;
    }
    return box;
}

struct box box_part(struct box box, int axis, int64_t index, int64_t count)
{
    int64_t first = box.size[axis] * index / count, end = box.size[axis] * (index + 1) / count;
    box.start[axis] += first;
    box.size[axis] = end - first;
    return box;
}

static bool fits(const struct grid *grid)
{
    for (int axis = 0; axis < AXES; axis++)
        if (grid->blocks[axis] > grid->whole.size[axis])
            return false;
    return true;
}

static int64_t cut_area(const struct grid *grid)
{
    int64_t area = 0;
    for (int axis = 0; axis < AXES; axis++)
        area += (grid->blocks[axis] - 1) * (box_cells(grid->whole) / grid->whole.size[axis]);
    return area;
}

/* It has no blocks if none fits. Of equals, the first cuts the slow axes, whose faces are runs of
 * memory. */
static struct grid best_cut(struct box whole, int count)
{
    struct grid best = {whole};
    for (int last = 1; last <= count; last++)
        for (int middle = 1; count % last == 0 && middle <= count / last; middle++) {
            struct grid grid = {whole, {count / last / middle, middle, last}};
            if (grid_block_count(&grid) == count && fits(&grid) &&
                (!grid_block_count(&best) || cut_area(&grid) < cut_area(&best)))
                best = grid;
        }
    return best;
}

struct grid grid_cut(struct box whole, int ranks)
{
    struct grid grid = {whole};
    for (int count = ranks; !grid_block_count(&grid); count--)
        grid = best_cut(whole, count);
    return grid;
}

int grid_block_count(const struct grid *grid)
{
    return grid->blocks[0] * grid->blocks[1] * grid->blocks[2];
}

static int rank_stride(const struct grid *grid, int axis)
{
    return axis == AXES - 1 ? 1 : grid->blocks[axis + 1] * rank_stride(grid, axis + 1);
}

static int place_of(const struct grid *grid, int rank, int axis)
{
    return rank / rank_stride(grid, axis) % grid->blocks[axis];
}

struct box grid_block(const struct grid *grid, int rank)
{
    struct box block = grid->whole;
    for (int axis = 0; axis < AXES; axis++)
        block = box_part(block, axis, place_of(grid, rank, axis), grid->blocks[axis]);
    return block;
}

int grid_neighbour(const struct grid *grid, int rank, int axis, int direction)
{
    int place = place_of(grid, rank, axis) + direction;
    bool is_inside = place >= 0 && place < grid->blocks[axis];
    return is_inside ? rank + direction * rank_stride(grid, axis) : NO_RANK;
}
