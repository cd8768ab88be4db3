/* Commands that were checked once, and can be queued many times. */
#ifndef WEFT_RUNTIME_RECORDING_H
#define WEFT_RUNTIME_RECORDING_H

#include "runtime/command.h"

weft_status recording_add(weft_recording *recording, const struct command *command);

/* The two steps of a replay, under the stream's lock. */
weft_status recording_prepare(weft_recording *recording, weft_stream *stream);
weft_status recording_send(weft_recording *recording, weft_stream *stream);

#endif
