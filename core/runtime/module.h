/* A module and its kernels. A *definition* is a kernel as written; a weft_kernel is a definition
 * with some generics given; an *instance* has them all. These live in the module's arena, and are
 * made under its lock. They never change afterwards, so a launch reads them without it. */
#ifndef WEFT_RUNTIME_MODULE_H
#define WEFT_RUNTIME_MODULE_H

#include "base/map.h"
#include "runtime/device.h"

struct definition {
    const struct kernel_info *info;
    weft_param *params;
    weft_generic *generics;
    _Atomic(const struct route *) routes; /* from sets of generics to instances */
};

struct weft_kernel {
    weft_module *module;
    struct definition *definition;
    struct generic_value given[MAX_GENERICS];
};

struct weft_module {
    weft_device *device; /* may be NULL */
    unsigned generation;
    pthread_mutex_t lock;
    struct arena arena;
    struct unit *unit;
    struct definition *definitions;
    struct map kernels; /* by the text that asked for them */
    struct instance *instances;
};

/* A module of the embedded library, checked only as it is used. It holds no count on the device. */
weft_module *module_from_library(weft_device *device, const char *path);
void module_destroy(weft_module *module);
/* Runs the front end on the module's arena, under its lock. */
weft_status module_try(weft_module *module, void (*work)(struct arena *, void *), void *context);

#endif
