/* Marks the stores of an output too large for the cache, which the kernel only writes, and writes
 * whole. They can then go past the cache, which saves reading each line before it is overwritten. A
 * line that is written both ways costs dearly, so rows must be whole lines. */
#include "passes/tile.h"

enum {
    LONG_ROW_LINES = 128, /* among which a row's two ragged ends do not matter */
    SHARE_OF_CACHE = 3    /* an output usually comes with an input or two of its size */
};

/* By array id: the bytes that each item writes, or -1 if the array is not filled along the columns.
 */
static int *find_outputs(const struct survey *s)
{
    struct ir_kernel *kernel = s->kernel;
    int *bytes = NEW_ARRAY(kernel->scratch, int, (size_t)kernel->arrays.count);
    unsigned all = (1U << kernel->range_rank) - 1;
    IR_WALK (node, &kernel->body->root) {
        if (!s->is_live[node->id] || !is_buffer_access(node) || bytes[node->array->id] < 0)
            continue;
        bool fills = node->kind == IR_STORE && !node->block->owner && node->array->is_exclusive &&
                     address_dependence(s->on, node) == all &&
                     (grain_of(s->analysis, s->on, node).on & on_side(kernel, COLUMNS));
        bytes[node->array->id] =
            fills ? bytes[node->array->id] + scalar_table[node->type].size : -1;
    }
    return bytes;
}

static bool has_whole_lines(struct ir_kernel *kernel, const struct ir_node *store)
{
    int line = LINE_BYTES / scalar_table[store->type].size, last = kernel->range_rank - 1;
    if (last == 0)
        return true;
    return looks_aligned(kernel, store, line) &&
           (launch_has_multiple(kernel, kernel->lo_steps[last], line) ||
            side_has_at_least(kernel, COLUMNS, (int64_t)LONG_ROW_LINES * line));
}

struct streamer {
    struct survey survey;
    bool *streams; /* by array id */
    bool any;
};

/* What a streaming kernel reads in step with its output is not in the cache either. */
static bool is_streamed_input(const struct streamer *s, const struct ir_node *node)
{
    const struct ir_kernel *kernel = s->survey.kernel;
    return s->any && node->kind == IR_LOAD && is_buffer_access(node) &&
           address_dependence(s->survey.on, node) == (1U << kernel->range_rank) - 1 &&
           (grain_of(s->survey.analysis, s->survey.on, node).on & on_side(kernel, COLUMNS));
}

static bool visit(struct rewriter *rw, struct ir_node *node)
{
    const struct streamer *s = rw->pass;
    if (!(node->kind == IR_STORE && s->streams[node->array->id]) && !is_streamed_input(s, node))
        return false;
    struct ir_node like = *node;
    like.is_streaming = true;
    return rewrite_as(rw, node,
                      ir_add(rw->b, &like, rewritten_operands(rw, node), node->operand_count));
}

bool stream_stores(struct ir_kernel *kernel)
{
    struct streamer s = {survey_kernel(kernel),
                         NEW_ARRAY(kernel->scratch, bool, (size_t)kernel->arrays.count)};
    const int *bytes = find_outputs(&s.survey);
    int64_t cached =
        kernel->ignores_cost ? 0 : kernel->capacity.shared_cache_bytes / SHARE_OF_CACHE;
    IR_EACH (node, &kernel->body->root) {
        int id = node->kind == IR_STORE ? node->array->id : -1;
        if (id >= 0 && bytes[id] > 0 && range_has_at_least(kernel, cached / bytes[id]) &&
            has_whole_lines(kernel, node))
            s.any = s.streams[id] = true;
    }
    if (s.any)
        rewrite_kernel(kernel, visit, &s);
    return s.any;
}
