/* Checks one instance of a function. Its extent names, by-value parameters and group size come
 * first, since any view's extents may read them. */
#include "lang/checker.h"

#include <inttypes.h>

/* An extent, or an end of the range, which must be known before the function starts. */
static const struct expr *check_size(struct checker *c, const struct node *node, const char *what)
{
    const struct expr *size = check_long(c, node, what);
    if (facts_of(size)->has_effects || facts_of(size)->reads_state)
        FAIL(c, node,
             "%s may use only constants, extents and scalar parameters; it cannot read a buffer, "
             "call a function or assign",
             what);
    return size;
}

static void reject_unknown_extents(struct checker *c, const struct node *node)
{
    if (!node)
        return;
    if (node->kind == NODE_NAME && !node->symbol && !builtin_find(node->token->text).kind)
        FAIL(c, node,
             "'%s' is undeclared: a name in an extent must stand alone in some extent, as in "
             "'x[%s]', or be an integer parameter, a generic or a global constant",
             node->token->text, node->token->text);
    for (int i = 0; i < node->count; i++)
        reject_unknown_extents(c, node->children[i]);
}

static void check_view_param(struct checker *c, const struct symbol *param)
{
    const struct node *node = param->type;
    const struct expr *extents[MAX_RANK];
    int64_t shape[MAX_RANK];
    int rank = node->count - 1;
    reject_unknown_extents(c, node);
    for (int axis = 0; axis < rank; axis++) {
        extents[axis] = check_size(c, node->children[1 + axis], "an extent");
        bool is_known = extents[axis]->kind == EXPR_CONSTANT;
        shape[axis] = is_known ? (int64_t)extents[axis]->constant.bits : EXTENT_UNKNOWN;
        if (is_known && shape[axis] < 0)
            FAIL(c, node->children[1 + axis], "an extent cannot be negative, but this is %" PRId64,
                 shape[axis]);
    }
    const struct type *row = check_value_type(c, node->children[0]);
    reject_tile(c, param->token->at, row, "an array's element");
    if (rank + row->rank > (c->decl->is_kernel ? param->rank : MAX_RANK))
        FAIL(c, param, "'%s' cannot have elements of type %s: write those axes in its declaration",
             param->name, type_text(c, row));
    for (int axis = 0; axis < row->rank; axis++, rank++) {
        shape[rank] = row->shape[axis];
        extents[rank] = expr_long(c, node->token->at, shape[rank]);
    }
    struct variable *variable = bind_variable(
        c, param, type_view(c->arena, type_element(row), rank, shape, param->is_const));
    for (int axis = 0; axis < rank; axis++)
        variable->extents[axis] = extents[axis];
}

void check_param(struct checker *c, const struct symbol *param)
{
    if (param->is_view) {
        check_view_param(c, param);
        return;
    }
    const struct type *type = check_value_type(c, param->type);
    if (c->decl->is_kernel)
        reject_tile(c, param->token->at, type, "a kernel's parameter");
    bind_variable(c, param, type);
}

static struct extent_name find_first_use(const struct decl *decl, const struct symbol *name)
{
    for (int i = 0;; i++) {
        const struct symbol *param = decl->params.items[i];
        for (int axis = 0; param->is_view && axis < param->type->count - 1; axis++)
            if (param->type->children[1 + axis]->symbol == name)
                return (struct extent_name){.param = i, .axis = axis};
    }
}

void function_start(struct checker *c)
{
    const struct decl *decl = c->decl;
    struct extent_name *names =
        NEW_ARRAY(c->arena, struct extent_name, (size_t)decl->extents.count);
    for (int i = 0; i < decl->extents.count; i++) {
        names[i] = find_first_use(decl, decl->extents.items[i]);
        names[i].variable = bind_variable(c, decl->extents.items[i], type_scalar(SCALAR_I64));
    }
    c->function = NEW(c->arena, struct function);
    *c->function = (struct function){
        decl->token->text,
        decl->token->at,
        .extent_names = names,
        .extent_name_count = decl->extents.count,
        .inbounds = decl->inbounds,
        .nofuse = decl->nofuse,
        .fastmath = decl->fastmath,
        .least_rank = 1,
        .greatest_rank = MAX_RANK,
        .is_library = decl->symbol->is_library,
        .origin = {c->unit, decl, c->generics},
    };
}

void check_result(struct checker *c)
{
    const struct decl *decl = c->decl;
    if (decl->is_kernel && decl->result->kind != NODE_TYPE_VOID)
        FAIL(c, decl->result, "a kernel returns void: store its results in a buffer");
    if (decl->result->kind == NODE_TYPE_ARRAY)
        for (int axis = 1; axis < decl->result->count; axis++) {
            const struct node *size = decl->result->children[axis];
            if (!size ||
                (size->kind == NODE_NAME && !size->symbol && !builtin_find(size->token->text).kind))
                FAIL(c, decl->result,
                     "a function cannot return a view: its result's sizes must be constants or "
                     "generics; or store into a view parameter");
        }
    c->function->result = check_type(c, decl->result);
}

static void check_params(struct checker *c, bool views, const struct variable **out)
{
    for (int i = 0; i < c->decl->params.count; i++) {
        const struct symbol *param = c->decl->params.items[i];
        if (param->is_view != views)
            continue;
        check_param(c, param);
        out[i] = binding_slot(c, param)->variable;
    }
}

void check_signature(struct checker *c)
{
    const struct decl *decl = c->decl;
    const struct variable **params =
        NEW_ARRAY(c->arena, const struct variable *, (size_t)decl->params.count);
    function_start(c);
    check_result(c);
    check_params(c, false, params);
    check_group_size(c);
    check_params(c, true, params);
    c->function->params = params;
    c->function->param_count = decl->params.count;
}

void check_range(struct checker *c)
{
    const struct node *range = c->decl->range;
    for (int axis = 0; range && axis < range->count; axis++) {
        const struct node *node = range->children[axis];
        const struct node *lo = node->kind == NODE_SLICE ? node->children[0] : NULL;
        const struct node *hi = node->kind == NODE_SLICE ? node->children[1] : node;
        c->function->range[axis].lo = lo ? check_size(c, lo, "the range") : NULL;
        c->function->range[axis].hi = check_size(c, hi, "the range");
        c->function->range_rank++;
    }
}

static void require_number(struct checker *c, const struct type *type, struct location at)
{
    if (type->kind != TYPE_SCALAR || scalar_in(type->scalar, SCALARS_HALF))
        fail_at(c->arena, at,
                "a function with a native body takes and gives only bool, integers, float and "
                "double, not %s; pass the parts one by one",
                type_text(c, type));
}

static void check_natives(struct checker *c)
{
    const struct decl *decl = c->decl;
    struct function *function = c->function;
    require_number(c, function->result, function->at);
    for (int i = 0; i < function->param_count; i++)
        require_number(c, function->params[i]->type, function->params[i]->at);
    struct named_generic *generics =
        NEW_ARRAY(c->arena, struct named_generic, (size_t)decl->generics.count);
    for (int i = 0; i < decl->generics.count; i++)
        generics[i] = (struct named_generic){decl->generics.items[i]->name, c->generics[i]};
    function->natives = decl->natives.items;
    function->native_count = decl->natives.count;
    function->generics = generics;
    function->generic_count = decl->generics.count;
}

void check_body(struct checker *c)
{
    struct function *function = c->function;
    check_range(c);
    if (c->decl->natives.count && !c->is_probe)
        check_natives(c);
    if (c->decl->is_einsum) {
        static const struct stmt nothing = {STMT_BLOCK};
        function->body = &nothing;
        function->einsum = check_einsum(c);
        if (function->uses_tiles || function->launches.count)
            fail_at(c->arena, function->at,
                    "an @einsum function cannot use %s, even in a function that it calls; write a "
                    "kernel",
                    function->uses_tiles ? "tiles" : "@launch");
        function->range[function->range_rank++].hi = expr_long(c, function->at, 1);
        return;
    }
    function->body = check_block(c, c->decl->body);
    if (!c->is_unreachable && function->result->kind != TYPE_VOID)
        fail_at(c->arena, c->decl->body_end->at,
                "'%s' can reach its end without returning a value: add a 'return'", function->name);
}

static bool signatures_equal(const struct function *a, const struct function *b)
{
    for (int i = 0; i < a->param_count; i++)
        if (!type_equal(a->params[i]->type, b->params[i]->type))
            return false;
    return type_equal(a->result, b->result);
}

static const struct function *signature_of(struct checker *c, const struct decl *decl)
{
    struct checker inner = checker_for(c, decl);
    check_signature(&inner);
    return inner.function;
}

void check_prototype(struct checker *c, const struct decl *prototype)
{
    const struct decl *definition = prototype->symbol->decl;
    if (prototype->is_kernel != definition->is_kernel ||
        prototype->params.count != definition->params.count ||
        prototype->generics.count != definition->generics.count ||
        (!prototype->generics.count &&
         !signatures_equal(signature_of(c, prototype), signature_of(c, definition))))
        FAIL(c, prototype,
             "this declaration of '%s' does not match the one at line %u; remove it, as a function "
             "may be used before it is defined",
             prototype->token->text, definition->token->at.line);
}
