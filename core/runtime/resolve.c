/* Works out the types and shapes of a launch from a part of its arguments. Each extent name is
 * given, or read from an array where it stands alone, or solved from one such as x[n + 1]. The
 * signature then says what every shape must be. */
#include "runtime/bind.h"
#include "runtime/buffer.h"
#include "runtime/extents.h"
#include "runtime/types.h"
#include "runtime/value.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct solver {
    const struct instance *instance;
    const struct function *kernel;
    const weft_shape *shapes[MAX_KERNEL_PARAMS]; /* of the arrays given */
    bool lacks_value[MAX_KERNEL_PARAMS];
    bool is_known[MAX_EXTENT_NAMES];
    const char *origins[MAX_EXTENT_NAMES];
    int64_t frame[FRAME_WORDS];
};

static int view_rank(const struct solver *solver, int param)
{
    const struct type *type = solver->instance->params[param].type;
    return type->kind == TYPE_VIEW ? type->rank : 0;
}

/* An argument that cannot say anything of a shape counts as left out: the launch will judge it. */
static weft_status take_argument(struct solver *solver, int param, const weft_arg *arg)
{
    const struct instance *instance = solver->instance;
    if (instance->params[param].type->kind != TYPE_VIEW) {
        bool is_value = arg->kind >= WEFT_ARG_SIGNED && arg->kind <= WEFT_ARG_STRUCT;
        solver->lacks_value[param] = !is_value;
        return is_value ? bind_value(instance, param, arg, solver->frame) : WEFT_OK;
    }
    const weft_shape *shape = arg_is_buffer(arg)            ? &arg->as.buffer->shape
                              : arg->kind == WEFT_ARG_ARRAY ? arg->as.shape
                                                            : NULL;
    solver->shapes[param] = shape;
    return shape ? bind_check_rank(instance, param, shape) : WEFT_OK;
}

static void set_name(struct solver *solver, int name, int64_t value, const char *origin)
{
    solver->frame[extent_word(solver->instance, name)] = value;
    solver->is_known[name] = true;
    solver->origins[name] = origin;
}

static weft_status refuse_name(const struct function *kernel, const char *name)
{
    error_set(WEFT_ERROR_ARGUMENT, "%s has no extent named %s", kernel->name, name);
    for (int i = 0; i < kernel->extent_name_count; i++)
        error_set(WEFT_ERROR_ARGUMENT, "%s%s%s", error_message(), i ? ", " : "; its extents are ",
                  kernel->extent_names[i].variable->name);
    return WEFT_ERROR_ARGUMENT;
}

static weft_status take_extent(struct solver *solver, const weft_extent *extent)
{
    const struct function *kernel = solver->kernel;
    for (int i = 0; i < kernel->extent_name_count; i++) {
        if (strcmp(kernel->extent_names[i].variable->name, extent->name) != 0)
            continue;
        if (extent->value < 0)
            return error_set(WEFT_ERROR_ARGUMENT, "%s: the extent %s = %" PRId64 " is negative",
                             kernel->name, extent->name, extent->value);
        set_name(solver, i, extent->value, NULL);
        return WEFT_OK;
    }
    return refuse_name(kernel, extent->name);
}

/* What `extent` still needs besides name number `except`; NULL if nothing. */
static const char *find_unknown(const struct solver *solver, const struct expr *extent, int except)
{
    const struct function *kernel = solver->kernel;
    for (int i = 0; i < kernel->extent_name_count; i++)
        if (i != except && !solver->is_known[i] &&
            extent_uses(extent, kernel->extent_names[i].variable))
            return kernel->extent_names[i].variable->name;
    for (int i = 0; i < kernel->param_count; i++)
        if (solver->lacks_value[i] && extent_uses(extent, kernel->params[i]))
            return kernel->params[i]->name;
    return NULL;
}

struct extent_equation {
    int name, param, axis;
};

static int64_t evaluate(struct solver *solver, struct extent_equation equation, int64_t value)
{
    struct expectation expected;
    solver->frame[extent_word(solver->instance, equation.name)] = value;
    signature_expect(solver->instance->signature, solver->frame, &expected);
    return expected.extents[equation.param][equation.axis];
}

/* Takes the extent for a straight line, and keeps the answer only if it fits and the next does
 * not. */
static bool solve(struct solver *solver, struct extent_equation equation)
{
    int64_t target = solver->shapes[equation.param]->extents[equation.axis];
    int64_t base = evaluate(solver, equation, 0), slope, rise;
    if (__builtin_sub_overflow(evaluate(solver, equation, 1), base, &slope) || !slope ||
        __builtin_sub_overflow(target, base, &rise))
        return false;
    int64_t value = rise / slope;
    if (value < 0 || value == INT64_MAX || evaluate(solver, equation, value) != target ||
        evaluate(solver, equation, value + 1) == target)
        return false;
    set_name(solver, equation.name, value, solver->instance->params[equation.param].name);
    return true;
}

static bool find_name(struct solver *solver, int name, bool only_bare)
{
    const struct variable *variable = solver->kernel->extent_names[name].variable;
    for (int param = 0; param < solver->kernel->param_count; param++)
        for (int axis = 0; solver->shapes[param] && axis < view_rank(solver, param); axis++) {
            const struct expr *extent = solver->kernel->params[param]->extents[axis];
            if ((!only_bare || extent->kind == EXPR_VARIABLE) && extent_uses(extent, variable) &&
                !find_unknown(solver, extent, name) &&
                solve(solver, (struct extent_equation){name, param, axis}))
                return true;
        }
    return false;
}

static bool find_names(struct solver *solver, bool only_bare)
{
    bool found = false;
    for (int name = 0; name < solver->kernel->extent_name_count; name++)
        found |= !solver->is_known[name] && find_name(solver, name, only_bare);
    return found;
}

static weft_status find_extent(const struct solver *solver, int param, int axis, int64_t expected,
                               int64_t *out)
{
    const char *kernel = solver->kernel->name;
    const struct param_info *info = &solver->instance->info->params[param];
    const char *unknown = find_unknown(solver, solver->kernel->params[param]->extents[axis], -1);
    const weft_shape *given = solver->shapes[param];
    *out = expected;
    if (unknown)
        return error_set(WEFT_ERROR_ARGUMENT,
                         "%s: the shape of %s needs %s, which does not follow from the rest; give "
                         "%s",
                         kernel, info->name, unknown, unknown);
    if (given && given->extents[axis] != expected)
        return extent_refuse(solver->instance, solver->frame, solver->origins,
                             (struct mismatch){param, axis, given->extents[axis], expected});
    if (expected < 0)
        return error_set(WEFT_ERROR_ARGUMENT,
                         "%s: %s would have a negative extent, since %s = %" PRId64, kernel,
                         info->name, info->extent_text[axis], expected);
    return WEFT_OK;
}

static weft_status find_shapes(const struct solver *solver, weft_type *types, weft_shape *shapes)
{
    struct expectation expected;
    signature_expect(solver->instance->signature, solver->frame, &expected);
    for (int i = 0; i < solver->kernel->param_count; i++) {
        const struct parameter *param = &solver->instance->params[i];
        weft_shape shape = shape_of_value(param->type);
        for (int axis = 0; axis < view_rank(solver, i); shape.rank = ++axis)
            if (find_extent(solver, i, axis, expected.extents[i][axis], &shape.extents[axis]))
                return error_status();
        types[i] = param->element;
        shapes[i] = shape;
    }
    return WEFT_OK;
}

weft_status weft_kernel_resolve(weft_kernel *kernel, const weft_arg *args, int count,
                                const weft_extent *extents, weft_type *types, weft_shape *shapes)
{
    const struct instance *instance = instance_for(kernel, args, count);
    if (!instance)
        return error_status();
    if (count && (!types || !shapes))
        return error_set(WEFT_ERROR_ARGUMENT, "weft_kernel_resolve: `types` or `shapes` is NULL");
    struct solver solver = {instance, instance->function};
    for (int i = 0; i < count; i++)
        if (take_argument(&solver, i, &args[i]))
            return error_status();
    for (; extents && extents->name; extents++)
        if (take_extent(&solver, extents))
            return error_status();
    find_names(&solver, true);
    while (find_names(&solver, false))
        continue;
    return find_shapes(&solver, types, shapes);
}
