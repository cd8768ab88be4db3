/* Variants whose code is in the user's own program, for a device that cannot compile. */
#ifndef WEFT_RUNTIME_PREBUILT_H
#define WEFT_RUNTIME_PREBUILT_H

#include "runtime/instance.h"
#include "runtime/variant.h"

/* Adds all that suit these facts to the instance's list, the quickest first. Under its lock. */
weft_status prebuilt_add(struct instance *instance, weft_device *device, const struct facts *facts);

#endif
