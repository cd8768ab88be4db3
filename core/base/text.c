#include "base/text.h"

#include <stdio.h>
#include <string.h>

static char *make_room(struct text *text, size_t more)
{
    if (text->length + more >= text->capacity) {
        size_t room = 2 * (text->length + more) + 32;
        text->chars = memcpy(arena_alloc(text->arena, 1, room), text_string(text), text->length);
        text->capacity = room;
    }
    return text->chars + text->length;
}

void text_add_bytes(struct text *text, const char *chars, size_t length)
{
    memcpy(make_room(text, length), chars, length);
    text->length += length;
    text->chars[text->length] = '\0';
}

void text_add(struct text *text, const char *string)
{
    text_add_bytes(text, string, strlen(string));
}

void text_format_v(struct text *text, const char *format, va_list args)
{
    va_list again;
    va_copy(again, args);
    size_t length = (size_t)vsnprintf(NULL, 0, format, again);
    va_end(again);
    (void)vsnprintf(make_room(text, length), length + 1, format, args);
    text->length += length;
}

void text_format(struct text *text, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    text_format_v(text, format, args);
    va_end(args);
}

void text_add_quoted(struct text *text, const char *chars, size_t length)
{
    text_add(text, "\"");
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)chars[i];
        bool may_be_trigraph = byte == '?' && i && chars[i - 1] == '?';
        if (byte == '\n')
            text_add(text, "\\n");
        else if (byte == '"' || byte == '\\')
            text_format(text, "\\%c", byte);
        else if (byte < ' ' || byte > '~' || may_be_trigraph)
            text_format(text, "\\%03o", byte);
        else
            text_add_bytes(text, chars + i, 1);
    }
    text_add(text, "\"");
}

const char *text_string(const struct text *text)
{
    return text->chars ? text->chars : "";
}
