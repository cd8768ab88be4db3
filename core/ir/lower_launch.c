/* Both ends of an @launch: the parent writes a record (ir/family.h), and the child reads it. */
#include "ir/lowering.h"

#include <stddef.h>
#include <string.h>

enum {
    WIDEST_BLOCK = 32 /* of a plain kernel: a GPU's subgroup, and whole vectors on a CPU */
};

#define LOG_WORD(member) ((int64_t)(offsetof(struct log, member) / sizeof(uint64_t)))

struct cursor {
    struct lowering *l;
    const struct ir_array *words;
    struct ir_node *at;
    bool writes;
};

static struct ir_node *read_word(struct ir_builder *b, const struct ir_array *words,
                                 struct ir_node *at, enum scalar type)
{
    struct ir_node *bits = ir_add(b, &(struct ir_node){IR_LOAD, SCALAR_U64, .array = words},
                                  IR_OPERANDS(ir_bool(b, true), at));
    if (scalar_in(type, SCALARS_BITS))
        return ir_convert(b, bits, type);
    return ir_bitcast(b, ir_convert(b, bits, scalar_integer(scalar_table[type].size, false)), type);
}

/* Writes `value`, or reads into it. */
static void move_word(struct cursor *c, struct ir_node **value, enum scalar type)
{
    if (c->writes)
        ir_log_store(c->l->b, c->words, c->at, *value);
    else
        *value = read_word(c->l->b, c->words, c->at, type);
    c->at = ir_binary_with(c->l->b, OP_ADD, c->at, 1);
}

static void move_scalars(struct cursor *c, struct place place)
{
    if (place.rank) {
        for (int64_t i = 0; i < (int64_t)place.extents[0]->bits; i++)
            move_scalars(c, place_at(c->l, place, 0, ir_long(c->l->b, i)));
    } else if (place.element->kind == TYPE_STRUCT) {
        for (int member = 0; member < place.element->member_count; member++)
            move_scalars(c, place_member(c->l, place, member));
    } else {
        struct ir_node *value = c->writes ? place_load(c->l, place) : NULL;
        move_word(c, &value, place.element->scalar);
        if (!c->writes)
            place_store(c->l, place, value);
    }
}

/* The mask changes nothing, but shows the passes its bounds. */
static void move_size(struct cursor *c, struct ir_node **size, bool is_small)
{
    move_word(c, size, SCALAR_I64);
    if (!c->writes)
        *size = ir_binary_with(c->l->b, OP_AND, *size, is_small ? INT32_MAX : INT64_MAX);
}

static void move_view(struct cursor *c, const struct type *type, struct place *view)
{
    struct ir_node **starts =
        arena_copy(c->l->b->arena, view->starts, (size_t)view->start_count * sizeof *starts);
    for (int i = 0; i < view->start_count; i++)
        move_word(c, &starts[i], SCALAR_I64);
    view->starts = starts;
    for (int axis = 0; axis < view->rank; axis++) {
        if (type->shape[axis] == EXTENT_UNKNOWN)
            move_size(c, &view->extents[axis], c->l->b->kernel->facts.is_small);
        else
            view->extents[axis] = ir_long(c->l->b, type->shape[axis]);
    }
}

/* All of a record after its head. */
static void move_record(struct cursor *c, const struct function *child, struct child_item *range,
                        struct binding *arguments)
{
    for (int axis = 0; axis < range->rank; axis++) {
        move_word(c, &range->los[axis], SCALAR_I64);
        move_size(c, &range->lengths[axis], true);
    }
    for (int i = 0; i < child->param_count; i++) {
        const struct type *type = child->params[i]->type;
        if (type->kind == TYPE_VIEW)
            move_view(c, type, &arguments[i].place);
        else if (type->kind == TYPE_SCALAR)
            move_word(c, &arguments[i].value, type->scalar);
        else
            move_scalars(c, arguments[i].place);
    }
}

/* A view's first subscripts aside. */
static int64_t words_of(const struct type *type)
{
    int64_t words = type->kind == TYPE_SCALAR;
    if (type->kind == TYPE_ARRAY)
        return type->size / type->element->size * words_of(type->element);
    for (int axis = 0; axis < type->rank; axis++)
        words += type->shape[axis] == EXTENT_UNKNOWN;
    for (int member = 0; member < type->member_count; member++)
        words += words_of(type->members[member].type);
    return words;
}

/* Walks a buffer's storage, depth first, until it meets `wanted` or has passed `*number` others. It
 * counts `*number` down. */
static const struct storage *walk_storage(const struct storage *storage, const struct type *type,
                                          const struct storage *wanted, int *number)
{
    if (storage == wanted || (!wanted && *number == 0))
        return storage;
    --*number;
    const struct storage *found = NULL;
    type = type_element(type);
    for (int i = 0; i < type->member_count && !found; i++)
        found = walk_storage(&storage->members[i], type->members[i].type, wanted, number);
    return found;
}

static struct inherited_view trace_view(struct lowering *l, struct place place, struct location at)
{
    const struct function *first = l->b->kernel->function;
    struct inherited_view view = {.start_count = place.start_count};
    memcpy(view.axes, place.axes, (size_t)place.rank * sizeof *view.axes);
    for (; view.param < first->param_count; view.param++) {
        int number = 0;
        if (l->buffers[view.param] &&
            walk_storage(l->buffers[view.param], first->params[view.param]->type, place.storage,
                         &number)) {
            view.member = -number;
            return view;
        }
    }
    fail_at(l->b->arena, at,
            "a child can be given only a buffer, or a part of one, but this array is in other "
            "memory; store it in a buffer, or declare the parameter as a value, as in "
            "'float[3] v'");
}

static struct place inherit_view(struct lowering *l, const struct variable *param,
                                 const struct inherited_view *view)
{
    int number = view->member;
    const struct type *whole = l->b->kernel->function->params[view->param]->type;
    struct place place = {
        .element = param->type->element,
        .storage = walk_storage(l->buffers[view->param], whole, NULL, &number),
        .is_valid = ir_bool(l->b, true),
        .starts = NEW_ARRAY(l->b->arena, struct ir_node *, (size_t)view->start_count),
        .start_count = view->start_count,
        .rank = param->type->rank,
    };
    memcpy(place.axes, view->axes, sizeof place.axes);
    return place;
}

static void choose_block(struct child_kind *kind, const struct child_item *range)
{
    const struct ir_node *row = range->lengths[range->rank - 1];
    for (int axis = 0; axis < range->rank; axis++)
        kind->block[axis] = kind->kernel->group_rank ? kind->kernel->group_size[axis] : 1;
    bool is_short = row->kind == IR_CONSTANT && row->bits - 1 < WIDEST_BLOCK;
    if (!kind->kernel->group_rank)
        kind->block[range->rank - 1] = is_short ? (int)row->bits : WIDEST_BLOCK;
}

static struct child_kind describe(struct lowering *l, const struct child_launch *launch,
                                  const struct child_item *range, const struct binding *arguments)
{
    const struct function *child = launch->kernel;
    signature_make(l->b->arena, child); /* for the limit on its values */
    struct child_kind kind = {child, range->rank, RECORD_RANGE + 2 * range->rank,
                              !launch->range_rank};
    choose_block(&kind, range);
    for (int i = 0; i < child->param_count; i++) {
        if (child->params[i]->type->kind == TYPE_VIEW)
            kind.views[i] = trace_view(l, arguments[i].place, launch->call->operands[i]->at);
        kind.record_words += kind.views[i].start_count + (int)words_of(child->params[i]->type);
    }
    return kind;
}

static int number_of(struct lowering *l, const struct child_kind *kind)
{
    struct family *family = l->b->kernel->family;
    for (int i = 0; i < family->count; i++)
        if (!memcmp(&family->kinds[i], kind, sizeof *kind))
            return i;
    if (family->count == MAX_CHILD_KINDS)
        fail_at(l->b->arena, l->b->at,
                "one launch would lead to more than %d kinds of children; pass the buffers in "
                "fewer different orders",
                MAX_CHILD_KINDS);
    family->kinds[family->count] = *kind;
    return family->count++;
}

/* Gives whether the range has any item. */
static struct ir_node *lower_axes(struct lowering *l, const struct range_axis *axes,
                                  struct child_item *range)
{
    struct ir_node *has_items = ir_bool(l->b, true);
    for (int axis = 0; axis < range->rank; axis++) {
        struct ir_node *lo = axes[axis].lo ? lower_scalar(l, axes[axis].lo) : ir_long(l->b, 0);
        struct ir_node *hi = lower_scalar(l, axes[axis].hi);
        range->los[axis] = lo;
        range->lengths[axis] = ir_binary(l->b, OP_SUB, hi, lo);
        has_items = ir_binary(l->b, OP_AND, has_items, ir_binary(l->b, OP_LT, lo, hi));
    }
    return has_items;
}

static void write_record(struct lowering *l, const struct child_kind *kind,
                         struct child_item *range, struct binding *arguments)
{
    struct ir_builder *b = l->b;
    struct ir_node *number = ir_long(b, number_of(l, kind));
    struct ir_node *at =
        ir_begin_claim(b, ir_log_array(b->kernel, "log_counts", SCALAR_U32),
                       offsetof(struct log, pending_words), kind->record_words, LOG_LAUNCH_WORDS);
    struct cursor c = {l, ir_log_array(b->kernel, "launches", SCALAR_U64),
                       ir_binary_with(b, OP_ADD, at, LOG_WORD(pending)), true};
    move_word(&c, &number, SCALAR_I64);
    move_record(&c, kind->kernel, range, arguments);
    ir_end_claim(b);
}

void lower_launch(struct lowering *l, const struct child_launch *launch)
{
    const struct function *child = launch->kernel;
    struct binding *arguments = lower_arguments(l, launch->call);
    /* The child's variables may be the parent's too, so they are bound apart. */
    struct lowering inner = {l->b, .call.is_inbounds = l->call.is_inbounds};
    bind_parameters(&inner, child, launch->call, arguments);
    struct child_item range = {launch->range_rank ? launch->range_rank : child->range_rank};
    struct ir_node *runs = launch->range_rank ? lower_axes(l, launch->range, &range)
                                              : lower_axes(&inner, child->range, &range);
    for (int i = 0; i < child->param_count; i++)
        if (child->params[i]->type->kind == TYPE_VIEW)
            runs = ir_binary(l->b, OP_AND, runs, bound_to(&inner, child->params[i]).place.is_valid);
    move_to(l, launch->call->at);
    struct child_kind kind = describe(l, launch, &range, arguments);
    ir_begin_if(l->b, runs);
    write_record(l, &kind, &range, arguments);
    ir_end_then(l->b);
}

static void set_dispatch_range(struct ir_builder *b, const struct child_kind *kind)
{
    struct ir_kernel *kernel = b->kernel;
    kernel->range_rank = dispatch_rank(kind);
    kernel->sweep_axis = kernel->range_rank - 1;
    for (int axis = 0; axis < kernel->range_rank; axis++) {
        kernel->lo_steps[axis] = ir_step_of(kernel, ir_long(b, 0));
        kernel->length_steps[axis] =
            ir_step_of(kernel, axis ? ir_long(b, dispatch_block(kind, axis))
                                    : ir_frame_word(b, FRAME_RANGE_LENGTH));
    }
}

static struct ir_node *record_at(struct ir_builder *b, const struct child_kind *kind,
                                 struct ir_node *number)
{
    struct ir_node *offset = ir_binary_with(b, OP_MUL, number, kind->record_words);
    return ir_binary_with(b, OP_ADD, offset, LOG_WORD(running));
}

/* The last record whose first block is not past `block`. If all are of one size, the bisection
 * has no step. */
static struct ir_node *find_record(struct ir_builder *b, const struct child_kind *kind,
                                   const struct ir_array *words, struct ir_node *block)
{
    struct ir_node *last = ir_binary_with(b, OP_SUB, ir_frame_word(b, FRAME_RECORD_COUNT), 1);
    struct ir_node *lag = ir_frame_word(b, FRAME_RECORD_LAG);
    struct ir_node *zeros = ir_convert(b, ir_unary(b, OP_CLZ, lag), SCALAR_I64);
    struct ir_node *range[] = {ir_on_host(b, zeros), ir_long(b, 64), ir_long(b, 1)};
    struct ir_node *most = ir_convert(b, ir_frame_word(b, FRAME_MOST_BLOCKS), SCALAR_U32);
    struct ir_node *found = ir_binary(b, OP_DIV, ir_convert(b, block, SCALAR_U32), most);
    found = ir_convert(b, found, SCALAR_I64);
    const struct ir_control *loop = ir_begin_loop(b, &found, 1, range);
    struct ir_node *bit = ir_binary(b, OP_SUB, ir_long(b, 63), loop->counter);
    struct ir_node *probe =
        ir_binary(b, OP_ADD, loop->params[0], ir_binary(b, OP_SHL, ir_long(b, 1), bit));
    probe = ir_binary(b, OP_MIN, probe, last);
    struct ir_node *first = read_word(b, words, record_at(b, kind, probe), SCALAR_I64);
    found = ir_select(b, ir_binary(b, OP_LE, first, block), probe, loop->params[0]);
    ir_end_loop(b, &found);
    return record_at(b, kind, loop->results[0]);
}

/* `block` counts among the child's own, which the host has kept below 2^31. */
static void place_item(struct ir_builder *b, const struct child_kind *kind, struct ir_node *block,
                       struct child_item *item)
{
    block = ir_convert(b, block, SCALAR_U32);
    for (int axis = item->rank; axis-- > 0;) {
        struct ir_node *count = ir_divide_up(b, ir_convert(b, item->lengths[axis], SCALAR_U32),
                                             ir_integer(b, SCALAR_U32, kind->block[axis]));
        struct ir_node *rest = axis ? ir_binary(b, OP_DIV, block, count) : ir_like(b, block, 0);
        struct ir_node *own = ir_binary(b, OP_SUB, block, ir_binary(b, OP_MUL, rest, count));
        item->blocks[axis] = ir_convert(b, own, SCALAR_I64);
        struct ir_node *first = ir_binary_with(b, OP_MUL, item->blocks[axis], kind->block[axis]);
        struct ir_node *within = ir_is_grouped(b->kernel) ? ir_local_coordinate(b, axis)
                                 : axis == item->rank - 1 ? ir_coordinate(b, 1)
                                                          : ir_long(b, 0);
        item->coordinates[axis] =
            ir_binary(b, OP_ADD, ir_binary(b, OP_ADD, first, item->los[axis]), within);
        block = rest;
    }
}

/* A group's padding runs, but a plain kernel's does not. Only the last axis has any, but testing
 * all shows the passes which checks they can remove. */
static struct ir_node *is_run(struct ir_builder *b, const struct child_item *item)
{
    struct ir_node *runs = ir_bool(b, true);
    for (int axis = 0; axis < item->rank && !ir_is_grouped(b->kernel); axis++) {
        struct ir_node *offset = ir_binary(b, OP_SUB, item->coordinates[axis], item->los[axis]);
        runs = ir_binary(b, OP_AND, runs, ir_binary(b, OP_LT, offset, item->lengths[axis]));
    }
    return runs;
}

static struct binding *empty_arguments(struct lowering *l, const struct child_kind *kind)
{
    const struct function *child = kind->kernel;
    struct binding *arguments = NEW_ARRAY(l->b->arena, struct binding, (size_t)child->param_count);
    for (int i = 0; i < child->param_count; i++) {
        const struct variable *param = child->params[i];
        if (param->type->kind == TYPE_VIEW)
            arguments[i].place = inherit_view(l, param, &kind->views[i]);
        else if (param->type->kind != TYPE_SCALAR)
            arguments[i].place = place_private(l, param->name, param->type);
    }
    return arguments;
}

void lower_children(struct lowering *l, const struct child_kind *kind)
{
    struct ir_builder *b = l->b;
    set_dispatch_range(b, kind);
    struct ir_array *words = ir_log_array(b->kernel, "records", SCALAR_U64);
    words->is_immutable = true;
    struct ir_node *block =
        ir_is_grouped(b->kernel) ? ir_group_coordinate(b, 0) : ir_coordinate(b, 0);
    struct cursor c = {l, words, find_record(b, kind, words, block)};
    struct ir_node *first_block = NULL;
    struct child_item item = {kind->range_rank};
    struct binding *arguments = empty_arguments(l, kind);
    move_word(&c, &first_block, SCALAR_I64);
    move_record(&c, kind->kernel, &item, arguments);

    l->call.is_inbounds = true; /* the parent has checked the extents */
    bind_parameters(l, kind->kernel, NULL, arguments);
    if (kind->has_own_range) /* in terms of the extents */
        lower_axes(l, kind->kernel->range, &item);
    l->call.is_inbounds = false;
    place_item(b, kind, ir_binary(b, OP_SUB, block, first_block), &item);
    b->child = &item;
    b->may_fuse = true;
    ir_begin_if(b, is_run(b, &item));
    lower_body(l, kind->kernel);
    ir_end_then(b);
    b->child = NULL;
}
