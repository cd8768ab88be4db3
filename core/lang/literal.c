/* Reads literals as C does on 64-bit Linux. The host program may have set any locale and any
 * floating-point mode, and neither changes a value here. */
#include "lang/literal.h"

#include "lang/source.h"

#include <fenv.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>

enum {
    NOT_A_DIGIT = 99
};

static unsigned digit_value(char c)
{
    char lower = (char)(c | 0x20);
    if (c >= '0' && c <= '9')
        return (unsigned)(c - '0');
    return lower >= 'a' && lower <= 'f' ? (unsigned)(lower - 'a') + 10 : NOT_A_DIGIT;
}

static bool has_prefix(const char *text, char letter)
{
    return text[0] == '0' && (text[1] | 0x20) == letter;
}

static _Noreturn void fail_number(struct arena *arena, const struct lexeme *number,
                                  const char *fault)
{
    fail_at(arena, number->at, "'%.*s' %s", SPELLING(number), fault);
}

/* Rounds once, straight to `type`. */
static struct constant convert_float(const char *text, enum scalar type, locale_t locale,
                                     char **end, bool *overflows)
{
    fenv_t host_mode;
    fegetenv(&host_mode);
    fesetenv(FE_DFL_ENV);
    double value = type == SCALAR_F32 ? strtof_l(text, end, locale) : strtod_l(text, end, locale);
    struct constant constant = constant_float(type, value);
    *overflows = isinf(value);
    fesetenv(&host_mode);
    return constant;
}

static struct constant read_float(struct arena *arena, const struct lexeme *number,
                                  const char *text)
{
    if (has_prefix(text, 'x') && !strpbrk(text, "pP"))
        fail_number(arena, number, "needs an exponent, as in 0x1.8p0");
    locale_t locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!locale)
        arena_fail(arena, WEFT_ERROR_MEMORY, "out of host memory while reading a number");
    bool is_single = (text[number->length - 1] | 0x20) == 'f';
    char *suffix = NULL;
    bool overflows = false;
    struct constant value =
        convert_float(text, is_single ? SCALAR_F32 : SCALAR_F64, locale, &suffix, &overflows);
    freelocale(locale);
    if ((*suffix | 0x20) == 'l' && !suffix[1])
        fail_number(arena, number, "is a long double, which kernels do not have; drop the L");
    if (strlen(suffix) != is_single)
        fail_number(arena, number, "is not a number; a float is written as 1.5, 1.5f or 15e-1");
    if (overflows)
        fail_number(arena, number,
                    is_single ? "is too large for a float; drop the f, or write INFINITY"
                              : "is too large for a double; write INFINITY if that is meant");
    return value;
}

struct integer_suffix {
    bool is_unsigned, is_long;
};

static bool take_unsigned(const char **next)
{
    bool found = (**next | 0x20) == 'u';
    *next += found;
    return found;
}

static struct integer_suffix read_suffix(struct arena *arena, const struct lexeme *number,
                                         const char *next)
{
    if ((*next | 0x20) == 'f' && !next[1])
        fail_number(arena, number, "needs a decimal point to be a float, as in 1.0f");
    struct integer_suffix suffix = {.is_unsigned = take_unsigned(&next)};
    suffix.is_long = (*next | 0x20) == 'l';
    if (suffix.is_long)
        next += next[1] == next[0] ? 2 : 1;
    suffix.is_unsigned = suffix.is_unsigned || take_unsigned(&next);
    if (*next)
        fail_number(arena, number,
                    "is not a number; an integer may end only in u, l or ll, and a name cannot "
                    "start with a digit");
    return suffix;
}

static enum scalar integer_type(uint64_t value, unsigned base, struct integer_suffix suffix)
{
    if (!suffix.is_long && !suffix.is_unsigned && value <= INT32_MAX)
        return SCALAR_I32;
    if (!suffix.is_long && (suffix.is_unsigned || base != 10) && value <= UINT32_MAX)
        return SCALAR_U32;
    return !suffix.is_unsigned && value <= INT64_MAX ? SCALAR_I64 : SCALAR_U64;
}

static unsigned take_base(const char **next)
{
    unsigned base = has_prefix(*next, 'x') ? 16 : 2;
    if ((base == 16 || has_prefix(*next, 'b')) && digit_value((*next)[2]) < base) {
        *next += 2;
        return base;
    }
    return **next == '0' ? 8 : 10;
}

static struct constant read_integer(struct arena *arena, const struct lexeme *number,
                                    const char *next)
{
    unsigned base = take_base(&next);
    uint64_t value = 0;
    for (; digit_value(*next) < base; next++)
        if (__builtin_mul_overflow(value, base, &value) ||
            __builtin_add_overflow(value, digit_value(*next), &value))
            fail_number(arena, number, "does not fit in 64 bits; write a float, such as 1e20");
    if (base == 8 && digit_value(*next) < 10)
        fail_number(arena, number, "starts with 0, so it is octal and has no 8 or 9; drop the 0");
    struct integer_suffix suffix = read_suffix(arena, number, next);
    if (base == 10 && !suffix.is_unsigned && value > INT64_MAX)
        fail_number(arena, number,
                    "is too large for a long; end it with u, or write LONG_MIN for the least long");
    return (struct constant){integer_type(value, base, suffix), value};
}

/* Reads from `least` to `most` digits; gives UINT32_MAX for too few, or too large a value. */
static uint32_t take_digits(const char **next, unsigned base, int least, int most)
{
    uint32_t value = 0;
    int count = 0;
    for (; count < most && digit_value(**next) < base; count++, (*next)++)
        value = value >> 24 ? UINT32_MAX : value * base + digit_value(**next);
    return count < least ? UINT32_MAX : value;
}

static const char *add_unicode_escape(struct text *out, const struct lexeme *literal,
                                      const char *next)
{
    int digit_count = *next++ == 'u' ? 4 : 8;
    uint32_t code = take_digits(&next, 16, digit_count, digit_count);
    if (code > 0x10ffff || (code >= 0xd800 && code < 0xe000))
        fail_at(out->arena, literal->at,
                "\\u takes the 4 hexadecimal digits of a Unicode character, and \\U takes 8");
    char bytes[4];
    text_add_bytes(out, bytes, utf8_encode(code, bytes));
    return next;
}

/* `next` follows the backslash. Gives the end of the escape. */
static const char *add_escape(struct text *out, const struct lexeme *literal, const char *next)
{
    static const char letters[] = "abefnrtv\\'\"?";
    static const char meanings[] = "\a\b\033\f\n\r\t\v\\'\"?";
    const char *letter = strchr(letters, *next);
    if (letter) {
        text_add_bytes(out, &meanings[letter - letters], 1);
        return next + 1;
    }
    if (*next == 'u' || *next == 'U')
        return add_unicode_escape(out, literal, next);
    bool is_hex = *next == 'x';
    next += is_hex;
    uint32_t code = is_hex ? take_digits(&next, 16, 1, INT32_MAX) : take_digits(&next, 8, 1, 3);
    if (code > UINT8_MAX)
        fail_at(out->arena, literal->at,
                "%.*s holds an escape that is unknown or larger than a byte; write \\\\ for a "
                "backslash",
                SPELLING(literal));
    text_add_bytes(out, &(char){(char)code}, 1);
    return next;
}

static void add_contents(struct text *out, const struct lexeme *literal)
{
    const char *end = literal->chars + literal->length - 1;
    for (const char *next = literal->chars + 1; next < end;)
        if (*next == '\\')
            next = add_escape(out, literal, next + 1);
        else
            text_add_bytes(out, next++, 1);
}

void literal_add_string(struct text *out, const struct lexeme *lexeme)
{
    size_t start = out->length;
    add_contents(out, lexeme);
    if (memchr(text_string(out) + start, '\0', out->length - start))
        fail_at(out->arena, lexeme->at, "a string cannot hold a NUL character; delete the \\0");
}

static struct constant read_character(struct arena *arena, const struct lexeme *literal)
{
    struct text contents = {arena};
    add_contents(&contents, literal);
    if (contents.length != 1)
        fail_at(arena, literal->at,
                "single quotes hold one ASCII character; write text in double quotes, and numbers "
                "without separators");
    return constant_integer(SCALAR_I32, (int8_t)contents.chars[0]);
}

struct constant literal_number(struct arena *arena, const struct lexeme *lexeme)
{
    if (lexeme->kind == LEXEME_CHARACTER)
        return read_character(arena, lexeme);
    const char *text = arena_string(arena, lexeme->chars, (size_t)lexeme->length);
    if (strpbrk(text, has_prefix(text, 'x') ? ".pP" : ".eE"))
        return read_float(arena, lexeme, text);
    return read_integer(arena, lexeme, text);
}
