/* Turns checks and prints into ordinary accesses to the log (ir/log.h), so that no target needs
 * code of its own for them. */
#include "passes/passes.h"

#include <stddef.h>

struct log_arrays {
    const struct ir_array *counts, *words; /* the same memory, as u32 and as u64 */
};

static struct ir_node *own_tag(struct ir_builder *b)
{
    return ir_on_host(b, ir_convert(b, ir_frame_word(b, FRAME_TAG), SCALAR_U32));
}

static struct ir_node *is_flagged(struct ir_builder *b, const struct ir_array *counts)
{
    struct ir_node *tag =
        ir_log_atomic(b, counts, ATOMIC_LOAD, offsetof(struct log_header, has_fault), NULL);
    return ir_binary(b, OP_EQ, tag, own_tag(b));
}

struct ir_node *launch_has_faulted(struct ir_builder *b)
{
    return is_flagged(b, ir_log_array(b->kernel, "log_counts", SCALAR_U32));
}

static void store_word(struct rewriter *rw, struct ir_node *at, int i, struct ir_node *value)
{
    const struct log_arrays *log = rw->pass;
    ir_log_store(rw->b, log->words, ir_binary_with(rw->b, OP_ADD, at, i), value);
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
    const struct ir_array *counts = ((struct log_arrays *)rw->pass)->counts;
    size_t flag = offsetof(struct log_header, has_fault);
    ir_begin_if(b, ir_unary(b, OP_NOT, rewritten(rw, check->operands[0])));
    b->block->owner->control->is_rare = true;
    ir_begin_if(b, ir_unary(b, OP_NOT, is_flagged(b, counts)));
    ir_begin_if(b, ir_binary_with(b, OP_EQ,
                                  ir_log_atomic(b, counts, ATOMIC_EXCHANGE, flag, own_tag(b)), 0));
    store_record(rw, ir_long(b, offsetof(struct log_header, fault) / sizeof(uint64_t)), check, 1);
    for (int i = 0; i < 3; i++)
        ir_end_then(b);
}

static void write_print(struct rewriter *rw, const struct ir_node *print)
{
    struct ir_builder *b = rw->b;
    const struct ir_array *counts = ((struct log_arrays *)rw->pass)->counts;
    struct ir_node *at = ir_begin_claim(b, counts, offsetof(struct log_header, print_words),
                                        1 + print->operand_count, LOG_PRINT_WORDS);
    at = ir_binary_with(b, OP_ADD, at, offsetof(struct log, prints) / sizeof(uint64_t));
    store_record(rw, at, print, 0);
    ir_end_claim(b);
}

static bool visit(struct rewriter *rw, struct ir_node *node)
{
    if (node->kind == IR_CHECK)
        write_fault(rw, node);
    else if (node->kind == IR_PRINT)
        write_print(rw, node);
    return node->kind == IR_CHECK || node->kind == IR_PRINT;
}

bool write_log(struct ir_kernel *kernel)
{
    struct log_arrays log;
    log.counts = ir_log_array(kernel, "log_counts", SCALAR_U32);
    log.words = ir_log_array(kernel, "log", SCALAR_U64);
    rewrite_kernel(kernel, visit, &log);
    return true;
}
