/* Opens a .npy file: parses the little of Python's syntax that its header uses, and checks that the
 * data is all there. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "files.h"
#include "npy.h"
#include "number.h"

enum {
    MAX_NESTING = 32
};

struct parser {
    struct scope *scope;
    const char *path, *at;
    int depth;
};

static _Noreturn void fail_damaged(struct parser *parser)
{
    fail(parser->scope, "%s has a damaged header; save it again with numpy.save", parser->path);
}

static bool take(struct parser *parser, const char *word)
{
    parser->at += strspn(parser->at, " \t\r\n");
    bool is_next = strncmp(parser->at, word, strlen(word)) == 0;
    parser->at += is_next ? strlen(word) : 0;
    return is_next;
}

static void expect(struct parser *parser, const char *word)
{
    if (!take(parser, word))
        fail_damaged(parser);
}

/* Steps to the next item of a tuple, list or dict; false after its end. */
static bool has_item(struct parser *parser, const char *closer)
{
    take(parser, ",");
    return !take(parser, closer);
}

static const char *parse_string(struct parser *parser)
{
    if (!take(parser, "'"))
        expect(parser, "\"");
    const char *start = parser->at, *end = strchr(start, start[-1]);
    if (!end)
        fail_damaged(parser);
    parser->at = end + 1;
    return copy_text(parser->scope, start, end - start);
}

static weft_shape parse_shape(struct parser *parser)
{
    weft_shape shape = {0};
    expect(parser, "(");
    while (has_item(parser, ")")) {
        if (shape.rank == WEFT_MAX_RANK)
            fail(parser->scope, "%s has more than %d axes", parser->path, WEFT_MAX_RANK);
        char *end;
        errno = 0;
        shape.extents[shape.rank++] = strtoll(parser->at, &end, 10);
        if (!isdigit((unsigned char)*parser->at) || errno)
            fail_damaged(parser);
        parser->at = end + (*end == 'L'); /* as Python 2 wrote */
    }
    return shape;
}

static _Noreturn void fail_unsupported(struct parser *parser, const char *code)
{
    static const struct {
        const char *kinds, *what, *remedy;
    } kinds[] = {
        {"O", "Python objects", "convert it with .astype(numpy.float32)"},
        {"c", "complex numbers", "save its .real and .imag, or a .view() of it as floats"},
        {"SUa", "strings", "convert it to numbers"},
        {"Mm", "times", "convert it with .astype(numpy.int64)"},
    };
    for (size_t i = 0; i < LENGTH(kinds); i++)
        if (code[1] && strchr(kinds[i].kinds, code[1]))
            fail(parser->scope, "%s holds %s, which Weft has no type for; %s", parser->path,
                 kinds[i].what, kinds[i].remedy);
    fail(parser->scope, "%s has the dtype '%s', which Weft has no type for; convert it with %s",
         parser->path, code, ".astype()");
}

/* Padding is a field with no name, and a code such as "|V3". */
static void parse_code(struct parser *parser, struct npy_field *field)
{
    const char *code = field->code = parse_string(parser);
    if (!*code || !strchr("<>|=", *code))
        fail_damaged(parser);
    const struct scalar *scalar = scalar_from_numpy(code + 1);
    if (field->name && !*field->name && code[1] == 'V') {
        field->element_size = strtoul(code + 2, NULL, 10);
    } else if (scalar) {
        field->type = scalar->type;
        field->element_size = scalar->size;
    } else {
        fail_unsupported(parser, code);
    }
}

static void parse_dtype(struct parser *parser, struct npy_field *dtype);

/* A field is (name, dtype) or (name, dtype, shape), and its name may be (title, name). */
static struct npy_field *parse_field(struct parser *parser)
{
    struct npy_field *field = allocate(parser->scope, 1, sizeof *field);
    expect(parser, "(");
    bool has_title = take(parser, "(");
    field->name = parse_string(parser);
    while (has_title && has_item(parser, ")"))
        field->name = parse_string(parser);
    expect(parser, ",");
    parse_dtype(parser, field);
    while (has_item(parser, ")"))
        field->shape = parse_shape(parser);
    return field;
}

static void parse_dtype(struct parser *parser, struct npy_field *dtype)
{
    if (!take(parser, "[")) {
        parse_code(parser, dtype);
        return;
    }
    if (++parser->depth > MAX_NESTING)
        fail_damaged(parser);
    for (struct npy_field **last = &dtype->fields; has_item(parser, "]");) {
        struct npy_field *field = parse_field(parser);
        size_t size;
        field->offset = dtype->element_size;
        if (__builtin_mul_overflow(field->element_size, shape_count(field->shape), &size) ||
            __builtin_add_overflow(field->offset, size, &dtype->element_size))
            fail_damaged(parser);
        if (*field->name) {
            *last = field;
            last = &field->next;
        }
    }
    parser->depth--;
}

static bool parse_boolean(struct parser *parser)
{
    if (take(parser, "True"))
        return true;
    expect(parser, "False");
    return false;
}

static void parse_header(struct parser *parser, struct npy *npy)
{
    bool has_dtype = false, has_shape = false, has_order = false;
    expect(parser, "{");
    while (has_item(parser, "}")) {
        const char *key = parse_string(parser);
        expect(parser, ":");
        if (strcmp(key, "descr") == 0 && !has_dtype) {
            parse_dtype(parser, &npy->dtype);
            has_dtype = true;
        } else if (strcmp(key, "shape") == 0) {
            npy->shape = parse_shape(parser);
            has_shape = true;
        } else if (strcmp(key, "fortran_order") == 0) {
            npy->is_fortran = parse_boolean(parser);
            has_order = true;
        } else {
            fail_damaged(parser);
        }
    }
    if (!has_dtype || !has_shape || !has_order)
        fail_damaged(parser);
}

static const char *take_bytes(struct parser *parser, struct bytes *rest, size_t size)
{
    if (rest->size < size)
        fail(parser->scope, "%s is truncated: it ends within its header", parser->path);
    rest->data += size;
    rest->size -= size;
    return rest->data - size;
}

/* The magic string, the version, the header's length and the header. */
static const char *take_header(struct parser *parser, struct bytes *rest)
{
    if (strncmp(rest->data, "PK", 2) == 0)
        fail(parser->scope, "%s is a .npz archive; save each array by itself with numpy.save",
             parser->path);
    if (strncmp(rest->data, NPY_MAGIC, strlen(NPY_MAGIC)) != 0)
        fail(parser->scope, "%s is not a .npy file; write one with numpy.save", parser->path);
    take_bytes(parser, rest, strlen(NPY_MAGIC));
    int version = (unsigned char)*take_bytes(parser, rest, 2);
    if (version < 1 || version > 3)
        fail(parser->scope, "%s has version %d of the .npy format; Weft reads versions 1 to 3",
             parser->path, version);
    uint32_t length = 0;
    size_t length_size = version == 1 ? 2 : 4;
    memcpy(&length, take_bytes(parser, rest, length_size), length_size);
    return copy_text(parser->scope, take_bytes(parser, rest, length), length);
}

const struct npy *npy_open(struct scope *scope, const char *path)
{
    struct bytes rest = file_read(scope, path);
    struct parser parser = {scope, path};
    parser.at = take_header(&parser, &rest);
    struct npy *npy = allocate(scope, 1, sizeof *npy);
    *npy = (struct npy){.path = path, .data = (char *)rest.data};
    parse_header(&parser, npy);
    size_t size;
    if (__builtin_mul_overflow(npy->dtype.element_size, shape_count(npy->shape), &size))
        fail_damaged(&parser);
    if (rest.size < size)
        fail(scope, "%s is truncated: its shape %s needs %zu bytes of data, but it has %zu", path,
             shape_text(scope, npy->shape), size, rest.size);
    return npy;
}
