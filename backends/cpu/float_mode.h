/* Kernels run in the default floating-point mode, whatever the thread's, and leave its mode and
 * exception flags as they were. */
#ifndef WEFT_BACKENDS_CPU_FLOAT_MODE_H
#define WEFT_BACKENDS_CPU_FLOAT_MODE_H

#ifdef __x86_64__

/* Kernels use no x87 instruction, so MXCSR is all. Writing it is slow, and seldom needed. */
#include <xmmintrin.h>

typedef unsigned float_mode;

static inline float_mode float_mode_enter(void)
{
    float_mode saved = _mm_getcsr();
    if ((saved & ~_MM_EXCEPT_MASK) != _MM_MASK_MASK)
        _mm_setcsr(_MM_MASK_MASK);
    return saved;
}

static inline void float_mode_leave(float_mode saved)
{
    if (_mm_getcsr() != saved)
        _mm_setcsr(saved);
}

#else

#include <fenv.h>

typedef fenv_t float_mode;

static inline float_mode float_mode_enter(void)
{
    float_mode saved;
    fegetenv(&saved);
    fesetenv(FE_DFL_ENV);
    return saved;
}

static inline void float_mode_leave(float_mode saved)
{
    fesetenv(&saved);
}

#endif

#endif
