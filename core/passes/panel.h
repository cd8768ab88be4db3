/* Staging, for threads. A *panel* is a table in local memory of one value over two variables, such
 * as a[i, k] over a tile's rows and a strip's trips. A group's threads fill it together, side by
 * side along the grain of memory, and each then reads the entries of its own items. */
#ifndef WEFT_PASSES_PANEL_H
#define WEFT_PASSES_PANEL_H

#include "passes/operands.h"

struct panel {
    const struct ir_node *value;
    const struct ir_node *variables[2]; /* the table's rows, and its columns */
    int extents[2];                     /* powers of two */
    int grain;                          /* which variable runs along memory */
    int run;                            /* how many neighbours a thread fetches */
    const struct ir_array *array;
    const struct ir_array *share; /* private: the entries that the thread has fetched */
};

/* Makes `sets` such tables. `padding` after each row spreads a column over the memory's banks. */
void panel_allocate(struct ir_builder *b, struct panel *panel, const char *name, int sets,
                    int padding);
/* Works out the thread's share, where the variables start at `firsts`. */
void panel_fetch(struct rewriter *rw, const struct panel *panel, struct ir_node *const *firsts);
void panel_put(struct ir_builder *b, const struct panel *panel, int set);
struct ir_node *panel_read(struct ir_builder *b, const struct panel *panel, int set,
                           struct ir_node *row, struct ir_node *column);

/* A group's tile, and the item of it that the body is being built for. */
struct group_tile {
    struct placement placement;
    struct ir_node *firsts[SIDES]; /* the tile's first coordinates */
    struct ir_node *items[SIDES];  /* from those */
};

/* Makes the kernel's range one of groups, as its `tiling` says. A thread's copies come in runs of
 * up to `run` neighbours. A side with one thread is left whole. */
struct group_tile cut_into_groups(struct ir_builder *b, enum repetition repetition, int run);
/* Its place in the group. */
struct ir_node *thread_number(struct ir_builder *b);

#endif
