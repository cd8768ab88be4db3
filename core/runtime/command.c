#include "runtime/command.h"

#include "runtime/children.h"
#include "runtime/current.h"
#include "runtime/loss.h"
#include "runtime/recording.h"
#include "runtime/variant.h"

static weft_status send_transfer(const struct backend *backend, struct backend_stream *stream,
                                 const struct command *command)
{
    struct address address = command->addresses[0];
    bool writes = command->kind == COMMAND_WRITE;
    if (!command->pinned || !backend->upload)
        return writes ? backend->write(stream, address, command->host, command->bytes)
                      : backend->read(stream, command->host, address, command->bytes);
    int64_t offset = command->host - command->pinned->bytes;
    return writes ? backend->upload(stream, address, *command->pinned, offset, command->bytes)
                  : backend->download(stream, *command->pinned, offset, address, command->bytes);
}

weft_status command_send(const struct backend *backend, struct backend_stream *stream,
                         const struct command *command)
{
    const struct address *addresses = command->addresses;
    if (command->kind == COMMAND_LAUNCH)
        return backend->launch(stream, command->variant->program, command->variant->plan, addresses,
                               command->dispatch);
    if (command->kind == COMMAND_COPY)
        return backend->copy(stream, addresses[0], addresses[1], command->bytes);
    if (command->kind == COMMAND_FILL)
        return backend->fill(stream, addresses[0], command->pattern, command->pattern_size,
                             command->bytes / command->pattern_size);
    return send_transfer(backend, stream, command);
}

static weft_status prepare(weft_stream *stream, const struct command *command)
{
    if (command->kind == COMMAND_REPLAY)
        return recording_prepare(command->recording, stream);
    if (command->kind != COMMAND_LAUNCH || !command->variant->plan->uses_log)
        return WEFT_OK;
    const struct plan *plan = command->variant->plan;
    if (stream_provide_log(stream, plan))
        return error_status();
    command->addresses[plan->buffer_count] = (struct address){stream->log.memory};
    return tags_add(&stream->tags, command->variant);
}

static weft_status send(weft_stream *stream, const struct command *command)
{
    return command->kind == COMMAND_REPLAY ? recording_send(command->recording, stream)
                                           : command_send(stream->backend, stream->native, command);
}

static weft_status send_observed(weft_stream *stream, const struct command *command)
{
    static const char *const names[] = {"launch", "copy", "fill", "write", "read", "replay"};
    const char *kind = names[command->kind];
    struct span span = {command->variant ? command->variant->kernel_name : kind, kind,
                        command->bytes};
    trace_begin(stream, &span);
    weft_status status = send(stream, command);
    trace_end(stream, &span);
    return status;
}

weft_status command_run_locked(weft_stream *stream, const struct command *command)
{
    if (prepare(stream, command))
        return error_status();
    return stream->device->observer ? send_observed(stream, command) : send(stream, command);
}

/* Takes the stream's lock. The device may get its second stream while this waits for that. */
static weft_status take_turn(struct claim *claim)
{
    weft_stream *stream = claim->stream;
    for (;; pthread_mutex_unlock(&stream->lock)) {
        if (stream->device->order && order_before(claim))
            return error_status();
        pthread_mutex_lock(&stream->lock);
        if (claim->is_listed || !stream->device->order)
            return WEFT_OK;
    }
}

weft_status command_run(weft_stream *stream, const struct command *command)
{
    weft_device *device = stream->device;
    struct claim claim = {stream, command->reaches, command->reach_count};
    if (loss_check(device) || take_turn(&claim))
        return error_status();
    stream->last_user = pthread_self();
    weft_status status = command_run_locked(stream, command);
    if (!status && command->args)
        status = children_run(stream, command);
    status = loss_after_call(stream, status);
    pthread_mutex_unlock(&stream->lock);
    /* Even after a failure, since some of it may have been queued. */
    if (device->order)
        order_after(&claim);
    return status;
}

weft_status command_submit(weft_device *device, const struct command *command)
{
    struct current current = current_of(device);
    if (current.recording && command->args)
        return error_set(WEFT_ERROR_ARGUMENT,
                         "%s has an @launch, so it cannot be recorded: the host starts its "
                         "children; launch it between two recordings",
                         command->variant->kernel_name);
    return current.recording && command->kind < COMMAND_WRITE
               ? recording_add(current.recording, command)
               : command_run(current.stream, command);
}
