/* Groups of work-items for a random program's C form. Each item is a coroutine, which runs until
 * its next barrier or collective. */
#ifndef TESTS_RANDOM_GROUPS_H
#define TESTS_RANDOM_GROUPS_H

#include "oracle.h"

struct grid {
    int rank;
    long group[MAX_AXES], lengths[MAX_AXES];
};

struct item {
    long flat_local, flat_group;
    long local[MAX_AXES], group[MAX_AXES], groups[MAX_AXES];
    long offsets[MAX_AXES]; /* from the start of the range */
    bool is_real;
};
/* The one that is running, or NULL outside a group. */
extern const struct item *self;

typedef void item_body(const struct view *arguments);
void run_groups(struct grid grid, item_body *body, const struct view *arguments);
/* For an item to call: run_groups() returns at once. */
void abandon_groups(void);

void synchronize(void);

/* A long double holds a value of any scalar type exactly. */
typedef long double combiner(long double so_far, long double next);
/* Each run of `span` items combines its values in order. Gives how things stood after item `upto`
 * of the caller's run. */
long double collect(combiner *combine, int span, long double value, long upto);

#endif
