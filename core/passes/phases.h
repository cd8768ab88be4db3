/* A grouped kernel, seen as one thread will run it. Barriers stand only where the whole group goes
 * the same way, so the `if`s and loops that hold them run once for the group. Between those lie
 * *phases*: runs of nodes that each item goes through by itself. */
#ifndef WEFT_PASSES_PHASES_H
#define WEFT_PASSES_PHASES_H

#include "ir/ir.h"

enum role {
    ROLE_NESTED,     /* inside an `if` or loop of a phase */
    ROLE_SHARED,     /* the same for all items, and computed once, outside the loops over them */
    ROLE_RECOMPUTED, /* cheap, and made again in each phase that uses it, so its steps stay known */
    ROLE_OWN,        /* each item's, in its phase */
    ROLE_BOUNDARY,   /* ends a phase: a barrier, what holds one, or an exit from that */
};

struct phase_node {
    enum role role;
    bool is_uniform;
    int phase;    /* where it is made; they are numbered in program order */
    int last_use; /* the last phase that needs an own value */
    int size;     /* of a recomputed value's expression */
};

struct phases {
    struct phase_node *nodes; /* by id */
    bool *spans_phases;       /* by the id of a private array */
};

struct phases find_phases(const struct ir_kernel *kernel, const bool *is_live);

/* Whether an own value must be kept, for each item, once its phase has ended. */
static inline bool outlives_phase(const struct phase_node *value)
{
    return value->role == ROLE_OWN && value->last_use > value->phase;
}

#endif
