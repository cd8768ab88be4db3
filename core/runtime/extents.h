/* The names in a kernel's extents, and the message for an array that disagrees with them. */
#ifndef WEFT_RUNTIME_EXTENTS_H
#define WEFT_RUNTIME_EXTENTS_H

#include "runtime/instance.h"

enum {
    MAX_EXTENT_NAMES = MAX_KERNEL_PARAMS * MAX_RANK
};

/* Where a frame holds the value of extent name number `name`. */
int extent_word(const struct instance *instance, int name);
bool extent_uses(const struct expr *extent, const struct variable *variable);

struct mismatch {
    int param, axis;
    int64_t given, expected;
};

/* `origins` has, for each extent name, the array that it came from, or NULL if it was given. With
 * no such list, each came from its first use. */
weft_status extent_refuse(const struct instance *instance, const int64_t *frame,
                          const char *const *origins, struct mismatch mismatch);

#endif
