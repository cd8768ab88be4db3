#include "base/diagnostic.h"

#include <string.h>

/* A longer line is shown as a window around the caret. */
enum {
    CONTEXT_BYTES = 120
};

static bool continues_character(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

static int count_characters(const char *from, const char *to)
{
    int count = 0;
    for (; from < to; from++)
        count += !continues_character(*from);
    return count;
}

static void add_line_and_caret(struct text *out, const char *line, const char *caret)
{
    const char *from = caret - line > CONTEXT_BYTES ? caret - CONTEXT_BYTES : line;
    size_t after = strcspn(caret, "\n");
    const char *to = caret + (after > CONTEXT_BYTES ? CONTEXT_BYTES : after);
    while (from < caret && continues_character(*from))
        from++;
    while (to > caret && continues_character(*to))
        to--;
    text_add(out, "\n");
    text_add_bytes(out, from, (size_t)(to - from));
    text_add(out, "\n");
    for (; from < caret; from++)
        if (!continues_character(*from))
            text_add(out, *from == '\t' ? "\t" : " ");
    text_add(out, "^");
}

void diagnostic_add(struct text *out, struct location at, const char *severity, const char *message)
{
    if (!at.source) {
        text_add(out, message);
        return;
    }
    const char *caret = at.source->text + at.offset;
    const char *line = caret;
    while (line > at.source->text && line[-1] != '\n')
        line--;
    text_format(out, "%s:%u:%d: %s: %s", at.source->name, at.line,
                count_characters(line, caret) + 1, severity, message);
    add_line_and_caret(out, line, caret);
}

void fail_at(struct arena *arena, struct location at, const char *format, ...)
{
    struct text message = {arena};
    va_list args;
    va_start(args, format);
    text_format_v(&message, format, args);
    va_end(args);
    struct text out = {arena};
    diagnostic_add(&out, at, "error", text_string(&message));
    arena_fail(arena, WEFT_ERROR_SOURCE, "%s", text_string(&out));
}
