/* One side of a comparison: a problem, set up for Weft or for a peer. */
#ifndef WEFT_BENCH_SIDE_H
#define WEFT_BENCH_SIDE_H

#include "peers.h"
#include "workloads.h"

struct side {
    const struct workload *workload;
    const struct problem *problem;

    weft_device *device; /* NULL for a peer */
    weft_module *module;
    weft_kernel *kernel;
    weft_recording *recording;
    weft_arg args[WEFT_MAX_ARGS];

    struct peer peer;
    struct peer_arg peer_args[WEFT_MAX_ARGS];
};

/* Opened once in a process, and never closed. `variable` may be NULL. */
weft_device *shared_device(const char *backend, const struct variable *variable);

/* Does all that comes before the kernel's source is read. */
struct side side_on_weft(const struct workload *workload, const struct problem *problem,
                         weft_device *device);
void side_load_kernel(struct side *side);
/* If its workload is one to replay. */
void side_record(struct side *side);

struct side side_on_peer(const struct workload *workload, const struct problem *problem,
                         struct peer peer);

/* Gives the time of `count` launches. They are queued together, unless each needs a reset. */
double side_run(const struct side *side, long count);
/* A copy of an argument's array, for the caller to free. */
void *side_read(const struct side *side, int index);
void side_free(struct side *side);

#endif
