/* All work on a device passes through here, where it is recorded, or else ordered, traced and
 * handed to the backend. */
#ifndef WEFT_RUNTIME_COMMAND_H
#define WEFT_RUNTIME_COMMAND_H

#include "runtime/device.h"

enum command_kind {
    COMMAND_LAUNCH,
    COMMAND_COPY,
    COMMAND_FILL,
    /* The rest cannot be recorded. */
    COMMAND_WRITE,
    COMMAND_READ,
    COMMAND_REPLAY,
};

struct command {
    enum command_kind kind;
    const struct reach *reaches;
    int reach_count;
    /* A launch's are the plan's buffers, with room for the log. A copy's are to and from. */
    struct address *addresses;
    int64_t bytes;

    uint32_t pattern;
    int pattern_size;

    char *host;
    const struct pinned *pinned; /* that holds `host`, if the copy is to be queued */

    weft_module *module;
    const struct variant *variant;
    const struct dispatch *dispatch;
    const weft_arg *args; /* for the children, if the plan launches any */

    weft_recording *recording;
};

/* To the calling thread's recording, or its current stream. */
weft_status command_submit(weft_device *device, const struct command *command);
weft_status command_run(weft_stream *stream, const struct command *command);
/* The part of that which is done under the stream's lock. */
weft_status command_run_locked(weft_stream *stream, const struct command *command);
/* Only the backend's call, for any but a replay. A launch's log is in place. */
weft_status command_send(const struct backend *backend, struct backend_stream *stream,
                         const struct command *command);

#endif
