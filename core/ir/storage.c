/* The arrays behind variables. A struct is split into one array for each scalar member, whose axes
 * are the variable's and then those of each array member on the way to it. */
#include "ir/lowering.h"

enum {
    MAX_NESTED_RANK = 32
};

/* The way from a variable to one of its members. */
struct path {
    const char *name;
    int rank;
    int64_t shape[MAX_NESTED_RANK], byte_strides[MAX_NESTED_RANK];
    int64_t byte_offset;
};

struct backing {
    enum ir_space space;
    const void *data;               /* a table */
    int param;                      /* a buffer */
    struct ir_node *const *strides; /* a buffer */
};

static void add_axes(struct lowering *l, struct path *path, const struct type *type)
{
    if (path->rank + type->rank > MAX_NESTED_RANK)
        fail_at(l->b->arena, l->b->at, "'%s' has more than %d axes in all; nest fewer arrays",
                path->name, MAX_NESTED_RANK);
    int64_t stride = type->element->size;
    for (int axis = type->rank; axis-- > 0;) {
        path->shape[path->rank + axis] = type->shape[axis];
        path->byte_strides[path->rank + axis] = stride;
        stride *= type->kind == TYPE_ARRAY ? type->shape[axis] : 1;
    }
    path->rank += type->rank;
}

static int64_t byte_of_element(const struct path *path, int64_t element)
{
    int64_t byte = path->byte_offset;
    for (int axis = path->rank; axis-- > 0; element /= path->shape[axis])
        byte += element % path->shape[axis] * path->byte_strides[axis];
    return byte;
}

static const uint64_t *list_values(struct arena *arena, const struct ir_array *array,
                                   const struct path *path, const char *data)
{
    uint64_t *values = NEW_ARRAY(arena, uint64_t, (size_t)array->count);
    for (int64_t i = 0; i < array->count; i++) {
        int64_t byte = byte_of_element(path, i);
        values[i] = data ? constant_load(array->type, data + byte).bits : (uint64_t)byte;
    }
    return values;
}

static const struct ir_array *make_buffer_array(struct lowering *l, const struct backing *backing,
                                                const struct path *path, enum scalar type)
{
    struct ir_kernel *kernel = l->b->kernel;
    const struct type *view = kernel->function->params[backing->param]->type;
    int size = scalar_table[type].size;
    int *steps = NEW_ARRAY(kernel->arena, int, (size_t)path->rank);
    for (int axis = 0; axis < path->rank; axis++) {
        bool is_outer = axis < view->rank;
        struct ir_node *stride = is_outer ? backing->strides[axis] : ir_long(l->b, 1);
        int64_t scale = path->byte_strides[axis] / size;
        steps[axis] = ir_step_of(kernel, ir_binary_with(l->b, OP_MUL, stride, scale));
    }
    struct ir_array array = {
        .name = path->name,
        .space = SPACE_GLOBAL,
        .type = type,
        .rank = path->rank,
        .stride_steps = steps,
        .is_immutable = view->read_only && kernel->facts.is_disjoint,
        .is_exclusive = kernel->facts.is_disjoint,
        .param = backing->param,
        .byte_offset = path->byte_offset,
    };
    return ir_add_array(kernel, array);
}

static const struct ir_array *make_array(struct lowering *l, const struct backing *backing,
                                         const struct path *path, enum scalar type)
{
    struct ir_builder *b = l->b;
    bool is_private = backing->space == SPACE_PRIVATE;
    type = type == SCALAR_BOOL && !(is_private && path->rank == 0) ? SCALAR_U8 : type;
    if (backing->space == SPACE_TABLE && scalar_in(type, SCALARS_FLOAT | SCALARS_HALF))
        type = scalar_integer(scalar_table[type].size, false);
    if (backing->space == SPACE_GLOBAL)
        return make_buffer_array(l, backing, path, type);
    struct ir_array *array =
        ir_add_dense_array(b->kernel, path->name, backing->space, type, path->rank, path->shape);
    if (is_private)
        ir_declare(b, array, b->block == l->call.case_body ? l->call.switch_block : b->block);
    else if (backing->space != SPACE_LOCAL)
        array->values = list_values(b->kernel->arena, array, path, backing->data);
    return array;
}

static struct storage make_storage(struct lowering *l, const struct backing *backing,
                                   struct path path, const struct type *type)
{
    if (type->element) {
        add_axes(l, &path, type);
        type = type->element;
    }
    if (type->kind == TYPE_SCALAR)
        return (struct storage){make_array(l, backing, &path, type->scalar)};
    struct arena *arena = l->b->kernel->arena;
    struct storage *members = NEW_ARRAY(arena, struct storage, (size_t)type->member_count);
    for (int i = 0; i < type->member_count; i++) {
        const struct member *member = &type->members[i];
        struct path inner = path;
        if (path.name && member->name)
            inner.name = arena_format(arena, "%s.%s", path.name, member->name);
        inner.byte_offset += member->offset;
        members[i] = make_storage(l, backing, inner, member->type);
    }
    return (struct storage){.members = members};
}

static const struct storage *new_storage(struct lowering *l, struct backing backing,
                                         struct path path, const struct type *type)
{
    struct storage storage = make_storage(l, &backing, path, type);
    return arena_copy(l->b->kernel->arena, &storage, sizeof storage);
}

static struct place whole(struct lowering *l, const char *name, const struct type *type,
                          const struct storage *storage)
{
    struct place place = {.name = name, .storage = storage, .is_valid = ir_bool(l->b, true)};
    place_add_axes(l, &place, type);
    return place;
}

struct place place_private(struct lowering *l, const char *name, const struct type *type)
{
    struct backing backing = {SPACE_PRIVATE};
    return whole(l, name, type, new_storage(l, backing, (struct path){name}, type));
}

struct place place_local(struct lowering *l, const char *name, const struct type *type)
{
    struct backing backing = {SPACE_LOCAL};
    return whole(l, name, type, new_storage(l, backing, (struct path){name}, type));
}

struct place place_table(struct lowering *l, const struct variable *variable)
{
    struct ir_kernel *kernel = l->b->kernel;
    const struct storage *storage = map_get(&kernel->tables, &variable, sizeof variable);
    if (!storage) {
        struct backing backing = {SPACE_TABLE, variable->data};
        storage = new_storage(l, backing, (struct path){variable->name}, variable->type);
        map_put(kernel->arena, &kernel->tables, &variable, sizeof variable, (void *)storage);
    }
    return whole(l, variable->name, variable->type, storage);
}

struct place place_argument(struct lowering *l, const struct variable *param, int word)
{
    struct path path = {param->name, .byte_offset = word * (int64_t)sizeof(int64_t)};
    struct backing backing = {SPACE_ARGUMENT};
    return whole(l, param->name, param->type, new_storage(l, backing, path, param->type));
}

struct place place_buffer(struct lowering *l, int param, struct ir_node *const *extents,
                          struct ir_node *const *strides)
{
    const struct variable *view = l->b->kernel->function->params[param];
    struct backing backing = {SPACE_GLOBAL, .param = param, .strides = strides};
    struct place place = whole(l, view->name, view->type,
                               new_storage(l, backing, (struct path){view->name}, view->type));
    for (int axis = 0; axis < place.rank; axis++)
        place.extents[axis] = extents[axis];
    return place;
}
