/* Places in source text, and errors that point at them. */
#ifndef WEFT_BASE_DIAGNOSTIC_H
#define WEFT_BASE_DIAGNOSTIC_H

#include "base/text.h"

/* Terminated text with no byte-order mark, whose lines end in "\n". */
struct source {
    const char *name;
    const char *text;
};

/* All zeros is nowhere. */
struct location {
    const struct source *source;
    uint32_t line;   /* from 1 */
    uint32_t offset; /* in bytes, from the start of the text */
};

/* Adds "file:line:column: severity: message", the line, and a caret, with no last newline.
 * For nowhere, it adds the message alone. */
void diagnostic_add(struct text *out, struct location at, const char *severity,
                    const char *message);

/* Fails the compile with WEFT_ERROR_SOURCE. */
_Noreturn void fail_at(struct arena *arena, struct location at, const char *format, ...)
    PRINTF_LIKE(3, 4);

#endif
