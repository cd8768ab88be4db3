/* A thread has a list with an entry for each device on which its work goes elsewhere than the
 * device's own stream. An entry holds a count on its stream, and so on the device. */
#include "runtime/current.h"

#include "runtime/streams.h"

#include <stdlib.h>

struct entry {
    struct entry *next;
    struct current current;
};

static _Thread_local struct entry *entries;
static pthread_key_t thread_end; /* only for its destructor */
static bool has_key;

static void drop(struct entry *entry)
{
    struct current current = entry->current;
    free(entry);
    if (process_inherited(current.stream->device->generation))
        return;
    weft_recording_free(current.recording);
    stream_release(current.stream);
}

static void drop_all(void *unused)
{
    (void)unused;
    for (struct entry *entry; (entry = entries); drop(entry))
        entries = entry->next;
}

static void make_key(void)
{
    has_key = !pthread_key_create(&thread_end, drop_all);
}

static struct entry **find(const weft_device *device)
{
    struct entry **place = &entries;
    while (*place && (*place)->current.stream->device != device)
        place = &(*place)->next;
    return place;
}

struct current current_look_up(weft_device *device)
{
    const struct entry *entry = *find(device);
    return entry ? entry->current : (struct current){&device->stream};
}

static struct entry *new_entry(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_key);
    if (!has_key)
        error_set(WEFT_ERROR_SYSTEM, "the process has no room for another thread-local value");
    else if (pthread_setspecific(thread_end, &entries))
        error_set(WEFT_ERROR_MEMORY, "out of host memory for a thread-local value");
    else
        return host_allocate(sizeof(struct entry));
    return NULL;
}

static weft_status choose(struct current chosen)
{
    weft_device *device = chosen.stream->device;
    struct entry **place = find(device), *entry = *place;
    weft_stream *old = entry ? entry->current.stream : NULL;
    if (chosen.stream->slot || chosen.recording) {
        if (!entry && !(entry = *place = new_entry()))
            return error_status();
        stream_retain(chosen.stream);
        entry->current = chosen;
        device->has_choices = true;
    } else if (entry) {
        *place = entry->next;
        free(entry);
    }
    if (old)
        stream_release(old);
    return WEFT_OK;
}

weft_status current_set_recording(weft_device *device, weft_recording *recording)
{
    return choose((struct current){current_of(device).stream, recording});
}

weft_status current_check_not_recording(weft_device *device, const char *call)
{
    if (!current_of(device).recording)
        return WEFT_OK;
    return error_set(WEFT_ERROR_ARGUMENT,
                     "%s cannot be recorded, as only launches, fills, copies on one device and "
                     "algorithms can; call it after weft_record_end",
                     call);
}

void current_forget_stream(const weft_stream *stream)
{
    struct current current = current_of(stream->device);
    if (current.stream == stream)
        choose((struct current){&stream->device->stream, current.recording});
}

void current_forget_device(weft_device *device)
{
    struct entry **place = find(device), *entry = *place;
    if (!entry)
        return;
    *place = entry->next;
    drop(entry);
}

weft_status weft_stream_use(weft_stream *stream)
{
    if (stream_check(stream) || current_check_not_recording(stream->device, __func__))
        return error_status();
    return choose((struct current){stream});
}

weft_stream *weft_stream_current(weft_device *device)
{
    return device_check(device) ? NULL : current_of(device).stream;
}
