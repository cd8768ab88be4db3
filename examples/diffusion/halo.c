#include "halo.h"

static struct face face_of(struct box block, int axis, int direction, int neighbour)
{
    struct box own =
        box_part(block, axis, direction < 0 ? 0 : block.size[axis] - 1, block.size[axis]);
    struct box beyond = own;
    beyond.start[axis] += direction;
    return (struct face){neighbour, own, beyond};
}

/* Gives the number of their cells. */
static int64_t list_faces(struct halo *halo, const struct grid *grid, int rank)
{
    int64_t cells = 0;
    for (int axis = 0; axis < AXES; axis++)
        for (int direction = -1; direction <= 1; direction += 2) {
            int neighbour = grid_neighbour(grid, rank, axis, direction);
            if (neighbour == NO_RANK)
                continue;
            struct face *face = &halo->faces[halo->face_count++];
            *face = face_of(grid_block(grid, rank), axis, direction, neighbour);
            face->offset = cells;
            cells += box_cells(face->own);
        }
    return cells;
}

static struct mailbox mailbox_new(struct workspace *space, int64_t cells)
{
    weft_buffer *on_device = new_buffer(space, WEFT_F32, WEFT_SHAPE(cells), NULL);
    float *on_host = weft_pinned_new(space->device, weft_buffer_bytes(on_device));
    if (!on_host)
        fail("%s", weft_error());
    return (struct mailbox){on_device, on_host};
}

static weft_buffer *slot_for(struct workspace *space, struct mailbox mailbox,
                             const struct face *face)
{
    const int64_t *size = face->own.size;
    int64_t end = face->offset + box_cells(face->own);
    weft_buffer *flat = weft_buffer_slice(mailbox.on_device, 0, face->offset, end, 1);
    weft_buffer *slot = weft_buffer_reshape(flat, WEFT_SHAPE(size[0], size[1], size[2]));
    weft_buffer_free(flat);
    return keep(space, slot);
}

struct halo halo_new(struct workspace *space, const struct grid *grid, int rank)
{
    struct halo halo = {space->device};
    int64_t cells = list_faces(&halo, grid, rank);
    if (!cells)
        return halo;
    halo.outbox = mailbox_new(space, cells);
    halo.inbox = mailbox_new(space, cells);
    for (struct face *face = halo.faces; face < halo.faces + halo.face_count; face++) {
        face->outgoing = slot_for(space, halo.outbox, face);
        face->incoming = slot_for(space, halo.inbox, face);
    }
    halo.copies = weft_stream_new(space->device);
    if (!halo.copies)
        fail("%s", weft_error());
    return halo;
}

void halo_free(struct halo *halo)
{
    weft_stream_free(halo->copies);
    weft_pinned_free(halo->outbox.on_host);
    weft_pinned_free(halo->inbox.on_host);
}

/* Gives the stream that was in use. Weft keeps the two in order where they share a buffer. */
static weft_stream *use_copy_stream(const struct halo *halo)
{
    weft_stream *before = weft_stream_current(halo->device);
    must(weft_stream_use(halo->copies));
    return before;
}

void halo_download(struct halo *halo)
{
    struct mailbox box = halo->outbox;
    weft_stream *before = use_copy_stream(halo);
    must(weft_read_async(box.on_device, box.on_host, weft_buffer_bytes(box.on_device)));
    halo->downloaded = weft_event_new(halo->device);
    must(weft_stream_use(before));
}

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it follows a request through one call only. */
void halo_send(struct halo *halo)
{
    /* The last exchange's upload came before on the same stream, so the inbox is free too. */
    must(weft_event_wait(halo->downloaded));
    weft_event_free(halo->downloaded);
    for (int i = 0; i < halo->face_count; i++) {
        const struct face *face = &halo->faces[i];
        int cells = (int)box_cells(face->own);
        MPI_Irecv(halo->inbox.on_host + face->offset, cells, MPI_FLOAT, face->neighbour, 0,
                  MPI_COMM_WORLD, &halo->requests[2 * i]);
        MPI_Isend(halo->outbox.on_host + face->offset, cells, MPI_FLOAT, face->neighbour, 0,
                  MPI_COMM_WORLD, &halo->requests[2 * i + 1]);
    }
}

void halo_progress(struct halo *halo)
{
    int are_done;
    MPI_Testall(2 * halo->face_count, halo->requests, &are_done, MPI_STATUSES_IGNORE);
}

void halo_receive(struct halo *halo)
{
    struct mailbox box = halo->inbox;
    MPI_Waitall(2 * halo->face_count, halo->requests, MPI_STATUSES_IGNORE);
    weft_stream *before = use_copy_stream(halo);
    must(weft_write_async(box.on_device, box.on_host, weft_buffer_bytes(box.on_device)));
    must(weft_stream_use(before));
}
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */
