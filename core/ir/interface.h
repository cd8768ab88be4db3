/* What a finished kernel is passed. The printer declares it, and the plan supplies it. */
#ifndef WEFT_IR_INTERFACE_H
#define WEFT_IR_INTERFACE_H

#include "ir/ir.h"

/* A member of the argument block. */
struct field {
    const struct ir_node *argument; /* a scalar, or */
    const struct ir_array *array;   /* part of a by-value parameter */
    enum scalar type;
    int offset;
};

struct kernel_interface {
    const char *entry;
    VEC(const struct ir_array *) arrays; /* all that are accessed */
    VEC(int) buffers;                    /* parameters; the log, if used, is the last */
    VEC(struct field) fields;            /* widest first, so that there are no gaps */
    int argument_bytes;
    int64_t local_block_bytes; /* 0 if the code declares its local arrays */
    /* An atomic or a barrier lets one work-item see another's plain accesses to buffers. */
    bool orders_buffers;
    /* The buffers' pointers may be `restrict`. Not if they are ordered, since a compiler may move a
     * restricted access past what orders it. */
    bool is_restricted;
    bool uses_subgroups; /* the hardware's */
    bool uses_matrix_unit;
    bool has_narrow_arguments; /* of under 32 bits, or in arrays */
};

struct kernel_interface ir_interface(struct arena *arena, const struct ir_kernel *kernel);

/* `name` as an identifier that no C-like language reserves, once a suffix like _1 is added. */
const char *ir_identifier(struct arena *arena, const char *name);

#endif
