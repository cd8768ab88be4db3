/* The language's types. Values are laid out as the host's C compiler lays them out. */
#ifndef WEFT_LANG_TYPE_H
#define WEFT_LANG_TYPE_H

#include "base/arena.h"
#include "lang/scalar.h"

enum {
    MAX_RANK = 8,
    EXTENT_UNKNOWN = -1
};

enum type_kind {
    TYPE_VOID,
    TYPE_SCALAR,
    TYPE_STRUCT,
    TYPE_ARRAY,
    TYPE_VIEW,
    TYPE_TILE
};

struct member {
    const char *name; /* empty for an anonymous struct, whose members count as its parent's */
    const struct type *type; /* a scalar, struct or array */
    int64_t offset;
    bool is_const;
};

/* A type, or an integer, given for a generic parameter. */
struct generic_value {
    bool is_set;
    const struct type *type; /* NULL for an integer */
    int64_t integer;
};

struct type {
    enum type_kind kind;
    int64_t size, align; /* in bytes; 0 for void and views */

    enum scalar scalar;

    /* Arrays, views and tiles. The element is a scalar or a struct: `T[2][3]` is `T[2, 3]`. */
    const struct type *element;
    int rank;                /* from 1 for an array, from 0 for a view, 2 for a tile */
    int64_t shape[MAX_RANK]; /* a view's may be EXTENT_UNKNOWN */
    bool read_only;          /* views */

    /* Structs. An instance of a generic one has the generic's name and its own arguments. */
    const char *name;
    const struct member *members;
    int member_count;
    const struct generic_value *generics;
    int generic_count;
    int depth; /* of the structs within it, itself included */
};

const struct type *type_void(void);
const struct type *type_scalar(enum scalar scalar);
/* `shape` has `rank` positive extents, and the caller has checked that the size fits. */
const struct type *type_array(struct arena *arena, const struct type *element, int rank,
                              const int64_t *shape);
const struct type *type_view(struct arena *arena, const struct type *element, int rank,
                             const int64_t *shape, bool read_only);

const struct type *type_tile(struct arena *arena, enum scalar element, const int64_t *shape);

static inline bool type_is_tile(const struct type *type)
{
    return type->kind == TYPE_TILE;
}

/* Whether it takes subscripts. */
static inline bool type_has_axes(const struct type *type)
{
    return type->kind == TYPE_ARRAY || type->kind == TYPE_VIEW;
}

/* The element of an array, view or tile; any other type is its own. */
static inline const struct type *type_element(const struct type *type)
{
    return type->element ? type->element : type;
}

/* Whether the two are one type of the language. A struct equals its clone. */
bool type_equal(const struct type *a, const struct type *b);
bool generic_values_equal(const struct generic_value *a, const struct generic_value *b, int count);
/* Whether the two have the same scalars at the same offsets, and the same size. Allocates
 * nothing. Names do not count. */
bool type_same_layout(const struct type *a, const struct type *b);
/* A copy that refers to nothing outside `arena`. */
const struct type *type_clone(struct arena *arena, const struct type *type);
/* Writes the type as a user would, such as "float[3, 3]", cut to fit. Returns `buffer`. */
const char *type_name(const struct type *type, char *buffer, size_t size);

#endif
