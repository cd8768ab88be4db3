/* A device's table of streams. All but its own are counted, and hold a count on the device. */
#ifndef WEFT_RUNTIME_STREAMS_H
#define WEFT_RUNTIME_STREAMS_H

#include "runtime/device.h"

/* Fails if the stream is NULL or inherited. */
weft_status stream_check(const weft_stream *stream);
void stream_retain(weft_stream *stream);
void stream_release(weft_stream *stream);

/* Steps through the streams whose slots are set in `slots`, holding a count on each until the next
 * call. `*stream` starts as NULL, and the loop must run to its end. */
bool stream_next(weft_device *device, uint64_t *slots, weft_stream **stream);

#endif
