/* A process's place among those that a launcher such as mpirun has started on its node, and so its
 * share of the node's devices and processors. Only the launcher's variables are read: Weft has no
 * link to MPI. */
#ifndef WEFT_RUNTIME_RANKS_H
#define WEFT_RUNTIME_RANKS_H

#include "runtime/backends.h"

struct local_rank {
    const char *variable; /* that gave the number; NULL if there is no launcher */
    int number;
};

/* Fails if the launcher's variable holds no number. */
weft_status local_rank_read(struct local_rank *out);

/* How many of the node's ranks there are; 1 if no launcher says. */
int local_rank_count(void);

/* Which of a backend's `count` devices is this rank's. The ranks take its GPUs in turn, or if it
 * has none, all its devices that open. */
int device_for_rank(const struct backend_row *row, int count, int rank);

/* The node's processors over its ranks, and at least 1; INT_MAX for a rank that is alone. */
int processors_for_rank(void);

#endif
