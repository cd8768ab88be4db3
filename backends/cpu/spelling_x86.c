/* Spellings for AVX2 and AVX-512. An instruction's width follows from its operands' types. */
#include "backends/cpu/spelling.h"

enum {
    SMALL_INTEGERS = SCALARS_INTEGER & (SIZE_1 | SIZE_2)
};

#define ASM(text, outputs, inputs) "__asm__(\"" text "\" : " outputs " : " inputs ");"
#define IN(constraint, value) "\"" constraint "\"(" value ")"
#define GIVES(type, constraint, text, inputs) \
    type " r;\n    " ASM(text, IN("=" constraint, "r"), inputs) "\n    return r;"
#define UNARY(text) GIVES("$T", "v", text " %1, %0", IN("v", "a"))
#define BINARY(text) GIVES("$T", "v", text " %2, %1, %0", IN("v", "a") ", " IN("v", "b"))
#define ROUNDINGS(instruction)                                                           \
    {"rint", SCALARS_FLOAT, UNARY(instruction "$(p) $(rint_mode),"), INSTRUCTION},       \
        {"floor", SCALARS_FLOAT, UNARY(instruction "$(p) $(floor_mode),"), INSTRUCTION}, \
        {"ceil", SCALARS_FLOAT, UNARY(instruction "$(p) $(ceil_mode),"), INSTRUCTION},   \
    {                                                                                    \
        "trunc", SCALARS_FLOAT, UNARY(instruction "$(p) $(trunc_mode),"), INSTRUCTION    \
    }

const struct spelling x86_spellings[] = {
    /* Parts of instructions. */
    {"p", SCALAR_SET(F32), "ps"},
    {"p", SCALAR_SET(F64), "pd"},
    {"i", SIZE_1, "b"},
    {"i", SIZE_2, "w"},
    {"i", SIZE_4, "d"},
    {"i", SIZE_8, "q"},
    {"scale", SIZE_4, "4"},
    {"scale", SIZE_8, "8"},
    {"sign", SCALARS_SIGNED, "s"},
    {"sign", SCALARS_UNSIGNED, "u"},
    {"extension", SCALARS_SIGNED, "sx"},
    {"extension", SCALARS_UNSIGNED, "zx"},
    {"u", SCALARS_SIGNED, ""},
    {"u", SCALARS_UNSIGNED, "u"},
    {"rint_mode", SCALARS_FLOAT, "$8"},
    {"floor_mode", SCALARS_FLOAT, "$9"},
    {"ceil_mode", SCALARS_FLOAT, "$10"},
    {"trunc_mode", SCALARS_FLOAT, "$11"},
    {"least_mode", SCALARS_FLOAT, "$4"},
    {"greatest_mode", SCALARS_FLOAT, "$5"},
    {"upper", SCALARS_ALL, "$1"},
    {"nearest", SCALARS_HALF, "$0"},

    {"rint", SCALARS_FLOAT, "__builtin_rint$(f)($0)"},
    {"floor", SCALARS_FLOAT, "__builtin_floor$(f)($0)"},
    {"ceil", SCALARS_FLOAT, "__builtin_ceil$(f)($0)"},
    {"trunc", SCALARS_FLOAT, "__builtin_trunc$(f)($0)"},
    {"tame_min", SCALARS_FLOAT, "return b < a || (b == a && __builtin_signbit(b)) ? b : a;",
     SPELL_FUNCTION},
    {"tame_max", SCALARS_FLOAT, "return b > a || (b == a && __builtin_signbit(a)) ? b : a;",
     SPELL_FUNCTION},
    {"convert", SCALAR_SET(F32), GIVES("$T", "x", "vcvtph2ps %1, %0", IN("x", "(unsigned)a")),
     SPELL_FUNCTION, SCALAR_SET(F16)},
    {"convert", SCALAR_SET(F16),
     GIVES("unsigned", "x", "vcvtps2ph $(nearest), %1, %0", IN("x", "a")), SPELL_FUNCTION,
     SCALAR_SET(F32)},

    /* The backend fences these once a run of tiles has ended. */
    {"store_streaming", DATA,
     "if ((unsigned long)a % $S)\n        __builtin_memcpy(a, &b, $S);\n    else\n        " ASM(
         "vmovntdq %1, %0", IN("=m", "*($T *)a"), IN("v", "b")),
     INSTRUCTION},
    {"store_streaming", SIZE_1,
     "if ($S != 8)\n        __builtin_memcpy(a, &b, $S);\n    else\n        " ASM(
         "movnti %1, %0", IN("=m", "*($T *)a"), IN("r", "*(long *)&b")),
     VECTOR_FUNCTION},

    {"sqrt", SCALARS_FLOAT, UNARY("vsqrt$(p)"), INSTRUCTION},
    {"fma", SCALARS_FLOAT, "weft_fma_$(p)$V($0, $1, $2)", VECTOR | SPELL_REGISTER},
    {"min", SCALARS_INTEGER & ~SIZE_8, BINARY("vpmin$(sign)$(i)"), INSTRUCTION},
    {"max", SCALARS_INTEGER & ~SIZE_8, BINARY("vpmax$(sign)$(i)"), INSTRUCTION},
    {"convert", SCALAR_SET(F32), UNARY("vcvtph2ps"), INSTRUCTION, SCALAR_SET(F16)},
    {"convert", SCALAR_SET(F16), UNARY("vcvtps2ph $(nearest),"), INSTRUCTION, SCALAR_SET(F32)},
    {"convert", SCALAR_SET(F64), UNARY("vcvtps2pd"), INSTRUCTION, SCALAR_SET(F32)},
    {"convert", SCALARS_INTEGER &SIZE_4, UNARY("vpmov$[extension]$[i]d"), INSTRUCTION,
     SMALL_INTEGERS},
    {"convert", SCALARS_INTEGER &SIZE_8, UNARY("vpmov$[extension]$[i]q"), INSTRUCTION,
     SCALARS_INTEGER & ~SIZE_1 & ~SIZE_8},
    {0},
};

#define EIGHT_LANES "if ($N != 8)\n        return __builtin_convertvector(a, $T);\n    "
#define PICKED(instruction)                                         \
    "$T r;\n    " ASM(instruction "$(p) %1, %2, %0", IN("=x", "r"), \
                      IN("x", "a") ", " IN("x", "b")) "\n    "
#define LANE_MASK "$I m = __builtin_convertvector(a, $I);\n    "
/* A gather or scatter names no memory operand, so it must keep its place among other accesses. */
#define INDEXED(text, outputs, more_inputs)                                              \
    "__asm__ volatile(\"" text "\" : " outputs " : \"r\"(b), \"v\"(c)" more_inputs " : " \
    "\"memory\");"
#define GATHER(text, mask)                                                          \
    "$T r = {0};\n    " INDEXED("vpgather$[i]$(i) " text, IN("+&v", "r") ", " mask, \
                                "") "\n    return r;"

const struct spelling avx2_spellings[] = {
    ROUNDINGS("vround"),
    /* The instruction gives `a` if `b` is equal or NaN, and the rest puts -0 below +0. */
    {"tame_min", SCALARS_FLOAT, PICKED("vmin") "return ($T)(($I)r | (($I)b & (a == b)));",
     INSTRUCTION},
    {"tame_max", SCALARS_FLOAT, PICKED("vmax") "return ($T)(($I)r & (($I)b | (a != b)));",
     INSTRUCTION},
    /* Eight bytes are half a register, which gcc would take apart. */
    {"convert", SCALARS_INTEGER &SIZE_4,
     EIGHT_LANES "$T r;\n    " ASM("vpmov$[extension]bd %x1, %0", IN("=x", "r"),
                                   IN("x", "*(double *)&a")) "\n    return r;",
     VECTOR_FUNCTION, SCALARS_INTEGER &SIZE_1},
    {"convert", SCALARS_INTEGER &SIZE_1,
     EIGHT_LANES "double r;\n    " ASM(
         "vextracti128 $(upper), %t1, %0; vpackusdw %0, %x1, %0; vpackuswb %0, %0, %0",
         IN("=&x", "r"), IN("x", "a & 255")) "\n    return *($T *)&r;",
     VECTOR_FUNCTION, SCALARS_INTEGER &SIZE_4},
    {"select", DATA,
     LANE_MASK GIVES("$T", "x", "vpblendvb %1, %2, %3, %0",
                     IN("x", "m") ", " IN("x", "b") ", " IN("x", "c")),
     INSTRUCTION},
    {"any", MASKS, GIVES("int", "r", "vpmovmskb %1, %0", IN("x", "a")), INSTRUCTION},
    {"load_masked", SIZE_4 | SIZE_8,
     LANE_MASK GIVES("$T", "x", "vpmaskmov$(i) %2, %1, %0",
                     IN("x", "m") ", " IN("m", "weft_from(b, const $T)")),
     INSTRUCTION},
    {"store_masked", SIZE_4 | SIZE_8,
     LANE_MASK ASM("vpmaskmov$(i) %2, %1, %0", IN("+m", "weft_from(b, $T)"),
                   IN("x", "m") ", " IN("x", "c")),
     INSTRUCTION},
    {"gather", SIZE_4 | SIZE_8, LANE_MASK GATHER("%1, (%2,%3,$(scale)), %0", IN("+&v", "m")),
     INSTRUCTION},
    {0},
};

/* On some processors this instruction waits for its destination's old value. */
#define IN_PLACE(text) ASM(text " %1, %0, %0", IN("+v", "a"), IN("v", "b")) "\n    return a;"
#define COMPARISON(text) GIVES("$M", "k", text " %2, %1, %0", IN("v", "a") ", " IN("v", "b"))
#define COMPARE(name, predicate)                                                     \
    {name, SCALARS_FLOAT, COMPARISON("vcmp" predicate "$(p)"), INSTRUCTION},         \
    {                                                                                \
        name, SCALARS_INTEGER, COMPARISON("vpcmp" predicate "$(u)$(i)"), INSTRUCTION \
    }

const struct spelling avx512_spellings[] = {
    ROUNDINGS("vrndscale"),
    {"tame_min", SCALARS_FLOAT, IN_PLACE("vrange$(p) $(least_mode),"), INSTRUCTION},
    {"tame_max", SCALARS_FLOAT, IN_PLACE("vrange$(p) $(greatest_mode),"), INSTRUCTION},
    COMPARE("eq", "eq"),
    COMPARE("ne", "neq"),
    COMPARE("lt", "lt"),
    COMPARE("le", "le"),
    {"min", SCALARS_INTEGER, BINARY("vpmin$(sign)$(i)"), INSTRUCTION},
    {"max", SCALARS_INTEGER, BINARY("vpmax$(sign)$(i)"), INSTRUCTION},
    {"convert", SMALL_INTEGERS, UNARY("vpmov$[i]$(i)"), INSTRUCTION,
     SCALARS_INTEGER & ~SMALL_INTEGERS},
    {"select", DATA,
     GIVES("$T", "v", "vpblendm$(i) %2, %3, %0%{%1%}",
           IN("Yk", "a") ", " IN("v", "b") ", " IN("v", "c")),
     INSTRUCTION},
    {"broadcast", MASKS, "($M)-(int)$0", VECTOR},
    {"any", MASKS, "$0 != 0", VECTOR},
    {"first", MASKS, "__builtin_ctz($0)", VECTOR},
    {"load_masked", DATA,
     GIVES("$T", "v", "vmovdqu$W %2, %0%{%1%}%{z%}",
           IN("Yk", "a") ", " IN("m", "weft_from(b, const $T)")),
     INSTRUCTION},
    {"store_masked", DATA,
     ASM("vmovdqu$W %2, %0%{%1%}", IN("+m", "weft_from(b, $T)"), IN("Yk", "a") ", " IN("v", "c")),
     INSTRUCTION},
    {"gather", SIZE_4 | SIZE_8, GATHER("(%2,%3,$(scale)), %0%{%1%}", IN("+Yk", "a")), INSTRUCTION},
    {"scatter", SIZE_4 | SIZE_8,
     INDEXED("vpscatter$[i]$(i) %3, (%1,%2,$(scale))%{%0%}", IN("+Yk", "a"), ", " IN("v", "d")),
     INSTRUCTION},
    {0},
};
