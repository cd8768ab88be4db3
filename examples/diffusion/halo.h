/* Carries the faces of a rank's block to its neighbours, and theirs back. They pass through pinned
 * memory on a stream of their own, so MPI need know nothing of the device, and kernels run
 * meanwhile.
 */
#ifndef EXAMPLES_DIFFUSION_HALO_H
#define EXAMPLES_DIFFUSION_HALO_H

#include "../common/support.h"
#include "grid.h"

#include <mpi.h>

enum {
    MAX_FACES = 2 * AXES
};

struct face {
    int neighbour;
    struct box own, beyond; /* the block's last layer of cells, and the neighbour's first */
    int64_t offset;         /* in a mailbox */
    weft_buffer *outgoing, *incoming;
};

/* All the faces that go one way, end to end, so that one copy moves them. */
struct mailbox {
    weft_buffer *on_device;
    float *on_host;
};

struct halo {
    weft_device *device;
    struct face faces[MAX_FACES];
    int face_count;
    struct mailbox outbox, inbox;
    weft_stream *copies;
    weft_event *downloaded;
    MPI_Request requests[2 * MAX_FACES];
};

/* The workspace keeps its buffers. */
struct halo halo_new(struct workspace *space, const struct grid *grid, int rank);
void halo_free(struct halo *halo);

/* An exchange is these calls, in this order. Only the second and the last wait. */

/* Queues the copy of each face's `outgoing` to the host. */
void halo_download(struct halo *halo);
/* Waits for that copy alone, and starts the messages. */
void halo_send(struct halo *halo);
/* Lets MPI move them on, which it does only inside its own calls. */
void halo_progress(struct halo *halo);
/* Waits for the messages, and queues their copy into each face's `incoming`. */
void halo_receive(struct halo *halo);

#endif
