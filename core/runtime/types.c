#include "runtime/types.h"

#include <string.h>

struct weft_type_handle {
    weft_type older, layout;
    struct arena arena; /* holds the handle itself */
    const struct type *type;
    const char *name;
    weft_member *members;
};

static weft_type newest;

static bool is_scalar(weft_type handle)
{
    return (uintptr_t)handle <= SCALAR_COUNT;
}

const struct type *type_of(weft_type handle)
{
    return is_scalar(handle) ? type_scalar((enum scalar)((uintptr_t)handle - 1)) : handle->type;
}

weft_type layout_of(weft_type handle)
{
    return is_scalar(handle) ? handle : handle->layout;
}

weft_shape shape_of_value(const struct type *type)
{
    weft_shape shape = {type->kind == TYPE_ARRAY ? type->rank : 0};
    memcpy(shape.extents, type->shape, (size_t)shape.rank * sizeof(int64_t));
    return shape;
}

int64_t smallest_scalar(const struct type *type)
{
    type = type_element(type);
    int64_t smallest = type->size;
    for (int i = 0; i < type->member_count; i++) {
        int64_t size = smallest_scalar(type->members[i].type);
        smallest = size < smallest ? size : smallest;
    }
    return smallest;
}

struct draft {
    const struct type *type;
    struct weft_type_handle *handle;
};

static void make_handle(struct arena *arena, void *context)
{
    struct draft *draft = context;
    struct weft_type_handle *handle = draft->handle = NEW(arena, struct weft_type_handle);
    const struct type *type = handle->type = type_clone(arena, draft->type);
    handle->name = arena_format(arena, "%s", NAME_OF(type));
    handle->members = NEW_ARRAY(arena, weft_member, type->member_count);
    for (int i = 0; i < type->member_count; i++) {
        const struct member *member = &type->members[i];
        weft_type element = handle_of(type_element(member->type));
        if (!element)
            arena_leave(arena);
        handle->members[i] =
            (weft_member){sizeof(weft_member), member->name, (size_t)member->offset, element,
                          shape_of_value(member->type)};
    }
}

static weft_type find(weft_type list, const struct type *type,
                      bool (*matches)(const struct type *, const struct type *))
{
    while (list && !matches(list->type, type))
        list = list->older;
    return list;
}

/* Adds the handle, unless another thread has just added its equal. Returns the one in the list. */
static weft_type publish(struct weft_type_handle *handle)
{
    weft_type list = __atomic_load_n(&newest, __ATOMIC_ACQUIRE);
    do {
        weft_type equal = find(list, handle->type, type_equal);
        if (equal)
            return equal;
        weft_type twin = find(list, handle->type, type_same_layout);
        handle->layout = twin ? twin->layout : handle;
        handle->older = list;
    } while (!__atomic_compare_exchange_n(&newest, &list, handle, true, __ATOMIC_ACQ_REL,
                                          __ATOMIC_ACQUIRE));
    return handle;
}

weft_type handle_of(const struct type *type)
{
    if (type->kind == TYPE_SCALAR)
        return (weft_type)((uintptr_t)type->scalar + 1);
    weft_type known = find(__atomic_load_n(&newest, __ATOMIC_ACQUIRE), type, type_equal);
    if (known)
        return known;
    struct arena arena = {0};
    struct draft draft = {type};
    if (!arena_try(&arena, make_handle, &draft)) {
        draft.handle->arena = arena;
        known = publish(draft.handle);
    }
    if (!known || known != draft.handle)
        arena_free(&arena);
    return known;
}

const char *weft_type_name(weft_type type)
{
    if (!type)
        return "";
    return is_scalar(type) ? scalar_table[type_of(type)->scalar].name : type->name;
}

size_t weft_type_size(weft_type type)
{
    return type ? (size_t)type_of(type)->size : 0;
}

const weft_member *weft_type_member(weft_type type, int index)
{
    if (is_scalar(type) || index < 0 || index >= type->type->member_count)
        return NULL;
    return &type->members[index];
}
