/* Loads a shared library that is held in memory. */
#ifndef WEFT_BACKENDS_CPU_LOADER_H
#define WEFT_BACKENDS_CPU_LOADER_H

#include "runtime/backend.h"

/* Gives a handle as dlopen() does. No descriptor or file is left behind. */
weft_status loader_open(const struct binary *binary, void **library);

#endif
