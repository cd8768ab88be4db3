/* Accesses to the log (ir/log.h). */
#include "ir/builder.h"

struct ir_array *ir_log_array(struct ir_kernel *kernel, const char *name, enum scalar type)
{
    int one = formula_constant(kernel->arena, &kernel->formula, constant_integer(SCALAR_I64, 1));
    return ir_add_array(
        kernel, (struct ir_array){.name = name,
                                  .space = SPACE_GLOBAL,
                                  .type = type,
                                  .rank = 1,
                                  .stride_steps = arena_copy(kernel->arena, &one, sizeof one),
                                  .param = PARAM_LOG});
}

struct ir_node *ir_log_atomic(struct ir_builder *b, const struct ir_array *counts,
                              enum atomic_op op, size_t byte, struct ir_node *value)
{
    struct ir_node *operands[3] = {ir_bool(b, true), value};
    int count = value ? 2 : 1;
    operands[count++] = ir_long(b, (int64_t)(byte / sizeof(uint32_t)));
    return ir_add(b, &(struct ir_node){IR_ATOMIC, SCALAR_U32, .array = counts, .atomic = op},
                  operands, count);
}

/* Reading first keeps the count from wrapping once the log is full. */
struct ir_node *ir_begin_claim(struct ir_builder *b, const struct ir_array *counts, size_t byte,
                               int words, int capacity)
{
    struct ir_node *used = ir_log_atomic(b, counts, ATOMIC_LOAD, byte, NULL);
    ir_begin_if(b, ir_binary_with(b, OP_LE, used, capacity));
    struct ir_node *at =
        ir_log_atomic(b, counts, ATOMIC_ADD, byte, ir_integer(b, SCALAR_U32, words));
    ir_begin_if(b, ir_binary_with(b, OP_LE, at, capacity - words));
    return ir_convert(b, at, SCALAR_I64);
}

void ir_end_claim(struct ir_builder *b)
{
    ir_end_then(b);
    ir_end_then(b);
}

void ir_log_store(struct ir_builder *b, const struct ir_array *words, struct ir_node *at,
                  struct ir_node *value)
{
    if (scalar_in(value->type, SCALARS_FLOAT | SCALARS_HALF))
        value = ir_bitcast(b, value, scalar_integer(scalar_table[value->type].size, false));
    value = ir_convert(b, value, SCALAR_U64);
    ir_add(b, &(struct ir_node){IR_STORE, SCALAR_U64, .array = words},
           IR_OPERANDS(ir_bool(b, true), value, at));
}
