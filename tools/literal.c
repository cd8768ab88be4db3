#include "literal.h"

#include <inttypes.h>
#include <string.h>

#include "number.h"

#define SPACES " \t\r\n"

struct reader {
    struct scope *scope;
    const char *at;
};

static char peek(struct reader *reader)
{
    reader->at += strspn(reader->at, SPACES);
    return *reader->at;
}

static bool take(struct reader *reader, char symbol)
{
    bool is_next = peek(reader) == symbol;
    reader->at += is_next;
    return is_next;
}

static _Noreturn void fail_expecting(struct reader *reader, const char *wanted)
{
    if (!peek(reader))
        fail(reader->scope, "expected %s, but the value ends there", wanted);
    fail(reader->scope, "expected %s at '%.20s'", wanted, reader->at);
}

/* `text` follows a list's opening bracket. A last comma adds no item. */
static int64_t count_items(const char *text)
{
    int64_t count = 0, depth = 0;
    for (bool in_item = false; *text && (depth > 0 || *text != ']'); text++) {
        if (depth == 0 && !strchr(SPACES, *text)) {
            count += !in_item;
            in_item = *text != ',';
        }
        depth += (*text == '[' || *text == '{') - (*text == ']' || *text == '}');
    }
    return count;
}

weft_shape literal_shape(struct scope *scope, const char *text)
{
    struct reader reader = {scope, text};
    weft_shape shape = {0};
    while (take(&reader, '[')) {
        if (shape.rank == WEFT_MAX_RANK)
            fail(scope, "lists may nest at most %d deep", WEFT_MAX_RANK);
        shape.extents[shape.rank++] = count_items(reader.at);
    }
    return shape;
}

static void read_number(struct reader *reader, const struct scalar *scalar, void *to)
{
    peek(reader);
    size_t length = strcspn(reader->at, SPACES ",[]{}");
    const char *text = copy_text(reader->scope, reader->at, length);
    const char *type = weft_type_name(scalar->type);
    struct number number;
    if (!number_parse(text, &number))
        fail_expecting(reader, "a number");
    if (scalar->kind != SCALAR_FLOAT && !number.is_integer)
        fail(reader->scope, "%s takes only an integer that fits, not %s", type, text);
    if (!number_store(&number, scalar, to))
        fail(reader->scope, "%s does not fit in %s", text, type);
    reader->at += length;
}

static void read_value(struct reader *reader, struct array into);

static void read_struct(struct reader *reader, struct array into)
{
    const char *name = weft_type_name(into.type);
    if (!take(reader, '{'))
        fail_expecting(reader, format(reader->scope, "a %s, written {member, member, ...},", name));
    const weft_member *member;
    for (int i = 0; (member = weft_type_member(into.type, i)); i++) {
        if (i > 0 && !take(reader, ','))
            fail_expecting(reader, format(reader->scope, "',' and %s's %s", name, member->name));
        read_value(reader, array_member(into, member));
    }
    take(reader, ',');
    if (!take(reader, '}'))
        fail_expecting(reader, format(reader->scope, "'}' after the last member of %s", name));
}

static void read_exactly(struct reader *reader, struct array into);

static void read_list(struct reader *reader, struct array into)
{
    if (!take(reader, '['))
        fail_expecting(reader, "'['");
    int64_t count = count_items(reader->at), extent = into.shape.extents[0];
    if (count != extent)
        fail(reader->scope,
             "the list at '%.20s' has length %" PRId64 ", where %" PRId64 " is needed",
             reader->at - 1, count, extent);
    for (int64_t i = 0; i < count; i++) {
        read_exactly(reader, array_row(into, i));
        if (!take(reader, ',') && peek(reader) != ']')
            fail_expecting(reader, "',' or ']'");
    }
    if (!take(reader, ']'))
        fail_expecting(reader, "']'");
}

static void read_exactly(struct reader *reader, struct array into)
{
    const struct scalar *scalar = scalar_of(into.type);
    if (into.shape.rank > 0)
        read_list(reader, into);
    else if (scalar)
        read_number(reader, scalar, into.data);
    else
        read_struct(reader, into);
}

static void read_value(struct reader *reader, struct array into)
{
    if (peek(reader) == '[' || into.shape.rank == 0) {
        read_exactly(reader, into);
        return;
    }
    struct array element = array_zeros(reader->scope, into.type, WEFT_SHAPE());
    read_exactly(reader, element);
    size_t size = array_bytes(element), total = array_bytes(into);
    for (size_t offset = 0; offset < total; offset += size)
        memcpy(into.data + offset, element.data, size);
}

void literal_read(struct scope *scope, const char *text, struct array into)
{
    struct reader reader = {scope, text};
    read_value(&reader, into);
    if (peek(&reader))
        fail_expecting(&reader, "nothing more");
}
