/* Takes the steps of an @einsum function, to launch them or to show them. */
#ifndef WEFT_RUNTIME_STEPS_H
#define WEFT_RUNTIME_STEPS_H

#include "runtime/bind.h"

struct stepper {
    weft_device *device; /* on which arrays are made; NULL to only describe them */
    const struct target *target;
    struct capacity capacity;
    enum optimization optimization;
    weft_status (*launch)(void *context, struct instance *stage, const weft_arg *args);
    void *context;
};

/* `binding` is that of `args`. `result` is as for launch_instance(). */
weft_status steps_take(const struct stepper *stepper, const struct instance *instance,
                       const weft_arg *args, const struct binding *binding, weft_buffer **result);

#endif
