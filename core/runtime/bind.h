/* Checks a launch's arguments against an instance, writes them into a frame, and sums them up as
 * facts. Binding runs at every launch: unless it fails, it allocates and formats nothing. */
#ifndef WEFT_RUNTIME_BIND_H
#define WEFT_RUNTIME_BIND_H

#include "runtime/instance.h"

struct binding {
    struct facts facts;
    bool is_empty; /* the range is */
    int64_t frame[FRAME_WORDS];
};

/* `args` has passed instance_for(). With a NULL `device`, buffers may be on any. */
weft_status bind_launch(const struct instance *instance, const weft_device *device,
                        const weft_shape *range, const weft_arg *args, struct binding *out);

/* The arguments, with a buffer that has no storage for each array that is only described. */
const weft_arg *bind_describe(struct arena *arena, const struct instance *instance,
                              const weft_arg *given);

/* Two of its steps, for one parameter. */
weft_status bind_check_rank(const struct instance *instance, int param, const weft_shape *shape);
weft_status bind_value(const struct instance *instance, int param, const weft_arg *arg,
                       int64_t *frame);

#endif
