/* One printer for the C family, driven by a target's dialect. */
#ifndef WEFT_EMIT_EMIT_H
#define WEFT_EMIT_EMIT_H

#include "base/arena.h"

struct ir_kernel;

/* The source of a kernel that has been through the pipeline. It includes no header. For a target
 * with no dialect, it is the IR as text. */
const char *emit_source(struct arena *arena, const struct ir_kernel *kernel);
/* For a file that holds several kernels: every name that the whole file sees gets the suffix. */
const char *emit_source_with_suffix(struct arena *arena, const struct ir_kernel *kernel,
                                    const char *suffix);

#endif
