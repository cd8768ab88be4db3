/* Spellings in plain GNU C. An operation on vectors that has no row becomes a loop over its lanes.
 */
#include "backends/cpu/spelling.h"

#define EACH_LANE "for (int i = 0; i < $N; i++)\n        "
#define EACH_SET_LANE EACH_LANE "if (weft_lane(a, i))\n            "
#define FETCH(op) "__atomic_fetch_" op "($0, $1, weft_$O)"

const struct spelling gnu_spellings[] = {
    {"f", SCALAR_SET(F32), "f"},
    {"f", SCALAR_SET(F64), ""},
    {"sqrt", SCALARS_FLOAT, "__builtin_sqrt$(f)($0)"},
    {"fma", SCALARS_FLOAT, "__builtin_fma$(f)($0, $1, $2)"},

    {"atomic_add", SCALARS_INTEGER, FETCH("add")},
    {"atomic_and", SCALARS_INTEGER, FETCH("and")},
    {"atomic_or", SCALARS_INTEGER, FETCH("or")},
    {"atomic_xor", SCALARS_INTEGER, FETCH("xor")},
    {"atomic_exchange", SCALARS_INTEGER, "__atomic_exchange_n($0, $1, weft_$O)"},
    {"atomic_load", SCALARS_INTEGER,
     "__atomic_load_n($0, weft_$O == weft_relaxed ? weft_relaxed : weft_acquire)"},
    {"atomic_cas", SCALARS_INTEGER,
     "__atomic_compare_exchange_n(a, &b, c, 0, weft_$O,\n"
     "        weft_$O == weft_acquire || weft_$O == weft_acq_rel ? weft_acquire : weft_relaxed);\n"
     "    return b;",
     SPELL_FUNCTION},

    /* The user's own build may compile this code, with strict aliasing. */
    {"define_type", SCALARS_ALL, "typedef $0 $T __attribute__((may_alias));"},
    {"define_type", DATA, "typedef $0 $T __attribute__((vector_size($S), may_alias));", VECTOR},
    {"add", SCALARS_SIGNED, "($T)(($U)$0 + ($U)$1)", VECTOR},
    {"sub", SCALARS_SIGNED, "($T)(($U)$0 - ($U)$1)", VECTOR},
    {"mul", SCALARS_SIGNED, "($T)(($U)$0 * ($U)$1)", VECTOR},
    {"neg", SCALARS_SIGNED, "($T)-($U)$0", VECTOR},
    {"add", SCALARS_NUMBER, "$0 + $1", VECTOR},
    {"sub", SCALARS_NUMBER, "$0 - $1", VECTOR},
    {"mul", SCALARS_NUMBER, "$0 * $1", VECTOR},
    {"neg", SCALARS_NUMBER, "-$0", VECTOR},
    {"div", SCALARS_FLOAT, "$0 / $1", VECTOR},
    {"div_constant", SCALARS_INTEGER, "$0 / $1", VECTOR},
    {"rem_constant", SCALARS_INTEGER, "$0 % $1", VECTOR},
    {"and", SCALARS_BITS, "$0 & $1", VECTOR},
    {"or", SCALARS_BITS, "$0 | $1", VECTOR},
    {"xor", SCALARS_BITS, "$0 ^ $1", VECTOR},
    {"not", SCALARS_BITS, "($T)~$0", VECTOR},
    {"shl", SCALARS_INTEGER, "($T)(($U)$0 << (($U)$1 & ($W - 1)))", VECTOR},
    {"shr", SCALARS_INTEGER, "$0 >> ($1 & ($W - 1))", VECTOR},
    {"min", SCALARS_INTEGER, "$T m = ($T)(a < b);\n    return (a & m) | (b & ~m);",
     VECTOR_FUNCTION},
    {"max", SCALARS_INTEGER, "$T m = ($T)(a > b);\n    return (a & m) | (b & ~m);",
     VECTOR_FUNCTION},
    {"convert", SCALARS_NUMBER, "__builtin_convertvector($0, $T)", VECTOR, SCALARS_NUMBER},
    {"bitcast", DATA, "($T)$0", VECTOR},

    {"broadcast", DATA, "return ($T){$R};", VECTOR_FUNCTION},
    {"lane_numbers", DATA, "($T){$C}", VECTOR},
    {"extract", MASKS, "weft_lane($0, $1)", VECTOR},
    {"extract", DATA, "return a[b];", VECTOR_FUNCTION},
    {"insert", DATA, "a[b] = c;\n    return a;", VECTOR_FUNCTION},
    {"shuffle", DATA, "weft_shuffle($I, $A)", VECTOR},
    {"first", MASKS, "int i = 0;\n    while (!weft_lane(a, i))\n        i++;\n    return i;",
     VECTOR_FUNCTION},

    {"load", DATA, "$T r;\n    __builtin_memcpy(&r, a, sizeof r);\n    return r;", VECTOR_FUNCTION},
    {"prefetch", SCALARS_ALL, "__builtin_prefetch($0, 0, 2)"},
    /* A processor's own prefetcher stops at the end of each page. */
    {"load_streaming", DATA,
     "$T r;\n    __builtin_prefetch((char *)a + 2048, 0, 2);\n    __builtin_memcpy(&r, a, sizeof "
     "r);\n    return r;",
     VECTOR_FUNCTION},
    {"store", DATA, "__builtin_memcpy(a, &b, sizeof b);", VECTOR_FUNCTION},
    {"load_masked", DATA, "$T r = {0};\n    " EACH_SET_LANE "r[i] = b[i];\n    return r;",
     VECTOR_FUNCTION},
    {"store_masked", DATA, EACH_SET_LANE "b[i] = c[i];", VECTOR_FUNCTION},
    {"gather", DATA, "$T r = {0};\n    " EACH_SET_LANE "r[i] = b[c[i]];\n    return r;",
     VECTOR_FUNCTION},
    {"scatter", DATA, EACH_SET_LANE "b[c[i]] = d[i];", VECTOR_FUNCTION},
    {0},
};

#define COMPARE(name, op)                                                         \
    {                                                                             \
        name, SCALARS_NUMBER, "__builtin_convertvector($0 " op " $1, $M)", VECTOR \
    }

const struct spelling vector_mask_spellings[] = {
    COMPARE("eq", "=="),
    COMPARE("ne", "!="),
    COMPARE("lt", "<"),
    COMPARE("le", "<="),
    {"select", DATA,
     "$I m = __builtin_convertvector(a, $I);\n    return ($T)((($I)b & m) | (($I)c & ~m));",
     VECTOR_FUNCTION},
    {"broadcast", MASKS, "return -($M){$R};", VECTOR_FUNCTION},
    {"any", MASKS,
     "unsigned long halves[2];\n    __builtin_memcpy(halves, &a, sizeof halves);\n"
     "    return (halves[0] | halves[1]) != 0;",
     VECTOR_FUNCTION},
    {0},
};
