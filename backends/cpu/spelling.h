/* How the CPU's code is written: GNU C with vector types, and on x86, single instructions in
 * inline assembly. That reads the same to gcc and clang, and spares each compile <immintrin.h>. */
#ifndef WEFT_BACKENDS_CPU_SPELLING_H
#define WEFT_BACKENDS_CPU_SPELLING_H

#include "ir/target.h"

enum {
    MASKS = SCALAR_SET(BOOL),
    DATA = SCALARS_ALL & ~MASKS,
    SIZE_1 = SCALAR_SET(I8) | SCALAR_SET(U8),
    SIZE_2 = SCALAR_SET(I16) | SCALAR_SET(U16) | SCALARS_HALF,
    SIZE_4 = SCALAR_SET(I32) | SCALAR_SET(U32) | SCALAR_SET(F32),
    SIZE_8 = SCALAR_SET(I64) | SCALAR_SET(U64) | SCALAR_SET(F64),

    VECTOR = SPELL_VECTOR,
    VECTOR_FUNCTION = SPELL_VECTOR | SPELL_FUNCTION,
    INSTRUCTION = SPELL_VECTOR | SPELL_FUNCTION | SPELL_REGISTER,
};

/* For any processor. */
extern const struct spelling gnu_spellings[];
extern const struct spelling vector_mask_spellings[];
/* For AVX2 and AVX-512 alike, and for each. */
extern const struct spelling x86_spellings[];
extern const struct spelling avx2_spellings[];
extern const struct spelling avx512_spellings[];

#endif
