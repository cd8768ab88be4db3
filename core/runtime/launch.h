/* Launches from inside the runtime. */
#ifndef WEFT_RUNTIME_LAUNCH_H
#define WEFT_RUNTIME_LAUNCH_H

#include "runtime/instance.h"

/* `args` has one checked argument for each parameter. If `result` is not NULL, the instance is of a
 * formula, and that gets the array which its last statement has made. */
weft_status launch_instance(weft_module *module, struct instance *instance, const weft_shape *range,
                            const weft_arg *args, weft_buffer **result);

#endif
