/* Loads a shared library that is held in memory. */
#ifndef WEFT_BACKENDS_CPU_LOADER_H
#define WEFT_BACKENDS_CPU_LOADER_H

#include "runtime/backend.h"

/* All zeros is none. */
struct library {
    void *handle;   /* as dlopen() gives it */
    int descriptor; /* of its file, or -1 */
};

/* No descriptor or file is left behind, unless a debugger may want to read it later. */
weft_status loader_open(const struct binary *binary, bool is_for_debugger, struct library *out);
void loader_close(const struct library *library);

#endif
