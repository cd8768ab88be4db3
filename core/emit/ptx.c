#include "emit/ptx.h"

enum {
    WORDS_32 = SCALAR_SET(I32) | SCALAR_SET(U32),
    WORDS_64 = SCALAR_SET(I64) | SCALAR_SET(U64),
    WORDS = WORDS_32 | WORDS_64,
};

#define PTX(instruction, inputs)                                                           \
    "$T r;\n    asm volatile(\"" instruction ";\" : \"=$(register)\"(r) : \"l\"(a)" inputs \
    " : \"memory\");\n    return r;"
#define VALUE(name) ", \"$(register)\"(" name ")"
#define PURE(instruction)                                                                       \
    "$T r;\n    asm(\"" instruction                                                             \
    " %0, %1, %2;\" : \"=$(register)\"(r) : \"$(register)\"(a)" VALUE("b") ");\n    return r;", \
        SPELL_FUNCTION
#define ATOMIC(name, types, op)                                                             \
    {                                                                                       \
        "atomic_" name, types, PTX("atom.$O.gpu.global." op "$W %0, [%1], %2", VALUE("b")), \
            SPELL_FUNCTION                                                                  \
    }

const struct spelling ptx_spellings[] = {
    /* Parts of instructions. */
    {"sign", SCALARS_SIGNED, "s"},
    {"sign", SCALARS_UNSIGNED, "u"},
    {"register", WORDS_32, "r"},
    {"register", WORDS_64, "l"},
    {"register", SCALAR_SET(F32), "f"},
    {"register", SCALAR_SET(F64), "d"},

    {"convert", SCALAR_SET(F32),
     "$T r;\n    asm(\"cvt.f32.f16 %0, %1;\" : \"=f\"(r) : \"h\"(a));\n    return r;",
     SPELL_FUNCTION, SCALAR_SET(F16)},
    {"convert", SCALAR_SET(F16),
     "$T r;\n    asm(\"cvt.rn.f16.f32 %0, %1;\" : \"=h\"(r) : \"f\"(a));\n    return r;",
     SPELL_FUNCTION, SCALAR_SET(F32)},

    {"min", SCALARS_FLOAT, PURE("min.f$W")},
    {"max", SCALARS_FLOAT, PURE("max.f$W")},

    ATOMIC("add", WORDS, "add.u"),
    ATOMIC("add", SCALARS_FLOAT, "add.f"),
    ATOMIC("min", WORDS, "min.$(sign)"),
    ATOMIC("max", WORDS, "max.$(sign)"),
    ATOMIC("and", WORDS, "and.b"),
    ATOMIC("or", WORDS, "or.b"),
    ATOMIC("xor", WORDS, "xor.b"),
    ATOMIC("exchange", WORDS, "exch.b"),
    {"atomic_cas", WORDS, PTX("atom.$O.gpu.global.cas.b$W %0, [%1], %2, %3", VALUE("b") VALUE("c")),
     SPELL_FUNCTION},
    {"atomic_load", WORDS, PTX("ld.$O.gpu.global.b$W %0, [%1]", ""), SPELL_FUNCTION},

    {"subgroup_shuffle", SCALAR_SET(U32),
     "$T r;\n    asm volatile(\"shfl.sync.idx.b32 %0, %1, %2, 31, 0xffffffff;\"\n"
     "        : \"=r\"(r) : \"r\"(a), \"r\"(b));\n    return r;",
     SPELL_FUNCTION},
    {"subgroup_ballot", SCALAR_SET(U32),
     "$T r;\n    asm volatile(\"{ .reg .pred is_set; setp.ne.u32 is_set, %1, 0; \"\n"
     "        \"vote.sync.ballot.b32 %0, is_set, 0xffffffff; }\" : \"=r\"(r) : \"r\"(($T)a));\n    "
     "return r;",
     SPELL_FUNCTION},
    {0},
};
