/* A target, in plain data: numbers for the passes, and spelling for the printer. */
#ifndef WEFT_IR_TARGET_H
#define WEFT_IR_TARGET_H

#include "lang/op.h"

enum {
    SPELL_VECTOR = 1,   /* for vectors, instead of scalars */
    SPELL_FUNCTION = 2, /* `text` is the body of a function of a, b, c, d, not an expression */
    SPELL_REGISTER = 4, /* only where each vector fills a register of 16 bytes or more */
};

/* How to write an operation. `name` is from the table of operations or of atomics, or one of the
 * printer's own (see emit/spell.c, which also explains `$`). The first row that fits is used. */
struct spelling {
    const char *name;
    unsigned types; /* of the operands; for a cast, of the result; for an access, of the element */
    const char *text; /* NULL to say that there is none, whatever later tables have */
    unsigned flags;
    unsigned from; /* for a cast, the operand's types */
};

enum hardware_id {
    HARDWARE_THREAD, /* x, y, z: a thread's place in its group, as a u32 */
    HARDWARE_GROUP = HARDWARE_THREAD + 3,
    HARDWARE_FIRST_TILE = HARDWARE_GROUP + 3, /* the tiles that one call runs, as longs */
    HARDWARE_LAST_TILE,
    HARDWARE_COUNT
};

struct ir_kernel;
struct kernel_interface;
struct text;

struct dialect {
    /* Tables to search in order. Each ends with a row of zeros, and the list with NULL. */
    const struct spelling *const *spellings;
    /* Prints the top of the file: whatever the spellings need, and weft_rarely(condition). */
    void (*open_file)(struct text *out, const struct ir_kernel *kernel,
                      const struct kernel_interface *interface);
    /* Prints the argument block, whose members are `fields`, and the kernel's function up to its
     * own code. That reads the block as `args`, and the interface's buffers as `buffer0`,
     * `buffer1`... If the interface has a local block, it is the bytes at `local_block`. */
    void (*open_kernel)(struct text *out, const struct ir_kernel *kernel,
                        const struct kernel_interface *interface, const char *fields);
    const char *function_prefix; /* of a helper function, with its space */
    const char *table_prefix;    /* of a constant table */
    const char *hardware_ids[HARDWARE_COUNT];
    const char *unroll_hint;     /* may be NULL */
    const char *branch_hint;     /* keeps an `if` from becoming selects; may be NULL */
    unsigned longest_file_name;  /* in #line; 0 for no limit */
    bool names_have_no_quotes;   /* in #line, where NVRTC and glslang mistake an escaped one */
    bool declares_local_outside; /* local arrays stand before the function, not in it */
    /* Its compiler mistakes barriers under branches and loops, so all become one (see statement.c).
     */
    bool needs_one_barrier;
    /* OpenCL's compilers take 256 levels of braces, and shaderc under 1,000. */
    enum {
        DEEP_BY_BRACES,
        DEEP_BY_GOTO,
        DEEP_BY_FLAG
    } deep_branches;
    /* A mask has one bit for each lane. If not, it is a full vector of integers, 0 or -1. */
    bool has_bit_masks;
    const char *name; /* as in @native(name) */
};

enum {
    MAX_LOCAL_BYTES = 1 << 20 /* the language's limit */
};

enum target_model {
    TARGET_THREADS, /* the hardware runs a grid of groups */
    TARGET_LANES,   /* a function runs a run of tiles */
    /* An interpreter, which has no dialect: every operation as the user wrote it, and checks on
     * division and under @inbounds too. */
    TARGET_REFERENCE,
};

/* What the cost models know of the device at hand. */
struct capacity {
    /* A CPU's threads or a GPU's multiprocessors, which tiles must keep busy. 0 for a CPU behind
     * a GPU's interface, to which the cost model of neither applies. */
    int units;
    int64_t own_cache_bytes, shared_cache_bytes; /* a CPU core's second level, and its last */
};

/* A GPU's tensor cores. */
struct matrix_unit {
    unsigned types; /* of the factors; 0 if there is no unit */
    int depth;      /* of a subgroup's product: 8 or 16 */
    bool copies_asynchronously, has_wide_products;
    bool hides_layout; /* it moves whole blocks to and from memory; if not, it takes PTX */
};

/* Zero is the usual case in each field but the sizes. */
struct target {
    enum target_model model;
    const struct dialect *dialect;
    bool has_fma;            /* worth fusing for */
    int64_t max_local_bytes; /* for a group's arrays; 0 for the language's limit */
    /* Past this, local arrays lie in a block that the launch supplies; 0 if they never do. */
    int64_t max_declared_local_bytes;

    /* Lanes. */
    int vector_bytes, vector_registers;
    bool has_masked_moves; /* masked loads and stores, and gathers, are instructions */

    /* Threads. */
    int64_t max_groups[3];
    int64_t max_row_items; /* of all the groups along the first axis; 0 for no limit */
    int max_group_items;   /* 0 for the language's limit */
    /* For a driver whose compiler does little for loops: how many trips to run in one. */
    int trips_at_once;
    int max_private_bytes; /* of a work-item's own arrays, if below the language's limit */
    int group_stack_bytes; /* where the private arrays of a whole group share one stack */
    struct matrix_unit matrix_unit;
    /* Held to the registers that let two groups share a multiprocessor, it loses more than that
     * gains. */
    bool spills_tile_products;

    /* A kernel that needs one of these types, or an atomic on one in global or in local memory, is
     * refused. */
    unsigned missing_types, missing_atomic_types, missing_local_atomic_types;
    /* The driver silently cuts loops short after this many trips in all, so kernels test for it. */
    int loop_limit;
    bool misuses_constants, cancels_floats; /* see passes/work_around.c */
};

/* How a backend's code is written for the user's own build to compile. */
struct prebuilding {
    const char *opening; /* of the file */
    struct {
        const char
            *condition; /* for #if; the first that holds is taken, and the last always does */
        const struct target *target;
    } choices[3];
};

/* NULL if the dialect has no such row. `flags` says which of SPELL_VECTOR and SPELL_REGISTER hold.
 */
const struct spelling *find_spelling(const struct spelling *const *tables, const char *name,
                                     enum scalar type, enum scalar from, unsigned flags);

#endif
