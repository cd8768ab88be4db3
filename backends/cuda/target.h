/* What the compiler needs to know of a CUDA device. */
#ifndef WEFT_BACKENDS_CUDA_TARGET_H
#define WEFT_BACKENDS_CUDA_TARGET_H

#include "base/error.h"

/* Its code needs compute capability 7.0, and must be built with --fmad=false: the compiler has
 * fused what may be. */
const struct target *cuda_target(void);
/* Fails if a variable that chooses the target has a wrong value. */
weft_status cuda_check_environment(void);

#endif
