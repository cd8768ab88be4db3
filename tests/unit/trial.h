/* Compiles a small kernel, for tests of what the passes make of it. */
#ifndef WEFT_TESTS_UNIT_TRIAL_H
#define WEFT_TESTS_UNIT_TRIAL_H

#include "ir/ir.h"
#include "ir/plan.h"

struct trial {
    const char *source;
    int64_t extents[3][2]; /* of the first three parameters, which are views; 0 for the usual */
    int64_t usual_extent;  /* 0 means 1000 */
    bool has_device;       /* the cost models know a usual one, and all views are aligned */
    bool is_unoptimized;
    const struct target *target; /* NULL for AVX-512 */

    struct arena arena;
    int64_t frame[FRAME_WORDS];
    const struct signature *signature;
    const struct ir_kernel *kernel;
    const struct plan *plan;
};

/* The latest, which lasts until the next or until free_trial(). */
extern struct trial trial;

const struct trial *run(struct trial wanted);
const struct trial *run_source(const char *source);
void free_trial(void);
const struct target *gpu_target(void);
/* Whether the trial's code would also take a launch with all extents of that size. */
bool serves(const struct trial *t, int64_t usual_extent);

/* Of the nodes outside edge tiles and other rare code. */
int count_usual(const struct trial *t, bool (*matches)(const struct ir_node *));
bool is_gather(const struct ir_node *node);

#endif
