/* A device is lost when a wait for its queued work fails, since nothing then says which of that
 * work was done. A driver may tell this only once, so the device remembers, and fails all later
 * work and waits. */
#ifndef WEFT_RUNTIME_LOSS_H
#define WEFT_RUNTIME_LOSS_H

#include "runtime/device.h"

/* Fails, with the cause, if the device is lost. */
weft_status loss_check(const weft_device *device);
/* Takes the result of a backend's `wait` or `event_wait`, and gives the one to report. */
weft_status loss_after_wait(weft_device *device, weft_status status);
/* Likewise for any other call on a stream, and under its lock. If that failed, it asks the driver
 * whether the device is still there. */
weft_status loss_after_call(const weft_stream *stream, weft_status status);

#endif
