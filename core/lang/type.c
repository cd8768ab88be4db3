/* Making, comparing, copying and naming types. Types are immutable and are not interned, since
 * they travel between modules: they compare by structure. */
#include "lang/type.h"

#include "base/map.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

const struct type *type_void(void)
{
    static const struct type nothing = {.kind = TYPE_VOID};
    return &nothing;
}

const struct type *type_scalar(enum scalar scalar)
{
#define ROW(name, bytes) [SCALAR_##name] = { TYPE_SCALAR, bytes, bytes, SCALAR_##name }
    static const struct type scalars[SCALAR_COUNT] = {
        ROW(BOOL, 1), ROW(I8, 1),  ROW(I16, 2), ROW(I32, 4),  ROW(I64, 8), ROW(U8, 1),  ROW(U16, 2),
        ROW(U32, 4),  ROW(U64, 8), ROW(F16, 2), ROW(BF16, 2), ROW(F32, 4), ROW(F64, 8),
    };
#undef ROW
    return &scalars[scalar];
}

static struct type *with_axes(struct arena *arena, enum type_kind kind, const struct type *element,
                              int rank, const int64_t *shape)
{
    struct type *type = NEW(arena, struct type);
    *type = (struct type){.kind = kind, .element = element, .rank = rank};
    for (int axis = 0; axis < rank; axis++)
        type->shape[axis] = shape[axis];
    return type;
}

const struct type *type_array(struct arena *arena, const struct type *element, int rank,
                              const int64_t *shape)
{
    struct type *type = with_axes(arena, TYPE_ARRAY, element, rank, shape);
    type->align = element->align;
    type->size = element->size;
    for (int axis = 0; axis < rank; axis++)
        type->size *= shape[axis];
    return type;
}

const struct type *type_view(struct arena *arena, const struct type *element, int rank,
                             const int64_t *shape, bool read_only)
{
    struct type *type = with_axes(arena, TYPE_VIEW, element, rank, shape);
    type->read_only = read_only;
    return type;
}

const struct type *type_tile(struct arena *arena, enum scalar element, const int64_t *shape)
{
    struct type *type = with_axes(arena, TYPE_TILE, type_scalar(element), 2, shape);
    type->align = type->element->align;
    type->size = type->element->size * shape[0] * shape[1];
    return type;
}

bool generic_values_equal(const struct generic_value *a, const struct generic_value *b, int count)
{
    for (int i = 0; i < count; i++) {
        if (a[i].is_set != b[i].is_set)
            return false;
        if (!a[i].is_set)
            continue;
        if (a[i].type && b[i].type ? !type_equal(a[i].type, b[i].type)
                                   : a[i].type != b[i].type || a[i].integer != b[i].integer)
            return false;
    }
    return true;
}

static bool structs_equal(const struct type *a, const struct type *b)
{
    if (a->member_count != b->member_count || a->generic_count != b->generic_count ||
        strcmp(a->name, b->name) != 0 ||
        !generic_values_equal(a->generics, b->generics, a->generic_count))
        return false;
    for (int i = 0; i < a->member_count; i++)
        if (strcmp(a->members[i].name, b->members[i].name) != 0 ||
            !type_equal(a->members[i].type, b->members[i].type))
            return false;
    return true;
}

bool type_equal(const struct type *a, const struct type *b)
{
    if (a == b)
        return true;
    if (a->kind != b->kind || a->size != b->size)
        return false;
    if (a->kind == TYPE_STRUCT)
        return structs_equal(a, b);
    if (!a->element)
        return a->scalar == b->scalar;
    return a->rank == b->rank && a->read_only == b->read_only &&
           !memcmp(a->shape, b->shape, (size_t)a->rank * sizeof *a->shape) &&
           type_equal(a->element, b->element);
}

/* The offset of the first scalar of `type` at or after `from`, or -1. */
static int64_t next_scalar(const struct type *type, int64_t from, enum scalar *scalar)
{
    if (from >= type->size)
        return -1;
    if (type->kind == TYPE_SCALAR) {
        *scalar = type->scalar;
        return from <= 0 ? 0 : -1;
    }
    bool is_array = type->kind == TYPE_ARRAY;
    int64_t count = is_array ? type->size / type->element->size : type->member_count;
    for (int64_t i = is_array && from > 0 ? from / type->element->size : 0; i < count; i++) {
        const struct type *part = is_array ? type->element : type->members[i].type;
        int64_t start = is_array ? i * part->size : type->members[i].offset;
        int64_t found = next_scalar(part, from - start, scalar);
        if (found >= 0)
            return start + found;
    }
    return -1;
}

bool type_same_layout(const struct type *a, const struct type *b)
{
    if (a->size != b->size)
        return false;
    if (type_equal(a, b))
        return true;
    for (int64_t offset = 0;; offset++) {
        enum scalar in_a = SCALAR_BOOL;
        enum scalar in_b = SCALAR_BOOL;
        int64_t offset_in_b = next_scalar(b, offset, &in_b);
        offset = next_scalar(a, offset, &in_a);
        if (offset != offset_in_b || (offset >= 0 && in_a != in_b))
            return false;
        if (offset < 0)
            return true;
    }
}

static const struct type *clone(struct arena *arena, struct map *clones, const struct type *type);

static void clone_struct(struct arena *arena, struct map *clones, struct type *copy)
{
    struct member *members =
        arena_copy(arena, copy->members, (size_t)copy->member_count * sizeof *members);
    for (int i = 0; i < copy->member_count; i++) {
        members[i].name = arena_string(arena, members[i].name, strlen(members[i].name));
        members[i].type = clone(arena, clones, members[i].type);
    }
    struct generic_value *generics =
        arena_copy(arena, copy->generics, (size_t)copy->generic_count * sizeof *generics);
    for (int i = 0; i < copy->generic_count; i++)
        if (generics[i].type)
            generics[i].type = clone(arena, clones, generics[i].type);
    copy->name = arena_string(arena, copy->name, strlen(copy->name));
    copy->members = members;
    copy->generics = generics;
}

/* `clones` keeps a type that is used many times from being copied as often. */
static const struct type *clone(struct arena *arena, struct map *clones, const struct type *type)
{
    if (type->kind == TYPE_VOID)
        return type_void();
    if (type->kind == TYPE_SCALAR)
        return type_scalar(type->scalar);
    uintptr_t key = (uintptr_t)type;
    struct type *copy = map_get(clones, &key, sizeof key);
    if (copy)
        return copy;
    copy = arena_copy(arena, type, sizeof *type);
    if (type->kind == TYPE_STRUCT)
        clone_struct(arena, clones, copy);
    else
        copy->element = clone(arena, clones, type->element);
    map_put(arena, clones, &key, sizeof key, copy);
    return copy;
}

const struct type *type_clone(struct arena *arena, const struct type *type)
{
    struct map clones = {0};
    return clone(arena, &clones, type);
}

/* What is left of a caller's buffer. */
struct writer {
    char *next;
    size_t room;
};

static void write_text(struct writer *out, const char *text)
{
    for (; *text && out->room > 1; out->room--)
        *out->next++ = *text++;
    *out->next = '\0';
}

static void write_integer(struct writer *out, int64_t value)
{
    char digits[sizeof "-9223372036854775808"];
    (void)snprintf(digits, sizeof digits, "%" PRId64, value);
    write_text(out, digits);
}

static void write_type(struct writer *out, const struct type *type);

static void write_struct(struct writer *out, const struct type *type)
{
    write_text(out, type->name);
    for (int i = 0; i < type->generic_count && out->room > 1; i++) {
        write_text(out, i ? ", " : "<");
        if (type->generics[i].type)
            write_type(out, type->generics[i].type);
        else
            write_integer(out, type->generics[i].integer);
    }
    write_text(out, type->generic_count ? ">" : "");
}

static void write_with_axes(struct writer *out, const struct type *type)
{
    write_text(out, type->read_only ? "const " : "");
    write_type(out, type->element);
    write_text(out, "[");
    for (int axis = 0; axis < type->rank; axis++) {
        write_text(out, axis ? ", " : "");
        if (type->shape[axis] == EXTENT_UNKNOWN)
            write_text(out, ":");
        else
            write_integer(out, type->shape[axis]);
    }
    write_text(out, "]");
}

static void write_tile(struct writer *out, const struct type *type)
{
    write_text(out, "@tile(");
    write_type(out, type->element);
    for (int axis = 0; axis < type->rank; axis++) {
        write_text(out, ", ");
        write_integer(out, type->shape[axis]);
    }
    write_text(out, ")");
}

static void write_type(struct writer *out, const struct type *type)
{
    if (type_has_axes(type))
        write_with_axes(out, type);
    else if (type_is_tile(type))
        write_tile(out, type);
    else if (type->kind == TYPE_STRUCT)
        write_struct(out, type);
    else
        write_text(out, type->kind == TYPE_VOID ? "void" : scalar_table[type->scalar].c_name);
}

const char *type_name(const struct type *type, char *buffer, size_t size)
{
    if (size)
        write_type(&(struct writer){buffer, size}, type);
    return buffer;
}
