/* A launch as it runs. */
#ifndef WEFT_BACKENDS_CHECK_MACHINE_H
#define WEFT_BACKENDS_CHECK_MACHINE_H

#include "backends/check/program.h"
#include "runtime/backend.h"

enum access_kind {
    ACCESS_READ,
    ACCESS_WRITE,
    ACCESS_ATOMIC_READ,
    ACCESS_ATOMIC_WRITE /* which may read too */
};

/* One of the program's arrays. */
struct array {
    char *start; /* NULL if it is private */
    const uint64_t *byte_strides;
};

struct item {
    struct constant *registers;
    char *private_memory;
    const struct instruction *next;
};

struct machine {
    struct arena *arena; /* freed after the launch */
    const struct program *program;
    const struct address *buffers;
    const struct dispatch *dispatch;
    size_t most_bytes; /* that the arena may grow to */

    struct array *arrays;
    struct item *items; /* of the group that is running */
    int64_t group_counts[MAX_RANK];
    struct races *races;
    const char *finding; /* the message for a mistake that is not in the log, or NULL */
};

/* schedule.c. Runs the launch that the machine's first five members describe. */
void machine_run(struct machine *machine);

/* interpret.c. Runs up to a barrier, a collective or the end, and gives that instruction. */
const struct instruction *run_turn(const struct machine *machine, struct item *item);

/* collective.c. Gives each item of the group its result. */
void run_collective(const struct machine *machine, const struct instruction *collective);

#endif
