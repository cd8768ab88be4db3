/* The accesses that each element remembers. Memory for them is taken as they are made. */
#ifndef WEFT_BACKENDS_CHECK_SHADOW_H
#define WEFT_BACKENDS_CHECK_SHADOW_H

#include "backends/check/machine.h"

/* 2^40 moments take a day to run, and a body has at most 2^20 nodes. */
struct access {
    uint64_t moment : 40;
    uint64_t origin : 22;
    uint64_t kind : 2; /* enum access_kind */
    int64_t item;      /* counted through all the groups */
};

struct access_list {
    VEC(struct access) accesses;
};

/* Most elements only ever need one access. Until there is one, and once there is a list, the moment
 * of `only` is 0. */
union history {
    struct access only;
    struct {
        uint64_t no_moment;
        struct access_list *list;
    };
};

struct shadow;

/* One for each of the program's arrays, but NULL for those that cannot race. Arrays that may share
 * elements share one. */
struct shadow **shadows_new(const struct machine *machine);
union history *shadow_history(struct arena *arena, struct shadow *shadow, const char *element);

/* Gives their count. The caller may drop some, by moving the others to the front. */
int history_accesses(union history *history, struct access **accesses);
/* Keeps the first `count`, and adds one. */
void history_add(struct arena *arena, union history *history, int count, struct access access);

#endif
