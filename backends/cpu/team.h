/* Runs a range of tiles, on the calling thread or on all of OpenMP's. */
#ifndef WEFT_BACKENDS_CPU_TEAM_H
#define WEFT_BACKENDS_CPU_TEAM_H

#include "backends/cpu/deputy.h"
#include "backends/cpu/target.h"
#include "ir/signature.h"

enum {
    JOB_BUFFERS = MAX_KERNEL_PARAMS + 2 /* with the log and the local block */
};

struct job {
    cpu_entry *run;
    void *const *buffers;
    const void *arguments;
    int64_t first, last; /* tiles first to last - 1 */
    double work;         /* a rough count of instructions */
    /* If not 0, no more threads than this take part, and each has its own JOB_BUFFERS of `buffers`.
     */
    int thread_count;
};

/* One thread uses it at a time. */
struct team {
    bool was_forked;
    int64_t busy_at; /* when the last job ended that was worth sharing, in nanoseconds */
    struct deputy *deputy;
};

struct team team_new(void);
void team_free(struct team *team);
int team_size(void);

/* Returns when the job is done. */
weft_status team_run(struct team *team, struct job job);

#endif
