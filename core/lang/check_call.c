/* Checks calls of the user's functions: the arguments decide the generics, and are then converted
 * to the instance's parameters. */
#include "lang/checker.h"

#include <inttypes.h>

void check_argument_count(struct checker *c, const struct node *call, int count, int wanted)
{
    if (count != wanted)
        FAIL(c, call, "too %s arguments: '%s' takes %d, but this gives %d",
             count > wanted ? "many" : "few", call->token->text, wanted, count);
}

const struct decl *check_callee(struct checker *c, const struct node *call)
{
    const struct symbol *symbol = call->children[0]->symbol;
    const char *name = call->token->text;
    if (!symbol)
        return NULL;
    if (symbol->kind != SYMBOL_FUNCTION)
        FAIL(c, call, "'%s' is not a function%s", name,
             builtin_find(name).kind ? ": your own name hides the built-in one; rename yours"
                                     : "; write '[...]' for a subscript, or '*' for a product");
    if (symbol->decl->is_kernel)
        FAIL(c, call,
             "'%s' is a kernel, and cannot be called; move its work into a function without "
             "'@kernel', and call that, or write '@launch' before the call",
             name);
    if (!symbol->decl->body)
        FAIL(c, call, "'%s' is declared, but never defined", name);
    check_argument_count(c, call, call->count - 1, symbol->decl->params.count);
    return symbol->decl;
}

static struct actual actual_of(struct checker *c, const struct symbol *param,
                               const struct expr *argument)
{
    const struct type *type = argument->type;
    if (!param->is_view)
        return (struct actual){inferred_type(c, argument), -1};
    if (!type_has_axes(type) && !param->rank)
        return (struct actual){value_type(c, argument), 0, type->shape};
    if (!type_has_axes(type))
        fail_at(c->arena, argument->at,
                "the parameter '%s' is a view, but this is %s; pass an array, or a slice such as "
                "'x[i:i + 1]'",
                param->name, type_text(c, type));
    return (struct actual){type->element, type->rank, type->shape};
}

static const struct instance *find_instance(struct checker *c, const struct node *call,
                                            const struct decl *decl,
                                            const struct expr *const *arguments)
{
    size_t count = (size_t)decl->params.count;
    struct actual *actuals = NEW_ARRAY(c->arena, struct actual, count);
    bool *is_weak = NEW_ARRAY(c->arena, bool, count);
    for (size_t i = 0; i < count; i++) {
        actuals[i] = actual_of(c, decl->params.items[i], arguments[i]);
        is_weak[i] = facts_of(arguments[i])->is_weak;
    }
    struct generic_value *values =
        NEW_ARRAY(c->arena, struct generic_value, (size_t)decl->generics.count);
    check_generic_arguments(c, decl, call->children[0], values);
    infer_generics(decl, actuals, is_weak, values);
    c->unevaluated += decl->is_kernel;
    const struct instance *instance = instantiate(c, decl, values, call->token->at);
    c->unevaluated -= decl->is_kernel;
    return instance;
}

void check_writable_argument(struct checker *c, const struct node *node, const char *param)
{
    if (!place_is_writable(c, node))
        FAIL(c, node,
             "the parameter '%s' is writable, but this is %s; declare the parameter 'const'", param,
             place_root(node) ? "const, and so read-only" : "a temporary");
    place_write(c, node);
}

static const struct expr *check_view_argument(struct checker *c, const struct node *node,
                                              const struct expr *argument,
                                              const struct variable *param)
{
    const struct type *wanted = param->type;
    if (facts_of(argument)->is_weak && wanted->element->kind == TYPE_SCALAR &&
        scalar_in(wanted->element->scalar, SCALARS_FLOAT))
        argument = convert_to(c, argument, wanted->element->scalar);
    const struct type *given = argument->type;
    if (given->rank != wanted->rank || !type_equal(type_element(given), wanted->element))
        FAIL(c, node, "the parameter '%s' takes %s, but this is %s; %s", param->name,
             type_text(c, wanted), type_text(c, given),
             given->rank != wanted->rank ? "their ranks differ"
                                         : "a view never converts its elements");
    if (!wanted->read_only)
        check_writable_argument(c, node, param->name);
    return argument;
}

/* The extent that the callee declares, if the arguments' types tell it. */
static int64_t declared_extent(const struct function *callee, const struct expr *const *arguments,
                               const struct variable *param, int axis)
{
    for (int i = 0; i < callee->extent_name_count; i++) {
        const struct extent_name *name = &callee->extent_names[i];
        if (name->variable == param->extents[axis]->variable)
            return arguments[name->param]->type->shape[name->axis];
    }
    return param->type->shape[axis];
}

static void check_known_extents(struct checker *c, const struct function *callee,
                                const struct expr *const *arguments, int index)
{
    const struct variable *param = callee->params[index];
    for (int axis = 0; param->type->kind == TYPE_VIEW && axis < param->type->rank; axis++) {
        int64_t given = arguments[index]->type->shape[axis];
        int64_t declared = declared_extent(callee, arguments, param, axis);
        if (given != declared && given != EXTENT_UNKNOWN && declared != EXTENT_UNKNOWN)
            fail_at(c->arena, arguments[index]->at,
                    "shapes must match: this has extent %" PRId64 " on axis %d, but the parameter "
                    "'%s' of '%s' needs %" PRId64,
                    given, axis, param->name, callee->name, declared);
    }
}

const struct expr *check_user_call(struct checker *c, const struct node *call,
                                   const struct decl *decl)
{
    if (!c->function && !is_dead(c))
        FAIL(c, call, "a constant cannot call '%s': only built-in functions run at compile time",
             call->token->text);
    int count = decl->params.count;
    const struct expr **arguments = NEW_ARRAY(c->arena, const struct expr *, (size_t)count);
    for (int i = 0; i < count; i++)
        arguments[i] = decl->params.items[i]->is_view ? check_array_or_row(c, call->children[1 + i])
                                                      : check_expr(c, call->children[1 + i]);
    decl = choose_overload(c, call, decl, arguments);
    const struct instance *instance = find_instance(c, call, decl, arguments);
    const struct function *callee = instance->function;
    for (int i = 0; i < count; i++) {
        const struct variable *param = callee->params[i];
        arguments[i] = param->type->kind == TYPE_VIEW
                           ? check_view_argument(c, call->children[1 + i], arguments[i], param)
                           : convert_implicitly(c, arguments[i], param->type);
    }
    for (int i = 0; i < count && !is_dead(c); i++)
        check_known_extents(c, callee, arguments, i);
    if (!decl->is_kernel) {
        require_rank(c, call->token->at, callee->least_rank, callee->greatest_rank);
        inherit_launches(c, callee);
        if (!is_dead(c))
            c->function->uses_tiles |= callee->uses_tiles;
    }
    struct checked_expr *made =
        expr_new(c, EXPR_CALL, callee->result, call->token->at, arguments, count);
    made->expr.callee = callee;
    if (made->depth < instance->depth && !decl->is_kernel)
        made->depth = instance->depth;
    checker_note_depth(c, call->token->at, made->depth + c->request->depth - c->entry_depth);
    return &made->expr;
}

const struct expr *check_call(struct checker *c, const struct node *node)
{
    const struct decl *decl = check_callee(c, node);
    if (decl)
        return check_user_call(c, node, decl);
    struct builtin builtin = builtin_find(node->token->text);
    if (!builtin.kind || (op_is_for_library(builtin.op) && !c->unit->module.is_library))
        fail_undeclared(c, node->children[0]);
    return check_builtin_call(c, node, builtin);
}
