#include "runtime/stream.h"

#include "runtime/device.h"
#include "runtime/loss.h"
#include "runtime/variant.h"

#include <stdlib.h>

void stream_start(weft_stream *stream, weft_device *device, struct backend_stream *native)
{
    *stream = (weft_stream){device, device->backend, native, .references = 1};
    pthread_mutex_init(&stream->lock, NULL);
}

void stream_end(weft_stream *stream)
{
    storage_give_back(stream->device, &stream->log);
    stream->backend->stream_free(stream->native);
    pthread_mutex_destroy(&stream->lock);
    free(stream->tags.items);
    free(stream->spans.items);
}

static weft_status read_prints(weft_stream *stream, int64_t count)
{
    size_t bytes = (size_t)count * sizeof(uint64_t);
    uint64_t *words = host_allocate(bytes);
    if (!words)
        return WEFT_ERROR_MEMORY;
    struct address from = {stream->log.memory, offsetof(struct log, prints)};
    weft_status status = stream->backend->read(stream->native, words, from, (int64_t)bytes);
    if (!status)
        status = report_prints(&stream->tags, words, count);
    free(words);
    return status;
}

/* Reads, reports and clears the log. */
static void read_log(weft_stream *stream, struct saved_error *first)
{
    struct address log = {stream->log.memory, 0};
    struct log_header header;
    weft_status status = stream->backend->read(stream->native, &header, log, sizeof header);
    error_keep_first(first, status);
    if (status || (!header.has_fault && !header.print_words))
        return;
    if (header.has_fault)
        error_keep_first(first, report_fault(&stream->tags, header.fault));
    int64_t count = header.print_words < LOG_PRINT_WORDS ? header.print_words : LOG_PRINT_WORDS;
    count = stream->log_bytes > (int64_t)sizeof header ? count : 0;
    if (count)
        error_keep_first(first, read_prints(stream, count));
    if (header.print_words > LOG_PRINT_WORDS)
        error_keep_first(first, report_lost_prints());
    int64_t bytes = (int64_t)offsetof(struct log, prints) + count * (int64_t)sizeof(uint64_t);
    error_keep_first(first, stream->backend->fill(stream->native, log, 0, 4, bytes / 4));
}

static void keep_failure(weft_stream *stream, const struct saved_error *error)
{
    pthread_mutex_lock(&stream->device->lock);
    if (!stream->failure.error.status)
        stream->failure.error = *error;
    stream->failure.culprit = stream->last_user;
    stream->failure.has_been_shown = false;
    pthread_mutex_unlock(&stream->device->lock);
}

static void drain_locked(weft_stream *stream)
{
    struct saved_error first;
    first.status = WEFT_OK;
    uint64_t tick = order_queued(stream);
    if (stream->tags.count)
        read_log(stream, &first);
    stream->tags.count = 0;
    error_keep_first(&first,
                     loss_after_wait(stream->device, stream->backend->wait(stream->native)));
    if (first.status)
        keep_failure(stream, &first);
    order_note_ended(stream, tick);
    if (stream->spans.count)
        trace_flush(stream);
}

void stream_drain(weft_stream *stream)
{
    pthread_mutex_lock(&stream->lock);
    drain_locked(stream);
    pthread_mutex_unlock(&stream->lock);
}

void stream_settle_locked(weft_stream *stream)
{
    struct saved_error before;
    error_save(&before);
    drain_locked(stream);
    error_restore(&before);
}

void stream_settle(weft_stream *stream)
{
    pthread_mutex_lock(&stream->lock);
    stream_settle_locked(stream);
    pthread_mutex_unlock(&stream->lock);
}

void stream_fail_later(weft_stream *stream, const struct saved_error *error)
{
    stream_settle_locked(stream);
    keep_failure(stream, error);
}

static int64_t log_bytes_for(const struct plan *plan)
{
    if (plan->launches)
        return sizeof(struct log);
    return plan->prints ? offsetof(struct log, pending_words) : sizeof(struct log_header);
}

static bool has_log_for(const weft_stream *stream, const struct plan *plan)
{
    return stream->log_bytes >= log_bytes_for(plan);
}

/* Allocating may have to follow other streams, so the lock is let go meanwhile. */
static weft_status replace_log(weft_stream *stream, const struct plan *plan)
{
    struct storage log;
    int64_t bytes = log_bytes_for(plan);
    pthread_mutex_unlock(&stream->lock);
    weft_status status = storage_allocate(stream, bytes, true, &log);
    pthread_mutex_lock(&stream->lock);
    if (status)
        return status;
    if (!has_log_for(stream, plan)) {
        struct storage old = stream->log;
        if (old.memory)
            stream_settle_locked(stream);
        stream->log = log;
        stream->log_number = ++stream->device->log_count;
        stream->log_bytes = bytes;
        log = old;
    }
    storage_give_back(stream->device, &log);
    return WEFT_OK;
}

weft_status stream_provide_log(weft_stream *stream, const struct plan *plan)
{
    return !plan->uses_log || has_log_for(stream, plan) ? WEFT_OK : replace_log(stream, plan);
}
