/* Checks declarations: variables, views, unpackings, and the types declared among them. A const
 * variable with a constant initialiser gets its bytes, and no statement. */
#include "lang/checker.h"

#include <inttypes.h>

struct variable *bind_variable(struct checker *c, const struct symbol *symbol,
                               const struct type *type)
{
    struct variable *variable = NEW(c->arena, struct variable);
    *variable = (struct variable){symbol->name, symbol->token->at, type};
    binding_slot(c, symbol)->variable = variable;
    return variable;
}

static struct stmt *declare(struct checker *c, stmt_list *out, const struct variable *variable,
                            const struct expr *value)
{
    struct stmt *stmt = stmt_add(c, out, STMT_DECLARE, variable->at);
    stmt->variable = variable;
    stmt->value = value;
    return stmt;
}

static void define(struct checker *c, const struct symbol *symbol, const struct type *type,
                   const struct expr *value, stmt_list *out)
{
    if (!out)
        reject_tile(c, symbol->token->at, type, "a global");
    if (symbol->is_const && facts_of(value)->is_constant) {
        const void *data = expr_bytes(c, value, type);
        bind_variable(c, symbol, type)->data = data;
    } else if (out) {
        declare(c, out, bind_variable(c, symbol, type), value);
    } else {
        FAIL(c, symbol->value, "the global '%s' must be a constant, known at compile time",
             symbol->name);
    }
}

static void check_view_variable(struct checker *c, const struct symbol *symbol, stmt_list *out)
{
    if (!out)
        FAIL(c, symbol, "'@view' is for a local; move '%s' into a function", symbol->name);
    const struct expr *value = symbol->value ? check_expr(c, symbol->value) : NULL;
    if (!value || !type_has_axes(value->type))
        FAIL(c, symbol, "a view names an array or a slice, as in '@view %s = x[i, :];'",
             symbol->name);
    if (facts_of(value)->is_weak)
        value = convert_to(c, value, value->type->element->scalar);
    bool read_only = symbol->is_const || !place_is_writable(c, symbol->value);
    const struct type *type = value->type;
    type = type_view(c->arena, type->element, type->rank, type->shape, read_only);
    binding_slot(c, symbol)->viewed = place_owner(c, symbol->value);
    declare(c, out, bind_variable(c, symbol, type), value);
}

static void check_local_memory(struct checker *c, const struct symbol *symbol, stmt_list *out)
{
    require_group(c, symbol->token->at, "@localmem");
    struct variable *variable = bind_variable(c, symbol, check_value_type(c, symbol->type));
    reject_tile(c, variable->at, variable->type, "@localmem");
    variable->is_local = variable->is_written = true;
    declare(c, out, variable, NULL)->is_undefined = true;
}

void check_variable(struct checker *c, const struct symbol *symbol, stmt_list *out)
{
    const struct node *init = symbol->value;
    if (symbol->is_view) {
        check_view_variable(c, symbol, out);
    } else if (symbol->is_local) {
        check_local_memory(c, symbol, out);
    } else if (init && init->kind != NODE_UNDEF) {
        const struct type *type;
        const struct expr *value = check_initializer(c, symbol->type, init, &type);
        define(c, symbol, type, value, out);
    } else {
        const struct type *type = check_value_type(c, symbol->type);
        if (!out)
            FAIL(c, symbol, "the global '%s' needs a value: write '= ...'", symbol->name);
        declare(c, out, bind_variable(c, symbol, type), NULL)->is_undefined = init;
    }
}

void check_declaration(struct checker *c, const struct symbol *symbol, stmt_list *out)
{
    if (symbol->kind == SYMBOL_VARIABLE && symbol->level) {
        check_variable(c, symbol, out);
        return;
    }
    if (symbol->kind == SYMBOL_STRUCT && !symbol->decl)
        return;
    const struct type *type = binding_of(c, symbol, symbol->token->at)->type;
    if (symbol->kind == SYMBOL_TYPEDEF && symbol->base &&
        !type_equal(type, binding_of(c, symbol->base, symbol->token->at)->type))
        FAIL(c, symbol, "'%s' is already declared, as another type; choose another name",
             symbol->name);
}

static void define_part(struct checker *c, const struct node *name, const struct expr *part,
                        stmt_list *out)
{
    const struct type *type = inferred_type(c, part);
    define(c, name->symbol, type, convert_implicitly(c, part, type), out);
}

static void unpack_coordinates(struct checker *c, const struct node *node, stmt_list *out)
{
    struct location at = node->children[0]->token->at;
    int rank = node->count - 1;
    if (rank > MAX_RANK)
        FAIL(c, node, "this unpacks %d coordinates, but a range has at most %d axes", rank,
             MAX_RANK);
    require_rank(c, at, rank, rank);
    for (int axis = 0; axis < rank; axis++)
        define_part(c, node->children[1 + axis], check_coordinate(c, node->children[0], axis), out);
}

/* A variable that holds the value, so that it is worked out once. */
static const struct expr *hold(struct checker *c, const struct expr *value, stmt_list *out)
{
    struct variable *variable = NEW(c->arena, struct variable);
    *variable = (struct variable){"unpacked", value->at, value_type(c, value)};
    value = convert_implicitly(c, value, variable->type);
    if (facts_of(value)->is_constant)
        variable->data = expr_bytes(c, value, variable->type);
    else
        declare(c, out, variable, value);
    return expr_variable(c, value->at, variable);
}

void check_unpacking(struct checker *c, const struct node *node, stmt_list *out)
{
    const struct node *source = node->children[0];
    if (source->kind == NODE_INDEX && !source->children[0]) {
        unpack_coordinates(c, node, out);
        return;
    }
    const struct expr *whole = hold(c, check_expr(c, source), out);
    const struct type *type = whole->type;
    if (type->kind == TYPE_SCALAR || type_is_tile(type))
        FAIL(c, source, "only a struct or an array can be unpacked, but this is %s",
             type_text(c, type));
    int64_t count = type->rank ? type->shape[0] : type->member_count;
    if (count != node->count - 1)
        FAIL(c, node, "this unpacks into %d names, but %s has %" PRId64 " parts", node->count - 1,
             type_text(c, type), count);
    for (int i = 0; i < count; i++)
        define_part(c, node->children[1 + i],
                    type->rank ? subscript_row(c, whole, i) : expr_member(c, whole->at, whole, i),
                    out);
}
