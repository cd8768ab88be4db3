/* Variables, and calls, which are all inlined. There is no recursion, so a variable has one
 * binding at a time. */
#include "ir/lowering.h"

#include <string.h>

void bind_to(struct lowering *l, const struct variable *variable, struct binding binding)
{
    binding.place.name = variable->name;
    binding.is_spare = false;
    if (binding.value && !binding.value->name && binding.value->kind != IR_CONSTANT)
        binding.value->name = variable->name;
    map_put(l->b->arena, &l->bindings, &variable, sizeof variable,
            arena_copy(l->b->arena, &binding, sizeof binding));
}

struct binding bound_to(struct lowering *l, const struct variable *variable)
{
    if (variable->data)
        return (struct binding){.place = place_table(l, variable)};
    return *(struct binding *)map_get(&l->bindings, &variable, sizeof variable);
}

void bind_initialised(struct lowering *l, const struct variable *variable, struct binding value)
{
    bool is_tile = type_is_tile(variable->type);
    /* A value made in one case of a switch cannot reach the next. */
    bool can_stand_in =
        (!variable->is_written || value.is_spare) && l->b->block != l->call.case_body &&
        (variable->type->kind == TYPE_SCALAR || is_tile ? value.value != NULL
                                                        : value.place.storage != NULL);
    if (!can_stand_in && is_tile) {
        struct binding held = new_tile_variable(l);
        tile_assign(l, held, variable->type, value.value);
        value = held;
    } else if (!can_stand_in) {
        struct place place = place_private(l, variable->name, variable->type);
        place_assign(l, place, value);
        value = (struct binding){.place = place};
    }
    bind_to(l, variable, value);
}

/* A view takes its declared extents. If they are not its true ones, it is invalid. */
static void bind_view(struct lowering *l, const struct variable *param, struct place place,
                      struct location at)
{
    for (int axis = 0; axis < place.rank; axis++) {
        struct ir_node *extents[] = {place.extents[axis], lower_scalar(l, param->extents[axis])};
        place.extents[axis] = extents[1];
        if (l->call.is_inbounds)
            continue;
        struct ir_node *agrees = ir_binary(l->b, OP_EQ, extents[0], extents[1]);
        struct site site = {SITE_EXTENT, .text = param->name, .axis = axis, .rank = place.rank,
                            .value_count = COUNT_OF(extents)};
        move_to(l, at);
        ir_check(l->b, site, agrees, extents);
        place.is_valid = ir_binary(l->b, OP_AND, place.is_valid, agrees);
    }
    bind_to(l, param, (struct binding){.place = place});
}

static bool is_view(const struct variable *param)
{
    return param->type->kind == TYPE_VIEW;
}

static struct binding lower_argument(struct lowering *l, const struct variable *param,
                                     const struct expr *argument)
{
    if (!is_view(param))
        return lower_value(l, argument);
    if (argument->type->kind != TYPE_SCALAR)
        return (struct binding){.place = lower_place(l, argument)};
    bool is_element = argument->kind == EXPR_SUBSCRIPT || argument->kind == EXPR_MEMBER ||
                      (argument->kind == EXPR_VARIABLE && argument->variable->is_written);
    if (is_element)
        return (struct binding){.place = lower_place(l, argument)};
    struct place temporary = place_private(l, NULL, argument->type);
    place_store(l, temporary, lower_scalar(l, argument));
    return (struct binding){.place = temporary};
}

/* Its number among the kernel's natives; -1 if it has no body for this target. */
static int find_native(struct ir_kernel *kernel, const struct function *function)
{
    const struct dialect *dialect = kernel->target ? kernel->target->dialect : NULL;
    for (int i = 0; dialect && i < function->native_count; i++) {
        if (strcmp(function->natives[i].backend, dialect->name) != 0)
            continue;
        for (int known = 0; known < kernel->natives.count; known++)
            if (kernel->natives.items[known].function == function)
                return known;
        VEC_PUSH(kernel->arena, &kernel->natives,
                 (struct native_call){function, &function->natives[i]});
        return kernel->natives.count - 1;
    }
    return -1;
}

static struct binding lower_native_call(struct lowering *l, const struct expr *call, int native)
{
    struct ir_node **operands =
        NEW_ARRAY(l->b->arena, struct ir_node *, (size_t)call->operand_count);
    for (int i = 0; i < call->operand_count; i++)
        operands[i] = lower_scalar(l, call->operands[i]);
    move_to(l, call->at);
    struct ir_node like = {IR_NATIVE, call->type->scalar, .index = native};
    return (struct binding){ir_add(l->b, &like, operands, call->operand_count)};
}

struct binding *lower_arguments(struct lowering *l, const struct expr *call)
{
    const struct function *callee = call->callee;
    struct binding *arguments = NEW_ARRAY(l->b->arena, struct binding, (size_t)callee->param_count);
    for (int i = 0; i < callee->param_count; i++)
        arguments[i] = lower_argument(l, callee->params[i], call->operands[i]);
    return arguments;
}

void bind_parameters(struct lowering *l, const struct function *callee, const struct expr *call,
                     const struct binding *arguments)
{
    for (int i = 0; i < callee->param_count; i++)
        if (!is_view(callee->params[i]))
            bind_initialised(l, callee->params[i], arguments[i]);
    for (int i = 0; i < callee->extent_name_count; i++) {
        const struct extent_name *name = &callee->extent_names[i];
        bind_to(l, name->variable,
                (struct binding){arguments[name->param].place.extents[name->axis]});
    }
    for (int i = 0; i < callee->param_count; i++)
        if (is_view(callee->params[i]))
            bind_view(l, callee->params[i], arguments[i].place,
                      call ? call->operands[i]->at : callee->at);
}

struct binding lower_call(struct lowering *l, const struct expr *call)
{
    int native = find_native(l->b->kernel, call->callee);
    if (native >= 0)
        return lower_native_call(l, call, native);
    bind_parameters(l, call->callee, call, lower_arguments(l, call));
    move_to(l, call->at);
    return lower_body(l, call->callee);
}

struct binding lower_body(struct lowering *l, const struct function *function)
{
    struct activation caller = l->call;
    bool caller_may_fuse = l->b->may_fuse;
    struct location at = l->b->at;
    l->b->may_fuse &= !function->nofuse;
    l->call = (struct activation){.is_inbounds = (caller.is_inbounds || function->inbounds) &&
                                                 !checks_everything(l),
                                  .body = l->b->block};
    l->call.keeps_location =
        l->is_library || (function->is_library && function != l->b->kernel->function);
    l->call.flags[JUMP_RETURN] = new_flag(l, "returned");
    if (type_is_tile(function->result))
        l->call.result = new_tile_variable(l);
    else if (function->result->kind != TYPE_VOID)
        l->call.result = (struct binding){
            .place = place_private(l, function->name, function->result), .is_spare = true};
    lower_statement(l, function->body);

    struct binding result = l->call.result;
    l->call = caller;
    l->b->may_fuse = caller_may_fuse;
    l->b->at = at;
    if (type_is_tile(function->result))
        return (struct binding){tile_read(l, result, function->result)};
    return function->result->kind == TYPE_SCALAR ? read_place(l, result.place, function->result)
                                                 : result;
}

struct ir_node *lower_library_call(struct ir_builder *b, const struct function *function,
                                   struct ir_node *const *arguments)
{
    struct lowering l = {b, .call.is_inbounds = true, .is_library = true};
    for (int i = 0; i < function->param_count; i++)
        bind_initialised(&l, function->params[i], (struct binding){arguments[i]});
    b->may_fuse = true;
    struct ir_node *result = lower_body(&l, function).value;
    b->may_fuse = false;
    return result;
}
