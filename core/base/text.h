/* A string that grows in an arena. */
#ifndef WEFT_BASE_TEXT_H
#define WEFT_BASE_TEXT_H

#include "base/arena.h"

/* Start with {arena}. */
struct text {
    struct arena *arena;
    char *chars;
    size_t length, capacity;
};

void text_add(struct text *text, const char *string);
void text_add_bytes(struct text *text, const char *chars, size_t length);
/* As a string of C, in ASCII alone. */
void text_add_quoted(struct text *text, const char *chars, size_t length);
void text_format(struct text *text, const char *format, ...) PRINTF_LIKE(2, 3);
void text_format_v(struct text *text, const char *format, va_list args) PRINTF_LIKE(2, 0);
/* What has been added, terminated. */
const char *text_string(const struct text *text);

#endif
