/* Products of tiles. The operands go through local memory. In a counted loop, those that are free
 * start on their way there before their trip. From panels.c, blocks.c multiplies in registers on
 * any device, and cooperate.c on Vulkan's tensor cores. From stage.c, matrix_unit.c does on CUDA's,
 * in the order that turns.c gives. */
#ifndef WEFT_PASSES_TILES_PRODUCT_H
#define WEFT_PASSES_TILES_PRODUCT_H

#include "passes/promote.h"
#include "passes/tiles/expansion.h"

enum {
    WIDE_ITEMS = 4 * SUBGROUP_ITEMS, /* that make a wide product together */
    UNIT_BLOCK = 16,                 /* rows and columns */
    MOST_SUMS = MAX_PROMOTED_ELEMENTS,
    RESERVED_BYTES = 2 << 10, /* of local memory: for aligning stages, and for collectives */
    CACHE_LINE_BYTES = 64
};

enum timing {
    IN_ITS_TRIP,
    AHEAD,     /* a later trip's can be worked out early */
    INVARIANT, /* the same in every trip */
};

/* How the items cover a tile's `extents`, each taking `run` neighbours along its grain. */
struct cover {
    enum side grain;
    int run, items[SIDES], passes[SIDES];
};

/* One operand. The left is number ROWS, since it has the result's rows, and the right COLUMNS. */
struct factor {
    const struct ir_node *tile;
    enum side depth_side; /* the one that is summed over */
    enum timing timing;
    int extents[SIDES]; /* of what is in local memory at once */
    struct cover cover;
    int offset, words; /* of one copy of that */

    int strides[SIDES];           /* in a panel */
    const struct ir_array *share; /* what a thread has fetched for the next panel; may be NULL */
    bool is_in_registers;         /* a matrix unit takes it from the fragments */
};

struct product {
    const struct ir_node *step, *loop; /* `loop` is NULL if nothing is done early */
    struct factor factors[SIDES];
    int depth;
    int variable; /* that it updates in place, or 0 */
    const struct ir_array *sums;
    bool is_on_unit;

    bool runs_on; /* past its trip's end: the sums are there only after the loop */

    const struct ir_array *scratch; /* that holds the panels */
    bool alternates;                /* between two sets of them, from trip to trip too */
    int strip;                      /* the depth of a panel */
    bool cooperates; /* so a panel's elements are pairs along the grain, and its extents count those
                      */
    int first_block; /* its sums' are the next after this number */

    bool is_wide;
    int copies, lead;            /* of each operand that is AHEAD, and how many trips ahead */
    int batches;                 /* that the loop starts in each trip */
    const struct ir_array *turn; /* which copy, or set of panels, is this trip's */
    const struct ir_array *held; /* the operands of a step that runs on; may be NULL */
};

/* The panels of one strip. */
struct panels {
    const struct product *product;
    struct ir_node *strip, *start; /* its number, and the word where they start */
};

static inline int own_sums(const struct expansion *x, const struct product *p, enum side side)
{
    return own_count(x, side, p->step->tile->shape[side]);
}

/* product.c */
void expand_product(struct expansion *x, const struct ir_node *step);
/* Rewrites the loop if its products can do anything early, and tells whether it has. */
bool expand_loop(struct expansion *x, struct ir_node *loop);
/* Whether the loop has no other product, and no other use for this one's sums. */
bool only_accumulates(const struct expansion *x, const struct product *p);
struct cover cover_for(const struct expansion *x, const int *extents, enum side grain, int run);
/* The first element of the item's run in a pass. */
struct spot cover_spot(struct expansion *x, const struct cover *cover,
                       struct ir_node *const *passes);
/* Whether the item has a part in it. */
struct ir_node *is_covering(struct expansion *x, const struct cover *cover);
/* Whether the loop has a trip that many after the one with `counter`, which it has; and that
 * trip's counter. */
struct ir_node *has_later_trip(struct expansion *x, const struct ir_node *loop,
                               struct ir_node *counter, int trips);
struct ir_node *later_counter(struct expansion *x, const struct ir_node *loop,
                              struct ir_node *counter, int trips);

/* panels.c */
int64_t panel_budget(const struct expansion *x); /* in bytes */
void plan_panels(struct expansion *x, struct product *p);
/* Where the first trip's counter is the expansion's. */
void fetch_first_strips(struct expansion *x, const struct product *p, bool is_before_loop);
void multiply_panels(struct expansion *x, const struct product *p);
/* From an element's place to that of its pair. */
void halve_spot(struct expansion *x, struct spot *spot, enum side grain);
struct ir_node *place_in_panel(struct expansion *x, const struct panels *panels,
                               const struct factor *f, struct ir_node *const *coordinates);

/* blocks.c */
void multiply_strip(struct expansion *x, const struct panels *panels);

/* cooperate.c */
bool can_cooperate(const struct expansion *x, const struct product *p);
void clear_blocks(struct expansion *x, struct product *p);
void multiply_blocks_of_strip(struct expansion *x, const struct panels *panels);
void collect_blocks(struct expansion *x, const struct product *p);

/* stage.c */
/* Gives the factor the extents and size of its stage. */
void plan_stage(struct expansion *x, struct factor *f);
/* Gives the factor its offset. */
void allocate_stages(struct expansion *x, struct factor *f, int copies);
/* `copy` counts among the factor's. Gives whether it may have started asynchronous copies. */
bool fill_stage(struct expansion *x, const struct factor *f, struct ir_node *copy);
/* Whether a free factor is an aligned load, with no edge to mind. */
struct ir_node *can_copy_whole(struct expansion *x, const struct factor *f);
/* Starts one of `parts` of such a copy if `condition` holds, with no branch. */
void copy_part(struct expansion *x, const struct factor *f, struct ir_node *copy,
               struct ir_node *condition, int part, int parts);
/* The address in local memory of an element, whose spot's two parts have no bit in common. */
struct ir_node *stage_address(struct expansion *x, const struct factor *f, struct ir_node *copy,
                              const struct spot *spot);
/* Fills in `outputs`, which may be the operands. */
void instruct(struct expansion *x, struct instruction_form form, struct ir_node *const *operands,
              int count, struct ir_node **outputs);

/* matrix_unit.c */
/* As far as the step and the target decide. */
bool could_use_matrix_unit(const struct expansion *x, const struct ir_node *step);
/* And as far as the layout and the registers do. */
bool fits_matrix_unit(const struct expansion *x, const struct product *p);
/* The first element of the subgroup's `block` on its side, at a depth. */
struct spot block_corner(struct expansion *x, const struct product *p, enum side side, int block,
                         int depth);
/* Gives whether the product is to use it, from stages. */
bool plan_for_unit(struct expansion *x, struct product *p);
void multiply_on_unit(struct expansion *x, const struct product *p);
/* Leaves each trip's last step to the next, so that the unit has work while that waits for its
 * stages. Gives false if there are not the registers for it. */
bool hold_last_step(struct expansion *x, struct product *p);
/* After the loop, ends what has run on. */
void finish_stages(struct expansion *x, const struct product *p);

/* turns.c */
int free_stage_words(const struct expansion *x);
/* An instruction with no operands. */
void give_order(struct expansion *x, enum instruction_name name, int number);
/* For the products of one loop that use the unit, where the first trip's counter is the
 * expansion's. */
void start_stages(struct expansion *x, struct product **products, int count);
/* Afterwards every item can read this trip's `copies`, and has left the last trip's. */
void await_stages(struct expansion *x, struct product *p, struct ir_node **copies);
/* One of `parts` of the copies for a later trip. These need no branch, so they can stand among the
 * products, which hide their cost. */
void start_whole_copies(struct expansion *x, const struct product *p, int part, int parts);
/* Starts those that are not whole, and passes the turn on. */
void finish_turn(struct expansion *x, const struct product *p);

#endif
