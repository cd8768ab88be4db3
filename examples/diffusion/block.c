/* A step works out the block's faces first, and the whole block while those travel. So faces are
 * worked out twice, which costs less than cutting them off a launch whose rows are then ragged. */
#include "block.h"

#include "heat.h"

#include <stdlib.h>
#include <string.h>

enum {
    SLABS = 4
};

/* The part of `now` or `next` that holds `box`, to be freed. */
static weft_buffer *view_of(const struct block *block, const weft_buffer *array, struct box box)
{
    struct box all = box_with_halo(block->cells);
    weft_buffer *view = NULL;
    for (int axis = 0; axis < AXES; axis++) {
        int64_t start = box.start[axis] - all.start[axis];
        weft_buffer *wider = view;
        view = weft_buffer_slice(axis ? wider : array, axis, start, start + box.size[axis], 1);
        weft_buffer_free(wider);
    }
    return view;
}

static void step_cells(const struct block *block, struct box cells)
{
    weft_buffer *now = view_of(block, block->now, box_with_halo(cells));
    weft_buffer *next = view_of(block, block->next, box_with_halo(cells));
    must(weft_launch(kernel(block->space, "step_block"), next, now, HEAT_RATE));
    weft_buffer_free(now);
    weft_buffer_free(next);
}

static void step_faces(const struct block *block)
{
    for (int i = 0; i < block->halo.face_count; i++) {
        const struct face *face = &block->halo.faces[i];
        weft_buffer *now = view_of(block, block->now, box_with_halo(face->own));
        must(weft_launch(kernel(block->space, "step_face"), face->outgoing, now, HEAT_RATE));
        weft_buffer_free(now);
    }
}

static void step_slab(const struct block *block, int slab)
{
    step_cells(block, box_part(block->cells, 0, slab, block->slabs));
}

static void fill_halo(const struct block *block)
{
    for (int i = 0; i < block->halo.face_count; i++) {
        const struct face *face = &block->halo.faces[i];
        weft_buffer *beyond = view_of(block, block->next, face->beyond);
        must(weft_copy(beyond, face->incoming));
        weft_buffer_free(beyond);
    }
}

/* The device works through its queue, while the host sees to the messages. */
static void overlap_by_queue(struct block *block)
{
    step_cells(block, block->cells);
    halo_send(&block->halo);
    halo_receive(&block->halo);
}

/* A launch keeps this thread until it ends, so MPI gets its turns between slabs of the block. */
static void overlap_by_turns(struct block *block)
{
    halo_send(&block->halo);
    for (int slab = 0; slab < block->slabs; slab++) {
        halo_progress(&block->halo);
        step_slab(block, slab);
    }
    halo_receive(&block->halo);
}

static void exchange_then_step(struct block *block)
{
    halo_send(&block->halo);
    halo_receive(&block->halo);
    must(weft_wait(block->space->device));
    step_cells(block, block->cells);
}

static bool has_queue(const weft_device *device)
{
    const char *backend = weft_device_describe(device)->backend;
    return strcmp(backend, "cpu") != 0 && strcmp(backend, "check") != 0;
}

static void step_with_neighbours(struct block *block)
{
    step_faces(block);
    halo_download(&block->halo);
    if (!block->overlaps)
        exchange_then_step(block);
    else if (block->slabs == 1)
        overlap_by_queue(block);
    else
        overlap_by_turns(block);
    fill_halo(block);
}

/* Fills `next` from `now`, with its halo. */
static void step(struct block *block)
{
    if (block->halo.face_count)
        step_with_neighbours(block);
    else
        step_cells(block, block->cells);
}

struct block block_new(struct workspace *space, const struct grid *grid, int rank, bool overlaps)
{
    struct block block = {space, space->count, grid_block(grid, rank), .overlaps = overlaps};
    struct box all = box_with_halo(block.cells);
    weft_shape shape = WEFT_SHAPE(all.size[0], all.size[1], all.size[2]);
    /* The device is asked first, so that it refuses a block too large before the host fills one. */
    block.now = new_buffer(space, WEFT_F32, shape, NULL);
    block.next = new_buffer(space, WEFT_F32, shape, NULL);
    float *start = heat_at_start(grid->whole, all);
    must(weft_write(block.now, start, weft_buffer_bytes(block.now)));
    free(start);
    must(weft_copy(block.next, block.now));
    block.halo = halo_new(space, grid, rank);
    block.slabs = block.halo.face_count && overlaps && !has_queue(space->device) ? SLABS : 1;
    return block;
}

void block_warm_up(const struct block *block)
{
    step_faces(block);
    for (int slab = 0; slab < block->slabs; slab++)
        step_slab(block, slab);
    fill_halo(block);
    must(weft_wait(block->space->device));
}

void block_free(struct block *block)
{
    halo_free(&block->halo);
    free_buffers(block->space, block->first_buffer);
}

void block_run(struct block *block, int steps)
{
    for (int i = 0; i < steps; i++) {
        step(block);
        weft_buffer *newest = block->next;
        block->next = block->now;
        block->now = newest;
    }
    must(weft_wait(block->space->device));
}

float *block_read(const struct block *block)
{
    struct box all = box_with_halo(block->cells);
    float *values = zeroed((size_t)box_cells(all), sizeof *values);
    must(weft_read(block->now, values, weft_buffer_bytes(block->now)));
    return without_halo(values, block->cells);
}
