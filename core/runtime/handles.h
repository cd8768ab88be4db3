/* Gives out a driver's handles, by the names of their types. */
#ifndef WEFT_RUNTIME_HANDLES_H
#define WEFT_RUNTIME_HANDLES_H

#include "runtime/backend.h"

/* `object` is the backend's, or NULL if it has none. `offset` may be NULL. */
weft_status handle_get(const weft_device *device, enum holder holder, void *object,
                       const char *type, void *out, int64_t *offset);

#endif
