#include "runtime/children.h"

#include "runtime/buffer.h"
#include "runtime/variant.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_GENERATIONS = 1000
};

struct generation {
    weft_stream *stream;
    const struct command *first;
    const struct family *family;
    int64_t *records, word_count; /* as the parents left them */
    int64_t frame[FRAME_WORDS];
};

/* The records of one dispatch. */
struct batch {
    const struct child_kind *kind;
    const struct variant *variant;
    int64_t *records, count, blocks, most_blocks;
};

static struct address log_at(const struct generation *g, size_t byte)
{
    return (struct address){g->stream->log.memory, (int64_t)byte};
}

static void describe_batch(const struct batch *batch, int64_t *frame)
{
    int64_t lag = 0;
    for (int64_t i = 0; i < batch->count; i++) {
        int64_t own = i - batch->records[i * batch->kind->record_words] / batch->most_blocks;
        lag = own > lag ? own : lag;
    }
    frame[FRAME_TAG] = batch->variant->tag;
    frame[FRAME_RECORD_COUNT] = batch->count;
    frame[FRAME_MOST_BLOCKS] = batch->most_blocks;
    frame[FRAME_RECORD_LAG] = lag;
    for (int axis = 0; axis < dispatch_rank(batch->kind); axis++) {
        frame[FRAME_RANGE_LO + axis] = 0;
        frame[FRAME_RANGE_LENGTH + axis] =
            dispatch_block(batch->kind, axis) * (axis ? 1 : batch->blocks);
    }
}

static weft_status dispatch_batch(struct generation *g, struct batch *batch)
{
    weft_stream *stream = g->stream;
    int64_t bytes = batch->count * batch->kind->record_words * (int64_t)sizeof(int64_t);
    if (stream->backend->write(stream->native, log_at(g, offsetof(struct log, running)),
                               batch->records, bytes))
        return error_status();
    describe_batch(batch, g->frame);
    batch->count = batch->blocks = batch->most_blocks = 0;
    const struct plan *plan = batch->variant->plan;
    struct dispatch dispatch;
    plan_prepare(plan, g->frame, &dispatch); /* a child rests on no guard */
    struct address buffers[MAX_KERNEL_PARAMS + 1];
    for (int i = 0; i < plan->buffer_count; i++)
        buffers[i] = buffer_address(g->first->args[plan->buffer_params[i]].as.buffer);
    struct command command = {COMMAND_LAUNCH, .addresses = buffers, .variant = batch->variant,
                              &dispatch};
    return command_run_locked(stream, &command);
}

static int64_t block_limit(const struct child_kind *kind)
{
    int64_t most = SMALL_LIMIT - 1;
    for (int axis = 0; axis < kind->range_rank; axis++)
        most /= kind->block[axis];
    return most;
}

/* INT64_MAX if there are that many, or more. */
static int64_t count_blocks(const struct child_kind *kind, const int64_t *record)
{
    int64_t blocks = 1;
    for (int axis = 0; axis < kind->range_rank; axis++) {
        int64_t length = record[RECORD_RANGE + 2 * axis + 1];
        if (length <= 0 ||
            __builtin_mul_overflow(blocks, (length - 1) / kind->block[axis] + 1, &blocks))
            return INT64_MAX;
    }
    return blocks;
}

static weft_status add_to_batch(struct generation *g, struct batch *batch, const int64_t *record)
{
    const struct child_kind *kind = batch->kind;
    int64_t blocks = count_blocks(kind, record), most = block_limit(kind);
    if (blocks > most)
        return error_set(WEFT_ERROR_KERNEL,
                         "an @launch of %s has too many work-items: the limit is %" PRId64
                         "; launch it in parts",
                         kind->kernel->name, SMALL_LIMIT - 1);
    if (batch->blocks + blocks > most && dispatch_batch(g, batch))
        return error_status();
    int64_t *copy = batch->records + batch->count++ * kind->record_words;
    memcpy(copy, record, (size_t)kind->record_words * sizeof *copy);
    copy[0] = batch->blocks;
    batch->blocks += blocks;
    batch->most_blocks = blocks > batch->most_blocks ? blocks : batch->most_blocks;
    return WEFT_OK;
}

static weft_status run_kind(struct generation *g, struct batch *batch)
{
    const struct child_kind *kinds = g->family->kinds;
    for (int64_t at = 0; at < g->word_count; at += kinds[g->records[at]].record_words)
        if (&kinds[g->records[at]] == batch->kind && add_to_batch(g, batch, g->records + at))
            return error_status();
    return batch->count ? dispatch_batch(g, batch) : WEFT_OK;
}

/* Gives a bit for each kind that has a record; 0 if the words are not records. */
static uint64_t find_kinds(const struct generation *g)
{
    uint64_t found = 0;
    int64_t at = 0;
    while (at < g->word_count && (uint64_t)g->records[at] < (uint64_t)g->family->count) {
        found |= UINT64_C(1) << g->records[at];
        at += g->family->kinds[g->records[at]].record_words;
    }
    return at == g->word_count ? found : 0;
}

/* `records` has room for them twice. */
static weft_status run_records(struct generation *g)
{
    weft_stream *stream = g->stream;
    if (stream->backend->read(stream->native, g->records, log_at(g, offsetof(struct log, pending)),
                              g->word_count * (int64_t)sizeof(int64_t)))
        return error_status();
    uint64_t kinds = find_kinds(g);
    if (!kinds)
        return report_damage();
    const struct variant *variant = g->first->variant->children;
    for (int kind = 0; variant; kind++, variant = variant->next) {
        struct batch batch = {&g->family->kinds[kind], variant, g->records + g->word_count};
        if ((kinds >> kind & 1) && run_kind(g, &batch))
            return error_status();
    }
    return WEFT_OK;
}

/* Waits for the parents, and empties their queue. */
static weft_status take_count(struct generation *g)
{
    weft_stream *stream = g->stream;
    struct address count = log_at(g, offsetof(struct log, pending_words));
    if (stream->backend->read(stream->native, &g->word_count, count, sizeof g->word_count))
        return error_status();
    return g->word_count ? stream->backend->fill(stream->native, count, 0, 4, 2) : WEFT_OK;
}

static weft_status run_generation(struct generation *g, int depth)
{
    const char *name = g->first->variant->kernel_name;
    if (depth > MAX_GENERATIONS)
        return error_set(WEFT_ERROR_KERNEL,
                         "%s led to more than %d generations of launches, which is the limit; make "
                         "sure that a kernel that launches itself stops at an 'if'",
                         name, MAX_GENERATIONS);
    if ((uint64_t)g->word_count > LOG_LAUNCH_WORDS)
        return error_set(WEFT_ERROR_KERNEL,
                         "%s led to too many pending launches in generation %d: the limit is %d "
                         "words of arguments; launch fewer, larger children, and note that each "
                         "work-item that reaches an @launch launches one",
                         name, depth, LOG_LAUNCH_WORDS);
    g->records = host_allocate(2 * (size_t)g->word_count * sizeof(int64_t));
    weft_status status = g->records ? run_records(g) : error_status();
    free(g->records);
    return status;
}

static weft_status run_generations(struct generation *g)
{
    for (int depth = 1; !take_count(g); depth++) {
        if (!g->word_count)
            return WEFT_OK;
        if (run_generation(g, depth))
            break;
    }
    return error_status();
}

weft_status children_run(weft_stream *stream, const struct command *first)
{
    struct generation g = {stream, first, first->variant->family};
    memcpy(g.frame, first->dispatch->frame, sizeof g.frame);
    struct saved_error before, failure;
    error_save(&before);
    if (!run_generations(&g))
        return WEFT_OK;
    error_save(&failure);
    (void)take_count(&g); /* so that the next family finds nothing of this one */
    bool is_kernels = failure.status == WEFT_ERROR_KERNEL;
    if (is_kernels)
        stream_fail_later(stream, &failure);
    error_restore(is_kernels ? &before : &failure);
    return is_kernels ? WEFT_OK : failure.status;
}
