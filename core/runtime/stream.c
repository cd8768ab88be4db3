#include "runtime/stream.h"

#include "runtime/variant.h"

#include <stdlib.h>

weft_status stream_open(struct stream *stream, const struct backend *backend,
                        struct backend_device *device)
{
    stream->backend = backend;
    weft_status status = backend->stream_new(device, &stream->native);
    if (!status)
        pthread_mutex_init(&stream->lock, NULL);
    return status;
}

void stream_close(struct stream *stream)
{
    stream_settle(stream);
    if (stream->log)
        stream->backend->release(stream->native, stream->log);
    stream->backend->stream_free(stream->native);
    pthread_mutex_destroy(&stream->lock);
    free(stream->tags.items);
}

static weft_status unlock(struct stream *stream, weft_status status)
{
    pthread_mutex_unlock(&stream->lock);
    return status;
}

static void keep_failure(struct stream *stream, weft_status status)
{
    if (status && !stream->failure.status)
        error_save(&stream->failure);
}

static weft_status read_prints(struct stream *stream, int64_t count)
{
    size_t bytes = (size_t)count * sizeof(uint64_t);
    uint64_t *words = host_allocate(bytes);
    if (!words)
        return WEFT_ERROR_MEMORY;
    struct address from = {stream->log, offsetof(struct log, prints)};
    weft_status status = stream->backend->read(stream->native, words, from, (int64_t)bytes);
    if (!status)
        status = report_prints(&stream->tags, words, count);
    free(words);
    return status;
}

/* Reads, reports and clears the log. */
static void drain(struct stream *stream)
{
    struct address log = {stream->log, 0};
    struct log_header header;
    weft_status status = stream->backend->read(stream->native, &header, log, sizeof header);
    keep_failure(stream, status);
    if (status || (!header.has_fault && !header.print_words))
        return;
    if (header.has_fault)
        keep_failure(stream, report_fault(&stream->tags, header.fault));
    int64_t count = header.print_words < LOG_PRINT_WORDS ? header.print_words : LOG_PRINT_WORDS;
    count = stream->log_holds_prints ? count : 0;
    if (count)
        keep_failure(stream, read_prints(stream, count));
    if (header.print_words > LOG_PRINT_WORDS)
        keep_failure(stream, report_lost_prints());
    int64_t bytes = (int64_t)offsetof(struct log, prints) + count * (int64_t)sizeof(uint64_t);
    keep_failure(stream, stream->backend->fill(stream->native, log, 0, 4, bytes / 4));
}

static void settle(struct stream *stream)
{
    if (stream->tags.count)
        drain(stream);
    stream->tags.count = 0;
    keep_failure(stream, stream->backend->wait(stream->native));
}

static void settle_quietly(struct stream *stream)
{
    struct saved_error before;
    error_save(&before);
    settle(stream);
    error_restore(&before);
}

void stream_settle(struct stream *stream)
{
    pthread_mutex_lock(&stream->lock);
    settle_quietly(stream);
    pthread_mutex_unlock(&stream->lock);
}

weft_status stream_wait(struct stream *stream)
{
    pthread_mutex_lock(&stream->lock);
    settle(stream);
    weft_status status = stream->failure.status ? error_restore(&stream->failure) : WEFT_OK;
    stream->failure.status = WEFT_OK;
    return unlock(stream, status);
}

weft_status stream_allocate(struct stream *stream, int64_t bytes, bool zeroed,
                            struct backend_memory **memory)
{
    pthread_mutex_lock(&stream->lock);
    return unlock(stream, stream->backend->allocate(stream->native, bytes, zeroed, memory));
}

void stream_release(struct stream *stream, struct backend_memory *memory)
{
    pthread_mutex_lock(&stream->lock);
    stream->backend->release(stream->native, memory);
    pthread_mutex_unlock(&stream->lock);
}

weft_status stream_write(struct stream *stream, struct address to, const void *from, int64_t bytes)
{
    pthread_mutex_lock(&stream->lock);
    return unlock(stream, stream->backend->write(stream->native, to, from, bytes));
}

weft_status stream_read(struct stream *stream, void *to, struct address from, int64_t bytes)
{
    pthread_mutex_lock(&stream->lock);
    return unlock(stream, stream->backend->read(stream->native, to, from, bytes));
}

weft_status stream_copy(struct stream *stream, struct address to, struct address from,
                        int64_t bytes)
{
    pthread_mutex_lock(&stream->lock);
    return unlock(stream, stream->backend->copy(stream->native, to, from, bytes));
}

weft_status stream_fill(struct stream *stream, struct address to, uint32_t pattern, int size,
                        int64_t count)
{
    pthread_mutex_lock(&stream->lock);
    return unlock(stream, stream->backend->fill(stream->native, to, pattern, size, count));
}

static weft_status replace_log(struct stream *stream, bool holds_prints)
{
    struct backend_memory *log;
    int64_t bytes = holds_prints ? sizeof(struct log) : sizeof(struct log_header);
    if (stream->backend->allocate(stream->native, bytes, true, &log))
        return error_status();
    if (stream->log) {
        settle_quietly(stream);
        stream->backend->release(stream->native, stream->log);
    }
    stream->log = log;
    stream->log_holds_prints = holds_prints;
    return WEFT_OK;
}

static weft_status prepare_log(struct stream *stream, const struct variant *variant)
{
    bool prints = variant->plan->prints;
    if ((!stream->log || (prints && !stream->log_holds_prints)) && replace_log(stream, prints))
        return error_status();
    return tags_add(&stream->tags, variant);
}

weft_status stream_launch(struct stream *stream, const struct variant *variant,
                          struct address *buffers, const struct dispatch *dispatch)
{
    const struct plan *plan = variant->plan;
    pthread_mutex_lock(&stream->lock);
    weft_status status = plan->uses_log ? prepare_log(stream, variant) : WEFT_OK;
    buffers[plan->buffer_count] = (struct address){stream->log, 0};
    if (!status)
        status = stream->backend->launch(stream->native, variant->program, plan, buffers, dispatch);
    return unlock(stream, status);
}
