#include "expect.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "literal.h"
#include "number.h"
#include "print.h"

struct tolerance {
    bool is_given;
    double relative, absolute;
};

/* A long double holds every 64-bit integer, and so the exact difference of two. */
static long double exact_value(const struct scalar *scalar, const void *bytes)
{
    struct number number = number_load(scalar, bytes);
    if (!number.is_integer)
        return number.real;
    return number.is_negative ? -(long double)number.magnitude : (long double)number.magnitude;
}

static bool numbers_match(const struct scalar *scalar, const void *actual, const void *expected,
                          const struct tolerance *tolerance)
{
    if (memcmp(actual, expected, scalar->size) == 0)
        return true;
    long double a = exact_value(scalar, actual), b = exact_value(scalar, expected);
    if (!isfinite(a) || !isfinite(b))
        return isnan(a) && isnan(b);
    return tolerance->is_given &&
           fabsl(a - b) <= tolerance->absolute + tolerance->relative * fabsl(b);
}

/* The position of the first element from `start` on that differs, or -1. An `expected` of rank 0
 * stands for every element. Structs are compared member by member, since padding is free. */
static int64_t find_difference(struct array actual, struct array expected, int64_t start,
                               const struct tolerance *tolerance)
{
    const struct scalar *scalar = scalar_of(actual.type);
    size_t size = weft_type_size(actual.type), step = expected.shape.rank > 0 ? size : 0;
    for (int64_t i = start, count = shape_count(actual.shape); i < count; i++) {
        char *a = actual.data + i * size, *b = expected.data + i * step;
        if (scalar && !numbers_match(scalar, a, b, tolerance))
            return i;
        const weft_member *member;
        for (int m = 0; !scalar && (member = weft_type_member(actual.type, m)); m++)
            if (find_difference(array_member((struct array){.data = a}, member),
                                array_member((struct array){.data = b}, member), 0, tolerance) >= 0)
                return i;
    }
    return -1;
}

bool arrays_are_equal(struct array a, struct array b)
{
    return find_difference(a, b, 0, &(struct tolerance){0}) < 0;
}

static const char *subscript_text(struct scope *scope, weft_shape shape, int64_t position)
{
    weft_shape indexes = shape;
    for (int axis = shape.rank - 1; axis >= 0; axis--) {
        indexes.extents[axis] = position % shape.extents[axis];
        position /= shape.extents[axis];
    }
    return shape.rank > 0 ? shape_text(scope, indexes) : "";
}

static void compare(struct scope *scope, const char *name, struct array actual,
                    struct array expected, const struct tolerance *tolerance)
{
    int64_t first = find_difference(actual, expected, 0, tolerance), count = 0;
    if (first < 0)
        return;
    for (int64_t at = first; at >= 0; at = find_difference(actual, expected, at + 1, tolerance))
        count++;
    const char *others = format(scope, " (%" PRId64 " of %" PRId64 " elements differ)", count,
                                shape_count(actual.shape));
    fail(scope, "%s%s is %s, but %s was expected%s", name,
         subscript_text(scope, actual.shape, first), item_text(scope, array_element(actual, first)),
         item_text(scope, array_element(expected, expected.shape.rank > 0 ? first : 0)),
         count > 1 ? others : "");
}

/* "y" is an array, and "y[1, 2]" a part of it. */
static const weft_buffer *find_part(struct scope *scope, struct call *call, const char *text)
{
    const char *subscript = strchrnul(text, '['), *name = copy_text(scope, text, subscript - text);
    const struct argument *argument = call_find(call, name);
    if (!argument || !argument->buffer)
        fail(scope, "%s has no array named %s", call->name, name);
    const weft_buffer *part = argument->buffer;
    if (!*subscript)
        return part;
    weft_shape length = literal_shape(scope, subscript);
    if (length.rank != 1 || length.extents[0] > weft_buffer_shape(part).rank)
        fail(scope, "%s is no part of %s, whose shape is %s", text, name,
             shape_text(scope, weft_buffer_shape(part)));
    int64_t indexes[WEFT_MAX_RANK];
    literal_read(scope, subscript, (struct array){WEFT_I64, length, (char *)indexes});
    for (int axis = 0; axis < length.extents[0]; axis++)
        part = own_buffer(scope, weft_buffer_at(part, 0, indexes[axis]));
    return part;
}

static void expect_array(struct scope *scope, struct call *call, const char *word,
                         const struct tolerance *tolerance)
{
    struct value value = value_split(scope, word);
    struct array actual = array_read(scope, find_part(scope, call, value.name));
    bool is_array = call_find(call, value.text) != NULL;
    struct array expected = {0};
    if (is_array) {
        expected = array_read(scope, find_part(scope, call, value.text));
        value.type = expected.type;
        value.shape = expected.shape;
    } else {
        value_open(scope, &value, call->module, call->origin);
    }
    if (value.type && value.type != actual.type)
        fail(scope, "%s holds %s, but %s was expected", value.name, weft_type_name(actual.type),
             weft_type_name(value.type));
    if (value.kind != VALUE_ELEMENT && !shape_equal(value.shape, actual.shape))
        fail(scope, "%s has shape %s, but %s was expected", value.name,
             shape_text(scope, actual.shape), shape_text(scope, value.shape));
    if (!is_array)
        expected = value_array(scope, &value, actual.type, value.shape);
    compare(scope, value.name, actual, expected, tolerance);
}

static double parse_tolerance(struct scope *scope, const char *text)
{
    struct number number = {0};
    if (text && (!number_parse(text, &number) || !isfinite(number.real) || number.real < 0))
        fail(scope, "a tolerance is a number of 0 or more, not '%s'", text);
    return number.real;
}

void expect_arrays(struct scope *scope, struct call *call, const struct directive *directive)
{
    struct words words = directive_words(scope, directive);
    struct options options = options_parse(scope, &words);
    options_allow(scope, &options, ALLOW(RTOL) | ALLOW(ATOL), "expect");
    const char *relative = option_value(&options, OPTION_RTOL);
    const char *absolute = option_value(&options, OPTION_ATOL);
    struct tolerance tolerance = {relative || absolute, parse_tolerance(scope, relative),
                                  parse_tolerance(scope, absolute)};
    if (options.operands.count == 0)
        fail(scope, "'expect' needs NAME=VALUE");
    for (int i = 0; i < options.operands.count; i++)
        expect_array(scope, call, options.operands.items[i], &tolerance);
}

/* Blanks at a line's end are dropped, as they are from directives. */
static struct words split_lines(struct scope *scope, const char *text)
{
    struct words lines = {0};
    while (*text) {
        const char *end = strchrnul(text, '\n'), *trimmed = end;
        while (trimmed > text && (trimmed[-1] == ' ' || trimmed[-1] == '\t'))
            trimmed--;
        words_add(scope, &lines, copy_text(scope, text, trimmed - text));
        text = end + (*end != '\0');
    }
    return lines;
}

static bool remove_line(struct words *lines, const char *line)
{
    for (int i = 0; i < lines->count; i++) {
        if (strcmp(lines->items[i], line) == 0) {
            lines->items[i] = lines->items[--lines->count];
            return true;
        }
    }
    return false;
}

void expect_output(struct scope *scope, const struct directive *first, const char *output)
{
    struct words lines = split_lines(scope, output);
    const char *printed = words_join(scope, &lines, "\n");
    for (const struct directive *each = first; each;
         each = directive_find(each->next, DIRECTIVE_OUTPUT))
        if (!remove_line(&lines, each->text))
            fail(scope, "the line '%s' was not printed; the output was%s%.2000s", each->text,
                 *output ? ":\n" : " empty", printed);
    if (lines.count > 0)
        fail(scope, "the line '%s' was printed, but not expected", lines.items[0]);
}

static bool is_caret_line(const char *line)
{
    return line && strcmp(line + strspn(line, " \t"), "^") == 0;
}

/* Neither the file's name nor quoted source, which may hold the directive itself, can match. */
static bool message_contains(struct scope *scope, const char *error, const char *path,
                             const char *text)
{
    struct words lines = split_lines(scope, error);
    for (int i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        if (strncmp(line, path, strlen(path)) == 0)
            line += strlen(path);
        if (!is_caret_line(lines.items[i + 1]) && strstr(line, text))
            return true;
    }
    return false;
}

void expect_error(struct scope *scope, const struct directive *directive, const char *path,
                  const char *error)
{
    const char *text = directive->text + strspn(directive->text, " \t");
    if (!error)
        fail(scope, "the case succeeded, but the error '%s' was expected", text);
    if (!message_contains(scope, error, path, text))
        fail(scope, "the error '%s' was expected, but it was:\n%s", text, error);
    const char *place = format(scope, "%s:%d:", path, directive->line);
    if (directive->follows_code && strncmp(error, place, strlen(place)) != 0)
        fail(scope, "the error was expected on this line, but it was:\n%s", error);
}
