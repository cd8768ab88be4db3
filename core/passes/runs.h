/* A *run* is loads, or stores, of one block that reach one array under one predicate, at flat
 * offsets that differ by constants. Nothing between them forbids making the loads at the first, or
 * the stores at the last. */
#ifndef WEFT_PASSES_RUNS_H
#define WEFT_PASSES_RUNS_H

#include "ir/ir.h"

struct run {
    VEC(const struct ir_node *) accesses; /* in program order */
    VEC(int64_t)
    stored; /* among loads: the displacements that have been stored to since the first */
};

struct run_list {
    VEC(struct run *) runs;
};

/* Of a flattened body. */
struct run_list find_runs(const struct ir_kernel *kernel, const bool *is_live);
/* An access's offset is its base, which is NULL for 0, plus its displacement. */
const struct ir_node *base_of(const struct ir_node *access);
int64_t displacement_of(const struct ir_node *access);

enum {
    LONGEST_CHUNK = 32
};

/* Part of a run, which is to be moved at once. */
struct chunk {
    int64_t first; /* displacement */
    int length, used;
    const struct ir_node *members[LONGEST_CHUNK]; /* by displacement; NULL for a gap */
    const struct ir_node *place;                  /* the access at which it is made */
    struct ir_node *values[LONGEST_CHUNK];        /* for the pass's use */
};

/* The accesses from displacement `first` on, but for those that have a chunk in `chunks`, by id. */
struct chunk chunk_at(const struct run *run, struct chunk *const *chunks, int64_t first,
                      int length);
void take_chunk(struct arena *arena, const struct run *run, struct chunk **chunks,
                const struct chunk *chunk);

#endif
