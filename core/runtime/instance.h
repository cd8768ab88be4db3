/* A kernel with all its generics known, and how a launch's arguments lead to one. */
#ifndef WEFT_RUNTIME_INSTANCE_H
#define WEFT_RUNTIME_INSTANCE_H

#include "runtime/module.h"

struct parameter {
    const char *name;
    const struct type *type;
    weft_type element; /* its type, less any axes */
};

struct instance {
    struct instance *older; /* in the module's list */
    const struct kernel_info *info;
    const struct function *function;
    const struct signature *signature;
    struct parameter *params;
    /* An @einsum function has no code of its own, but these, with an instance for each stage. */
    const struct program *program;
    struct instance **stages;
    const struct weft_prebuilt_ *prebuilt; /* the first of its own in a list; may be NULL */
    pthread_mutex_t compiling;
    _Atomic(struct variant *) variants;
};

/* Whether its launches can be served by code that was built beforehand. */
static inline bool instance_can_be_prebuilt(const struct instance *instance)
{
    return !instance->program && !instance->function->launches.count;
}

/* Under the module's lock. Generics that are not set take their defaults. */
struct instance *instance_make(struct arena *arena, weft_module *module,
                               struct definition *definition, const struct generic_value *generics);
/* After its launches have ended. */
void instance_destroy(struct instance *instance, weft_device *device);

/* Checks the handles and the count of arguments, and infers the generics. Takes no lock if it has
 * met them before. On failure it gives NULL. */
struct instance *instance_for(weft_kernel *kernel, const weft_arg *args, int count);

#endif
