/* Named ranges on the calling thread, for NVIDIA's profilers. They do nothing in a build that found
 * no NVTX header. */
#ifndef WEFT_RUNTIME_NVTX_H
#define WEFT_RUNTIME_NVTX_H

#include <stdbool.h>

bool nvtx_is_watched(void);
void nvtx_push(const char *name);
void nvtx_pop(void);

#endif
