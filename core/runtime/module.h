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
    weft_module *owner;      /* the user's, whose count keeps it; NULL for one of the device's */
    _Atomic long references; /* of the user's handle, and of recordings */
    pthread_mutex_t lock;
    struct arena arena;
    struct unit *unit;
    struct definition *definitions;
    struct map kernels; /* by the text that asked for them */
    struct map refusals;
    weft_operator operators; /* the newest of a list */
    struct instance *instances;
    weft_module *joined; /* a list of the libraries that are joined to a user's module */
    const char *joint;
};

/* A module of the embedded library, checked only as it is used, and made in `place` at first need.
 * It holds no count on the device. */
weft_module *library_module(weft_device *device, weft_module **place, const char *path);
/* Likewise, as unit_parse_joined() makes it. Call it under the user's module's lock; that module
 * then owns it, and must keep `joint`. */
weft_module *module_joined(weft_module *user, const char *path, const char *joint);
/* `text` is NULL to read the file `name`. The result holds no count on the device, which may be
 * NULL, and goes to module_destroy(). */
weft_module *module_parse(weft_device *device, const char *name, const char *text,
                          const struct preprocess_options *options);
/* Fails on a struct that this version cannot read. `given` may be NULL. */
weft_status module_read_options(const weft_options *given, struct preprocess_options *out);
/* The kernel's instance, with its generics as given or by default, fully checked. */
struct instance *module_instantiate(weft_kernel *kernel);
/* Fails if the module is NULL or inherited. */
weft_status module_check(const weft_module *module);
void module_retain(weft_module *module);
void module_release(weft_module *module);
void module_destroy(weft_module *module);
/* Runs the front end on the module's arena, under its lock. */
weft_status module_try(weft_module *module, void (*work)(struct arena *, void *), void *context);

#endif
