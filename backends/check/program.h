/* A kernel as a flat list of instructions over registers. All that a running work-item has is its
 * place in the list, its registers and its private arrays. */
#ifndef WEFT_BACKENDS_CHECK_PROGRAM_H
#define WEFT_BACKENDS_CHECK_PROGRAM_H

#include "ir/ir.h"

enum opcode {
    DO_OP,   /* to = op(operands...) */
    DO_MOVE, /* to = operands[0] */
    DO_LOAD, /* these three take (predicate, values...), and reach the array of their `origin` */
    DO_STORE,
    DO_ATOMIC,
    DO_JUMP,        /* goes on at instruction `to` */
    DO_JUMP_UNLESS, /* the same, if operands[0] is false */

    /* These end a work-item's turn. */
    DO_BARRIER,
    DO_COLLECTIVE, /* to = op(operands...) */
    DO_END,
};

struct instruction {
    uint8_t code; /* enum opcode */
    uint8_t type; /* enum scalar: of the result, or of the element */
    uint8_t op;   /* enum op, enum atomic_op or enum collective */
    int to;
    int operands[MAX_OP_OPERANDS]; /* registers; 0 for those that it does not take */
    int origin;                    /* an access's, a barrier's or a collective's */
};

/* What an instruction keeps of its node. */
struct origin {
    struct location at;
    int array;
    const int *subscripts; /* registers */
    bool acquires, releases;
    bool overwrites;      /* it writes, but is no read-modify-write */
    bool needs_old_value; /* it is neither a store, nor an exchange that serves as one */
};

/* Where a launch finds an array's elements. */
struct placement {
    const char *name;
    enum ir_space space;
    int element_bytes, rank;
    const int *stride_steps; /* of the program's formula */
    int buffer;              /* global: which of the launch's */
    int64_t offset; /* of element 0: in the buffer, the argument block or the item's own memory */
    int64_t bytes;  /* unless it is global */
    char *table;
    bool is_log, is_immutable, is_written;
};

/* A scalar of the argument block. */
struct argument {
    int to, offset;
};

struct program {
    const char *name;
    /* Up to the first DO_END, it computes what is the same for the whole launch. Work-items start
     * after that. */
    VEC(struct instruction) code;
    VEC(struct origin) origins;
    VEC(struct constant) registers; /* as a launch starts */
    VEC(struct placement) arrays;
    VEC(struct argument) arguments;
    struct formula formula;
    int64_t private_bytes;
    /* A plain kernel runs as groups of one item. */
    bool is_grouped;
    int rank, group_size[MAX_RANK], group_items;
    bool releases; /* one of its atomics does */
};

/* Register 0 stays 0. Then come the group's place on each axis, and the item's in its group. */
enum {
    GROUP_REGISTERS = 1,
    LOCAL_REGISTERS = GROUP_REGISTERS + LOCAL_AXIS,
    FIXED_REGISTERS = LOCAL_REGISTERS + MAX_RANK
};

/* The kernel is scalar, and writes its own log. The program lives in `arena`, and keeps no pointer
 * into the kernel. */
const struct program *program_translate(struct arena *arena, const struct ir_kernel *kernel);

#endif
