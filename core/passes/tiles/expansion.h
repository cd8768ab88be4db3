/* What the files of expand_tiles() share. It turns operations on tiles into an ordinary grouped
 * kernel, in which each item keeps a *fragment* of every tile. A tile that is cheap to work out
 * where it is used is *deferred*, and has none. If it also needs no other tile's fragment, it is
 * *free*: any item can work out any of its elements. */
#ifndef WEFT_PASSES_TILES_EXPANSION_H
#define WEFT_PASSES_TILES_EXPANSION_H

#include "passes/operands.h"
#include "passes/passes.h"
#include "passes/tile.h"

enum {
    SIDE_BITS = 16,
    IN_FRAGMENT = -1
};

/* Where each bit of a row's or a column's number comes from: a bit of the item's number, or the
 * next bit of a position in the fragment. One layout serves all of a kernel's tiles. A small tile
 * has fewer bits, so several items keep each of its elements, and broadcasting moves nothing. */
struct layout {
    int sources[SIDES][SIDE_BITS];
};

struct tile_facts {
    int position, end; /* in program order; `end` is past an `if` or a loop's last node */
    int last_read;     /* the position past which nothing needs the tile's elements */
    int uses, product_uses, depth;
    const struct ir_node *user;
    bool is_deferred, is_free;
    const struct ir_array *fragment;
    struct product *product;
};

/* An element of a tile. Its place on each side is `base` plus `offset`, of which only the latter
 * is meant to become a constant. `own` is its position in the fragment, unless the tile is free. */
struct spot {
    struct ir_node *base[SIDES], *offset[SIDES], *own[SIDES];
};

struct spare_fragment {
    const struct ir_array *array;
    int last_read;
};

struct expansion {
    struct rewriter rw;
    struct ir_builder *b;
    struct tile_facts *facts; /* by old id */
    VEC(const struct ir_node *) steps;
    const struct ir_array **variables;
    VEC(struct spare_fragment) spares;

    bool was_plain; /* so each group stands for one of the user's work-items */
    int items;
    struct ir_node *item;
    struct layout layout;
    bool suits_matrix_unit; /* the layout does */
    int64_t local_budget;   /* in bytes, beside the user's own */
    struct ir_array *scratch[2], *stages;
    int stage_words; /* in use */
    int sum_blocks;  /* named so far */

    bool is_interior; /* the tiles being moved lie wholly within their arrays */
    struct {
        const struct ir_node *loop;
        struct ir_node *counter;
    } trip; /* for which scalars are worked out, if not the present one */
};

static inline struct tile_facts *facts_of_tile(const struct expansion *x,
                                               const struct ir_node *node)
{
    return &x->facts[node->id];
}

static inline bool is_tile(const struct ir_node *node)
{
    return node->kind == IR_TILE && node->tile->op != TILE_SCALAR;
}

static inline bool is_step(const struct ir_node *node, enum tile_op op)
{
    return node->kind == IR_TILE && node->tile->op == op;
}

static inline bool is_on_threads(const struct expansion *x)
{
    return x->b->kernel->target->model == TARGET_THREADS;
}

/* A CPU behind a GPU's interface has too few registers for fragments, and its driver takes a minute
 * over code that is unrolled to keep them there. */
static inline bool keeps_fragments_in_memory(const struct expansion *x)
{
    const struct ir_kernel *kernel = x->b->kernel;
    return is_on_threads(x) && !kernel->capacity.units && !kernel->ignores_cost;
}

static inline int log2_of(int64_t power)
{
    return 63 - __builtin_clzll((uint64_t)power);
}

static inline int least_of(int a, int b)
{
    return a < b ? a : b;
}

/* Of a local array that may not have been made. */
static inline int64_t array_bytes(const struct ir_array *array)
{
    return array ? array->count * scalar_table[array->type].size : 0;
}

/* survey.c */
void survey_tiles(struct expansion *x);
/* Whether working the tile out reads the variable's fragment. */
bool reads_variable(const struct expansion *x, const struct ir_node *tile, int variable);
/* Whether the step may pass elements through local memory. */
bool needs_scratch(const struct expansion *x, const struct ir_node *step);

/* layout.c */
/* For a plain kernel: how many items should hold its tiles. */
int choose_items(const struct expansion *x);
void choose_layout(struct expansion *x);
/* How many of a side's `extent` elements each item keeps. */
int own_count(const struct expansion *x, enum side side, int extent);
/* The bits of the item's number that say which. */
unsigned item_bits(const struct expansion *x, enum side side, int extent);
/* `count` bits of the item's number, from bit `first` on. */
struct ir_node *item_field(struct expansion *x, int first, int count);
struct spot own_spot(struct expansion *x, const int *shape, struct ir_node *row,
                     struct ir_node *column);
/* Whether this item is the first of those that keep the same elements. */
struct ir_node *is_owner(struct expansion *x, const int *shape);
/* Opens two loops, over the elements of a fragment. */
struct spot begin_own(struct expansion *x, const int *shape);
void end_loops(struct expansion *x, int count);
/* These open a loop, and give its counter. The second is never unrolled. */
struct ir_node *count_to(struct expansion *x, int count);
struct ir_node *count_rolled(struct expansion *x, int count);
struct ir_node *coordinate_of(struct expansion *x, const struct spot *spot, enum side side);
/* a * scale + b */
struct ir_node *scale_and_add(struct expansion *x, struct ir_node *a, int64_t scale,
                              struct ir_node *b);

/* fragment.c */
const struct ir_array *new_fragment(struct expansion *x, const struct ir_node *like);
/* The fragment for a step's result, which may have served a tile that is dead by now. */
const struct ir_array *give_fragment(struct expansion *x, const struct ir_node *step);
struct ir_node *fragment_load(struct expansion *x, const struct ir_array *fragment,
                              struct ir_node *const *own, enum scalar type);
void fragment_store(struct expansion *x, const struct ir_array *fragment,
                    struct ir_node *const *own, struct ir_node *value);
/* Makes a local array of one axis at least `count` long. */
void grow_local(struct expansion *x, struct ir_array **array, const char *name, enum scalar word,
                int64_t count);
/* Local memory that all steps share, so a barrier must come before its use. */
const struct ir_array *scratch_for(struct expansion *x, enum scalar type, int64_t count);
struct ir_node *word_load(struct expansion *x, const struct ir_array *array, struct ir_node *at,
                          enum scalar type);
void word_store(struct expansion *x, const struct ir_array *array, struct ir_node *predicate,
                struct ir_node *at, struct ir_node *value);

/* element.c */
/* 0 <= x < limit */
struct ir_node *is_within(struct ir_builder *b, struct ir_node *x, struct ir_node *limit);
/* The new value of a step's scalar operand, in the trip that the expansion names. */
struct ir_node *scalar_operand(struct expansion *x, const struct ir_node *old);
/* `tile` may be a scalar, a row or a column. */
struct ir_node *element_of(struct expansion *x, const struct ir_node *tile, struct spot spot);
/* A load's or a store's access of that `kind`. `value` is NULL unless it stores. */
struct ir_node *access_view(struct expansion *x, const struct ir_node *step, enum ir_kind kind,
                            const struct spot *spot, struct ir_node *value);
/* What stands in a loop on next_way() is built twice: for when the loads and stores that a step
 * makes have no edge to mind, and for when they have. */
struct ways {
    const struct ir_node *step;
    int built;
};
bool next_way(struct expansion *x, struct ways *ways);
void copy_to_fragment(struct expansion *x, const struct ir_array *fragment, const int *shape,
                      const struct ir_node *tile);
/* Two 16-bit elements as one word; and two neighbours in the fragment, from `column` on. */
struct ir_node *pair_at(struct expansion *x, const struct ir_node *tile, struct spot first,
                        struct spot second);
struct ir_node *own_pair(struct expansion *x, const struct ir_node *tile, struct ir_node *row,
                         struct ir_node *column);
/* The side of a free tile that runs along memory. */
enum side grain_of_tile(const struct expansion *x, const struct ir_node *tile);
bool has_unit_stride(const struct expansion *x, const struct ir_node *load, enum side side);

/* store.c */
void expand_store(struct expansion *x, const struct ir_node *step);

/* exchange.c */
/* The value of the item whose lane differs in that bit. */
struct ir_node *swap_with_lane(struct expansion *x, struct ir_node *value, unsigned bit);
void expand_transpose(struct expansion *x, const struct ir_node *step);
void expand_reduction(struct expansion *x, const struct ir_node *step);

#endif
