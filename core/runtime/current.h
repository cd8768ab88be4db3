/* Where the calling thread's work on each device goes: to a stream, or into a recording. */
#ifndef WEFT_RUNTIME_CURRENT_H
#define WEFT_RUNTIME_CURRENT_H

#include "runtime/device.h"

struct current {
    weft_stream *stream;
    weft_recording *recording; /* or NULL */
};

struct current current_look_up(weft_device *device);

static inline struct current current_of(weft_device *device)
{
    return device->has_choices ? current_look_up(device) : (struct current){&device->stream};
}

/* `recording` may be NULL. One that is still there when the thread ends is freed. */
weft_status current_set_recording(weft_device *device, weft_recording *recording);
/* Fails, saying that `call` cannot be recorded. */
weft_status current_check_not_recording(weft_device *device, const char *call);

void current_forget_stream(const weft_stream *stream);
/* Goes back to the device's own stream, and frees any unfinished recording. */
void current_forget_device(weft_device *device);

#endif
