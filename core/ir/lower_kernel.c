/* A kernel's parameters and range, read from the frame as far as the facts do not give them. */
#include "ir/lowering.h"

static bool is_view(const struct variable *param)
{
    return param->type->kind == TYPE_VIEW;
}

static struct binding read_argument(struct lowering *l, const struct signature *signature, int i)
{
    const struct variable *param = signature->kernel->params[i];
    return read_place(l, place_argument(l, param, signature->words[i]), param->type);
}

/* Binds all that extents and ranges may read. */
static void bind_sizes(struct lowering *l, const struct signature *signature)
{
    const struct function *function = signature->kernel;
    for (int i = 0; i < function->param_count; i++)
        if (!is_view(function->params[i]))
            bind_to(l, function->params[i], read_argument(l, signature, i));
    for (int i = 0; i < function->extent_name_count; i++) {
        const struct extent_name *name = &function->extent_names[i];
        struct ir_node *extent = ir_frame_word(l->b, signature->words[name->param] + name->axis);
        bind_to(l, name->variable, (struct binding){extent});
    }
}

static struct ir_node *lower_size(struct lowering *l, const struct expr *size)
{
    l->b->speculates = l->call.is_inbounds = true;
    struct ir_node *value = size ? lower_scalar(l, size) : ir_long(l->b, 0);
    l->b->speculates = l->call.is_inbounds = false;
    return value;
}

/* The declared size, which shows the passes how sizes relate; but the frame's word if it involves
 * floats, which the device might round otherwise than the host did. */
static struct ir_node *declared_or_given(struct lowering *l, struct ir_node *declared, int word)
{
    return declared->is_uniform ? declared : ir_frame_word(l->b, word);
}

static void lower_range(struct lowering *l)
{
    struct ir_kernel *kernel = l->b->kernel;
    kernel->range_rank = kernel->facts.range_rank;
    kernel->sweep_axis = kernel->range_rank - 1;
    for (int axis = 0; axis < kernel->range_rank; axis++) {
        struct ir_node *lo = ir_long(l->b, 0);
        struct ir_node *length = ir_frame_word(l->b, FRAME_RANGE_LENGTH + axis);
        if (kernel->facts.range_is_declared) {
            const struct range_axis *declared = &kernel->function->range[axis];
            lo = declared_or_given(l, lower_size(l, declared->lo), FRAME_RANGE_LO + axis);
            length = ir_binary(l->b, OP_SUB, lower_size(l, declared->hi), lo);
            length = declared_or_given(l, length, FRAME_RANGE_LENGTH + axis);
        }
        kernel->lo_steps[axis] = ir_step_of(kernel, lo);
        kernel->length_steps[axis] = ir_step_of(kernel, length);
    }
}

static struct place lower_buffer(struct lowering *l, const struct signature *signature, int i)
{
    struct ir_builder *b = l->b;
    const struct variable *param = signature->kernel->params[i];
    struct view_facts facts = b->kernel->facts.views[i];
    int rank = param->type->rank, word = signature->words[i];
    struct ir_node *extents[MAX_RANK], *strides[MAX_RANK], *dense = ir_long(b, 1);
    for (int axis = rank; axis-- > 0; dense = ir_binary(b, OP_MUL, dense, extents[axis])) {
        extents[axis] = declared_or_given(l, lower_size(l, param->extents[axis]), word + axis);
        if (facts.is_dense)
            strides[axis] = dense;
        else if (facts.unit_axis == axis + 1)
            strides[axis] = ir_long(b, 1);
        else
            strides[axis] = ir_frame_word(b, word + rank + axis);
    }
    struct place place = place_buffer(l, i, extents, strides);
    l->buffers[i] = place.storage;
    return place;
}

/* Marks the frame's words that are extents, which are never negative. */
static void note_extents(struct ir_kernel *kernel, const struct signature *signature)
{
    for (int i = 0; i < signature->kernel->param_count; i++) {
        const struct variable *param = signature->kernel->params[i];
        for (int axis = 0; is_view(param) && axis < param->type->rank; axis++)
            kernel->is_extent_word[signature->words[i] + axis] = true;
    }
    for (int axis = 0; axis < MAX_RANK; axis++)
        kernel->is_extent_word[FRAME_RANGE_LENGTH + axis] = true;
}

static void lower_own_body(struct lowering *l, const struct function *function)
{
    lower_range(l);
    for (int i = 0; i < function->param_count; i++)
        if (!is_view(function->params[i]))
            bind_initialised(l, function->params[i], bound_to(l, function->params[i]));
    l->b->may_fuse = true;
    lower_body(l, function);
}

void lower_kernel(struct ir_kernel *kernel, const struct signature *signature,
                  const struct child_kind *child)
{
    const struct function *function = signature->kernel;
    struct ir_builder builder;
    struct lowering l = {&builder};
    ir_builder_start(&builder, kernel);
    note_extents(kernel, signature);
    bind_sizes(&l, signature);
    for (int i = 0; i < function->param_count; i++)
        if (is_view(function->params[i]))
            bind_to(&l, function->params[i],
                    (struct binding){.place = lower_buffer(&l, signature, i)});
    if (child)
        lower_children(&l, child);
    else
        lower_own_body(&l, function);
    ir_builder_finish(&builder);
}

static int size_step(struct lowering *l, const struct expr *size)
{
    int step = ir_step_of(l->b->kernel, lower_size(l, size));
    if (step < 0)
        fail_at(l->b->arena, size->at,
                "this cannot be worked out before the launch; use arithmetic on extents and "
                "scalar parameters, or pass the result as a parameter");
    return step;
}

void lower_signature(struct ir_kernel *kernel, struct signature *signature)
{
    const struct function *function = signature->kernel;
    struct ir_builder builder;
    struct lowering l = {&builder};
    ir_builder_start(&builder, kernel);
    bind_sizes(&l, signature);
    for (int i = 0; i < function->param_count; i++) {
        const struct variable *param = function->params[i];
        if (!is_view(param))
            continue;
        for (int axis = 0; axis < param->type->rank; axis++)
            signature->extent_steps[i][axis] = size_step(&l, param->extents[axis]);
        bind_to(&l, param, (struct binding){.place = lower_buffer(&l, signature, i)});
    }
    for (int axis = 0; axis < function->range_rank; axis++) {
        signature->lo_steps[axis] = size_step(&l, function->range[axis].lo);
        signature->hi_steps[axis] = size_step(&l, function->range[axis].hi);
    }
    for (int i = 0; i < signature->size_count; i++)
        signature->size_steps[i] = size_step(&l, signature->sizes[i]);
}
