/* The IR: typed values assigned once, in nested `if` and loop regions, with no pointers or jumps.
 * Functions are inlined, and aggregates are split into one array for each scalar member, so every
 * access knows its memory. A body is never changed: a pass builds a new one (see rewrite.h). */
#ifndef WEFT_IR_IR_H
#define WEFT_IR_IR_H

#include "ir/family.h"
#include "ir/formula.h"
#include "ir/log.h"
#include "ir/signature.h"
#include "ir/target.h"

enum ir_space {
    SPACE_GLOBAL,   /* a buffer, or the log */
    SPACE_LOCAL,    /* a group's */
    SPACE_PRIVATE,  /* a work-item's own */
    SPACE_TABLE,    /* constants */
    SPACE_ARGUMENT, /* part of a by-value parameter */
};

enum {
    PARAM_LOG = MAX_KERNEL_PARAMS
};

/* An n-d array of scalars. A bool is kept as a u8, except in a private array of rank 0. A table
 * keeps a float as its bits, which every target can write down exactly. */
struct ir_array {
    int id;
    const char *name;
    enum ir_space space;
    enum scalar type;
    int rank;
    const int *stride_steps; /* in elements, as steps of the kernel's formula */
    int64_t count;           /* of elements, unless it is global; it is then dense */
    const int64_t *shape;    /* likewise */
    bool is_immutable;       /* nothing writes to it during a launch */
    bool is_exclusive;       /* no other array can reach its memory */
    bool is_in_words;        /* local: accesses may move VIEW_ALIGNMENT bytes of it at once */
    int param;               /* global: the buffer's parameter, or PARAM_LOG */
    int64_t byte_offset;     /* of element 0, in the buffer or in the group's local memory */
    const uint64_t *values;  /* a table's bits; an argument's byte offsets in the frame */
};

/* A tile spans the range's last two axes. A tile that is a value has just these. */
enum side {
    ROWS,
    COLUMNS,
    SIDES
};

/* What an IR_TILE does. The node's type is that of an element. */
struct tile_step {
    enum tile_op op;
    int shape[SIDES]; /* of the tile that it gives or stores */
    enum side side;
    int variable; /* numbered from 1 */
    /* A load or a store: the subscript that runs along each side, or -1. */
    const struct ir_array *array;
    int axes[SIDES];
};

/* The operands of a tile's load or store. */
enum {
    TILE_IS_VALID,
    TILE_VALUE,                         /* the padding, or the tile */
    TILE_CORNER,                        /* in the view, for each side */
    TILE_EXTENTS = TILE_CORNER + SIDES, /* of the view */
    TILE_STARTS = TILE_EXTENTS + SIDES  /* the subscripts of the view's first element */
};

/* What a GPU's matrix unit does. emit/matrix_ptx.c says what each takes and gives, and from
 * BLOCK_CLEAR on, emit/matrix_blocks.c. */
enum instruction_name {
    COPY_START,
    WHOLE_COPY_START,
    COPY_COMMIT,
    COPY_WAIT,
    STAGES_PUBLISH,
    MATRICES_LOAD,
    ACTIVE_LANES,
    SUBGROUP_PRODUCT,
    WIDE_PRODUCT_BEGIN,
    WIDE_PRODUCT,
    WIDE_PRODUCT_COMMIT,
    WIDE_PRODUCT_WAIT,
    BLOCK_CLEAR,
    BLOCK_LOAD,
    BLOCK_PRODUCT,
    BLOCK_STORE,
};

enum block_role {
    BLOCK_LEFT,
    BLOCK_RIGHT,
    BLOCK_SUMS,
    BLOCK_ROLES
};

struct instruction_form {
    enum instruction_name name;
    int outputs; /* of the node's type; if that is float, they update the first operands */
    int number;  /* of the latest batches that a wait lets run on; a product's depth; a stride */
    enum scalar factors;
    bool is_transposed[2];
    int blocks[BLOCK_ROLES];      /* numbered from 1 in each role; 0 for none */
    const struct ir_array *array; /* in which a block's address lies */
};

enum ir_kind {
    /* These stand in no block. */
    IR_CONSTANT,  /* bits, the same in every lane */
    IR_UNDEFINED, /* a value that is never looked at */
    IR_ARGUMENT,  /* step `index` of the kernel's formula, computed by the host */
    IR_HARDWARE,  /* `index` is an enum hardware_id */
    IR_LANE,      /* the item's lane, of `index`; as a vector, 0, 1, 2 and so on */
    IR_COPY,      /* which of a tile's copies of the body this is, on side `index`, until jam() */
    IR_PARAM,     /* a value that loop `owner` carries in slot `index`, or its counter */
    IR_RESULT,    /* slot `index` of the `if` or loop `owner` */

    /* (lo, length): the work-item's place on axis `index`. In a grouped kernel it is its group's
     * place among the groups, and on axis LOCAL_AXIS + d, its own place in the group. */
    IR_COORDINATE,
    IR_OP,
    IR_NATIVE,    /* (arguments...): a call of number `index` of the kernel's natives */
    IR_OUTPUT,    /* (instruction): number `index` of its values */
    IR_CONDITION, /* (bool): itself, where the user tests it, until uniformity has been checked */
    IR_BROADCAST, /* (scalar) */
    IR_EXTRACT,   /* (vector, lane) */
    IR_INSERT,    /* (vector, lane, scalar) */
    IR_PACK,      /* (a scalar for each lane) */
    IR_SHUFFLE,   /* (vector, vector): lane l is lane `picks[l]` of the two, laid end to end */
    IR_ANY,   /* (mask): whether a lane is set; before widening, whether in any item of the tile */
    IR_FIRST, /* (mask): the first lane that is set */

    /* An access is (predicate, values..., subscripts...). Under a false predicate it touches
     * nothing, and gives 0. Once flattened it has one offset for its subscripts; a vector access
     * with a scalar offset reaches consecutive elements. On threads, such a
     * one is aligned to its size and has no predicate, and its lanes are words, whatever the
     * array's type. */
    IR_LOAD,
    IR_STORE,
    IR_ATOMIC,
    IR_PREFETCH, /* a hint, for lanes; its element need not exist */
    IR_ADDRESS,  /* where a load would read, as an integer, for an instruction */
    IR_DECLARE,  /* the private array starts its life here, and is unused outside this block */

    IR_CHECK, /* (holds, values...): reports a fault at `site` unless the first is true */
    IR_PRINT, /* (values...) */

    /* All items of a group reach these together. */
    IR_BARRIER, /* orders their local accesses, and their global ones if `orders_global` */
    /* (value), or (value, item or lane as an in-range i32). It orders no access. A printer gets
     * only SUBGROUP_SHUFFLE of a u32 and SUBGROUP_BALLOT, and those only if it can spell them. */
    IR_COLLECTIVE,
    IR_TILE,        /* until expand_tiles(). The operands are as in enum tile_op */
    IR_INSTRUCTION, /* after it */

    IR_IF,   /* (condition); each region yields a value for each slot */
    IR_LOOP, /* (first value of each slot..., and if counted: lo, hi, step); yields the next ones */
    IR_EXIT, /* (condition, result for each slot...): leaves the loop whose body it stands in */
};

enum {
    COUNTER_SLOT = -1,
    LOCAL_AXIS = MAX_RANK
};

struct ir_node {
    enum ir_kind kind;
    enum scalar type;
    int lanes; /* 1 for an item's own scalar; a vector of bools is a mask */
    int id;    /* dense, and in the order made */
    enum op op;
    int index;
    bool may_fuse;   /* a float operation that may become part of an fma */
    bool is_uniform; /* integer arithmetic on arguments, which the host can do as well */
    bool known_value;
    int operand_count;
    struct ir_node **operands;
    struct ir_block *block; /* where it stands, or where its value comes into being */
    struct ir_node *next;
    const struct ir_block *known_in; /* while building: where this bool is `known_value` */
    const char *name;                /* the user's variable, for the printer */
    struct location at;
    union {
        uint64_t bits;
        struct ir_node *owner;
        struct ir_control *control; /* an `if` or a loop */
        const uint8_t *picks;
        int site;
        bool orders_global;
        enum collective collective;
        const struct tile_step *tile;
        const struct instruction_form *form;
        struct {
            const struct ir_array *array;
            enum atomic_op atomic;
            enum atomic_order order;
            bool is_streaming; /* part of one pass through more memory than the cache holds */
        };
    };
};

struct ir_block {
    struct ir_node *first, *last;
    struct ir_node *owner; /* NULL for the body */
    struct ir_block *parent;
    int depth;
    struct ir_node **yields;
    bool is_open; /* while building */
    bool has_exit;
};

/* A counted loop runs its counter from lo while it is below hi, by a positive step that cannot
 * overflow. When it runs out, each result is the slot's carried value. */
struct ir_control {
    struct ir_block regions[2]; /* then and else, or the loop's body */
    int slot_count;
    struct ir_node **params, **results;
    struct ir_node *counter; /* NULL if not counted */
    bool wants_unroll, stays_rolled;
    int usual_trips; /* of a loop whose range is not constant; 0 if unknown */
    bool is_rare;    /* an `if` whose condition is seldom true */
};

struct ir_body {
    struct ir_block root;
    int node_count;
    int depth;                  /* no block is deeper */
    const struct ir_node *lane; /* its IR_LANE, before widening; else NULL */
    const struct arena *arena;
};

/* The numbers that the cost model gives the scheduling passes. Zeros mean no tiles. */
struct tiling {
    int copies[SIDES];   /* of the body that one thread runs together */
    int threads[SIDES];  /* in a group, if Weft has made the groups */
    int strip;           /* the trips of a loop that are staged or packed at once */
    int resident_groups; /* that a multiprocessor should have registers for; 0 to leave it open */
};

/* What `weft explain` says of a line. */
struct remark {
    struct location at;
    const char *text;
};

struct native_call {
    const struct function *function;
    const struct native_body *body;
};

struct ir_kernel {
    struct arena *arena;   /* for all but the body */
    struct arena *scratch; /* for the next body, and what a pass works out on the way */
    const struct function *function;
    const struct target *target;
    struct facts facts;
    const int64_t *frame;  /* the launch at hand, or NULL */
    struct family *family; /* NULL unless it is part of one */
    struct capacity capacity;
    bool ignores_cost; /* every rewrite that applies is made */
    bool wants_remarks;
    VEC(struct remark) remarks;
    bool is_extent_word[FRAME_WORDS];

    const struct ir_body *body;
    VEC(struct ir_array *) arrays;
    struct map tables;  /* what lowering has made of each constant variable */
    struct map library; /* the files of it that have been parsed */
    VEC(struct site) sites;
    VEC(struct native_call) natives;
    int tile_variable_count;
    bool are_collectives_native; /* those that are left are each one instruction */
    struct formula formula;
    uint64_t *example; /* the steps' values for `frame` */
    int example_count;

    /* The range, as steps of the formula. */
    int range_rank, lo_steps[MAX_RANK], length_steps[MAX_RANK];

    /* Set by scheduling. */
    int lanes;
    struct tiling tiling;
    int sweep_axis; /* along which a CPU's thread goes from one tile to the next */
    int group_size[3], group_steps[3], work_step;
    int64_t local_bytes; /* of all local arrays, once they are laid out */
};

static inline bool ir_is_grouped(const struct ir_kernel *kernel)
{
    return kernel->function->group_rank > 0;
}

/* Negative for the rows of a range that has only one axis. */
static inline int ir_axis_of(const struct ir_kernel *kernel, enum side side)
{
    return kernel->range_rank - SIDES + (int)side;
}

/* The work-items in each group of a grouped kernel. */
int ir_group_items(const struct ir_kernel *kernel);

/* NOLINTBEGIN(bugprone-macro-parentheses): `node` is declared */
/* The nodes of one block. */
#define IR_EACH(node, block) for (struct ir_node *node = (block)->first; node; node = node->next)
/* The nodes of a block and of all regions in it, in program order. */
#define IR_WALK(node, block) \
    for (struct ir_node *node = (block)->first; node; node = ir_walk_next(node, block))
/* NOLINTEND(bugprone-macro-parentheses) */

struct ir_node *ir_walk_next(const struct ir_node *node, const struct ir_block *root);
int ir_region_count(const struct ir_node *node);
/* How often each node of the body is an operand or a yield, by id. */
int *ir_count_uses(struct arena *arena, const struct ir_body *body);

bool ir_is_access(const struct ir_node *node);
/* The position of an access's first subscript among its operands. */
int ir_first_subscript(const struct ir_node *access);
static inline bool ir_synchronizes(const struct ir_node *node)
{
    return node->kind >= IR_BARRIER && node->kind <= IR_INSTRUCTION;
}

/* Whether the loop synchronizes, or touches local memory. */
bool ir_cooperates(const struct ir_node *loop);
/* Whether it computes a value from its operands and does nothing else. */
bool ir_is_pure(const struct ir_node *node);

static inline bool ir_is_op(const struct ir_node *node, enum op op)
{
    return node->kind == IR_OP && node->op == op;
}

static inline bool ir_is_constant(const struct ir_node *node, int64_t bits)
{
    return node->kind == IR_CONSTANT && node->bits == (uint64_t)bits;
}

static inline struct constant ir_constant_of(const struct ir_node *node)
{
    return (struct constant){node->type, node->bits};
}

static inline struct ir_block *ir_loop_body(const struct ir_node *loop)
{
    return &loop->control->regions[0];
}

static inline void copy_values(struct ir_node **to, struct ir_node *const *from, int count)
{
    for (int i = 0; i < count; i++)
        to[i] = from[i];
}

/* A counted loop's lo, hi and step. */
static inline struct ir_node **ir_loop_range(const struct ir_node *loop)
{
    return loop->operands + loop->control->slot_count;
}

/* How often a loop over lo, hi and step runs; -1 unless they are constants, or if past 2^62. */
int64_t ir_trip_count(struct ir_node *const *range);

/* Gives the array its id. */
struct ir_array *ir_add_array(struct ir_kernel *kernel, struct ir_array array);
/* A row-major array that is not global. */
struct ir_array *ir_add_dense_array(struct ir_kernel *kernel, const char *name, enum ir_space space,
                                    enum scalar type, int rank, const int64_t *shape);
/* The element that an access's subscripts name in such an array; -1 unless they are constants in
 * range. */
int64_t ir_constant_element(const struct ir_array *array, struct ir_node *const *subscripts);

/* The step of the kernel's formula that computes a node, or -1 if the host cannot. */
int ir_step_of(struct ir_kernel *kernel, const struct ir_node *node);

/* Fails, as an internal error with the IR's text, unless the body is well formed. */
void ir_verify(const struct ir_kernel *kernel, const char *after_pass);
void ir_print(struct text *out, const struct ir_kernel *kernel);

#endif
