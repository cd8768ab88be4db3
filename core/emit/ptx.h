#ifndef WEFT_EMIT_PTX_H
#define WEFT_EMIT_PTX_H

#include "ir/target.h"

/* Global atomics, subgroups and 16-bit conversions as inline PTX, which NVIDIA's compilers for CUDA
 * and OpenCL read alike. They need compute capability 7.0. */
extern const struct spelling ptx_spellings[];

#endif
