/* Index notation, from tree to tree. An @einsum function, or a derivative of one, becomes a
 * *program*: arrays of its own, and a step for each statement, which launches ordinary kernels. */
#ifndef WEFT_NOTATION_PROGRAM_H
#define WEFT_NOTATION_PROGRAM_H

#include "lang/lang.h"

enum {
    MAX_STEP_INDEXES = 32
};

/* How many work-items share each total: one; a CPU's vector; or a GPU's group. */
enum team {
    TEAM_OF_ONE,
    TEAM_OF_LANES,
    TEAM_OF_THREADS,
    TEAM_COUNT
};

static inline int team_size(enum team team)
{
    return 1 << 4 * team;
}

/* Where a launch finds one of a kernel's arguments. */
struct supply {
    enum supply_kind {
        SUPPLY_PARAM,    /* the function's own argument */
        SUPPLY_ARRAY,    /* one of the program's arrays */
        SUPPLY_SIZE,     /* one of its sizes */
        SUPPLY_PARTIALS, /* the parts' totals, as [parts, outputs...] */
        SUPPLY_SPAN,     /* how many values of this reduced index each part has */
        SUPPLY_COUNT,    /* into how many spans that index is cut */
    } kind;
    int index;
};

struct stage {
    const struct function *kernel;
    const struct supply *supplies;
};

/* A reduction is made whole, or in parts that are then combined. */
enum stage_role {
    STAGE_WHOLE,
    STAGE_PARTS,
    STAGE_COMBINE,
    STAGE_ROLE_COUNT
};

struct program_step {
    int stages[STAGE_ROLE_COUNT][TEAM_COUNT]; /* -1 if there is no such */
    int output_count, reduced_count;          /* the second is 0 unless the step can be split */
    int lengths[MAX_STEP_INDEXES];            /* sizes: the outputs', then the reduced indexes' */
    int needed; /* a size without which it does nothing, since it would add no terms; or -1 */
    enum scalar total_type;
    bool suits_groups; /* the last reduced index runs along memory, and outputs share no loads */
};

struct program_array {
    const struct variable *variable;
    int extents[MAX_RANK]; /* sizes */
    bool needs_zeros;
};

/* Two sizes that must be equal, or one that must be positive. */
struct program_check {
    int size, other;       /* the second may be -1 */
    const char *pieces[2]; /* of the message: what comes before each value */
};

struct program {
    VEC(const struct expr *) sizes; /* longs that the host can work out from the arguments */
    VEC(struct program_check) checks;
    VEC(struct program_array) arrays;
    VEC(struct stage) stages;
    VEC(struct program_step) steps;
    bool writes[MAX_KERNEL_PARAMS];
    int last_array; /* that the last statement writes; -1 if that is a parameter */
    const struct notation *notation;
};

const struct program *program_make(struct arena *arena, const struct function *function);
/* As a module of Weft that stands by itself. */
const char *program_text(struct arena *arena, const struct program *program);

#endif
