/* What each value is computed from, and which way through memory each access runs. */
#ifndef WEFT_PASSES_DEPENDENCE_H
#define WEFT_PASSES_DEPENDENCE_H

#include "passes/analysis.h"

/* A set of sources. Bit `axis` stands for the coordinate on that axis of the range. */
enum {
    ON_AXES = (1 << MAX_RANK) - 1,
    ON_ROW_COPY = 1 << MAX_RANK,
    ON_COLUMN_COPY = ON_ROW_COPY << 1,
    ON_COPIES = ON_ROW_COPY | ON_COLUMN_COPY,
    ON_COUNTER = ON_COLUMN_COPY << 1, /* of any loop */
    ON_MARKED = ON_COUNTER << 1,      /* the counter that was asked about */
    ON_SLOT = ON_MARKED << 1,         /* what an `if` or a loop carries or gives */
    ON_BUFFER = ON_SLOT << 1,
    ON_MUTABLE = ON_BUFFER << 1, /* memory that the launch may write */
};

/* By id. An `if` or a loop has the sources of what steers it. `marked` may be NULL. */
const unsigned *find_dependences(const struct ir_kernel *kernel, const struct ir_node *marked);

/* 0 for the rows of a range that has only one axis. */
static inline unsigned on_side(const struct ir_kernel *kernel, enum side side)
{
    int axis = ir_axis_of(kernel, side);
    return axis < 0 || axis >= MAX_RANK ? 0 : 1U << axis;
}

static inline bool is_buffer_access(const struct ir_node *node)
{
    return ir_is_access(node) && node->array->space == SPACE_GLOBAL;
}

/* The parameter's, whichever of a struct's members the array is. */
static inline const char *buffer_name(const struct ir_kernel *kernel, const struct ir_array *array)
{
    return kernel->function->params[array->param]->name;
}

/* What moves an access through memory in the smallest steps. */
struct grain {
    unsigned on;  /* 0 if no step is a constant */
    int64_t step; /* in elements, either way */
};

struct grain grain_of(struct analysis *a, const unsigned *on, const struct ir_node *access);
/* The sources of its subscripts. */
unsigned address_dependence(const unsigned *on, const struct ir_node *access);
/* Whether the launch at hand seems to let `run` elements along its grain move as one. Only
 * merge_accesses() makes sure. */
bool looks_aligned(struct ir_kernel *kernel, const struct ir_node *access, int run);

#endif
