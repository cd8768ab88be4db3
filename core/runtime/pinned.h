/* Host memory that a device reaches by itself. */
#ifndef WEFT_RUNTIME_PINNED_H
#define WEFT_RUNTIME_PINNED_H

#include "runtime/backend.h"

/* The device's block that holds all of these bytes; else NULL. */
const struct pinned *pinned_find(const weft_device *device, const void *start, size_t bytes);

#endif
