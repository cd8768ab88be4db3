/* Moves elements between .npy files and arrays. A structured dtype is copied field by field, so it
 * may be packed or aligned, in either byte order. */
#include <string.h>

#include "files.h"
#include "npy.h"
#include "number.h"

static bool has_member(weft_type type, const char *name)
{
    const weft_member *member;
    for (int i = 0; (member = weft_type_member(type, i)); i++)
        if (strcmp(member->name, name) == 0)
            return true;
    return false;
}

/* Fields pair with members by position. Names may differ, but not show another order. */
static bool matches(const struct npy_field *dtype, weft_type type)
{
    if (dtype->type || scalar_of(type))
        return dtype->type == type;
    const struct npy_field *field = dtype->fields;
    const weft_member *member;
    for (int i = 0; (member = weft_type_member(type, i)); i++, field = field->next) {
        if (!field || !shape_equal(field->shape, member->shape) || !matches(field, member->type))
            return false;
        if (strcmp(field->name, member->name) != 0 && has_member(type, field->name))
            return false;
    }
    return !field;
}

static void copy_element(const struct npy_field *dtype, const char *from, weft_type type, char *to)
{
    if (type == WEFT_BOOL) {
        *to = (char)(*from != 0);
    } else if (dtype->type) {
        size_t last = dtype->element_size - 1;
        for (size_t byte = 0; byte <= last; byte++)
            to[byte] = from[*dtype->code == '>' ? last - byte : byte];
    }
    int index = 0;
    for (const struct npy_field *field = dtype->fields; field; field = field->next) {
        const weft_member *member = weft_type_member(type, index++);
        for (int64_t i = 0, count = shape_count(field->shape); i < count; i++)
            copy_element(field, from + field->offset + i * field->element_size, member->type,
                         to + member->offset + i * weft_type_size(member->type));
    }
}

static int64_t fortran_position(const weft_shape *shape, int64_t row_major)
{
    int64_t position = 0;
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        position = position * shape->extents[axis] + row_major % shape->extents[axis];
        row_major /= shape->extents[axis];
    }
    return position;
}

static const char *tuple_text(struct scope *scope, weft_shape shape)
{
    const char *list = shape_text(scope, shape);
    return format(scope, "(%.*s%s)", (int)strlen(list) - 2, list + 1, shape.rank == 1 ? "," : "");
}

static void add_padding(struct scope *scope, struct words *fields, size_t size)
{
    if (size > 0)
        words_add(scope, fields, format(scope, "('', '|V%zu')", size));
}

static const char *dtype_text(struct scope *scope, weft_type type, bool with_padding)
{
    const struct scalar *scalar = scalar_of(type);
    if (scalar)
        return format(scope, "'%c%s'", scalar->size == 1 ? '|' : '<', scalar->numpy_code);
    struct words fields = {0};
    size_t end = 0;
    const weft_member *member;
    for (int i = 0; (member = weft_type_member(type, i)); i++) {
        add_padding(scope, &fields, with_padding ? member->offset - end : 0);
        const char *dtype = dtype_text(scope, member->type, with_padding);
        if (member->shape.rank > 0)
            dtype = format(scope, "%s, %s", dtype, tuple_text(scope, member->shape));
        words_add(scope, &fields, format(scope, "('%s', %s)", member->name, dtype));
        end = member->offset + shape_count(member->shape) * weft_type_size(member->type);
    }
    add_padding(scope, &fields, with_padding ? weft_type_size(type) - end : 0);
    return format(scope, "[%s]", words_join(scope, &fields, ", "));
}

struct array npy_array(struct scope *scope, const struct npy *npy, weft_type type)
{
    const struct npy_field *dtype = &npy->dtype;
    if (!matches(dtype, type))
        fail(scope, "%s holds %s, but %s is needed; save it with the dtype %s", npy->path,
             dtype->type ? weft_type_name(dtype->type) : "records with other fields",
             weft_type_name(type), dtype_text(scope, type, false));
    if (dtype->type && *dtype->code != '>' && type != WEFT_BOOL && !npy->is_fortran)
        return (struct array){type, npy->shape, npy->data};
    struct array array = array_zeros(scope, type, npy->shape);
    size_t size = weft_type_size(type);
    for (int64_t i = 0, count = shape_count(npy->shape); i < count; i++) {
        int64_t position = npy->is_fortran ? fortran_position(&npy->shape, i) : i;
        copy_element(dtype, npy->data + position * dtype->element_size, type,
                     array.data + i * size);
    }
    return array;
}

void npy_save(struct scope *scope, const char *path, struct array array)
{
    enum {
        DATA_ALIGNMENT = 64
    };
    const char *dict = format(scope, "{'descr': %s, 'fortran_order': False, 'shape': %s, }",
                              dtype_text(scope, array.type, true), tuple_text(scope, array.shape));
    /* Version 2 differs only in having four bytes for the header's length. */
    bool is_long = strlen(dict) + DATA_ALIGNMENT > UINT16_MAX;
    struct bytes start = {is_long ? NPY_MAGIC "\2\0" : NPY_MAGIC "\1\0", strlen(NPY_MAGIC) + 2};
    size_t length_size = is_long ? 4 : 2;
    int padding = (int)(-(start.size + length_size + strlen(dict) + 1) % DATA_ALIGNMENT);
    const char *header = format(scope, "%s%*s\n", dict, padding, "");
    uint32_t length = strlen(header);
    struct bytes parts[] = {start,
                            {(const char *)&length, length_size},
                            {header, length},
                            {array.data, array_bytes(array)}};
    file_replace(scope, path, parts, LENGTH(parts));
}
