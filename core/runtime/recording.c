/* A recording keeps copies of its commands. Where the backend has sequences, it makes one for each
 * stream that it is replayed on, since a sequence holds the address of that stream's log. */
#include "runtime/recording.h"

#include "runtime/current.h"
#include "runtime/handles.h"
#include "runtime/module.h"
#include "runtime/variant.h"

#include <stdlib.h>
#include <string.h>

struct weft_recording {
    weft_device *device;
    struct arena arena;
    VEC(struct command) commands;
    int64_t argument_bytes;
    /* Each item of these three is there once. The first two hold counts. */
    VEC(struct reach) reaches;
    VEC(weft_module *) modules;
    VEC(const struct variant *) logging_variants;
    struct map known;
    /* By slot, and under that stream's lock. */
    struct sequence {
        struct backend_stream *native;
        uint64_t log_number;
    } sequences[MAX_STREAMS];
};

static bool is_known(const weft_recording *recording, const void *key, size_t size)
{
    return map_get(&recording->known, key, size) != NULL;
}

/* Comes last: if memory runs out before, an item is at worst kept twice, and never not at all. */
static void make_known(weft_recording *recording, const void *key, size_t size)
{
    map_put(&recording->arena, &recording->known, key, size, recording);
}

static void keep_reach(weft_recording *recording, struct reach reach)
{
    int64_t key[] = {(intptr_t)reach.storage, reach.first_byte, reach.end_byte, reach.writes};
    if (is_known(recording, key, sizeof key))
        return;
    VEC_PUSH(&recording->arena, &recording->reaches, reach);
    reach.storage->references++;
    make_known(recording, key, sizeof key);
}

static void keep_launch(weft_recording *recording, struct command *launch)
{
    struct arena *arena = &recording->arena;
    const struct plan *plan = launch->variant->plan;
    if (!is_known(recording, &launch->module, sizeof(void *))) {
        VEC_PUSH(arena, &recording->modules, launch->module);
        module_retain(launch->module);
        make_known(recording, &launch->module, sizeof(void *));
    }
    if (plan->uses_log && !is_known(recording, &launch->variant, sizeof(void *))) {
        VEC_PUSH(arena, &recording->logging_variants, launch->variant);
        make_known(recording, &launch->variant, sizeof(void *));
    }
    size_t used = offsetof(struct dispatch, arguments) + (size_t)plan->argument_bytes;
    struct dispatch *dispatch = arena_copy(arena, launch->dispatch, used);
    bool is_interpreted = !recording->device->backend->build;
    dispatch->frame =
        is_interpreted ? arena_copy(arena, dispatch->frame, FRAME_WORDS * sizeof(int64_t)) : NULL;
    launch->dispatch = dispatch;
    recording->argument_bytes += plan->argument_bytes;
}

static int address_count(const struct command *command)
{
    return command->kind == COMMAND_LAUNCH ? command->variant->plan->buffer_count
                                           : 1 + (command->kind == COMMAND_COPY);
}

struct addition {
    weft_recording *recording;
    struct command command;
};

static void add(struct arena *arena, void *context)
{
    weft_recording *recording = ((struct addition *)context)->recording;
    struct command command = ((struct addition *)context)->command;
    for (int i = 0; i < command.reach_count; i++)
        keep_reach(recording, command.reaches[i]);
    command.reaches = NULL;
    command.addresses = arena_copy(arena, command.addresses,
                                   (size_t)address_count(&command) * sizeof *command.addresses);
    if (command.kind == COMMAND_LAUNCH)
        keep_launch(recording, &command);
    VEC_PUSH(arena, &recording->commands, command);
}

weft_status recording_add(weft_recording *recording, const struct command *command)
{
    return arena_try(&recording->arena, add, &(struct addition){recording, *command});
}

static weft_status send_each(const weft_recording *recording, const weft_stream *stream,
                             struct backend_stream *to)
{
    struct address addresses[MAX_KERNEL_PARAMS + 1];
    VEC_EACH (kept, &recording->commands) {
        struct command command = *kept;
        int count = address_count(kept);
        command.addresses = memcpy(addresses, kept->addresses, (size_t)count * sizeof *addresses);
        addresses[count] = (struct address){stream->log.memory};
        if (command_send(stream->backend, to, &command))
            return error_status();
    }
    return WEFT_OK;
}

/* An old sequence is no longer running: a stream is settled before it loses its log. */
static weft_status provide_sequence(weft_recording *recording, const weft_stream *stream)
{
    const struct backend *backend = stream->backend;
    struct sequence *sequence = &recording->sequences[stream->slot];
    uint64_t log_number = recording->logging_variants.count ? stream->log_number : 0;
    if (sequence->native && sequence->log_number == log_number)
        return WEFT_OK;
    struct backend_stream *made;
    if (backend->sequence_new(recording->device->native, recording->commands.count,
                              recording->argument_bytes, &made))
        return error_status();
    if (send_each(recording, stream, made) || backend->sequence_end(made)) {
        backend->stream_free(made);
        return error_status();
    }
    if (sequence->native)
        backend->stream_free(sequence->native);
    *sequence = (struct sequence){made, log_number};
    return WEFT_OK;
}

static bool has_sequences(const weft_recording *recording)
{
    return recording->device->backend->sequence_new && recording->commands.count;
}

/* A new log forgets the tags, so they come after. */
weft_status recording_prepare(weft_recording *recording, weft_stream *stream)
{
    VEC_EACH (variant, &recording->logging_variants)
        if (stream_provide_log(stream, (*variant)->plan))
            return error_status();
    VEC_EACH (variant, &recording->logging_variants)
        if (tags_add(&stream->tags, *variant))
            return error_status();
    return has_sequences(recording) ? provide_sequence(recording, stream) : WEFT_OK;
}

weft_status recording_send(weft_recording *recording, weft_stream *stream)
{
    if (!has_sequences(recording))
        return send_each(recording, stream, stream->native);
    return stream->backend->replay(stream->native, recording->sequences[stream->slot].native);
}

weft_status weft_record_begin(weft_device *device)
{
    if (device_check(device) || current_check_not_recording(device, __func__))
        return error_status();
    weft_recording *recording = host_allocate(sizeof *recording);
    if (!recording)
        return WEFT_ERROR_MEMORY;
    recording->device = device;
    device_retain(device);
    if (!current_set_recording(device, recording))
        return WEFT_OK;
    weft_recording_free(recording);
    return error_status();
}

static weft_status prepare_for_current_stream(weft_recording *recording)
{
    weft_stream *stream = current_of(recording->device).stream;
    pthread_mutex_lock(&stream->lock);
    return stream_unlock(stream, recording_prepare(recording, stream));
}

weft_recording *weft_record_end(weft_device *device)
{
    if (device_check(device))
        return NULL;
    weft_recording *recording = current_of(device).recording;
    if (!recording) {
        error_set(WEFT_ERROR_ARGUMENT, "weft_record_end: this thread is not recording on this "
                                       "device; call weft_record_begin first");
        return NULL;
    }
    current_set_recording(device, NULL);
    if (!prepare_for_current_stream(recording))
        return recording;
    weft_recording_free(recording);
    return NULL;
}

static weft_status recording_check(const weft_recording *recording, const char *call)
{
    if (!recording)
        return null_handle("recording");
    return device_check(recording->device) ? error_status()
                                           : current_check_not_recording(recording->device, call);
}

weft_status weft_replay(weft_recording *recording)
{
    weft_status status = recording_check(recording, __func__);
    if (status)
        return status;
    struct command replay = {COMMAND_REPLAY, recording->reaches.items, recording->reaches.count,
                             .recording = recording};
    return command_submit(recording->device, &replay);
}

weft_status weft_recording_native(weft_recording *recording, const char *type, void *out)
{
    if (recording_check(recording, __func__) || prepare_for_current_stream(recording))
        return error_status();
    int slot = current_of(recording->device).stream->slot;
    return handle_get(recording->device, HOLDER_SEQUENCE, recording->sequences[slot].native, type,
                      out, NULL);
}

void weft_recording_free(weft_recording *recording)
{
    if (!recording || process_inherited(recording->device->generation))
        return;
    weft_device *device = recording->device;
    device_settle(device);
    for (int slot = 0; slot < MAX_STREAMS; slot++)
        if (recording->sequences[slot].native)
            device->backend->stream_free(recording->sequences[slot].native);
    VEC_EACH (reach, &recording->reaches)
        storage_release(device, reach->storage);
    VEC_EACH (module, &recording->modules)
        module_release(*module);
    arena_free(&recording->arena);
    free(recording);
    device_release(device);
}
