/* What tells this build of Weft from every other: the hash that the linker put in it. */
#ifndef WEFT_RUNTIME_BUILD_ID_H
#define WEFT_RUNTIME_BUILD_ID_H

#include <stddef.h>

/* The version stands in if the hash was stripped. */
const void *build_id(size_t *size);

#endif
