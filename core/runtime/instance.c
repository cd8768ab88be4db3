#include "runtime/instance.h"

#include "notation/program.h"
#include "runtime/buffer.h"
#include "runtime/refusals.h"
#include "runtime/types.h"
#include "runtime/value.h"
#include "runtime/variant.h"

#include <string.h>

_Static_assert(WEFT_MAX_ARGS == MAX_KERNEL_PARAMS, "the header and the language agree");

/* Generics as a launch gives them, before defaults: several routes may lead to one instance. */
struct route {
    const struct route *older;
    struct instance *instance;
    struct generic_value generics[];
};

static bool route_matches(const struct route *route, const struct generic_value *generics,
                          int count)
{
    for (int i = 0; i < count; i++) {
        const struct generic_value *a = &route->generics[i], *b = &generics[i];
        if (a->is_set != b->is_set || a->type != b->type || a->integer != b->integer)
            return false;
    }
    return true;
}

static struct instance *follow_route(const struct definition *definition,
                                     const struct generic_value *generics)
{
    for (const struct route *route = definition->routes; route; route = route->older)
        if (route_matches(route, generics, definition->info->generic_count))
            return route->instance;
    return NULL;
}

static struct instance *instance_new(struct arena *arena, weft_module *module,
                                     const struct kernel_info *info,
                                     const struct signature *signature)
{
    const struct function *function = signature->kernel;
    struct instance *instance = NEW(arena, struct instance);
    *instance = (struct instance){module->instances, info, function, signature,
                                  NEW_ARRAY(arena, struct parameter, function->param_count)};
    for (int i = 0; i < function->param_count; i++) {
        const struct variable *param = function->params[i];
        weft_type element = handle_of(type_element(param->type));
        if (!element)
            arena_leave(arena);
        instance->params[i] = (struct parameter){param->name, param->type, element};
    }
    pthread_mutex_init(&instance->compiling, NULL);
    return module->instances = instance;
}

static struct instance *stage_instance(struct arena *arena, weft_module *module,
                                       const struct function *kernel)
{
    struct param_info *params = NEW_ARRAY(arena, struct param_info, kernel->param_count);
    for (int i = 0; i < kernel->param_count; i++) {
        params[i] =
            (struct param_info){kernel->params[i]->name, .rank = kernel->params[i]->type->rank};
        for (int axis = 0; axis < params[i].rank; axis++)
            params[i].extent_text[axis] = "its extent";
    }
    struct kernel_info info = {kernel->name, kernel->at, .params = params, kernel->param_count};
    return instance_new(arena, module, arena_copy(arena, &info, sizeof info),
                        signature_make(arena, kernel));
}

static struct instance *program_instance(struct arena *arena, weft_module *module,
                                         const struct kernel_info *info,
                                         const struct function *function)
{
    const struct program *program = program_make(arena, function);
    const struct signature *signature =
        signature_with_sizes(arena, function, program->sizes.items, program->sizes.count);
    struct instance **stages = NEW_ARRAY(arena, struct instance *, program->stages.count);
    for (int i = 0; i < program->stages.count; i++)
        stages[i] = stage_instance(arena, module, program->stages.items[i].kernel);
    struct instance *instance = instance_new(arena, module, info, signature);
    instance->program = program;
    instance->stages = stages;
    return instance;
}

static struct instance *instance_of(struct arena *arena, weft_module *module,
                                    const struct kernel_info *info, const struct function *function)
{
    for (struct instance *known = module->instances; known; known = known->older)
        if (known->function == function)
            return known;
    return function->einsum ? program_instance(arena, module, info, function)
                            : instance_new(arena, module, info, signature_make(arena, function));
}

struct instance *instance_make(struct arena *arena, weft_module *module,
                               struct definition *definition, const struct generic_value *generics)
{
    const struct kernel_info *info = definition->info;
    size_t bytes = (size_t)info->generic_count * sizeof *generics;
    struct generic_value complete[MAX_GENERICS] = {0};
    memcpy(complete, generics, bytes);
    const struct function *function = kernel_instantiate(arena, module->unit, info, complete);
    struct route *route = arena_alloc(arena, 1, sizeof *route + bytes);
    route->older = definition->routes;
    route->instance = instance_of(arena, module, info, function);
    memcpy(route->generics, generics, bytes);
    definition->routes = route;
    return route->instance;
}

void instance_destroy(struct instance *instance, weft_device *device)
{
    variants_free(instance->variants, device);
    pthread_mutex_destroy(&instance->compiling);
}

static struct actual actual_of(const weft_arg *arg, bool trust_literals)
{
    if (arg_is_buffer(arg)) {
        const weft_buffer *buffer = arg->as.buffer;
        return (struct actual){type_of(buffer->type), buffer->shape.rank, buffer->shape.extents};
    }
    bool has_type = arg->type && (trust_literals || !arg->is_literal);
    const struct type *type = has_type ? type_of(arg->type) : NULL;
    if (arg->kind == WEFT_ARG_ARRAY)
        return (struct actual){type, arg->as.shape->rank, arg->as.shape->extents};
    return (struct actual){type, -1};
}

static void infer_from(const struct kernel_info *info, const weft_arg *args, bool trust_literals,
                       struct generic_value *generics)
{
    struct actual actuals[MAX_KERNEL_PARAMS];
    for (int i = 0; i < info->param_count; i++)
        actuals[i] = actual_of(&args[i], trust_literals);
    kernel_infer(info, actuals, generics);
}

static void infer(const weft_kernel *kernel, const weft_arg *args, struct generic_value *generics)
{
    const struct kernel_info *info = kernel->definition->info;
    size_t bytes = (size_t)info->generic_count * sizeof *generics;
    memcpy(generics, kernel->given, bytes);
    infer_from(info, args, false, generics);
    for (int i = 0; i < info->generic_count; i++) {
        if (generics[i].is_set || info->generics[i].has_default)
            continue;
        struct generic_value guesses[MAX_GENERICS];
        memcpy(guesses, generics, bytes);
        infer_from(info, args, true, guesses);
        generics[i] = guesses[i];
    }
}

static weft_status refuse_count(const struct kernel_info *info, int count)
{
    error_set(WEFT_ERROR_ARGUMENT, "%s takes %d argument%s (", info->name, info->param_count,
              plural(info->param_count));
    for (int i = 0; i < info->param_count; i++)
        error_set(WEFT_ERROR_ARGUMENT, "%s%s%s", error_message(), i ? ", " : "",
                  info->params[i].name);
    return error_set(WEFT_ERROR_ARGUMENT, "%s), but %d %s given", error_message(), count,
                     count == 1 ? "was" : "were");
}

static weft_status check_handle(const weft_arg *arg)
{
    if (arg_is_buffer(arg))
        return buffer_check(arg->as.buffer);
    if (arg->kind != WEFT_ARG_ARRAY)
        return WEFT_OK;
    return arg->as.shape ? shape_check(arg->as.shape, 1)
                         : error_set(WEFT_ERROR_ARGUMENT, "an array's shape is NULL");
}

static weft_status check_call(const weft_kernel *kernel, const weft_arg *args, int count)
{
    weft_status status = process_check(kernel->module->generation);
    if (!status && !args && count > 0)
        return error_set(WEFT_ERROR_ARGUMENT, "the list of arguments is NULL");
    for (int i = 0; i < count && !status; i++)
        status = check_handle(&args[i]);
    const struct kernel_info *info = kernel->definition->info;
    return status || count == info->param_count ? status : refuse_count(info, count);
}

struct request {
    weft_kernel *kernel;
    const struct generic_value *generics;
    struct instance *instance;
};

static void instantiate(struct arena *arena, void *context)
{
    struct request *request = context;
    request->instance = instance_make(arena, request->kernel->module, request->kernel->definition,
                                      request->generics);
}

static weft_status ask_for_instance(struct request *request)
{
    const struct definition *definition = request->kernel->definition;
    int64_t key[1 + 3 * MAX_GENERICS] = {(intptr_t)definition}, *end = key + 1;
    for (int i = 0; i < definition->info->generic_count; i++) {
        *end++ = request->generics[i].is_set;
        *end++ = (intptr_t)request->generics[i].type;
        *end++ = request->generics[i].integer;
    }
    return module_ask(request->kernel->module, instantiate, request, key,
                      (size_t)(end - key) * sizeof *key);
}

struct instance *instance_for(weft_kernel *kernel, const weft_arg *args, int count)
{
    if (!kernel) {
        null_handle("kernel");
        return NULL;
    }
    if (check_call(kernel, args, count))
        return NULL;
    struct generic_value generics[MAX_GENERICS];
    if (kernel->definition->info->generic_count)
        infer(kernel, args, generics);
    struct request request = {kernel, generics, follow_route(kernel->definition, generics)};
    if (!request.instance && ask_for_instance(&request))
        return NULL;
    return request.instance;
}
