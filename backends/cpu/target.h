/* What the compiler needs to know of a CPU. */
#ifndef WEFT_BACKENDS_CPU_TARGET_H
#define WEFT_BACKENDS_CPU_TARGET_H

#include "ir/target.h"

enum cpu_isa {
    CPU_PORTABLE, /* 16-byte vectors in plain GNU C */
    CPU_AVX2,     /* with FMA and F16C */
    CPU_AVX512,   /* F, VL, BW, DQ and CD */
};

const struct target *cpu_target(enum cpu_isa isa);
extern const struct prebuilding cpu_prebuilding;

/* The generated function: runs tiles first to last - 1. `buffers` has the plan's, then the log,
 * then the local block if the plan has one, which is aligned to 64 bytes and no other thread's.
 * It must be built with -ffp-contract=off (the compiler has fused what may be) and linked to libm.
 * It uses up to CPU_STACK_BYTES of stack. */
typedef void cpu_entry(void *const *buffers, const void *arguments, int64_t first, int64_t last);

enum {
    CPU_STACK_BYTES = 1 << 20
};

#endif
