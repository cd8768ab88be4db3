/* NVIDIA's compiler ignores #line, and starts a message with <kernel>:LINE:COLUMN: of the generated
 * code, which the user has never seen. So the directives are followed here. */
#include "backends/opencl/build_log.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

#define GENERATED "<kernel>:"
#define DIRECTIVE "#line "

struct place {
    const char *quoted_name; /* NULL before the first directive */
    long line;
};

struct build {
    const char *log, *source;
};

static const char *after(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

static const char *next_line(const char *text)
{
    text += strcspn(text, "\n");
    return *text ? text + 1 : text;
}

static struct place place_of(const char *source, long generated_line)
{
    struct place place = {0};
    for (long line = 1; line < generated_line && *source; line++, source = next_line(source)) {
        const char *number = after(source, DIRECTIVE);
        char *rest = NULL;
        place.line = number ? strtol(number, &rest, 10) : place.line + 1;
        if (rest && after(rest, " \""))
            place.quoted_name = rest + 1;
    }
    return place;
}

/* Undoes text_add_quoted(). */
static void add_unquoted(struct text *out, const char *quoted)
{
    for (const char *at = quoted + 1; *at && *at != '"'; at++) {
        char byte = *at;
        if (byte == '\\' && strspn(at + 1, "01234567") >= 3) {
            byte = (char)((at[1] - '0') << 6 | (at[2] - '0') << 3 | (at[3] - '0'));
            at += 3;
        } else if (byte == '\\' && at[1]) {
            at++;
            byte = (char)(*at == 'n' ? '\n' : *at);
        }
        text_add_bytes(out, &byte, 1);
    }
}

/* Gives what is left of the line. */
static const char *add_place(struct text *out, const char *line, const char *source)
{
    const char *number = after(line, GENERATED);
    char *rest = NULL;
    struct place place = place_of(source, number ? strtol(number, &rest, 10) : 0);
    if (!place.quoted_name)
        return line;
    add_unquoted(out, place.quoted_name);
    text_format(out, ":%ld", place.line);
    return rest;
}

static void report(struct arena *arena, void *context)
{
    const struct build *build = context;
    struct text messages = {arena};
    for (const char *line = build->log; *line; line = next_line(line)) {
        const char *rest = add_place(&messages, line, build->source);
        text_add_bytes(&messages, rest, (size_t)(next_line(line) - rest));
    }
    arena_fail(arena, WEFT_ERROR_SYSTEM,
               "the OpenCL driver could not compile the generated code:\n%s",
               text_string(&messages));
}

weft_status opencl_report_build(const char *log, const char *source)
{
    struct arena arena = {0};
    weft_status status = arena_try(&arena, report, &(struct build){log, source});
    arena_free(&arena);
    return status;
}
