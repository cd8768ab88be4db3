#include "emit/c_family.h"

#include "base/text.h"

enum {
    BOOLS = SCALAR_SET(BOOL),
    UNSIGNED_WORDS = SCALAR_SET(U32) | SCALAR_SET(U64),
    WORDS = UNSIGNED_WORDS | SCALAR_SET(I32) | SCALAR_SET(I64),
    PLAIN = UNSIGNED_WORDS | SCALARS_FLOAT, /* neither promoted nor undefined on overflow */
};

void c_family_argument_block(struct text *out, const char *fields)
{
    if (*fields)
        text_format(out, "struct __attribute__((aligned(8))) arguments {\n%s};\n\n", fields);
}

const struct spelling c_family_spellings[] = {
    {"define_type", SCALARS_ALL, "typedef $0 $T;"}, /* C's name for it */
    {"literal", SCALARS_ALL, "$0"},
    {"global", SCALARS_ALL, ""}, /* the address space of buffers */
    {"pointer", SCALARS_ALL, "$(global)$T *"},
    /* name, buffer, offset */
    {"bind", SCALARS_ALL, "$(global)$T *$0 = ($(global)$T *)$1 + $2;"},
    {"bind_exclusive", SCALARS_ALL, "$(global)$T *__restrict__ $0 = ($(global)$T *)$1 + $2;"},
    /* name, count, alignment */
    {"own_array", SCALARS_ALL, "$T $0[$1] __attribute__((aligned($2)));"},
    /* name, count */
    {"local_array", SCALARS_ALL, "$T $0[$1] __attribute__((aligned(64)));"},
    /* name, offset in bytes */
    {"bind_local", SCALARS_ALL, "$T *const $0 = ($T *)(local_block + $1);"},
    /* array, offset */
    {"address", SCALARS_ALL, "$0 + $1"},
    {"local_address", SCALARS_ALL, "$0 + $1"},
    {"element", SCALARS_ALL, "$0[$1]"},
    {"constant_element", SCALARS_ALL, "$0[$1]"}, /* of a buffer that nothing writes */
    {"own_element", SCALARS_ALL, "$0[$1]"},      /* of what is not a buffer */

    {"local", SCALARS_ALL, ""}, /* the address space of local arrays */
    {"words", UNSIGNED_WORDS, "*($(global)$T *)&$0[$1]", SPELL_VECTOR},
    {"constant_words", UNSIGNED_WORDS, "*($(global)const $T *)&$0[$1]", SPELL_VECTOR},
    {"own_words", UNSIGNED_WORDS, "*($(local)$T *)&$0[$1]", SPELL_VECTOR},
    {"extract", UNSIGNED_WORDS, "$0.$2", SPELL_VECTOR},

    {"add", PLAIN, "$0 + $1"},
    {"sub", PLAIN, "$0 - $1"},
    {"mul", PLAIN, "$0 * $1"},
    {"neg", PLAIN, "-$0"},
    {"add", SCALARS_INTEGER, "return ($T)(($U)a + ($U)b);", SPELL_FUNCTION},
    {"sub", SCALARS_INTEGER, "return ($T)(($U)a - ($U)b);", SPELL_FUNCTION},
    {"mul", SCALARS_INTEGER, "return ($T)(($U)a * ($U)b);", SPELL_FUNCTION},
    {"neg", SCALARS_INTEGER, "($T)-($U)$0"},

    {"div", SCALARS_FLOAT, "$0 / $1"},
    {"div", SCALARS_UNSIGNED, "return b == 0 ? 0 : a / b;", SPELL_FUNCTION},
    {"rem", SCALARS_UNSIGNED, "return b == 0 ? a : a % b;", SPELL_FUNCTION},
    {"div", SCALARS_SIGNED, "return b == 0 ? 0 : b == -1 ? ($T)-($U)a : a / b;", SPELL_FUNCTION},
    {"rem", SCALARS_SIGNED, "return b == 0 ? a : b == -1 ? 0 : a % b;", SPELL_FUNCTION},
    {"div_constant", WORDS, "$0 / $1"},
    {"rem_constant", WORDS, "$0 % $1"},

    {"and", BOOLS, "$0 && $1"},
    {"or", BOOLS, "$0 || $1"},
    {"xor", BOOLS, "$0 != $1"},
    {"not", BOOLS, "!$0"},
    {"and", SCALARS_INTEGER, "$0 & $1"},
    {"or", SCALARS_INTEGER, "$0 | $1"},
    {"xor", SCALARS_INTEGER, "$0 ^ $1"},
    {"not", SCALARS_INTEGER, "($T)~$0"},
    {"shl", SCALARS_INTEGER, "($T)(($U)$0 << ($1 & ($W - 1)))"},
    {"shr", SCALARS_INTEGER, "$0 >> ($1 & ($W - 1))"},

    {"eq", SCALARS_NUMBER, "$0 == $1"},
    {"ne", SCALARS_NUMBER, "$0 != $1"},
    {"lt", SCALARS_NUMBER, "$0 < $1"},
    {"le", SCALARS_NUMBER, "$0 <= $1"},
    {"select", SCALARS_ALL, "$0 ? $1 : $2"},
    {"min", SCALARS_INTEGER, "return a < b ? a : b;", SPELL_FUNCTION},
    {"max", SCALARS_INTEGER, "return a > b ? a : b;", SPELL_FUNCTION},

    {"convert", SCALARS_NUMBER, "($T)$0", 0, SCALARS_NUMBER},
    /* A 16-bit float is held as its bits. */
    {"bitcast", SCALARS_HALF | SCALARS_INTEGER, "($T)$0", 0, SCALARS_HALF | SCALARS_INTEGER},
    {"bitcast", SCALARS_NUMBER, "union { $F from; $T to; } u = {a};\n    return u.to;",
     SPELL_FUNCTION},
    {0},
};
