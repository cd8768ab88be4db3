/* Moving about in storage, and reading and writing it. Views exist only here: by the time of an
 * access, they have been added into its subscripts. */
#include "ir/lowering.h"

#include <string.h>

static struct ir_node **copy_starts(struct lowering *l, struct place *place, int more)
{
    struct ir_node **starts =
        NEW_ARRAY(l->b->arena, struct ir_node *, (size_t)(place->start_count + more));
    for (int i = 0; i < place->start_count; i++)
        starts[i] = place->starts[i];
    place->starts = starts;
    return starts;
}

void place_add_axes(struct lowering *l, struct place *place, const struct type *type)
{
    place->element = type->element ? type->element : type;
    place->rank = type->element ? type->rank : 0;
    struct ir_node **starts = copy_starts(l, place, place->rank);
    for (int axis = 0; axis < place->rank; axis++) {
        place->axes[axis] = place->start_count++;
        place->extents[axis] = ir_long(l->b, type->shape[axis]);
        starts[place->axes[axis]] = ir_long(l->b, 0);
    }
}

struct place place_member(struct lowering *l, struct place place, int member)
{
    const struct member *chosen = &place.element->members[member];
    if (place.name && chosen->name)
        place.name = arena_format(l->b->kernel->arena, "%s.%s", place.name, chosen->name);
    place.storage = &place.storage->members[member];
    place_add_axes(l, &place, chosen->type);
    return place;
}

struct place place_slice(struct lowering *l, struct place place, int axis, struct ir_node *start,
                         struct ir_node *extent)
{
    struct ir_node **first = &copy_starts(l, &place, 0)[place.axes[axis]];
    *first = ir_binary(l->b, OP_ADD, *first, start);
    place.extents[axis] = extent;
    return place;
}

struct place place_at(struct lowering *l, struct place place, int axis, struct ir_node *index)
{
    place = place_slice(l, place, axis, index, NULL);
    for (place.rank--; axis < place.rank; axis++) {
        place.axes[axis] = place.axes[axis + 1];
        place.extents[axis] = place.extents[axis + 1];
    }
    return place;
}

struct ir_node *place_access(struct lowering *l, struct place place, struct ir_node like,
                             struct ir_node *const *values, int value_count)
{
    int count = 1 + value_count + place.start_count;
    struct ir_node **operands = NEW_ARRAY(l->b->arena, struct ir_node *, (size_t)count);
    operands[0] = place.is_valid;
    for (int i = 1; i < count; i++)
        operands[i] = i <= value_count ? values[i - 1] : place.starts[i - 1 - value_count];
    like.array = place.storage->array;
    like.type = like.array->type;
    return ir_add(l->b, &like, operands, count);
}

struct ir_node *place_load(struct lowering *l, struct place place)
{
    struct ir_node *stored = place_access(l, place, (struct ir_node){IR_LOAD}, NULL, 0);
    enum scalar type = place.element->scalar;
    return type == SCALAR_BOOL ? ir_convert(l->b, stored, type) : ir_bitcast(l->b, stored, type);
}

void place_store(struct lowering *l, struct place place, struct ir_node *value)
{
    value = ir_convert(l->b, value, place.storage->array->type);
    place_access(l, place, (struct ir_node){IR_STORE}, &value, 1);
}

void place_begin_elements(struct lowering *l, struct place *to, struct binding *operands, int count)
{
    while (to->rank > 0) {
        struct ir_node *index = ir_begin_counting(l->b, ir_long(l->b, 0), to->extents[0], 1);
        *to = place_at(l, *to, 0, index);
        for (int i = 0; i < count; i++)
            if (operands[i].place.rank > 0)
                operands[i].place = place_at(l, operands[i].place, 0, index);
    }
}

void place_end_elements(struct lowering *l, int rank)
{
    for (int axis = 0; axis < rank; axis++)
        ir_end_loop(l->b, NULL);
}

static void assign_element(struct lowering *l, struct place to, struct binding from)
{
    if (to.element->kind == TYPE_SCALAR) {
        if (from.place.storage)
            from.value = place_load(l, from.place);
        place_store(l, to, from.value ? from.value : ir_integer(l->b, to.element->scalar, 0));
        return;
    }
    for (int member = 0; member < to.element->member_count; member++) {
        struct binding part = {0};
        if (from.place.storage)
            part.place = place_member(l, from.place, member);
        place_assign(l, place_member(l, to, member), part);
    }
}

void place_assign(struct lowering *l, struct place to, struct binding from)
{
    int rank = to.rank;
    place_begin_elements(l, &to, &from, 1);
    assign_element(l, to, from);
    place_end_elements(l, rank);
}

/* All the arrays behind a place are in one space. NULL if there are none. */
static const struct ir_array *first_array(struct place place)
{
    const struct storage *storage = place.storage;
    for (const struct type *type = place.element; !storage->array; storage = storage->members) {
        if (type->member_count == 0)
            return NULL;
        type = type->members[0].type;
        type = type->element ? type->element : type;
    }
    return storage->array;
}

bool place_is_immutable(struct place place)
{
    const struct ir_array *array = first_array(place);
    return !array || array->is_immutable;
}

bool place_is_private(struct place place)
{
    const struct ir_array *array = first_array(place);
    return array && array->space == SPACE_PRIVATE;
}
