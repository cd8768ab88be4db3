/* A kernel as a flat list of instructions over registers. All that a running work-item has is its
 * place in the list, its registers and its private arrays. */
#ifndef WEFT_BACKENDS_CHECK_PROGRAM_H
#define WEFT_BACKENDS_CHECK_PROGRAM_H

#include "ir/ir.h"

enum opcode {
    DO_OP,   /* to = op(operands...) */
    DO_MOVE, /* to = operands[0] */
    DO_LOAD, /* these three take (predicate, offset, values...), and reach `array` */
    DO_STORE,
    DO_ATOMIC,
    DO_JUMP,        /* goes on at instruction `to` */
    DO_JUMP_UNLESS, /* the same, if operands[0] is false */
    DO_END,
};

struct instruction {
    uint8_t code; /* enum opcode */
    uint8_t type; /* enum scalar: of the result, or of the element */
    uint8_t op;   /* enum op, or enum atomic_op */
    int array;
    int to;
    int operands[4]; /* registers; 0 for those that it does not take */
};

/* Where a launch finds an array's element 0. */
struct placement {
    enum ir_space space;
    int buffer;    /* global: which of the launch's */
    int64_t bytes; /* private: its size; global, argument: its offset in the buffer or the block */
    char *table;
};

struct program {
    VEC(struct instruction) code;
    VEC(struct constant) registers; /* as a launch starts */
    VEC(struct placement) arrays;
    int tile_count_register;
};

/* The kernel is scalar, flattened and mapped onto tiles, and writes its own log. The program lives
 * in `arena`, and keeps no pointer into the kernel. */
const struct program *program_translate(struct arena *arena, const struct ir_kernel *kernel);

/* Runs the tiles in order, with the launch's own memory from `arena`. */
void program_run(struct arena *arena, const struct program *program, char *const *buffers,
                 const void *arguments, int64_t tile_count);

#endif
