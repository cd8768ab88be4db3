#include "runtime/strided.h"

#include "runtime/command.h"
#include "runtime/module.h"
#include "runtime/types.h"

#include <stdlib.h>

enum {
    TO,
    FROM,
    SIDES
};

struct axis {
    int64_t extent, strides[SIDES]; /* in words */
};

struct copy {
    const weft_buffer *sides[SIDES];
    int64_t offsets[SIDES]; /* in bytes */
    int word_bytes;
    struct axis axes[MAX_RANK + 1]; /* the fast one first */
    int rank;
    bool lacks_kernel; /* prebuilt programs run where nothing can be compiled */
};

/* Keeps the axes in the order of the target's strides, so that neighbours store to neighbours. */
static void add_axis(struct copy *copy, struct axis axis)
{
    if (axis.extent == 1)
        return;
    int at = copy->rank++;
    for (; at && llabs(copy->axes[at - 1].strides[TO]) > llabs(axis.strides[TO]); at--)
        copy->axes[at] = copy->axes[at - 1];
    copy->axes[at] = axis;
}

static bool follows_on(const struct axis *slow, const struct axis *fast)
{
    return slow->strides[TO] == fast->extent * fast->strides[TO] &&
           slow->strides[FROM] == fast->extent * fast->strides[FROM];
}

static void merge_axes(struct copy *copy)
{
    int kept = 0;
    for (int i = 0; i < copy->rank; i++)
        if (kept && follows_on(&copy->axes[i], &copy->axes[kept - 1]))
            copy->axes[kept - 1].extent *= copy->axes[i].extent;
        else
            copy->axes[kept++] = copy->axes[i];
    copy->rank = kept;
}

static weft_buffer view_of_words(const struct copy *copy, int side, int rank)
{
    weft_buffer view = {
        .device = copy->sides[side]->device,
        .storage = copy->sides[side]->storage,
        .type = handle_of(type_scalar(scalar_integer(copy->word_bytes, false))),
        .shape.rank = rank,
        .offset = copy->offsets[side],
    };
    for (int i = 0; i < rank; i++) {
        struct axis axis = i < copy->rank ? copy->axes[i] : (struct axis){.extent = 1};
        view.shape.extents[rank - 1 - i] = axis.extent;
        view.strides[rank - 1 - i] = axis.strides[side];
    }
    buffer_summarize(&view);
    return view;
}

static weft_status copy_run(const struct copy *copy, int64_t bytes)
{
    struct reach reaches[SIDES];
    struct address addresses[SIDES];
    for (int side = 0; side < SIDES; side++) {
        struct storage *storage = copy->sides[side]->storage;
        int64_t offset = copy->offsets[side];
        reaches[side] = (struct reach){storage, offset, offset + bytes, side == TO};
        addresses[side] = (struct address){storage->memory, offset};
    }
    struct command command = {COMMAND_COPY, reaches, SIDES, addresses, bytes};
    return command_submit(copy->sides[TO]->device, &command);
}

static weft_status copy_by_kernel(const struct copy *copy)
{
    int rank = copy->rank <= 3 ? 3 : MAX_RANK;
    weft_buffer to = view_of_words(copy, TO, rank), from = view_of_words(copy, FROM, rank);
    weft_module *copier = library_module(to.device, &to.device->copier, "runtime/copy.weft");
    weft_kernel *kernel = weft_kernel_get(copier, rank == 3 ? "copy_3" : "copy_8");
    return weft_launch(kernel, &to, &from);
}

/* The target's first `bytes` are in place, and are copied after themselves to make `all`. */
static weft_status repeat_run(const struct copy *copy, int64_t bytes, int64_t all)
{
    struct copy more = {{copy->sides[TO], copy->sides[TO]}, .offsets[FROM] = copy->offsets[TO]};
    for (int64_t done = bytes; done < all; done *= 2) {
        more.offsets[TO] = copy->offsets[TO] + done;
        if (copy_run(&more, done < all - done ? done : all - done))
            return error_status();
    }
    return WEFT_OK;
}

static weft_status copy_words(const struct copy *copy);

static weft_status copy_each_row(const struct copy *copy)
{
    struct copy row = *copy;
    struct axis outer = row.axes[--row.rank];
    int64_t words = row.rank ? row.axes[0].extent : 1, bytes = words * row.word_bytes;
    bool repeats = !outer.strides[FROM] && outer.strides[TO] == words &&
                   (!row.rank || (row.rank == 1 && row.axes[0].strides[TO] == 1));
    if (repeats)
        return copy_words(&row) ? error_status() : repeat_run(copy, bytes, outer.extent * bytes);
    for (int64_t i = 0; i < outer.extent; i++) {
        if (copy_words(&row))
            return error_status();
        for (int side = 0; side < SIDES; side++)
            row.offsets[side] += outer.strides[side] * row.word_bytes;
    }
    return WEFT_OK;
}

static weft_status copy_words(const struct copy *copy)
{
    const struct axis *fast = copy->axes;
    if (!copy->rank || (copy->rank == 1 && fast->strides[TO] == 1 && fast->strides[FROM] == 1))
        return copy_run(copy, (copy->rank ? fast->extent : 1) * copy->word_bytes);
    /* A struct's words can add a ninth axis, which no kernel has. */
    if (copy->rank > MAX_RANK || copy->lacks_kernel)
        return copy_each_row(copy);
    weft_status status = copy_by_kernel(copy);
    if (status != WEFT_ERROR_SYSTEM || !copy->sides[TO]->device->backend->load_prebuilt)
        return status;
    struct copy again = *copy;
    again.lacks_kernel = true;
    return copy_each_row(&again);
}

weft_status strided_copy(const weft_buffer *to, const weft_buffer *from)
{
    int64_t size = type_of(to->type)->size;
    int word_bytes = 1 << __builtin_ctzll((uint64_t)size | buffer_position(to) |
                                          buffer_position(from) | sizeof(uint64_t));
    int64_t words = size / word_bytes;
    struct copy copy = {{to, from},
                        {to->offset, from->offset},
                        word_bytes,
                        .lacks_kernel = to->device->info.lacks_compiler};
    add_axis(&copy, (struct axis){words, {1, 1}});
    for (int i = 0; i < to->shape.rank; i++)
        add_axis(&copy, (struct axis){to->shape.extents[i],
                                      {to->strides[i] * words, from->strides[i] * words}});
    merge_axes(&copy);
    return copy_words(&copy);
}
