/* Turns checks and prints into ordinary accesses to the log (ir/log.h), so that no target needs
 * code of its own for them. */
#include "passes/passes.h"

#include <stddef.h>

struct log_arrays {
    const struct ir_array *counts, *words; /* the same memory, as u32 and as u64 */
};

static struct ir_node *count_atomic(struct rewriter *rw, enum atomic_op op, size_t byte, int value)
{
    struct ir_builder *b = rw->b;
    struct ir_node *operands[3] = {ir_bool(b, true)};
    int count = 1;
    if (op != ATOMIC_LOAD)
        operands[count++] = ir_integer(b, SCALAR_U32, value);
    operands[count++] = ir_long(b, (int64_t)(byte / sizeof(uint32_t)));
    const struct log_arrays *log = rw->pass;
    return ir_add(b, &(struct ir_node){IR_ATOMIC, SCALAR_U32, .array = log->counts, .atomic = op},
                  operands, count);
}

static void store_word(struct rewriter *rw, struct ir_node *at, int i, struct ir_node *value)
{
    struct ir_builder *b = rw->b;
    if (scalar_in(value->type, SCALARS_FLOAT | SCALARS_HALF))
        value = ir_bitcast(b, value, scalar_integer(scalar_table[value->type].size, false));
    value = ir_convert(b, value, SCALAR_U64);
    struct ir_node *offset = ir_binary_with(b, OP_ADD, at, i);
    const struct log_arrays *log = rw->pass;
    ir_add(b, &(struct ir_node){IR_STORE, SCALAR_U64, .array = log->words},
           IR_OPERANDS(ir_bool(b, true), value, offset));
}

static void store_record(struct rewriter *rw, struct ir_node *at, const struct ir_node *node,
                         int first)
{
    struct ir_builder *b = rw->b;
    struct ir_node *tag = ir_on_host(b, ir_binary_with(b, OP_SHL, ir_frame_word(b, FRAME_TAG), 32));
    store_word(rw, at, 0, ir_binary_with(b, OP_OR, tag, node->site));
    for (int i = first; i < node->operand_count; i++)
        store_word(rw, at, 1 + i - first, rewritten(rw, node->operands[i]));
}

/* Reading first keeps a launch in which every item faults from queueing on one word. */
static void write_fault(struct rewriter *rw, const struct ir_node *check)
{
    struct ir_builder *b = rw->b;
    size_t flag = offsetof(struct log_header, has_fault);
    ir_begin_if(b, ir_unary(b, OP_NOT, rewritten(rw, check->operands[0])));
    b->block->owner->control->is_rare = true;
    ir_begin_if(b, ir_binary_with(b, OP_EQ, count_atomic(rw, ATOMIC_LOAD, flag, 0), 0));
    ir_begin_if(b, ir_binary_with(b, OP_EQ, count_atomic(rw, ATOMIC_EXCHANGE, flag, 1), 0));
    store_record(rw, ir_long(b, offsetof(struct log_header, fault) / sizeof(uint64_t)), check, 1);
    for (int i = 0; i < 3; i++)
        ir_end_then(b);
}

/* Reading first keeps the count from wrapping once the log is full. */
static void write_print(struct rewriter *rw, const struct ir_node *print)
{
    struct ir_builder *b = rw->b;
    size_t used = offsetof(struct log_header, print_words);
    int words = 1 + print->operand_count;
    ir_begin_if(b,
                ir_binary_with(b, OP_LE, count_atomic(rw, ATOMIC_LOAD, used, 0), LOG_PRINT_WORDS));
    struct ir_node *at = count_atomic(rw, ATOMIC_ADD, used, words);
    ir_begin_if(b, ir_binary_with(b, OP_LE, at, LOG_PRINT_WORDS - words));
    at = ir_binary_with(b, OP_ADD, ir_convert(b, at, SCALAR_I64),
                        offsetof(struct log, prints) / sizeof(uint64_t));
    store_record(rw, at, print, 0);
    for (int i = 0; i < 2; i++)
        ir_end_then(b);
}

static bool visit(struct rewriter *rw, struct ir_node *node)
{
    if (node->kind == IR_CHECK)
        write_fault(rw, node);
    else if (node->kind == IR_PRINT)
        write_print(rw, node);
    return node->kind == IR_CHECK || node->kind == IR_PRINT;
}

static const struct ir_array *log_as(struct ir_kernel *kernel, const char *name, enum scalar type)
{
    return ir_add_array(
        kernel,
        (struct ir_array){
            .name = name, .space = SPACE_GLOBAL, .type = type, .rank = 1, .param = PARAM_LOG});
}

bool write_log(struct ir_kernel *kernel)
{
    struct log_arrays log;
    log.counts = log_as(kernel, "log_counts", SCALAR_U32);
    log.words = log_as(kernel, "log", SCALAR_U64);
    rewrite_kernel(kernel, visit, &log);
    return true;
}
