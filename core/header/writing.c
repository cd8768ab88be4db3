#include "header/writing.h"

#include <string.h>

enum {
    MOST_PIECE_BYTES = 1000 /* well below the longest string that C promises */
};

/* Those of C and C++ that a kernel's source may use as names. */
static const char keywords[] =
    " alignas alignof and and_eq asm bitand bitor catch char8_t char16_t char32_t class compl "
    "concept const_cast consteval constexpr constinit co_await co_return co_yield decltype delete "
    "dynamic_cast errno explicit export extern friend goto linux mutable namespace new noexcept "
    "not "
    "not_eq nullptr operator or or_eq private protected public register reinterpret_cast requires "
    "restrict static_cast template this thread_local throw try typeid typename typeof union unix "
    "using virtual volatile wchar_t xor xor_eq ";

bool is_keyword(const char *name)
{
    size_t length = strlen(name);
    for (const char *at = keywords; length && (at = strstr(at + 1, name));)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

const char *harmless(struct arena *arena, const char *text)
{
    char *copy = arena_string(arena, text, strlen(text));
    for (char *at = copy; *at; at++) {
        bool makes_mark = (at[0] == '*' && at[1] == '/') || (at[0] == '/' && at[1] == '*');
        if (makes_mark || *at < ' ' || *at > '~' || *at == '\\' || *at == '?')
            *at = '_';
    }
    return copy;
}

void write_pieces(struct text *out, const char *text, int indent)
{
    for (size_t length; *text; text += length) {
        length = strcspn(text, "\n");
        length = length < MOST_PIECE_BYTES ? length + (text[length] == '\n') : MOST_PIECE_BYTES;
        text_format(out, "%*s", indent, "");
        text_add_quoted(out, text, length);
        text_add(out, ",\n");
    }
    text_format(out, "%*sWEFT_NULL_,\n", indent, "");
}
